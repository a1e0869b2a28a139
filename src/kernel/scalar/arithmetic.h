// Arithmetic on every element type.

template <class T>
GPULAB_INLINE Complex<T> make_complex(T re, T im) {
  return {re, im};
}
template <class T>
GPULAB_INLINE Real<T> real(T z) {
  return z.re;
}
template <class T>
GPULAB_INLINE Real<T> imag(T z) {
  return z.im;
}
template <class T>
GPULAB_INLINE T conj(T z) {
  return {z.re, -z.im};
}
// Complex with real, part by part, so that Inf never meets a zero imaginary part.
template <class T>
GPULAB_INLINE T scale(T z, Real<T> x) {
  return {z.re * x, z.im * x};
}
template <class T>
GPULAB_INLINE T shrink(T z, Real<T> x) {
  return {z.re / x, z.im / x};
}

template <class T>
GPULAB_INLINE T negate(T x) {
  if constexpr (kComplex<T>) {
    return {-x.re, -x.im};
  } else if constexpr (kInteger<T>) {
    return saturate<T>(-integer::widen(x));
  } else {
    return -x;
  }
}

template <class T>
GPULAB_INLINE T add(T a, T b) {
  if constexpr (kComplex<T>) {
    return {a.re + b.re, a.im + b.im};
  } else if constexpr (kInteger<T>) {
    return saturate<T>(integer::widen(a) + b);
  } else {
    return a + b;
  }
}

template <class T>
GPULAB_INLINE T subtract(T a, T b) {
  if constexpr (kComplex<T>) {
    return {a.re - b.re, a.im - b.im};
  } else if constexpr (kInteger<T>) {
    return saturate<T>(integer::widen(a) - b);
  } else {
    return a - b;
  }
}

// An infinite value as a unit step in its direction; any other with NaN parts made zero.
template <class T>
GPULAB_INLINE Complex<T> direction(Complex<T> z) {
  const bool infinite = is_inf(z);
  const T re = is_inf(z.re) ? T(1) : infinite | is_nan(z.re) ? T(0) : z.re;
  const T im = is_inf(z.im) ? T(1) : infinite | is_nan(z.im) ? T(0) : z.im;
  return {libm::copysign(re, z.re), libm::copysign(im, z.im)};
}

// GCC's vectoriser fuses the products of a complex multiplication even with contraction off.
template <class T>
GPULAB_INLINE T rounded_product(T a, T b) {
#if defined(__GNUC__) && __GNUC__ >= 12 && !defined(__CUDACC__)
  return __builtin_assoc_barrier(a * b);
#else
  return a * b;
#endif
}

template <class T>
GPULAB_INLINE Complex<T> plain_product(Complex<T> a, Complex<T> b) {
  return {rounded_product(a.re, b.re) - rounded_product(a.im, b.im),
          rounded_product(a.re, b.im) + rounded_product(a.im, b.re)};
}

// As in C, infinity times a number is infinite, not NaN in both parts.
template <class T>
GPULAB_SELDOM T unbounded_product(T a, T b, T plain) {
  return is_inf(a) | is_inf(b)
             ? scale(plain_product(direction(a), direction(b)), libm::infinity<Real<T>>())
             : plain;
}

template <class T>
GPULAB_INLINE T multiply(T a, T b) {
  if constexpr (kComplex<T>) {
    const T product = plain_product(a, b);
    return is_nan(product.re) & is_nan(product.im) ? unbounded_product(a, b, product) : product;
  } else if constexpr (kInteger<T>) {
    return integer::multiply(a, b);
  } else {
    return a * b;
  }
}

template <class T>
GPULAB_INLINE T divide(T a, T b) {
  if constexpr (kComplex<T>) {
    using R = Real<T>;
    // Smith's method: dividing by the larger part first avoids overflow.
    const bool flip = libm::fabs(b.re) < libm::fabs(b.im);
    const R large = flip ? b.im : b.re, small = flip ? b.re : b.im;
    const R first = flip ? a.im : a.re, second = flip ? a.re : a.im;
    const R ratio = small / large, bottom = small * ratio + large;
    const R turned = first * ratio;
    T quotient = {(second * ratio + first) / bottom,
                  (flip ? turned - second : second - turned) / bottom};
    if (is_nan(quotient.re) & is_nan(quotient.im)) {
      const T heading = plain_product(direction(a), conj(direction(b)));
      quotient = select(scale(heading, R(0)), quotient, Bool(is_inf(b) & is_finite(a)));
      quotient =
          select(scale(heading, libm::infinity<R>()), quotient, Bool(is_inf(a) & is_finite(b)));
      quotient =
          select(scale(a, libm::copysign(libm::infinity<R>(), b.re)), quotient, equal(b, T{}));
    }
    return quotient;
  } else if constexpr (kInteger<T>) {
    return integer::divide(a, b);
  } else {
    return a / b;
  }
}

// The square of a magnitude. Infinite if either part is, like abs.
template <class T>
GPULAB_INLINE Real<T> squared_abs(T z) {
  return is_inf(z) ? libm::infinity<Real<T>>() : z.re * z.re + z.im * z.im;
}

template <class T>
GPULAB_INLINE T hypot(T x, T y) {
  // Scaling by a power of two is exact, and keeps the squares in range.
  constexpr T kLarge = sizeof(T) == 4 ? 0x1p40 : 0x1p400, kUp = sizeof(T) == 4 ? 0x1p90 : 0x1p600;
  const T size = libm::fabs(x) + libm::fabs(y);
  const T before = size > kLarge ? 1 / kUp : size < 1 / kLarge ? kUp : T(1);
  const T after = size > kLarge ? kUp : size < 1 / kLarge ? 1 / kUp : T(1);
  return libm::sqrt(squared_abs(Complex<T>{x * before, y * before})) * after;
}

template <class T>
GPULAB_INLINE Real<T> abs(T x) {
  if constexpr (kComplex<T>) {
    return hypot(x.re, x.im);
  } else if constexpr (kInteger<T>) {
    return x > 0 ? x : kSigned<T> ? negate(x) : T(0);
  } else {
    return libm::fabs(x);
  }
}

template <class T>
GPULAB_INLINE T sign(T x) {
  if constexpr (kComplex<T>) {
    const Real<T> size = abs(x);
    return select(T{}, shrink(x, size), Bool(size == 0));
  } else {
    return x > 0 ? T(1) : x == 0 ? T(0) : is_nan(x) ? x : T(-1);
  }
}

template <class T>
GPULAB_INLINE T copy_sign(T size, T sign) {
  return libm::copysign(size, sign);
}

// x - whole * y, or 0 if y is fractional and x / y misses a whole number only by rounding.
template <class T>
GPULAB_INLINE T left_over(T x, T y, T quotient, T whole) {
  const T nearest = libm::rint(quotient);
  const bool divides =
      (libm::rint(y) != y) & (libm::fabs(quotient - nearest) < kEpsilon<T> * libm::fabs(nearest));
  return divides ? T(0) : x - y * whole;
}

template <class T>
GPULAB_INLINE T mod(T x, T y) {
  if constexpr (kInteger<T>) {
    const T left = integer::remainder(x, y);
    return y == 0 ? x : left != 0 && (left > 0) != (y > 0) ? T(left + y) : left;
  } else {
    const T quotient = x / y, left = left_over(x, y, quotient, libm::floor(quotient));
    return y == 0 ? x : x != y ? libm::copysign(left, y) : left;
  }
}

template <class T>
GPULAB_INLINE T rem(T x, T y) {
  if constexpr (kInteger<T>) {
    return integer::remainder(x, y);
  } else {
    const T quotient = x / y, left = left_over(x, y, quotient, libm::trunc(quotient));
    return y == 0 ? libm::nan<T>() : x != y ? libm::copysign(left, x) : left;
  }
}
