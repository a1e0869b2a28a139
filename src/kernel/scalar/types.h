// The files of this folder define every scalar operation once. The host compiler includes them and
// NVRTC reads them as text, so they include nothing; scalar.h gives their order. Every operation is
// total: any bit pattern in gives some value out, because loops run on past the last element.

// A type of its own, unlike signed and unsigned char, that vectorises, unlike bool.
using Bool = char;
using I8 = signed char;
using I16 = short;
using I32 = int;
using I64 = long long;
using U8 = unsigned char;
using U16 = unsigned short;
using U32 = unsigned;
using U64 = unsigned long long;
using F32 = float;
using F64 = double;

template <class T>
struct alignas(2 * sizeof(T)) Complex {
  T re, im;
};
using C32 = Complex<F32>;
using C64 = Complex<F64>;

template <class T>
struct Parts {
  using Type = T;
};
template <class T>
struct Parts<Complex<T>> {
  using Type = T;
};
template <class T>
using Real = typename Parts<T>::Type;

template <class A, class B>
constexpr bool kSame = false;
template <class A>
constexpr bool kSame<A, A> = true;

template <class T>
constexpr bool kComplex = !kSame<T, Real<T>>;
template <class T>
constexpr bool kFloat = kSame<T, F32> || kSame<T, F64>;
template <class T>
constexpr bool kInteger = !kFloat<Real<T>> && !kSame<T, Bool>;
template <class T>
constexpr bool kSigned = kSame<T, I8> || kSame<T, I16> || kSame<T, I32> || kSame<T, I64>;

template <class T>
constexpr T kMax = T(~0ULL >> (64 - 8 * sizeof(T) + kSigned<T>));
template <class T>
constexpr T kMin = kSigned<T> ? T(-kMax<T> - 1) : T(0);
template <class T>
constexpr T kEpsilon = sizeof(T) == 4 ? 0x1p-23 : 0x1p-52;
template <class T>
constexpr T kPi = T(3.14159265358979323846);

#ifdef __CUDACC__
#define GPULAB_INLINE __forceinline__
#define GPULAB_SELDOM __noinline__
#else
#define GPULAB_INLINE inline __attribute__((always_inline))
// A call would keep a loop from being vectorised.
#define GPULAB_SELDOM GPULAB_INLINE
#endif
