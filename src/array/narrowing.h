#pragma once

// The host narrows a complex array whose imaginary parts are all zero to a real one. A device array
// keeps its type, so these operations give the values that the host computes after narrowing.

#include "array/math.h"

namespace gpulab {

// Whether the host knows, without waiting, that `a` has a nonzero imaginary part.
bool is_known_nonreal(const Array& a);

// The real part of `a` if it is a full complex array of several elements that is really real, and
// otherwise `a`. This waits unless the host knows, so it is for functions that wait anyway.
Array narrow_if_real(const Array& a);

// `narrowed()` if `z` is really real, and otherwise `plain()`. The device decides, with a
// reduction, unless the host knows.
template <class Narrowed, class Plain>
Array select_by_narrowing(const Array& z, Narrowed narrowed, Plain plain) {
  const Array is_real = is_really_real(z);
  if (const std::optional<double> known = is_real.known_number())
    return *known != 0 ? narrowed() : plain();
  return where(is_real, narrowed(), plain());
}

// `op` is Add, Subtract, Multiply or Divide. At least one operand is complex, and so is `type`.
Array apply_complex_arithmetic(Op op, const Array& a, const Array& b, DType type,
                               const char* operation);
// a .* b or a ./ b, for `op` Multiply or Divide. Unlike the operators, this tests the whole of each
// complex operand even if that ends an element-wise chain.
Array apply_with_narrowing_test(Op op, const Array& a, const Array& b);
Array square_complex(const Array& z);
// `type` is the complex type of the result.
Array raise_to_complex_power(const Array& base, const Array& exponent, DType type);

}  // namespace gpulab
