#pragma once

#include "array/math.h"

namespace gpulab {

// a .* 2 .^ round(exponents), which is exact unless it overflows or underflows.
inline Array scale_by_power_of_two(const Array& a, const Array& exponents) {
  const auto scale_part = [&](const Array& part) {
    return apply(Op::TimesPowerOfTwo, part, cast(exponents, DType::I32));
  };
  return is_complex(a.type()) ? complex(scale_part(real(a)), scale_part(imag(a))) : scale_part(a);
}

}  // namespace gpulab
