// Roots, powers of two and integer division.

#include <cmath>

#include "array/math.h"
#include "array/narrowing.h"
#include "functions/host_compatibility.h"
#include "functions/table.h"

namespace gpulab {
namespace {

Array times_power_of_two(const Array& x, const Array& e) {
  return apply(Op::TimesPowerOfTwo, x, e);
}

Array not_negative(const Array& a, const char* name) {
  const Array x = floating(real_argument(a, name));
  return require(x, x < 0, fault_saying("", fmt::format("{}: produced complex result", name)));
}

Array realpow(const Array& a, const Array& b) { return real_argument(power(a, b), "realpow"); }

// The rounded quotient, moved by one where it lies on the wrong side of the true one.
Values idivide(Call& call) {
  const bool down = call.take_flag("floor"), up = !down && call.take_flag("ceil"),
             nearest = !down && !up && call.take_flag("round");
  if (!down && !up && !nearest) call.take_flag("fix");
  call.expect(2);
  const Array x = call.array(0), y = call.array(1);
  if (!is_integer(x.type()) && !is_integer(y.type()))
    fail("", "idivide: at least one input must be an integer type");
  const Array z = x / y;
  if (nearest) return {z};
  const Array back = z * y, positive = y > 0;
  if (down) return {z - where(positive, back > x, back < x)};
  if (up) return {z + where(positive, back<x, back> x)};
  return {where(positive, z - (back > x), z + (back > x))};
}

Array nth_root(const Array& x, double n) {
  if (n < 0) return 1 / nth_root(x, -n);
  if (n == 3) return elementary(Op::Cbrt, x);
  const bool whole = n == std::trunc(n) && std::isfinite(n);
  const Array root = whole && std::fmod(n, 2) == 1 ? power(abs(x), 1 / n) * sign(x)
                                                   : power(not_negative(x, "nthroot"), 1 / n);
  if (!whole) return root;
  // One step of Newton's method makes exact roots exact.
  const Array better = ((n - 1) * root + x / power(root, n - 1)) / n;
  return where(isfinite(better), better, x);
}

Values nthroot(Call& call) {
  call.expect(2);
  const double n = call[1].number();
  if (n == 0 || !is_float(call[0].type()) || call[1].type() != DType::F64)
    unsupported("nthroot: X is not floating-point, or N ({}) is 0 or not a double", n);
  return {nth_root(real_argument(call.array(0), "nthroot"), n)};
}

Values pow2(Call& call) {
  call.expect(1, 2);
  const Array scale = power(2, call.array(call.size() - 1));
  return {call.size() == 1 ? scale : apply_with_narrowing_test(Op::Multiply, call.array(0), scale)};
}

Values log2_function(Call& call) {
  call.expect(1);
  if (call.results() < 2) return {elementary(Op::Log2, call.array(0))};
  const Array x = floating(call.array(0)), e = apply(Op::Exponent, abs(x));
  const Array fraction = times_power_of_two(real(x), -e);
  return {is_complex(x.type()) ? complex(fraction, times_power_of_two(imag(x), -e)) : fraction,
          cast(e, real_type(x.type()))};
}

Array nextpow2(const Array& a) {
  if (a.type() == DType::Bool) unsupported("nextpow2: X is logical");
  const Array size = floating(abs(a));
  if (get_host().version < 10)
    return where(size == 0, size, rounded(Op::Ceil, apply(Op::Log2, size)));
  const Array e = apply(Op::Exponent, size);
  const Array exact = times_power_of_two(size, -e) == 0.5;
  return where(isfinite(size), cast(e, size.type()) - exact, size);
}

Array eps_of(const Array& a) {
  if (!is_float(a.type()) || a.type() == DType::C32)
    unsupported("eps: X is complex single or not floating-point");
  const Array x = real(a);
  const double digits = is_single(x.type()) ? 24 : 53, least = is_single(x.type()) ? -149 : -1074;
  const Array e = apply(Op::Exponent, x), lowest = like(e, least);
  const Array place = where(x == 0, lowest, max(e - like(e, digits), lowest));
  return where(isfinite(x), times_power_of_two(like(x, 1), place), like(x, NAN));
}

Values eps(Call& call) {
  if (call.size() == 1 && !call[0].is_text()) return {eps_of(call.array(0))};
  const DType type = real_type(call.take_created_type(DType::F64));
  if (!is_float(type)) unsupported("eps: the class must be single or double");
  return {Array::filled(type, call.sizes(), is_single(type) ? 0x1p-23 : 0x1p-52)};
}

}  // namespace

void add_arithmetic_functions(Table& table) {
  table.unary("realsqrt",
              [](const Array& a) { return apply(Op::Sqrt, not_negative(a, "realsqrt")); });
  table.unary("reallog", [](const Array& a) { return apply(Op::Log, not_negative(a, "reallog")); });
  table.binary("realpow", realpow);
  table.method("idivide", idivide);
  table.method("nthroot", nthroot);
  table.method("pow2", pow2);
  table.method("log2", log2_function);
  table.unary("nextpow2", nextpow2);
  table.creator("eps", eps);
}

}  // namespace gpulab
