// Reciprocal functions, degrees and polar coordinates.

#include <cmath>
#include <numbers>

#include "array/narrowing.h"
#include "array/views.h"
#include "functions/table.h"

namespace gpulab {
namespace {

using std::numbers::pi;

template <Op Function>
Array reciprocal_of(const Array& a) {
  return apply_with_narrowing_test(Op::Divide, 1, elementary(Function, a));
}

// Multiples of 180 give exactly 0.
Array sind(const Array& a) {
  if (a.type() == DType::Bool) unsupported("X is logical");
  const Array x = mod(real(a) - 180, 360) - 180;
  const bool is_real = !is_complex(a.type());
  const Array y = elementary(Op::Sin, (is_real ? x : complex(x, imag(a))) / 180 * pi);
  const Array re = where(x == -180, like(real(y), 0), real(y));
  return is_real ? re : complex(re, imag(y));
}

Array cosd(const Array& a) { return sind(a.type() == DType::Bool ? a : a + 90); }

Array tand(const Array& a) {
  const auto is_whole = [](const Array& x) { return (x == rounded(Op::Fix, x)) & isfinite(x); };
  const Array turns = a / 180, y = elementary(Op::Tan, turns * pi);
  return where(is_whole((a - 90) / 180), like(y, INFINITY), where(is_whole(turns), like(y, 0), y));
}

Array converted(const Array& angle, double factor) {
  if (!is_float(angle.type()))
    unsupported("the angle is {}, not floating-point", class_name(angle.type()));
  return angle * factor;
}

Array sinc(const Array& a) {
  const Array t = pi * a, y = elementary(Op::Sin, t) / t;
  return cast(where(a == 0, like(y, 1), y), is_complex(y.type()) ? DType::C64 : DType::F64);
}

// Two or three coordinates of one size, from as many arguments or from the columns of one.
std::vector<Array> read_coordinates(const Call& call) {
  call.expect(1, 3);
  std::vector<Array> parts;
  Shape shape(1, 1);
  for (const Value& value : call.arguments()) {
    if (value.type() == DType::Bool) unsupported("{}: an argument is logical", call.name());
    parts.push_back(value.array());
    if (parts.back().count() == 1) continue;
    if (!shape.is_scalar() && shape != parts.back().shape())
      fail("", "{}: the coordinates must be the same size, or scalar", call.name());
    shape = parts.back().shape();
  }
  for (Array& part : parts) part = broadcast_to(part, shape);
  if (call.size() == 1) {
    const Array table = shape.is_vector() ? as_row(parts[0]) : parts[0];
    if (shape.rank() > 2 || table.shape()[1] < 2 || table.shape()[1] > 3)
      fail("", "{}: a matrix must have 2 or 3 columns", call.name());
    parts.clear();
    for (int64_t k = 0; k < table.shape()[1]; ++k) parts.push_back(slice(table, 1, k, 1));
  }
  parts.resize(3);
  return parts;
}

Values cart2pol(Call& call) {
  const std::vector<Array> c = read_coordinates(call);
  return {atan2(c[1], c[0]), sqrt(power(c[0], 2) + power(c[1], 2)), c[2]};
}

Values pol2cart(Call& call) {
  const std::vector<Array> c = read_coordinates(call);
  return {c[1] * elementary(Op::Cos, c[0]), c[1] * elementary(Op::Sin, c[0]), c[2]};
}

}  // namespace

void add_trigonometry_functions(Table& table) {
  table.unary("sec", reciprocal_of<Op::Cos>);
  table.unary("csc", reciprocal_of<Op::Sin>);
  table.unary("cot", reciprocal_of<Op::Tan>);
  table.unary("sech", reciprocal_of<Op::Cosh>);
  table.unary("csch", reciprocal_of<Op::Sinh>);
  table.unary("coth", reciprocal_of<Op::Tanh>);
  table.unary("sind", sind);
  table.unary("cosd", cosd);
  table.unary("tand", tand);
  table.binary("atan2d", [](const Array& y, const Array& x) { return 180 / pi * atan2(y, x); });
  table.unary("deg2rad", [](const Array& a) { return converted(a, pi / 180); });
  table.unary("rad2deg", [](const Array& a) { return converted(a, 180 / pi); });
  table.unary("sinc", sinc);
  table.method("cart2pol", cart2pol);
  table.method("pol2cart", pol2cart);
}

}  // namespace gpulab
