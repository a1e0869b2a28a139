// The bits of whole numbers, and reading memory as another type.

#include <cmath>

#include "array/math.h"
#include "array/views.h"
#include "functions/table.h"
#include "fusion/runtime.h"

namespace gpulab {
namespace {

void check_operands(const char* name, const Array& a, const Array& b) {
  if (is_complex(a.type()) || is_complex(b.type())) unsupported("{}: an operand is complex", name);
  if (!a.is_known_scalar() && !b.is_known_scalar() && a.shape() != b.shape() && a.count() != 1 &&
      b.count() != 1) {
    fail("", "{}: size of X and Y must match, or one operand must be a scalar", name);
  }
}

template <Op Operation>
Array bitwise(const Array& a, const Array& b) {
  constexpr const char* kName = Operation == Op::And  ? "bitand"
                                : Operation == Op::Or ? "bitor"
                                                      : "bitxor";
  check_operands(kName, a, b);
  if (is_integer(a.type()) && is_integer(b.type()) && a.type() != b.type())
    fail("", "{}: must have matching operand types", kName);
  const DType type = common_type(a.type(), b.type()), bits = is_float(type) ? DType::U64 : type;
  return cast(apply(Operation, cast(cast(a, type), bits), cast(cast(b, type), bits)), type);
}

// The largest value whose bits are all set.
double all_bits(DType type) { return is_single(type) ? 0x1p24 - 1 : 0x1p53 - 1; }

Array bitshift(const Array& a, const Array& by) {
  static const Fault kFraction = {"", "bitshift: K must be a scalar or array of integers"};
  check_operands("bitshift", a, by);
  const DType type = a.type();
  if (type == DType::Bool) fail("", "bitshift: not defined for logical objects");
  Array count = cast(by, DType::I32);
  const std::optional<double> known = by.known_number();
  if (known && *known != std::round(*known)) throw Error(kFraction.id, kFraction.message);
  if (!known) count = require(count, by != rounded(Op::Round, by), kFraction);
  if (is_float(type)) {
    const Array moved = apply(Op::Shift, cast(floor(abs(a)), DType::U64), count);
    const Array size = cast(apply(Op::And, moved, like(moved, all_bits(type))), type);
    return where(a < 0, like(size, 0) - size, size);
  }
  const Array wide = cast(a, is_signed_integer(type) ? DType::I64 : DType::U64);
  // A trip to the top of 64 bits and back drops what the type cannot hold.
  const Array spare = like(count, double(64 - 8 * size_of(type)));
  const Array top = apply(Op::Shift, apply(Op::Shift, wide, count), spare);
  const Array moved = cast(apply(Op::Shift, top, -spare), type);
  if (!is_signed_integer(type)) return moved;
  // Octave gives 0 once the lowest bit would reach the sign.
  return where(count < like(count, double(8 * size_of(type) - 1)), moved, like(moved, 0));
}

Array bitcmp(const Array& a) {
  if (a.type() == DType::Bool) unsupported("bitcmp: A is logical");
  return is_integer(a.type()) ? apply(Op::Not, a) : bitwise<Op::Xor>(a, all_bits(a.type()));
}

Values typecast(Call& call) {
  const std::optional<DType> type = call.take_flag("double complex")   ? DType::C64
                                    : call.take_flag("single complex") ? DType::C32
                                                                       : call.take_class();
  call.expect(1);
  if (!type || type == DType::Bool)
    unsupported("typecast: TYPE does not name a real numeric class");
  const Array a = call.array(0);
  if (a.type() == *type && a.shape().is_vector()) return {a};
  const size_t bytes = a.node()->bytes();
  if (bytes % size_of(*type) != 0)
    fail("", "typecast: incorrect number of input values to make {} value", class_name(*type));
  const auto count = int64_t(bytes / size_of(*type));
  const Shape shape = a.shape().is_zero_by_zero() ? Shape()
                      : a.shape().is_row()        ? Shape(1, count)
                                                  : Shape(count, 1);
  if (count == 0) return {Array::filled(*type, shape, 0.0)};
  const fusion::ResultType result[] = {{*type, count}};
  const auto routine = [bytes](auto in, auto out) {
    fusion::runtime().device().queue().copy(out[0], in[0], bytes);
  };
  return {Array(fusion::call("typecast", {&a.node(), 1}, result, routine)[0], shape)};
}

}  // namespace

void add_bits_functions(Table& table) {
  table.binary("bitand", bitwise<Op::And>);
  table.binary("bitor", bitwise<Op::Or>);
  table.binary("bitxor", bitwise<Op::Xor>);
  table.binary("bitshift", bitshift);
  table.unary("bitcmp", bitcmp);
  table.method("typecast", typecast);
}

}  // namespace gpulab
