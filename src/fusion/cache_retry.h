#pragma once

#include "base/error.h"
#include "fusion/runtime.h"

namespace gpulab::fusion {

// Runs `work` a second time if it runs out of memory while the binding has cached arrays.
template <class Work>
auto retry_without_caches(const Work& work) {
  try {
    return work();
  } catch (const OutOfMemory&) {
    if (!settings().release_caches()) throw;
    return work();
  }
}

}  // namespace gpulab::fusion
