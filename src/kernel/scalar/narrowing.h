// Complex arithmetic on arrays that the host may have narrowed to real. It differs from plain
// complex arithmetic only where a zero imaginary part meets Inf, NaN or a zero divisor, and in the
// sign of a zero real part.
//
// `narrowable` has bit 0 for the first operand and bit 1 for the second. If an operand's bit is set
// and its imaginary part is zero, it is a real number.

template <class T>
GPULAB_INLINE bool is_narrowed(T z, U8 narrowable, int operand_index) {
  return ((narrowable >> operand_index & 1) != 0) & (z.im == 0);
}

// `result`, with `imaginary` as its imaginary part if that is NaN and the operand is real.
template <class T>
GPULAB_INLINE T restore_zero(T result, Real<T> imaginary, bool is_real) {
  return {result.re, is_real & is_nan(result.im) ? imaginary : result.im};
}

template <class T>
GPULAB_INLINE T narrowing_scale(T z, Real<T> x, U8 narrowable) {
  return restore_zero(scale(z, x), z.im, is_narrowed(z, narrowable, 0));
}
template <class T>
GPULAB_INLINE T narrowing_shrink(T z, Real<T> x, U8 narrowable) {
  return restore_zero(shrink(z, x), z.im, is_narrowed(z, narrowable, 0));
}

// Adding 0 turns -0 into 0, so that the product of two real values keeps the sign of its zero.
template <class T>
GPULAB_INLINE T multiply_finite(T a, T b) {
  return {rounded_product(a.re, b.re) - (rounded_product(a.im, b.im) + 0),
          rounded_product(a.re, b.im) + rounded_product(a.im, b.re)};
}

template <class T>
GPULAB_SELDOM T multiply_nonfinite(T a, T b, U8 narrowable) {
  if (is_narrowed(b, narrowable, 1)) return narrowing_scale(a, b.re, narrowable);
  return is_narrowed(a, narrowable, 0) ? scale(b, a.re) : multiply(a, b);
}

template <class T>
GPULAB_INLINE T narrowing_multiply(T a, T b, U8 narrowable) {
  const T product = multiply_finite(a, b);
  return is_nan(product) ? multiply_nonfinite(a, b, narrowable) : product;
}

// narrowing_multiply(z, z, 3) with less work.
template <class T>
GPULAB_INLINE T narrowing_square(T z) {
  const Real<T> re = z.re * z.re, im = z.im * z.im, cross = z.re * z.im;
  const Real<T> infinite = is_inf(z.re) ? re : is_inf(z.im) ? -im : cross;
  return {is_nan(z) ? infinite : re - im,
          z.im == 0 ? libm::copysign(Real<T>(0), cross) : cross + cross};
}

template <class T>
GPULAB_INLINE T narrowing_divide(T a, T b, U8 narrowable) {
  const T quotient = divide(a, b);
  if (!is_narrowed(b, narrowable, 1)) return quotient;
  const T real_quotient = narrowing_shrink(a, b.re, narrowable);
  // In an array that is not narrowed, the sign of a zero imaginary part selects a branch.
  return {real_quotient.re, real_quotient.im == quotient.im ? quotient.im : real_quotient.im};
}

template <class T>
inline T narrowing_power(T z, T exponent, U8 narrowable) {
  const T result = complex_power(z, exponent);
  const bool is_real = is_narrowed(z, narrowable, 0) & is_narrowed(exponent, narrowable, 1) &
                       !power_is_complex(z.re, exponent.re);
  if (!is_real || (is_finite(result) & (result.re != 0))) return result;
  return {libm::pow(z.re, exponent.re), 0};
}
