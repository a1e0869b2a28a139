// Powers, logarithms, and trigonometric and special functions, real and complex.

// A function with a complex form of its own, defined below as complex_NAME.
#define GPULAB_ELEMENTARY(name)                          \
  template <class T>                                     \
  GPULAB_INLINE Complex<T> complex_##name(Complex<T> z); \
  template <class T>                                     \
  GPULAB_INLINE T name(T x) {                            \
    if constexpr (kComplex<T>) {                         \
      return complex_##name(x);                          \
    } else {                                             \
      return libm::name(x);                              \
    }                                                    \
  }
#define GPULAB_REAL_ONLY(name) \
  template <class T>           \
  GPULAB_INLINE T name(T x) {  \
    return libm::name(x);      \
  }

GPULAB_ELEMENTARY(sqrt)
GPULAB_ELEMENTARY(exp)
GPULAB_ELEMENTARY(expm1)
GPULAB_ELEMENTARY(log)
GPULAB_ELEMENTARY(log1p)
GPULAB_ELEMENTARY(sin)
GPULAB_ELEMENTARY(cos)
GPULAB_ELEMENTARY(tan)
GPULAB_ELEMENTARY(sinh)
GPULAB_ELEMENTARY(cosh)
GPULAB_ELEMENTARY(tanh)
GPULAB_ELEMENTARY(asin)
GPULAB_ELEMENTARY(acos)
GPULAB_ELEMENTARY(atan)
GPULAB_ELEMENTARY(asinh)
GPULAB_ELEMENTARY(acosh)
GPULAB_ELEMENTARY(atanh)
GPULAB_REAL_ONLY(inverse_sqrt)
GPULAB_REAL_ONLY(erf)
GPULAB_REAL_ONLY(erfc)
GPULAB_REAL_ONLY(erfinv)
GPULAB_REAL_ONLY(erfcinv)

// Library results may be an ulp off; where the true one is a whole number, Octave gives it exactly.
template <class T>
GPULAB_INLINE T log2(T x) {
  // Times 1 + eps, only a power of two grows by exactly eps times itself.
  const T normal = x < 1 ? x * T(0x1p120) : x / 2, result = libm::log2(x);
  return normal * (1 + kEpsilon<T>)-normal == normal * kEpsilon<T> ? libm::rint(result) : result;
}
template <class T>
GPULAB_INLINE T log10(T x) {
  const T result = libm::log10(x), whole = libm::rint(result);
  return libm::fabs(result - whole) <= libm::fabs(whole) * kEpsilon<T> ? whole : result;
}
template <class T>
GPULAB_INLINE T cbrt(T x) {
  const T result = libm::cbrt(x), whole = libm::rint(result);
  return whole * whole * whole == x ? whole : result;
}

template <class T>
GPULAB_INLINE T atan2(T y, T x) {
  return libm::atan2(y, x);
}
template <class T>
GPULAB_INLINE Real<T> arg(T z) {
  return libm::atan2(z.im, z.re);
}

template <bool Largest, class T>
GPULAB_SELDOM bool beats_narrowly(Complex<T> value, I64 position, Complex<T> best,
                                  I64 best_position) {
  const auto angle = [](Complex<T> z) { return arg(z) == -kPi<T> ? kPi<T> : arg(z); };
  return abs(value) == abs(best)
             ? beats<Largest>(angle(value), position, angle(best), best_position)
             : beats<Largest>(abs(value), position, abs(best), best_position);
}

// By magnitude and then by angle. The squares mostly decide.
template <bool Largest, class T>
GPULAB_INLINE bool beats(Complex<T> value, I64 position, Complex<T> best, I64 best_position) {
  constexpr T kLeastExact = sizeof(T) == 4 ? 0x1p-100 : 0x1p-900;
  const T own = value.re * value.re + value.im * value.im,
          other = best.re * best.re + best.im * best.im;
  if (libm::fabs(own - other) > (own + other) * (8 * kEpsilon<T>)+kLeastExact)
    return Largest == (own > other);
  if (is_nan(own + other)) return beats<Largest>(own, position, other, best_position);
  return beats_narrowly<Largest>(value, position, best, best_position);
}

// exp(x^2) erfc(x), by its asymptotic series where the factors would leave the range.
template <class T>
GPULAB_INLINE T erfcx(T value) {
  const F64 x = value, square = x * x, lost = x < -27 ? 0 : libm::fma(x, x, -square);
  const F64 near = libm::exp(square) * libm::erfc(x) * (1 + lost), r = 0.5 / square;
  const F64 tail = 1 - 7 * r * (1 - 9 * r * (1 - 11 * r * (1 - 13 * r)));
  return T(x > 25 ? (1 - r * (1 - 3 * r * (1 - 5 * r * tail))) * 0.5641895835477563 / x : near);
}

template <class T>
GPULAB_INLINE T gamma(T x) {
  if (x < 0 && libm::rint(x) == x) return libm::infinity<T>();
  const T result = libm::tgamma(x);
  if (libm::rint(x) != x || x < 1 || x > 23) return result;
  F64 factorial = 1;
  for (int k = 2; k < int(x); ++k) factorial *= k;
  return T(factorial);
}
template <class T>
GPULAB_INLINE T gammaln(T x) {
  return libm::lgamma(x);
}
// Between -1 and 0, -3 and -2, and so on.
template <class T>
GPULAB_INLINE Bool gamma_is_negative(T x) {
  if (!(x < 0)) return false;
  const T whole = libm::floor(x), half = whole * T(0.5);
  return (whole != x) & (libm::floor(half) != half);
}

template <class T>
inline Complex<T> complex_power(Complex<T> z, Complex<T> exponent) {
  if (exponent.im == 0 && libm::rint(exponent.re) == exponent.re &&
      libm::fabs(exponent.re) < T(0x1p31)) {
    const Complex<T> one = {1, 0};
    auto count = U32(libm::fabs(exponent.re));
    Complex<T> result = count % 2 ? z : one;
    while (count /= 2) {
      z = multiply(z, z);
      if (count % 2) result = multiply(result, z);
    }
    return exponent.re < 0 ? divide(one, result) : result;
  }
  if (equal(z, Complex<T>{}) && exponent.re > 0) return {};
  if (exponent.im != 0) return exp(multiply(exponent, log(z)));
  if (z.im == 0 && z.re > 0) return {libm::pow(z.re, exponent.re), 0};
  return exp(scale(log(z), exponent.re));
}

template <class T>
GPULAB_INLINE T power(T x, T y) {
  if constexpr (kComplex<T>) {
    return complex_power(x, y);
  } else if constexpr (kInteger<T>) {
    return integer::power(x, y);
  } else {
    return libm::pow(x, y);
  }
}

// Whether x^y is not real.
template <class T>
GPULAB_INLINE Bool power_is_complex(T x, T y) {
  return (x < 0) & (libm::fabs(y - libm::rint(y)) > 0);
}

template <class T>
GPULAB_INLINE Complex<T> times_i(Complex<T> z) {
  return {-z.im, z.re};
}
template <class T>
GPULAB_INLINE Complex<T> over_i(Complex<T> z) {
  return {z.im, -z.re};
}
// A product in which an exact zero beats Inf and NaN.
template <class T>
GPULAB_INLINE T times_keeping_zero(T x, T maybe_zero) {
  return maybe_zero == 0 ? maybe_zero * libm::copysign(T(1), x) : x * maybe_zero;
}

template <class T>
GPULAB_INLINE Complex<T> complex_sqrt(Complex<T> z) {
  const T x = libm::fabs(z.re), size = abs(z);
  const T large = libm::sqrt(size > 1 ? x / 2 + size / 2 : (x + size) / 2);
  const T small = large == 0 ? T(0) : libm::fabs(z.im) / (2 * large);
  const Complex<T> root = {z.re < 0 ? small : large,
                           libm::copysign(z.re < 0 ? large : small, z.im)};
  return select(Complex<T>{libm::fabs(z.im), z.im}, root, is_inf(z.im));
}

template <class T>
GPULAB_INLINE Complex<T> complex_exp(Complex<T> z) {
  T sine, cosine;
  libm::sincos(z.im, sine, cosine);
  const T size = libm::exp(z.re);
  return {size == 0                       ? T(0)
          : is_inf(size) & is_nan(cosine) ? size
                                          : size * cosine,
          size == 0 ? T(0) : times_keeping_zero(size, sine)};
}

template <class T>
GPULAB_INLINE Complex<T> complex_expm1(Complex<T> z) {
  const T grown = libm::expm1(z.re), half = libm::sin(z.im / 2), drop = -2 * half * half;
  const Complex<T> far = complex_exp(z);
  return {libm::fabs(z.re) < 1 ? grown * drop + grown + drop : far.re - 1, far.im};
}

template <class T>
GPULAB_INLINE Complex<T> complex_log(Complex<T> z) {
  const T size = abs(z), large = maximum(libm::fabs(z.re), libm::fabs(z.im));
  const T small = minimum(libm::fabs(z.re), libm::fabs(z.im));
  // Near the unit circle log(size) would keep only the rounding error of size.
  const T near = libm::log1p((large - 1) * (large + 1) + small * small) / 2;
  const T far = libm::log(size);
  return {(size > T(0.7)) & (size < T(1.4)) ? near : far, arg(z)};
}

template <class T>
GPULAB_INLINE Complex<T> complex_log1p(Complex<T> z) {
  const Complex<T> far = complex_log(Complex<T>{1 + z.re, z.im});
  const T near = libm::log1p(z.re * (2 + z.re) + z.im * z.im) / 2;
  return {abs(z) < T(0.5) ? near : far.re, far.im};
}

template <class T>
GPULAB_INLINE Complex<T> complex_sinh(Complex<T> z) {
  T sine, cosine;
  libm::sincos(z.im, sine, cosine);
  return {times_keeping_zero(cosine, libm::sinh(z.re)), times_keeping_zero(libm::cosh(z.re), sine)};
}
template <class T>
GPULAB_INLINE Complex<T> complex_cosh(Complex<T> z) {
  T sine, cosine;
  libm::sincos(z.im, sine, cosine);
  const T odd = libm::sinh(z.re);
  return {libm::cosh(z.re) * cosine, odd == 0 ? T(0) : times_keeping_zero(odd, sine)};
}
template <class T>
GPULAB_INLINE Complex<T> complex_tanh(Complex<T> z) {
  T sine, cosine;
  libm::sincos(z.im, sine, cosine);
  const T odd = libm::sinh(z.re), bottom = odd * odd + cosine * cosine;
  const T re = times_keeping_zero(libm::cosh(z.re) / bottom, odd);
  return {libm::fabs(z.re) > 20 ? libm::copysign(T(1), z.re) : re,
          is_inf(z.re) ? T(0) : times_keeping_zero(cosine / bottom, sine)};
}
template <class T>
GPULAB_INLINE Complex<T> complex_sin(Complex<T> z) {
  return over_i(complex_sinh(times_i(z)));
}
template <class T>
GPULAB_INLINE Complex<T> complex_cos(Complex<T> z) {
  return complex_cosh(times_i(z));
}
template <class T>
GPULAB_INLINE Complex<T> complex_tan(Complex<T> z) {
  return over_i(complex_tanh(times_i(z)));
}

// The inverse functions follow Kahan, "Branch Cuts for Complex Elementary Functions" (1987).
template <class T>
GPULAB_INLINE Complex<T> principal_asin(Complex<T> z) {
  const Complex<T> below = complex_sqrt(Complex<T>{1 - z.re, -z.im});
  const Complex<T> above = complex_sqrt(Complex<T>{1 + z.re, z.im});
  return {libm::atan2(z.re, below.re * above.re - below.im * above.im),
          libm::asinh(below.re * above.im - below.im * above.re)};
}
// Octave takes real arguments above 1 from below the cut.
template <class T>
GPULAB_INLINE Complex<T> below_cut(Complex<T> z) {
  return {z.re, (z.im == 0) & (z.re > 1) ? -z.im : z.im};
}
template <class T>
GPULAB_INLINE Complex<T> complex_asin(Complex<T> z) {
  return principal_asin(below_cut(z));
}
template <class T>
GPULAB_INLINE Complex<T> complex_acos(Complex<T> z) {
  z = below_cut(z);
  const Complex<T> below = complex_sqrt(Complex<T>{1 - z.re, -z.im});
  const Complex<T> above = complex_sqrt(Complex<T>{1 + z.re, z.im});
  return {2 * libm::atan2(below.re, above.re),
          libm::asinh(above.re * below.im - above.im * below.re)};
}
template <class T>
GPULAB_INLINE Complex<T> complex_asinh(Complex<T> z) {
  return over_i(principal_asin(times_i(z)));
}
template <class T>
GPULAB_INLINE Complex<T> complex_acosh(Complex<T> z) {
  const Complex<T> below = complex_sqrt(Complex<T>{z.re - 1, z.im});
  const Complex<T> above = complex_sqrt(Complex<T>{z.re + 1, z.im});
  return {libm::asinh(below.re * above.re + below.im * above.im),
          2 * libm::atan2(below.im, above.re)};
}
template <class T>
GPULAB_INLINE Complex<T> complex_atanh(Complex<T> z) {
  const T x = libm::fabs(z.re), gap = hypot(1 - x, z.im);
  const T re = libm::log1p(4 * (x / gap) / gap) / 4;
  const T im = libm::atan2(2 * z.im, (1 - x) * (1 + x) - z.im * z.im) / 2;
  return {libm::copysign(is_inf(z) ? T(0) : re, z.re),
          is_inf(z.im) ? libm::copysign(kPi<T> / 2, z.im) : im};
}
template <class T>
GPULAB_INLINE Complex<T> complex_atan(Complex<T> z) {
  return over_i(complex_atanh(times_i(z)));
}
