#pragma once

#include "array/math.h"
#include "array/views.h"

namespace gpulab {

// The operators ' and .', which keep a matrix's structure, and let mtimes recognise a Gram matrix.
Array transpose_matrix(const Array& a, bool conjugate);
inline Array ctranspose(const Array& a) { return transpose_matrix(a, true); }

// a * b. Transposes and slices of the operands are read where they lie. The product of a
// matrix with its transpose_matrix is exactly symmetric or Hermitian.
Array mtimes(const Array& a, const Array& b);

// Leading is the start of Full, in the size of the source.
enum class ConvolutionPart { Full, Same, Valid, Leading };
// In Octave's conv2, but not its filter, a weight of zero is skipped, and so hides Inf and NaN.
struct SkippedWeights {
  bool any = false;
  uint32_t known = 0;  // a bit for each weight, if the host knows which they all are
};
// The N-dimensional convolution.
Array convolve(const Array& a, const Array& kernel, ConvolutionPart part,
               SkippedWeights skipped = {});

}  // namespace gpulab
