// Tests, comparisons, rounding and conversion.

template <class T>
GPULAB_INLINE Bool is_nan(T x) {
  if constexpr (kComplex<T>) {
    return is_nan(x.re) | is_nan(x.im);
  } else if constexpr (kFloat<T>) {
    return x != x;  // NOLINT(misc-redundant-expression)
  } else {
    return false;
  }
}
template <class T>
GPULAB_INLINE Bool is_inf(T x) {
  if constexpr (kComplex<T>) {
    return is_inf(x.re) | is_inf(x.im);
  } else {
    return libm::fabs(x) == libm::infinity<T>();
  }
}
template <class T>
GPULAB_INLINE Bool is_finite(T x) {
  if constexpr (kComplex<T>) {
    return is_finite(x.re) & is_finite(x.im);
  } else {
    return libm::fabs(x) < libm::infinity<T>();
  }
}

template <class T>
GPULAB_INLINE Bool equal(T a, T b) {
  if constexpr (kComplex<T>) {
    return (a.re == b.re) & (a.im == b.im);
  } else {
    return a == b;
  }
}
template <class T>
GPULAB_INLINE Bool not_equal(T a, T b) {
  return !equal(a, b);
}
template <class T>
GPULAB_INLINE Bool less(T a, T b) {
  return a < b;
}
template <class T>
GPULAB_INLINE Bool less_equal(T a, T b) {
  return a <= b;
}
template <class T>
GPULAB_INLINE T select(T if_true, T if_false, Bool condition) {
  if constexpr (kComplex<T>) {
    return {condition ? if_true.re : if_false.re, condition ? if_true.im : if_false.im};
  } else {
    return condition ? if_true : if_false;
  }
}

// The value of an element that failed a check.
template <class T>
GPULAB_INLINE T get_failure_value() {
  if constexpr (kComplex<T>) {
    return {libm::nan<Real<T>>(), 0};
  } else if constexpr (kFloat<T>) {
    return libm::nan<T>();
  } else {
    return 0;
  }
}

// NaN loses to any number.
template <class T>
GPULAB_INLINE T minimum(T a, T b) {
  return (b < a) | is_nan(a) ? b : a;
}
template <class T>
GPULAB_INLINE T maximum(T a, T b) {
  return (b > a) | is_nan(a) ? b : a;
}

// Whether `value` at `position` replaces the extreme so far. The first of equals wins.
template <bool Largest, class T>
GPULAB_INLINE bool beats(T value, I64 position, T best, I64 best_position) {
  const bool better = (Largest ? value > best : value < best) | (is_nan(best) & !is_nan(value));
  const bool tied = (value == best) | (is_nan(value) & is_nan(best));
  return better | (tied & (position < best_position));
}

template <class T>
GPULAB_INLINE T floor(T x) {
  return libm::floor(x);
}
template <class T>
GPULAB_INLINE T ceil(T x) {
  return libm::ceil(x);
}
template <class T>
GPULAB_INLINE T fix(T x) {
  return libm::trunc(x);
}
// Halves go away from zero. Adding just under a half keeps 0.49999999999999994 at 0.
template <class T>
GPULAB_INLINE T round(T x) {
  return libm::trunc(x + libm::copysign(T(0.5) - kEpsilon<T> / 4, x));
}

// For values that are known to be in range, such as indices that have been checked.
template <class T>
GPULAB_INLINE I64 whole_part(T x) {
  return I64(x);
}

// Clamps an integer of any width into To.
template <class To, class From>
GPULAB_INLINE To saturate(From x) {
  if constexpr (From(-1) < From(0) && (!kSigned<To> || sizeof(From) > sizeof(To))) {
    x = x < From(kMin<To>) ? From(kMin<To>) : x;
  }
  if constexpr (sizeof(From) > sizeof(To) ||
                (sizeof(From) == sizeof(To) && kSigned<To> && !kSigned<From>)) {
    x = x > From(kMax<To>) ? From(kMax<To>) : x;
  }
  return To(x);
}

// Octave's conversions: integers round and saturate, and NaN becomes 0.
template <class To, class From>
GPULAB_INLINE To cast(From x) {
  if constexpr (kComplex<To> && kComplex<From>) {
    return {Real<To>(x.re), Real<To>(x.im)};
  } else if constexpr (kComplex<To>) {
    return {Real<To>(x), 0};
  } else if constexpr (kSame<To, Bool>) {
    return not_equal(x, From{});
  } else if constexpr (kComplex<From>) {
    return cast<To>(x.re);
  } else if constexpr (kFloat<To> || kSame<From, Bool>) {
    return To(x);
  } else if constexpr (kFloat<From>) {
    constexpr To kHalfRange = kMax<To> / 2 + 1;
    constexpr From kPastMax = From(kHalfRange) * 2;
    const From whole = round(x);
    const bool too_large = whole >= kPastMax;
    const From above_min = whole > From(kMin<To>) ? whole : From(kMin<To>);
    const To value = To(too_large | is_nan(x) ? From(0) : above_min);
    return too_large ? kMax<To> : value;
  } else {
    return saturate<To>(x);
  }
}
