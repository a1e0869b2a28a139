// Direct convolution from a tile in shared memory. Each thread keeps a run of results in registers,
// along the axis with more taps, so one read serves several products.

#include <cuda_pipeline_primitives.h>

#include <algorithm>

#include "backend/cuda/convolve.h"

namespace gpulab::cuda {
namespace {

constexpr int kThreadBits = 8, kThreads = 1 << kThreadBits, kWarpBits = 5;
constexpr int kMostTapsAtOnce = 9;
constexpr int kSharedBytes = 48 << 10;
// Results for each thread. Odd, so that neighbouring threads read different banks.
template <class T>
constexpr int kRun = sizeof(T) == 4   ? 15
                     : sizeof(T) == 8 ? 11
                                      : 5;

template <class R>
struct alignas(2 * sizeof(R)) Pair {
  R re, im;
};

template <class R>
__device__ void add_product(R& total, R value, R weight) {
  total = fma(value, weight, total);
}
template <class R>
__device__ void add_product(Pair<R>& total, Pair<R> value, R weight) {
  total = {fma(value.re, weight, total.re), fma(value.im, weight, total.im)};
}
template <class R>
__device__ void add_product(Pair<R>& total, Pair<R> value, Pair<R> weight) {
  add_product(total, value, weight.re);
  add_product(total, {-value.im, value.re}, weight.im);
}

template <class R>
__device__ R size_of_parts(R x) {
  return fabs(x);
}
template <class R>
__device__ R size_of_parts(Pair<R> z) {
  return fabs(z.re) + fabs(z.im);
}

// In shared memory a tile is 2^line_bits lines, `pitch` apart. They are its columns, or if it is
// turned its rows. A block takes the weights in parts.
struct Tiling {
  bool turned;
  int line_bits, pitch, size;
  int rows, columns, part_height, part_width;
  int copy_bits;  // threads that go down a column together, to and from global memory
  int64_t tiles_down, tiles_across;
};

int bits_for(int64_t count) { return count > 1 ? 64 - __builtin_clzll(uint64_t(count - 1)) : 0; }

Tiling tiling_for(const Convolution& shape, int run, int element_bytes) {
  Tiling t = {};
  t.turned = shape.axes[1].taps > shape.axes[0].taps;
  const Convolution::Axis &along = shape.axes[t.turned], &beside = shape.axes[!t.turned];
  t.line_bits = std::max(std::min(kWarpBits, bits_for(beside.extent)),
                         kThreadBits - bits_for((along.extent + run - 1) / run));
  const int lines = 1 << t.line_bits, length = run << (kThreadBits - t.line_bits);
  int part_along = int(std::min<int64_t>(along.taps, 1024));
  int part_beside = int(std::min<int64_t>(beside.taps, 1024));
  for (;;) {
    // With an odd multiple of the runs that a warp has in each line, it reads each bank once.
    const int runs = std::max(1, (1 << kWarpBits) / lines);
    t.pitch = ((length + part_along - 1 + runs - 1) / runs | 1) * runs;
    t.size = t.pitch * (lines + part_beside - 1);
    if ((t.size + part_along * part_beside) * element_bytes <= kSharedBytes) break;
    const bool narrows = part_beside > 1 && part_beside * length > part_along * lines;
    int& part = narrows || part_along == 1 ? part_beside : part_along;
    part = (part + 1) / 2;
  }
  t.rows = t.turned ? lines : length;
  t.columns = t.turned ? length : lines;
  t.part_height = t.turned ? part_beside : part_along;
  t.part_width = t.turned ? part_along : part_beside;
  t.copy_bits = std::min(bits_for(t.rows + t.part_height - 1),
                         std::max(kWarpBits, kThreadBits - bits_for(t.columns)));
  t.tiles_down = (shape.axes[0].extent + t.rows - 1) / t.rows;
  t.tiles_across = (shape.axes[1].extent + t.columns - 1) / t.columns;
  return t;
}

// Calls visit(row, column, in the tile, in the matrix) for this thread's share of a rectangle.
template <class T, class Far, class Visit>
__device__ void for_each_in(const Tiling& t, int rows, int columns, T* tile, Far* matrix,
                            int64_t height, Visit visit) {
  const int down = 1 << t.copy_bits, across = kThreads >> t.copy_bits;
  const int top = int(threadIdx.x) & (down - 1), left = int(threadIdx.x) >> t.copy_bits;
  const int row_step = t.turned ? t.pitch : 1, column_step = t.turned ? 1 : t.pitch;
  tile += top * row_step + left * column_step;
  matrix += top + left * height;
#pragma unroll 1
  for (int row = top; row < rows; row += down, tile += down * row_step, matrix += down) {
    T* near = tile;
    Far* far = matrix;
#pragma unroll 1
    for (int column = left; column < columns;
         column += across, near += across * column_step, far += across * height)
      visit(row, column, near, far);
  }
}

// Adds the first of `taps` taps, up to Taps of them, from each of `lines` lines.
template <int Taps, class T, class W>
__device__ void add_taps(T (&totals)[kRun<T>], const T* values, int pitch, const W* weights,
                         int weight_pitch, int taps, int lines) {
  if constexpr (Taps > 1) {
    if (taps < Taps)
      return add_taps<Taps - 1>(totals, values, pitch, weights, weight_pitch, taps, lines);
  }
#pragma unroll 1
  for (; lines > 0; --lines, values += pitch, weights += weight_pitch) {
#pragma unroll
    for (int tap = 0; tap < Taps; ++tap) {
#pragma unroll
      for (int r = 0; r < kRun<T>; ++r) add_product(totals[r], values[tap + r], weights[tap]);
    }
  }
}

// One result, without the products that must not count: those of the zeros around the source, and
// of skipped weights. They matter only if they meet Inf or NaN.
template <class T, class W>
__device__ T careful_total(const Convolution& shape, const T* source, const W* weights, int64_t x,
                           int64_t y, int64_t z) {
  const Convolution::Axis &down = shape.axes[0], &across = shape.axes[1], &deep = shape.axes[2];
  T total = {};
  for (int64_t k = deep.first_tap(z); k < deep.end_tap(z); ++k) {
    for (int64_t j = across.first_tap(y); j < across.end_tap(y); ++j) {
      const int64_t column = (z + deep.shift - k) * across.source_extent + y + across.shift - j;
#pragma unroll 1
      for (int64_t i = down.first_tap(x); i < down.end_tap(x); ++i) {
        const W weight = weights[(k * across.taps + j) * down.taps + i];
        if (size_of_parts(weight) != 0 || !shape.skips_zeros)
          add_product(total, source[column * down.source_extent + x + down.shift - i], weight);
      }
    }
  }
  return total;
}

extern __shared__ __align__(16) char shared_bytes[];

template <class T, class W>
__global__ void __launch_bounds__(kThreads, 4)
    convolve(const Convolution shape, const Tiling t, const T* __restrict__ source,
             const W* __restrict__ weights, T* __restrict__ out) {
  const Convolution::Axis &down = shape.axes[0], &across = shape.axes[1], &deep = shape.axes[2];
  T* const tile = reinterpret_cast<T*>(shared_bytes);
  W* const part = reinterpret_cast<W*>(tile + t.size);
  const unsigned strip = blockIdx.x / unsigned(t.tiles_down),
                 page = strip / unsigned(t.tiles_across), item = page / unsigned(deep.extent);
  const int64_t top = (blockIdx.x - strip * t.tiles_down) * t.rows;
  const int64_t left = (strip - page * t.tiles_across) * t.columns, z = page - item * deep.extent;
  source += item * deep.source_extent * across.source_extent * down.source_extent;
  T* const run = tile + (threadIdx.x >> t.line_bits) * kRun<T> +
                 (threadIdx.x & ((1 << t.line_bits) - 1)) * t.pitch;
  T totals[kRun<T>] = {};
  bool needs_care = false;

  const auto add_part = [&](int64_t i, int64_t j, int64_t k) {
    const int height = int(min(int64_t(t.part_height), down.taps - i));
    const int width = int(min(int64_t(t.part_width), across.taps - j));
    const int rows = t.rows + height - 1, columns = t.columns + width - 1;
    const int64_t first_row = top + down.shift - (i + height - 1);
    const int64_t first_column = left + across.shift - (j + width - 1);
    const auto clip = [](int64_t at, int size) {
      return int(max(int64_t(0), min(at, int64_t(size))));
    };
    const int low_row = clip(-first_row, rows),
              high_row = clip(down.source_extent - first_row, rows);
    const int low_column = clip(-first_column, columns),
              high_column = clip(across.source_extent - first_column, columns);
    if (low_row >= high_row || low_column >= high_column) return;
    const T* from =
        source + ((z + deep.shift - k) * across.source_extent + first_column) * down.source_extent +
        first_row;
    const auto fetch = [](int, int, T* near, const T* far) {
      __pipeline_memcpy_async(near, far, sizeof(T));
    };
    if (high_row - low_row == rows && high_column - low_column == columns) {
      for_each_in(t, rows, columns, tile, from, down.source_extent, fetch);
    } else {
      for_each_in(
          t, rows, columns, tile, from, down.source_extent,
          [&](int row, int column, T* near, const T* far) {
            if (row >= low_row && row < high_row && column >= low_column && column < high_column)
              return fetch(row, column, near, far);
            *near = {};
          });
    }
    __pipeline_commit();
    const int taps = t.turned ? width : height, lines = t.turned ? height : width;
    bool unusual = false;
    const W* first_weight = weights + (k * across.taps + j) * down.taps + i;
    for_each_in(t, height, width, tile, first_weight, down.taps,
                [&](int row, int column, T*, const W* far) {
                  const W weight = *far;
                  part[taps * lines - 1 - (t.turned ? column + row * taps : row + column * taps)] =
                      weight;
                  const auto size = size_of_parts(weight);
                  unusual |= !isfinite(size) || (size == 0 && shape.skips_zeros);
                });
    __pipeline_wait_prior(0);
    needs_care |= __syncthreads_or(unusual) != 0;
    for (int tap = 0; tap < taps; tap += kMostTapsAtOnce)
      add_taps<kMostTapsAtOnce>(totals, run + tap, t.pitch, part + tap, taps, taps - tap, lines);
    __syncthreads();
  };
  for (int64_t k = deep.first_tap(z); k < deep.end_tap(z); ++k) {
    for (int64_t j = 0; j < across.taps; j += t.part_width) {
      for (int64_t i = 0; i < down.taps; i += t.part_height) add_part(i, j, k);
    }
  }

#pragma unroll
  for (int r = 0; r < kRun<T>; ++r) run[r] = totals[r];
  __syncthreads();
  T* to = out + (page * across.extent + left) * down.extent + top;
  const int rows = int(min(int64_t(t.rows), down.extent - top)),
            columns = int(min(int64_t(t.columns), across.extent - left));
  if (needs_care) {
    for_each_in(t, rows, columns, tile, to, down.extent, [&](int row, int column, T* near, T*) {
      if (isnan(size_of_parts(*near)))
        *near = careful_total(shape, source, weights, top + row, left + column, z);
    });
  }
  for_each_in(t, rows, columns, tile, to, down.extent,
              [](int, int, T* near, T* far) { *far = *near; });
}

template <class T, class W>
void launch(const Convolution& shape, const void* source, const void* weights, void* out,
            cudaStream_t stream) {
  const Tiling t = tiling_for(shape, kRun<T>, sizeof(T));
  const auto blocks = unsigned(t.tiles_down * t.tiles_across * shape.axes[2].extent * shape.batch);
  const size_t bytes = t.size * sizeof(T) + t.part_height * t.part_width * sizeof(W);
  convolve<<<blocks, kThreads, bytes, stream>>>(shape, t, static_cast<const T*>(source),
                                                static_cast<const W*>(weights),
                                                static_cast<T*>(out));
}

template <class R>
auto* launch_for(DType type, DType weight_type) {
  return !is_complex(type)         ? launch<R, R>
         : is_complex(weight_type) ? launch<Pair<R>, Pair<R>>
                                   : launch<Pair<R>, R>;
}

}  // namespace

cudaError_t launch_convolution(DType type, DType weight_type, const Convolution& shape,
                               const void* source, const void* weights, void* out,
                               cudaStream_t stream) {
  (is_single(type) ? launch_for<float> : launch_for<double>)(type, weight_type)(
      shape, source, weights, out, stream);
  return cudaGetLastError();
}

}  // namespace gpulab::cuda
