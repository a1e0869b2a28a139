#include <cmath>

#include "array/domain.h"
#include "array/narrowing.h"
#include "array/operators.h"

namespace gpulab {
namespace {

std::string describe_class_error(const char* symbol, DType a, DType b) {
  const auto name = [](DType type) { return is_complex(type) ? "complex" : class_name(type); };
  return fmt::format("binary operator '{}' not implemented for '{}' by '{}' operations", symbol,
                     name(a), name(b));
}

constexpr const char* kClassErrorId = "";

// The operands of an integer operation. A complex one is valid only if the host narrows it to real.
std::pair<Array, Array> check_integer_operands(const char* symbol, const Array& a, const Array& b) {
  const DType left = a.type(), right = b.type();
  if ((is_integer(left) && is_integer(right) && left != right) || is_known_nonreal(a) ||
      is_known_nonreal(b)) {
    throw Error(kClassErrorId, describe_class_error(symbol, left, right));
  }
  const auto narrow = [&](const Array& x) {
    if (!is_complex(x.type())) return x;
    return require(real(x), imag(x) != 0,
                   fault_saying(kClassErrorId, describe_class_error(symbol, left, right)));
  };
  return {narrow(a), narrow(b)};
}

// A 64-bit integer with a double: neither type holds the other.
Array wide_arithmetic(Op op, const Array& a, const Array& b, const char* operation) {
  const bool integer_first = is_integer(a.type());
  const Array& integer = integer_first ? a : b;
  const Array other = cast(integer_first ? b : a, DType::F64);
  if (!a.pending_mask() && !b.pending_mask()) broadcast_shape(a.shape(), b.shape(), operation);
  if (op == Op::Subtract && integer_first) return apply(Op::WideAdd, integer, -other);
  const Op wide = op == Op::Add        ? Op::WideAdd
                  : op == Op::Subtract ? Op::WideSubtractFrom
                  : op == Op::Multiply ? Op::WideMultiply
                                       : Op::WideDivide;
  return apply(wide, integer, other);
}

Array arithmetic(Op op, const Array& a, const Array& b, const char* symbol, const char* operation) {
  const DType left = a.type(), right = b.type();
  if (left == right && left != DType::Bool && !is_complex(left)) return apply(op, a, b, operation);
  const DType type =
      left == DType::Bool && right == DType::Bool ? DType::F64 : common_type(left, right);
  if (is_integer(type)) {
    const auto [x, y] = check_integer_operands(symbol, a, b);
    // Octave divides a double by a 64-bit integer in double.
    if (size_of(type) == 8 && (op != Op::Divide || is_integer(left)))
      return wide_arithmetic(op, x, y, operation);
    return cast(apply(op, cast(x, DType::F64), cast(y, DType::F64), operation), type);
  }
  if (is_complex(type)) return apply_complex_arithmetic(op, a, b, type, operation);
  return apply(op, cast(a, type), cast(b, type), operation);
}

// The common exponents, for which a few multiplications replace a general power.
std::optional<Array> simple_power(const Array& x, double exponent) {
  if (exponent == 1) return x;
  if (exponent == 2) return is_complex(x.type()) ? square_complex(x) : x * x;
  if (exponent == 3) return *simple_power(x, 2) * x;
  if (exponent == 4) return simple_power(*simple_power(x, 2), 2);
  if (exponent == -1) return like(x, 1) / x;
  return std::nullopt;
}

Array integer_power(const Array& a, const Array& b, DType type) {
  constexpr const char* kName = "operator .^";
  if (a.type() == b.type()) return apply(Op::Power, a, b, kName);
  const Array exponent = cast(b, DType::F64);
  const Array rounded = cast(apply(Op::Power, cast(a, DType::F64), exponent, kName), type);
  if (size_of(type) < 8 || !is_integer(a.type())) return rounded;
  const Array whole = (exponent >= 0) & (exponent < 64) & (exponent == apply(Op::Round, exponent));
  return where(whole, apply(Op::Power, a, cast(b, type)), rounded);
}

}  // namespace

DType common_type(DType a, DType b) {
  if (is_integer(a) || b == DType::Bool) return a;
  if (is_integer(b) || a == DType::Bool) return b;
  const DType real = is_single(a) || is_single(b) ? DType::F32 : DType::F64;
  return is_complex(a) || is_complex(b) ? complex_type(real) : real;
}

Array operator+(const Array& a, const Array& b) {
  return arithmetic(Op::Add, a, b, "+", "operator +");
}
Array operator-(const Array& a, const Array& b) {
  return arithmetic(Op::Subtract, a, b, "-", "operator -");
}
Array operator*(const Array& a, const Array& b) {
  return arithmetic(Op::Multiply, a, b, ".*", "product");
}
Array operator/(const Array& a, const Array& b) {
  // Exact, and much quicker. Other powers of two are rarely literals, and so would vary a kernel.
  if (const double by = b.known_number().value_or(0);
      (by == 2 || by == 4) && is_float(a.type()) && is_float(b.type()))
    return a * Array::scalar(b.type(), 1 / by);
  return arithmetic(Op::Divide, a, b, "./", "quotient");
}
Array operator-(const Array& a) { return apply(Op::Negate, numeric(a)); }

Array power(const Array& a, const Array& b) {
  const DType type = common_type(a.type(), b.type() == DType::Bool ? DType::F64 : b.type());
  if (is_integer(type)) {
    const auto [x, y] = check_integer_operands(".^", a, b);
    return integer_power(x, y, type);
  }
  const Array base = cast(a, type);
  if (const std::optional<double> known_exponent = b.known_number()) {
    if (std::optional<Array> simple = simple_power(base, *known_exponent)) return *simple;
  }
  return is_complex(type) ? raise_to_complex_power(a, b, type)
                          : raise_in_domain(base, cast(b, type));
}

}  // namespace gpulab
