#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace gpulab::cuda {

// Page-locked memory through which a kernel hands the host a few bytes.
struct Mailbox {
  static constexpr size_t kCapacity = 256;
  uint64_t ticket;  // written last
  char bytes[kCapacity];
};

cudaError_t launch_peek(Mailbox* mailbox, uint64_t ticket, const char* from, size_t bytes,
                        cudaStream_t stream);

}  // namespace gpulab::cuda
