#pragma once

// How a kernel's points are shared among threads. This affects speed alone.

#include "backend/cuda/fourier_plan.h"
#include "backend/cuda/geometry.h"
#include "kernel/ir.h"

namespace gpulab::cuda {

// The function that loops around the generated body.
enum class Schedule : uint8_t { Elementwise, Reduce, Scan, Fourier, Accumulate, Compact };

struct Tuning {
  Schedule schedule = {};
  int unroll = 1;  // points whose loads are in flight together
  int threads = kBlockThreads;
  int resident_blocks = 0;  // that registers must leave room for, or 0 for the compiler's choice
  int transposed_axis = 0;
  bool may_go_by_columns = false;
  bool is_short = false;
  bool has_interior = false;  // a second path, for points whose reads need no tests
  bool inlines_everything = true;
  FourierPlan fourier = {};
};

Tuning tune(const ir::Kernel& kernel);

}  // namespace gpulab::cuda
