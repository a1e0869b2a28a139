// The plug-in runs its parallel loops on the threads of the program that loads it. It then needs no
// threading library, and so no shared libstdc++.

#include "backend/parallel_ranges.h"

namespace gpulab {
namespace {

decltype(&parallel_ranges) loader_parallel_ranges = nullptr;

}  // namespace

void parallel_ranges(int64_t count, int64_t grain,
                     const std::function<void(int64_t, int64_t)>& work) {
  loader_parallel_ranges(count, grain, work);
}

}  // namespace gpulab

extern "C" void gpulab_cuda_set_parallel_ranges(decltype(&gpulab::parallel_ranges) function) {
  gpulab::loader_parallel_ranges = function;
}
