#pragma once

// How a block of threads holds the lines of a fused Fourier transform. Needs no CUDA header.

#include <cstddef>
#include <vector>

#include "kernel/value.h"

namespace gpulab::cuda {

// Whether such lines are transformed within generated kernels, and not by cuFFT.
bool fits_in_a_block(int64_t length);

struct FourierPlan {
  int held;             // points in each thread
  int batch;            // of those, how many are loaded together
  int threads, lines;   // in a block
  int resident_blocks;  // that registers must leave room for
  int word_bytes;       // of a value's parts in shared memory
  int turns;            // that the block's lines take there
};
// A `busy` kernel has much element-wise work, which needs registers of its own.
FourierPlan plan_fourier(DType type, int length, bool strided, bool busy);

// The table for Geometry::roots. Its symmetries are exact.
std::vector<std::byte> roots_of_unity(DType type);

}  // namespace gpulab::cuda
