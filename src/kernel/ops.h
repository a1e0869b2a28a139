#pragma once

#include <cstdint>

#include "base/dtype.h"

// Every element-wise operation: its name, its function in kernel/scalar, the types that its first
// operand may have, and its rough cost in instructions. The function's signature gives the rest.
// clang-format off
#define GPULAB_OPS(X)                                   \
  X(Add, add, kNumbers, 1)                              \
  X(Subtract, subtract, kNumbers, 1)                    \
  X(Multiply, multiply, kNumbers, 1)                    \
  X(Divide, divide, kNumbers, 10)                       \
  X(Power, power, kNumbers, 80)                         \
  X(PowerIsComplex, power_is_complex, kReals, 3)        \
  X(Negate, negate, kNumbers, 1)                        \
  X(Abs, abs, kNumbers, 2)                              \
  X(Sign, sign, kNumbers, 3)                            \
  X(CopySign, copy_sign, kReals, 1)                     \
  X(Mod, mod, kIntegers | kReals, 20)                   \
  X(Rem, rem, kIntegers | kReals, 20)                   \
  X(Hypot, hypot, kReals, 20)                           \
  X(Minimum, minimum, kOrdered, 2)                      \
  X(Maximum, maximum, kOrdered, 2)                      \
  X(Floor, floor, kReals, 1)                            \
  X(Ceil, ceil, kReals, 1)                              \
  X(Fix, fix, kReals, 1)                                \
  X(Round, round, kReals, 3)                            \
  X(Equal, equal, kAllTypes, 1)                         \
  X(NotEqual, not_equal, kAllTypes, 1)                  \
  X(Less, less, kOrdered, 1)                            \
  X(LessEqual, less_equal, kOrdered, 1)                 \
  X(IsNan, is_nan, kFloats, 1)                          \
  X(IsInf, is_inf, kFloats, 1)                          \
  X(IsFinite, is_finite, kFloats, 1)                    \
  X(Select, select, kAllTypes, 1)                       \
  X(And, bit_and, kLogical | kIntegers, 1)              \
  X(Or, bit_or, kLogical | kIntegers, 1)                \
  X(Xor, bit_xor, kLogical | kIntegers, 1)              \
  X(Not, bit_not, kLogical | kIntegers, 1)              \
  X(WrappingAdd, wrapping_add, kCounters, 1)            \
  X(WrappingMultiply, wrapping_multiply, kLongs, 3)     \
  X(WideAdd, wide_add, kLongs, 40)                      \
  X(WideSubtractFrom, wide_subtract_from, kLongs, 40)   \
  X(WideMultiply, wide_multiply, kLongs, 40)            \
  X(WideDivide, wide_divide, kLongs, 60)                \
  X(WideCompare, wide_compare, kLongs, 10)              \
  X(Shift, shift, kLongs, 4)                            \
  X(Exponent, exponent, kReals, 6)                      \
  X(TimesPowerOfTwo, times_power_of_two, kReals, 8)     \
  X(Philox, philox, kLongs, 25)                         \
  X(UniformSingle, uniform_single, kRandomBits, 2)      \
  X(UniformDouble, uniform_double, kRandomBits, 2)      \
  X(NormalSingle, normal_single, kRandomBits, 70)       \
  X(NormalDouble, normal_double, kRandomBits, 90)       \
  X(MakeComplex, make_complex, kReals, 0)               \
  X(Real, real, kComplexes, 0)                          \
  X(Imag, imag, kComplexes, 0)                          \
  X(Conj, conj, kComplexes, 1)                          \
  X(Scale, scale, kComplexes, 1)                        \
  X(Shrink, shrink, kComplexes, 10)                     \
  X(NarrowingSquare, narrowing_square, kComplexes, 3)   \
  X(NarrowingMultiply, narrowing_multiply, kComplexes, 1) \
  X(NarrowingDivide, narrowing_divide, kComplexes, 10)  \
  X(NarrowingScale, narrowing_scale, kComplexes, 1)     \
  X(NarrowingShrink, narrowing_shrink, kComplexes, 10)  \
  X(NarrowingPower, narrowing_power, kComplexes, 80)    \
  X(SquaredAbs, squared_abs, kComplexes, 2)             \
  X(Arg, arg, kComplexes, 50)                           \
  X(Sqrt, sqrt, kFloats, 10)                            \
  X(InverseSqrt, inverse_sqrt, kReals, 8)               \
  X(Cbrt, cbrt, kReals, 40)                             \
  X(Exp, exp, kFloats, 25)                              \
  X(Expm1, expm1, kFloats, 30)                          \
  X(Log, log, kFloats, 40)                              \
  X(Log2, log2, kReals, 40)                             \
  X(Log10, log10, kReals, 40)                           \
  X(Log1p, log1p, kFloats, 40)                          \
  X(Sin, sin, kFloats, 40)                              \
  X(Cos, cos, kFloats, 40)                              \
  X(Tan, tan, kFloats, 50)                              \
  X(Asin, asin, kFloats, 50)                            \
  X(Acos, acos, kFloats, 50)                            \
  X(Atan, atan, kFloats, 50)                            \
  X(Atan2, atan2, kReals, 60)                           \
  X(Sinh, sinh, kFloats, 50)                            \
  X(Cosh, cosh, kFloats, 40)                            \
  X(Tanh, tanh, kFloats, 40)                            \
  X(Asinh, asinh, kFloats, 70)                          \
  X(Acosh, acosh, kFloats, 70)                          \
  X(Atanh, atanh, kFloats, 60)                          \
  X(Erf, erf, kReals, 50)                               \
  X(Erfc, erfc, kReals, 80)                             \
  X(Erfinv, erfinv, kReals, 80)                         \
  X(Erfcinv, erfcinv, kReals, 90)                       \
  X(Erfcx, erfcx, kReals, 120)                          \
  X(Gamma, gamma, kReals, 150)                          \
  X(Gammaln, gammaln, kReals, 150)                      \
  X(GammaIsNegative, gamma_is_negative, kReals, 3)      \
  X(WholePart, whole_part, kReals, 1)
// clang-format on

namespace gpulab {

using TypeSet = uint16_t;
constexpr TypeSet type_bit(DType type) { return TypeSet(1 << static_cast<int>(type)); }

inline constexpr TypeSet kLogical = type_bit(DType::Bool);
inline constexpr TypeSet kIntegers = type_bit(DType::F32) - type_bit(DType::I8);
inline constexpr TypeSet kLongs = type_bit(DType::I64) | type_bit(DType::U64);
inline constexpr TypeSet kCounters = kLongs | type_bit(DType::U32);
inline constexpr TypeSet kRandomBits = type_bit(DType::U64);
inline constexpr TypeSet kReals = type_bit(DType::F32) | type_bit(DType::F64);
inline constexpr TypeSet kComplexes = type_bit(DType::C32) | type_bit(DType::C64);
inline constexpr TypeSet kFloats = kReals | kComplexes;
inline constexpr TypeSet kNumbers = kIntegers | kFloats;
inline constexpr TypeSet kOrdered = kLogical | kIntegers | kReals;
inline constexpr TypeSet kAllTypes = kLogical | kNumbers;

enum class Op : uint8_t {
#define GPULAB_ROW(name, function, types, cost) name,
  GPULAB_OPS(GPULAB_ROW)
#undef GPULAB_ROW
      Count
};
inline constexpr int kOpCount = static_cast<int>(Op::Count);

// What an operation is for one type of its first operand.
struct OpSignature {
  uint8_t arity = 0;  // 0 where the operation does not take that type
  DType operands[3] = {};
  DType result = {};
  uint16_t cost = 0;
};

const OpSignature& signature(Op op, DType first_operand);
const char* function_name(Op op);

}  // namespace gpulab
