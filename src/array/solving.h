#pragma once

// Linear systems and functions of square matrices, with Octave's warnings about singular ones.

#include "array/array.h"

namespace gpulab {

// What a rank-deficient system gives: Octave's solution of least norm, or Unsupported.
enum class RankDeficiency { LeastNorm, Reject };

// A matrix with Inf or NaN is Unsupported, here and in `inverse`.
Array divide_left(const Array& a, const Array& b, RankDeficiency policy);
Array divide_right(const Array& a, const Array& b, RankDeficiency policy);
inline Array mldivide(const Array& a, const Array& b) {
  return divide_left(a, b, RankDeficiency::LeastNorm);
}
inline Array mrdivide(const Array& a, const Array& b) {
  return divide_right(a, b, RankDeficiency::LeastNorm);
}
// For a matrix, the exponent must be a whole number.
Array mpower(const Array& a, const Array& b);
Array expm(const Array& a);

Array inverse(const Array& a);
struct Inverse {
  Array matrix;
  Array rcond;
};
// Gives no warning.
Inverse inverse_with_condition(const Array& a);
Array rcond(const Array& a);

}  // namespace gpulab
