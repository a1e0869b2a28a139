#pragma once

// Functions whose result is complex for some real arguments. A real device array cannot hold such a
// result, so the argument is checked; take_complex_part replaces the check by the host's value.

#include "array/math.h"

namespace gpulab {

// Whether the function `op` is complex for some real argument.
bool has_restricted_domain(Op op);
// op(x) for real floating-point `x`, with a fault where the result is not real.
Array apply_in_domain(Op op, const Array& x);
// op(x) for real floating-point `x`, as a complex array. has_restricted_domain(op) must hold.
Array apply_beyond_domain(Op op, const Array& x);

// base .^ exponent for operands of one real floating-point type, with a fault where the result is
// not real.
Array raise_in_domain(const Array& base, const Array& exponent);
// The same for two scalars, but complex where the host's result is. It waits if that depends on
// device data.
Array raise_scalar(const Array& base, const Array& exponent);

// If `a` is the pending result of apply_in_domain or raise_in_domain, or a constant multiple of
// one, returns `part` (Real, Imag, Abs or Arg) of the host's complex result, with no fault.
std::optional<Array> take_complex_part(Op part, const Array& a);

}  // namespace gpulab
