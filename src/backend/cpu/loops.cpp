// Compiled once for each instruction set, with GPULAB_ISA naming it.

#include "backend/cpu/loops.h"

#include <utility>

#include "kernel/scalar.h"

namespace gpulab::cpu::GPULAB_ISA {
namespace {

#if defined(__AVX512F__)
constexpr size_t kVectorBytes = 64;
#elif defined(__AVX__)
constexpr size_t kVectorBytes = 32;
#else
constexpr size_t kVectorBytes = 16;
#endif

// The vectoriser gives up on whole structs, so complex values move part by part.
template <class T>
GPULAB_INLINE T read(const std::byte* data, int64_t k) {
  const auto* parts = reinterpret_cast<const scalar::Real<T>*>(data);
  if constexpr (scalar::kComplex<T>) {
    return {parts[2 * k], parts[2 * k + 1]};
  } else {
    return parts[k];
  }
}

template <class T>
GPULAB_INLINE void write(std::byte* data, int64_t k, T value) {
  auto* parts = reinterpret_cast<scalar::Real<T>*>(data);
  if constexpr (scalar::kComplex<T>) {
    parts[2 * k] = value.re;
    parts[2 * k + 1] = value.im;
  } else {
    parts[k] = value;
  }
}

template <auto Function, class Result, class... Ts, size_t... I>
GPULAB_INLINE void run_map(Result (*)(Ts...), std::index_sequence<I...>, std::byte* out,
                           const Operand* const* operands, int64_t chunks) {
  const std::byte* data[] = {operands[I]->data...};
  const int64_t steps[] = {operands[I]->step * int64_t(sizeof(Ts))...};
  do {
#pragma GCC ivdep
    for (int k = 0; k < kChunk; ++k) write(out, k, Function(read<Ts>(data[I], k)...));
    out += kChunk * sizeof(Result);
    ((data[I] += steps[I]), ...);
  } while (--chunks);
}

template <class Result, class... Ts>
std::index_sequence_for<Ts...> operand_numbers(Result (*)(Ts...));

template <auto Function>
void map(std::byte* out, const Operand* const* operands, int64_t chunks) {
  run_map<Function>(decltype(Function){}, decltype(operand_numbers(Function)){}, out, operands,
                    chunks);
}

// Only a chunk with NaN in it needs the care over infinities, which does not vectorise. `Product`
// equals `Function` wherever neither of its parts is NaN.
template <class T, auto Product, auto Function>
void multiply_complex(std::byte* out, const Operand* const* operands, int64_t chunks) {
  Operand a = *operands[0], b = *operands[1], c = operands[2] ? *operands[2] : Operand{};
  for (; chunks > 0; --chunks, out += kChunk * sizeof(T)) {
    scalar::Real<T> re[kChunk], im[kChunk];
    int unusual = 0;
    for (int k = 0; k < kChunk; ++k) {
      const T product = Product(read<T>(a.data, k), read<T>(b.data, k));
      re[k] = product.re;
      im[k] = product.im;
      unusual |= scalar::is_nan(product);
    }
    if (unusual) {
      const Operand* chunk_operands[] = {&a, &b, &c};
      map<Function>(out, chunk_operands, 1);
    } else {
      for (int k = 0; k < kChunk; ++k) write(out, k, T{re[k], im[k]});
    }
    a.data += a.step * sizeof(T);
    b.data += b.step * sizeof(T);
    c.data += c.step;
  }
}

template <class T, auto Function>
void fold(std::byte* totals, const std::byte* values, int64_t n) {
#pragma GCC ivdep
  for (int64_t k = 0; k < n; ++k)
    write(totals, k, Function(read<T>(totals, k), read<T>(values, k)));
}

template <class T, auto Function>
void total(std::byte* total, const std::byte* values, int64_t n) {
  T lanes[kTotalLanes];
  for (int k = 0; k < kTotalLanes; ++k) lanes[k] = read<T>(values, k);
  int64_t done = kTotalLanes;
  for (; done + kTotalLanes <= n; done += kTotalLanes) {
#pragma GCC unroll 1
    for (int k = 0; k < kTotalLanes; ++k) lanes[k] = Function(lanes[k], read<T>(values, done + k));
  }
  T result = lanes[0];
  for (int k = 1; k < kTotalLanes; ++k) result = Function(result, lanes[k]);
  for (; done < n; ++done) result = Function(result, read<T>(values, done));
  write(total, 0, result);
}

template <class T, auto Function>
void scan(std::byte* out, const std::byte* values, int64_t lag, int64_t n) {
  if (lag == 1) {
    T total = read<T>(out, -1);
    for (int64_t k = 0; k < n; ++k) write(out, k, total = Function(total, read<T>(values, k)));
  } else {
    for (int64_t k = 0; k < n; ++k) {
      write(out, k, Function(read<T>(out, k - lag), read<T>(values, k)));
    }
  }
}

template <class T, bool Largest>
void arg_fold(std::byte* best, int64_t* best_positions, const std::byte* values,
              const int64_t* positions, int64_t n) {
#pragma GCC ivdep
  for (int64_t k = 0; k < n; ++k) {
    const T value = read<T>(values, k), old = read<T>(best, k);
    const int64_t position = positions[k], old_position = best_positions[k];
    const bool wins = scalar::beats<Largest>(value, position, old, old_position);
    write(best, k, wins ? value : old);
    best_positions[k] = wins ? position : old_position;
  }
}

// Moving data needs only an element's size.
template <size_t Size>
using Bits = std::tuple_element_t<
    __builtin_ctz(Size),
    std::tuple<scalar::U8, scalar::U16, scalar::U32, scalar::U64, scalar::Complex<scalar::U64>>>;

template <class T>
void copy(std::byte* to, Strides to_strides, const std::byte* from, Strides from_strides,
          int64_t height, int64_t width) {
  if (height < 8 && width > height) {
    std::swap(height, width);
    std::swap(to_strides.along, to_strides.across);
    std::swap(from_strides.along, from_strides.across);
  }
  for (; width > 0; --width) {
    if (to_strides.along == 1 && from_strides.along == 1) {
      __builtin_memmove(to, from, height * sizeof(T));
    } else if (to_strides.along == 1 && from_strides.along == 0) {
      const T value = read<T>(from, 0);
      for (int64_t k = 0; k < height; ++k) write(to, k, value);
    } else {
#pragma GCC unroll 4
      for (int64_t k = 0; k < height; ++k) {
        write(to, k * to_strides.along, read<T>(from, k * from_strides.along));
      }
    }
    to += to_strides.across * int64_t(sizeof(T));
    from += from_strides.across * int64_t(sizeof(T));
  }
}

template <class T>
void gather(std::byte* out, const std::byte* from, const int64_t* index, int64_t n) {
  for (int64_t start = 0; start < n; start += kChunk) {
    const int64_t end = start + kChunk < n ? start + kChunk : n, shift = index[start] - start;
    // Gathering whole columns gives runs of consecutive indices.
    int64_t strays = 0;
    for (int64_t k = start; k < end; ++k) strays |= index[k] ^ (shift + k);
    if (strays == 0) {
#pragma GCC ivdep
      for (int64_t k = start; k < end; ++k) write(out, k, read<T>(from, shift + k));
    } else {
      for (int64_t k = start; k < end; ++k) write(out, k, read<T>(from, index[k]));
    }
  }
}

template <class T>
void scatter(std::byte* to, const std::byte* values, const int64_t* index, int64_t n) {
  // Skipped values go to a spare place, since a branch on a mask is mispredicted.
  T spare;
  for (int64_t k = 0; k < n; ++k) {
    const auto skipped = uintptr_t(index[k] >> 63);
    const uintptr_t address = (uintptr_t(&spare) & skipped) |
                              ((uintptr_t(to) + uintptr_t(index[k]) * sizeof(T)) & ~skipped);
    write(reinterpret_cast<std::byte*>(address), 0, read<T>(values, k));
  }
}

template <class T>
int64_t compact(std::byte* to, const std::byte* values, const std::byte* chosen, int64_t n) {
  // Each value is written, with no branch, so the last must be one that stays.
  while (n > 0 && !bool(chosen[n - 1])) --n;
  int64_t written = 0;
#pragma GCC unroll 4
  for (int64_t k = 0; k < n; ++k) {
    write(to, written, read<T>(values, k));
    written += int64_t(chosen[k]);
  }
  return written;
}

// Runs of totals stay in registers through all the taps. The runs halve to fit the rest.
template <class T, size_t Bytes = 4 * kVectorBytes>
void convolve(std::byte* totals, int64_t n, const std::byte* values, int64_t pitch,
              const std::byte* weights, int64_t weight_pitch, int64_t height, int64_t width,
              bool skips_zeros) {
  constexpr size_t kPartBytes = Bytes < kVectorBytes ? Bytes : kVectorBytes;
  constexpr int kRun = Bytes / sizeof(T), kParts = Bytes / kPartBytes;
  typedef T Part __attribute__((vector_size(kPartBytes), aligned(sizeof(T)), may_alias));
  for (; n >= kRun; n -= kRun, totals += Bytes, values += Bytes) {
    Part sums[kParts];
#pragma GCC unroll 4
    for (int k = 0; k < kParts; ++k) sums[k] = reinterpret_cast<Part*>(totals)[k];
    for (int64_t j = 0; j < width; ++j) {
      for (int64_t i = 0; i < height; ++i) {
        const T weight = read<T>(weights, i + j * weight_pitch);
        if (skips_zeros && weight == 0) continue;
        const T* run = reinterpret_cast<const T*>(values) - i - j * pitch;
#pragma GCC unroll 4
        for (int k = 0; k < kParts; ++k) sums[k] += reinterpret_cast<const Part*>(run)[k] * weight;
      }
    }
#pragma GCC unroll 4
    for (int k = 0; k < kParts; ++k) reinterpret_cast<Part*>(totals)[k] = sums[k];
  }
  if constexpr (kRun > 1) {
    if (n > 0) {
      convolve<T, Bytes / 2>(totals, n, values, pitch, weights, weight_pitch, height, width,
                             skips_zeros);
    }
  }
}

void ramp(int64_t* out, int64_t first, int64_t step, int64_t n) {
  for (int64_t k = 0; k < n; ++k, first += step) out[k] = first;
}

constexpr bool folds(Op op, DType type) {
  if (op == Op::And || op == Op::Or) return type == DType::Bool;
  return op == Op::Add || op == Op::Multiply || op == Op::Minimum || op == Op::Maximum ||
         op == Op::WrappingAdd;
}

}  // namespace

extern const Loops kLoops;
constinit const Loops kLoops = [] {
  Loops loops{};
  loops.ramp = ramp;
  scalar::for_each_dtype([&]<DType Type>() {
    using T = scalar::TypeOf<Type>;
    constexpr size_t kType = size_t(Type);
#define GPULAB_ROW(name, function, types, cost)                              \
  if constexpr (((types) & type_bit(Type)) != 0) {                           \
    loops.map[size_t(Op::name)][kType] = map<&scalar::function<T>>;          \
    if constexpr (folds(Op::name, Type)) {                                   \
      loops.fold[size_t(Op::name)][kType] = fold<T, &scalar::function<T>>;   \
      loops.total[size_t(Op::name)][kType] = total<T, &scalar::function<T>>; \
      loops.scan[size_t(Op::name)][kType] = scan<T, &scalar::function<T>>;   \
    }                                                                        \
  }
    GPULAB_OPS(GPULAB_ROW)
#undef GPULAB_ROW
    loops.arg_fold[0][kType] = arg_fold<T, false>;
    loops.arg_fold[1][kType] = arg_fold<T, true>;
    if constexpr (scalar::kFloat<T>) loops.convolve[kType] = convolve<T>;
    if constexpr (is_complex(Type)) {
      using R = scalar::Real<T>;
      loops.map[size_t(Op::Multiply)][kType] =
          multiply_complex<T, &scalar::plain_product<R>, &scalar::multiply<T>>;
      loops.map[size_t(Op::NarrowingMultiply)][kType] =
          multiply_complex<T, &scalar::multiply_finite<T>, &scalar::narrowing_multiply<T>>;
    }
    loops.copy[kType] = copy<Bits<sizeof(T)>>;
    loops.gather[kType] = gather<Bits<sizeof(T)>>;
    loops.scatter[kType] = scatter<Bits<sizeof(T)>>;
    loops.compact[kType] = compact<Bits<sizeof(T)>>;
    scalar::for_each_dtype([&]<DType To>() {
      if constexpr (To != Type && !(is_complex(Type) && is_integer(To))) {
        loops.cast[kType][size_t(To)] = map<&scalar::cast<scalar::TypeOf<To>, T>>;
      }
    });
  });
  return loops;
}();

}  // namespace gpulab::cpu::GPULAB_ISA
