#pragma once

#include "backend/cuda/lu_primitives.cuh"
#include "backend/entrywise_kernels.h"

// Kernels that pass once over a whole matrix.
namespace gpulab::scans {

using entrywise::Entries;

inline constexpr int kThreads = 256;

// Blocks cover the rows once, and stride over the columns.
template <class Body>
__global__ void for_each_entry(int64_t rows, int64_t columns, const Body body) {
  const int64_t i = int64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (i >= rows) return;
  for (int64_t j = blockIdx.y; j < columns; j += gridDim.y) body(i, j);
}

// A jump in the generator is dear, so a block makes one for each row and column of a square tile.
template <class T>
__global__ void generate(const HplMatrix matrix, int64_t rows, int64_t columns, Entries<T> to) {
  __shared__ uint64_t states[kThreads];
  const int64_t i = int64_t{blockIdx.x} * kThreads + threadIdx.x;
  const int64_t first = int64_t{blockIdx.y} * kThreads;
  states[threadIdx.x] = matrix.column_state(first + threadIdx.x);
  const HplSteps steps = matrix.steps_to_row(i);
  __syncthreads();
  if (i >= rows) return;
  for (int k = 0; k < kThreads && first + k < columns; ++k) {
    entrywise::assign(to(i, first + k), HplMatrix::value(steps(states[k])));
  }
}

struct SumRow {
  Entries<double> a;
  int64_t columns;
  double* sums;
  __device__ void operator()(int64_t i, int64_t) const {
    double sum = 0;
#pragma unroll 16
    for (int64_t j = 0; j < columns; ++j) sum += fabs(a(i, j));
    sums[i] = sum;
  }
};

// Starts as zeros, and only grows, so the order of the blocks does not matter.
struct Totals {
  unsigned long long norm_bits;  // magnitudes order like their bits, with NaN above all
  unsigned long long first_zero_inverted;
  int nonzero_above;
  int nonzero_below;
  int not_positive_definite;
};

// A warp for each column. `sums` may be null.
template <class T>
__global__ void summarize(Entries<T> a, Part part, int64_t rows, int64_t columns, Totals* totals,
                          double* sums) {
  const int64_t j = (int64_t{blockIdx.x} * kThreads + threadIdx.x) / lu::kWarp;
  const int lane = threadIdx.x % lu::kWarp;
  if (j >= columns) return;
  double sum = 0;
  bool above = false;
  bool below = false;
  bool zero = false;
#pragma unroll 8
  for (int64_t i = lane; i < rows; i += lu::kWarp) {
    const double size = entrywise::magnitude(entrywise::entry_of_part(a, part, i, j));
    sum += size;
    above |= size != 0 && i < j;
    below |= size != 0 && i > j;
    zero |= size == 0 && i == j;
  }
  for (int step = lu::kWarp / 2; step > 0; step /= 2) {
    sum += __shfl_xor_sync(lu::kAllLanes, sum, step);
  }
  if (above) totals->nonzero_above = 1;
  if (below) totals->nonzero_below = 1;
  if (part != Part::All || rows != columns ||
      !entrywise::fits_positive_definite(a, j, lane, lu::kWarp)) {
    totals->not_positive_definite = 1;
  }
  if (zero) atomicMax(&totals->first_zero_inverted, ~static_cast<unsigned long long>(j));
  if (lane != 0) return;
  atomicMax(&totals->norm_bits, static_cast<unsigned long long>(__double_as_longlong(sum)));
  if (sums) sums[j] = sum;
}

}  // namespace gpulab::scans
