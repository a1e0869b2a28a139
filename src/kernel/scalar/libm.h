// The platform's maths library under one set of overloaded names.

namespace libm {

#ifdef __CUDACC__
#define GPULAB_EXACT(name) ::name
#define GPULAB_LIBRARY(name, parameters, arguments, vectorised)          \
  GPULAB_INLINE F32 name parameters(F32) { return ::name##f arguments; } \
  GPULAB_INLINE F64 name parameters(F64) { return ::name arguments; }
#else
#define GPULAB_EXACT(name) __builtin_##name
// Private names for glibc's symbols: the compiler then calls libmvec's SIMD variants, and cannot
// merge sin and cos into a sincos that it is unable to vectorise.
#define GPULAB_LIBRARY(name, parameters, arguments, vectorised)                 \
  extern "C" F32 gpulab_##name##f parameters(F32) noexcept __asm__(#name "f")   \
      __attribute__((const)) vectorised;                                        \
  extern "C" F64 gpulab_##name parameters(F64) noexcept __asm__(#name)          \
      __attribute__((const)) vectorised;                                        \
  GPULAB_INLINE F32 name parameters(F32) { return gpulab_##name##f arguments; } \
  GPULAB_INLINE F64 name parameters(F64) { return gpulab_##name arguments; }
#endif

#if defined(__x86_64__) && !defined(__clang__) && !defined(__CUDACC__)
#define GPULAB_SIMD __attribute__((simd("notinbranch")))
#else
#define GPULAB_SIMD
#endif

#define GPULAB_ONE(T) (T x)
#define GPULAB_TWO(T) (T x, T y)
#define GPULAB_VECTOR_1(name) GPULAB_LIBRARY(name, GPULAB_ONE, (x), GPULAB_SIMD)
#define GPULAB_VECTOR_2(name) GPULAB_LIBRARY(name, GPULAB_TWO, (x, y), GPULAB_SIMD)
#define GPULAB_SERIAL_1(name) GPULAB_LIBRARY(name, GPULAB_ONE, (x), )
#define GPULAB_EXACT_1(name)                                         \
  GPULAB_INLINE F32 name(F32 x) { return GPULAB_EXACT(name##f)(x); } \
  GPULAB_INLINE F64 name(F64 x) { return GPULAB_EXACT(name)(x); }

GPULAB_EXACT_1(fabs)
GPULAB_EXACT_1(sqrt)
GPULAB_EXACT_1(floor)
GPULAB_EXACT_1(ceil)
GPULAB_EXACT_1(trunc)
GPULAB_EXACT_1(rint)
GPULAB_VECTOR_1(exp)
GPULAB_VECTOR_1(expm1)
GPULAB_VECTOR_1(log)
GPULAB_VECTOR_1(log2)
GPULAB_VECTOR_1(log10)
GPULAB_VECTOR_1(log1p)
GPULAB_VECTOR_1(cbrt)
GPULAB_VECTOR_1(sin)
GPULAB_VECTOR_1(cos)
GPULAB_VECTOR_1(tan)
GPULAB_VECTOR_1(asin)
GPULAB_VECTOR_1(acos)
GPULAB_VECTOR_1(atan)
GPULAB_VECTOR_1(sinh)
GPULAB_VECTOR_1(cosh)
GPULAB_VECTOR_1(tanh)
GPULAB_VECTOR_1(asinh)
GPULAB_VECTOR_1(acosh)
GPULAB_VECTOR_1(atanh)
GPULAB_VECTOR_1(erf)
GPULAB_VECTOR_1(erfc)
GPULAB_VECTOR_2(atan2)
namespace raw {
GPULAB_VECTOR_2(pow)
}
GPULAB_SERIAL_1(tgamma)
GPULAB_SERIAL_1(lgamma)

GPULAB_INLINE F32 copysign(F32 x, F32 y) { return GPULAB_EXACT(copysignf)(x, y); }
GPULAB_INLINE F64 copysign(F64 x, F64 y) { return GPULAB_EXACT(copysign)(x, y); }
GPULAB_INLINE F64 fma(F64 x, F64 y, F64 z) { return GPULAB_EXACT(fma)(x, y, z); }

#ifdef __CUDACC__
template <class T>
GPULAB_INLINE T infinity() {
  return T(__int_as_float(0x7f800000));
}
template <class T>
GPULAB_INLINE T nan() {
  return T(__int_as_float(0x7fc00000));
}
GPULAB_INLINE void sincos(F32 x, F32& sine, F32& cosine) { ::sincosf(x, &sine, &cosine); }
GPULAB_INLINE void sincos(F64 x, F64& sine, F64& cosine) { ::sincos(x, &sine, &cosine); }

// CUDA's pow may be two ulps off even where the result is exact, so whole powers are multiplied
// out in twice the precision.
GPULAB_INLINE F32 pow(F32 x, F32 y) {
  if (rint(y) != y || fabs(y) > 160) return raw::pow(x, y);
  F64 base = x, result = 1;
#pragma unroll 1
  for (int count = int(fabs(y)); count; count /= 2, base *= base) result *= count % 2 ? base : 1;
  return F32(y < 0 ? 1 / result : result);
}
GPULAB_INLINE F64 pow(F64 x, F64 y) {
  if (rint(y) == y && fabs(y) <= 1100) {
    const auto multiply = [](F64& high, F64& low, F64 by_high, F64 by_low) {
      const F64 product = high * by_high;
      const F64 error = fma(high, by_low, fma(low, by_high, fma(high, by_high, -product)));
      high = product + error;
      low = error - (high - product);
    };
    F64 base = y < 0 ? 1 / x : x, base_low = y < 0 ? fma(-base, x, 1.0) * base : 0, high = 1,
        low = 0;
#pragma unroll 1
    for (int count = int(fabs(y)); count; count /= 2) {
      if (count % 2) multiply(high, low, base, base_low);
      multiply(base, base_low, base, base_low);
    }
    if (fabs(high) > 0 && fabs(high) < infinity<F64>()) return high;
  }
  return raw::pow(x, y);
}

// One Newton step brings the hardware's estimate within an ulp.
GPULAB_INLINE F32 inverse_sqrt(F32 x) {
  const F32 estimate = ::rsqrtf(x), miss = ::fmaf(-x * estimate, estimate, 1);
  return miss == miss ? ::fmaf(miss * 0.5f, estimate, estimate) : estimate;
}
GPULAB_INLINE F64 inverse_sqrt(F64 x) { return ::rsqrt(x); }
GPULAB_VECTOR_1(erfinv)
GPULAB_VECTOR_1(erfcinv)
#else
template <class T>
GPULAB_INLINE T infinity() {
  return T(__builtin_inf());
}
template <class T>
GPULAB_INLINE T nan() {
  return T(__builtin_nan(""));
}
template <class T>
GPULAB_INLINE void sincos(T x, T& sine, T& cosine) {
  sine = sin(x);
  cosine = cos(x);
}

template <class T>
GPULAB_INLINE T pow(T x, T y) {
  // The sign is set here because libmvec leaves negative bases to slow scalar code.
  const T size = raw::pow(fabs(x), y);
  const bool whole_y = rint(y) == y, odd_y = whole_y & (rint(y / 2) * 2 != y);
  const T exact = whole_y & (y > 0) & (rint(x) == x) ? rint(size) : size;
  const bool undefined = (x < 0) & !whole_y & (x > -infinity<T>());
  return undefined ? nan<T>() : copysign(exact, odd_y ? x : T(1));
}
template <class T>
GPULAB_INLINE T inverse_sqrt(T x) {
  return 1 / sqrt(x);
}

template <int N>
GPULAB_INLINE F64 chebyshev(const F64 (&coefficients)[N], F64 t) {
  F64 later = 0, latest = 0;
#pragma GCC unroll 32
  for (int k = N - 1; k > 0; --k) {
    const F64 next = 2 * t * latest + (coefficients[k] - later);
    later = latest;
    latest = next;
  }
  return t * latest + (coefficients[0] - later);
}

// The y with erf(y) = p and erfc(y) = q, for p + q = 1 in [0, 1]; glibc has no such function.
// Chebyshev interpolants of y / p in -log(1 - p^2), and in the tail of y / sqrt(-log q) in
// log(-log q). Both are within 2e-16.
GPULAB_INLINE F64 inverse_erf(F64 p, F64 q) {
  constexpr F64 kCentre[] = {
      1.6304220989459326,      0.7315674456742257,      -0.021235032142504585,
      -0.0065808875424494635,  0.0019488711426908524,   -0.00014158343386374536,
      -4.9292864636180004e-05, 1.4752887929042498e-05,  -6.111918603258194e-07,
      -5.106997335480761e-07,  1.159027723297735e-07,   1.4907998843194939e-09,
      -5.244776785530681e-09,  8.517905491097609e-10,   7.917020592974635e-11,
      -5.0994281737156536e-11, 5.436227530079375e-12,   1.2922821903916716e-12,
      -4.656064710324122e-13,  2.425695874735294e-14,   1.6403747112679887e-14,
      -3.9493622728047834e-15, -4.0902933786582665e-17, 1.86007313705355e-16};
  constexpr F64 kTail[] = {
      0.960653649014885,       0.05312465922821689,     -0.020849592984220764,
      0.005261403393393467,    -0.0008234838741796877,  4.11457772189627e-05,
      1.8565692807304482e-05,  -6.6916196580743e-06,    1.2264665144899782e-06,
      -1.1096841310375102e-07, -1.2210212495295628e-08, 7.65819977040481e-09,
      -1.818407650668955e-09,  2.5647713951892546e-10,  -8.855103651562515e-12,
      -6.836216283785151e-12,  2.363068679419991e-12,   -4.606295870650081e-13,
      5.471809447477411e-14,   -3.6757963919007105e-16, -1.8872191939038506e-15,
      6.204844542268915e-16};
  const bool central = q > 1e-3;
  const F64 w = -log(central ? q * (1 + p) : q);
  const F64 log_w = log(central ? 8.0 : w);
  const F64 centre = p * chebyshev(kCentre, w * 0.32 - 1);
  const F64 tail = sqrt(w) * chebyshev(kTail, (log_w - 4.25) * (8.0 / 19));
  return q == 0 ? infinity<F64>() : central ? centre : tail;
}
template <class T>
GPULAB_INLINE T erfinv(T x) {
  const F64 p = fabs(F64(x));
  return copysign(T(inverse_erf(p, 1 - p)), x);
}
template <class T>
GPULAB_INLINE T erfcinv(T x) {
  const F64 p = 1 - F64(x);
  return T(copysign(inverse_erf(fabs(p), x > 1 ? 2 - F64(x) : F64(x)), p));
}
#endif

}  // namespace libm
