#pragma once

// The precompiled SIMD loops that the CPU interpreter strings together.

#include <cstddef>
#include <cstdint>

#include "kernel/ops.h"

namespace gpulab::cpu {

// Map loops handle whole chunks only, so every element takes the same machine code.
inline constexpr int64_t kChunk = 64;
inline constexpr int kTotalLanes = 8;

struct Operand {
  const std::byte* data;
  int64_t step;  // kChunk, or 0 for one chunk that stands for all
};

// Strides along a patch's columns and across them, in elements.
struct Strides {
  int64_t along;
  int64_t across;
};

struct Loops {
  using Map = void (*)(std::byte* out, const Operand* const* operands, int64_t chunks);
  using Fold = void (*)(std::byte* totals, const std::byte* values, int64_t n);
  // *total = op of all n values; n is at least kTotalLanes.
  using Total = void (*)(std::byte* total, const std::byte* values, int64_t n);
  using ArgFold = void (*)(std::byte* best, int64_t* best_positions, const std::byte* values,
                           const int64_t* positions, int64_t n);
  // out[k] = op(out[k - lag], values[k])
  using Scan = void (*)(std::byte* out, const std::byte* values, int64_t lag, int64_t n);
  using Copy = void (*)(std::byte* to, Strides to_strides, const std::byte* from,
                        Strides from_strides, int64_t height, int64_t width);
  using Gather = void (*)(std::byte* out, const std::byte* from, const int64_t* index, int64_t n);
  using Scatter = void (*)(std::byte* to, const std::byte* values, const int64_t* index, int64_t n);
  // Returns how many values it wrote.
  using Compact = int64_t (*)(std::byte* to, const std::byte* values, const std::byte* chosen,
                              int64_t n);
  // totals[k] += values[k - i - j * pitch] * weights[i + j * weight_pitch], for all i and j.
  using Convolve = void (*)(std::byte* totals, int64_t n, const std::byte* values, int64_t pitch,
                            const std::byte* weights, int64_t weight_pitch, int64_t height,
                            int64_t width, bool skips_zeros);
  using Ramp = void (*)(int64_t* out, int64_t first, int64_t step, int64_t n);

  Map map[kOpCount][kDTypeCount];
  Map cast[kDTypeCount][kDTypeCount];  // from, to
  Fold fold[kOpCount][kDTypeCount];
  Total total[kOpCount][kDTypeCount];
  Scan scan[kOpCount][kDTypeCount];
  ArgFold arg_fold[2][kDTypeCount];  // smallest, largest
  Copy copy[kDTypeCount];
  Gather gather[kDTypeCount];
  Scatter scatter[kDTypeCount];
  Compact compact[kDTypeCount];
  Convolve convolve[kDTypeCount];
  Ramp ramp;
};

// The loops for the best instruction set that this processor has.
const Loops& best_loops();

}  // namespace gpulab::cpu
