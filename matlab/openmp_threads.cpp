// The engine's parallel loops. oneTBB, which runs them elsewhere, needs the system's libstdc++, and
// MATLAB has loaded an older one. OpenMP's runtime is written in C.

#include <omp.h>

#include <algorithm>
#include <exception>

#include "backend/parallel_ranges.h"

namespace gpulab {

void parallel_ranges(int64_t count, int64_t grain,
                     const std::function<void(int64_t, int64_t)>& work) {
  constexpr int64_t kRangesPerThread = 8;
  const int64_t length = std::max({grain, count / (kRangesPerThread * thread_count()), int64_t(1)});
  if (count <= length) return work(0, count);
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic)
  for (int64_t begin = 0; begin < count; begin += length) {
    try {
      work(begin, std::min(begin + length, count));
    } catch (...) {
#pragma omp critical
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

int thread_count() { return omp_get_max_threads(); }

}  // namespace gpulab
