#pragma once

#include <array>
#include <functional>
#include <memory>

#include "backend/cuda/cuda_event.h"

namespace gpulab {

// Page-locked host memory that kernels can address.
std::shared_ptr<void> allocate_pinned(size_t bytes);

// Queues a pitched copy between device or page-locked memory.
void copy_async(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                size_t columns, cudaStream_t stream);

// Moves data between ordinary memory and the device through a ring of page-locked buffers. Several
// threads fill or empty one buffer while the others are on the bus; the driver's own staging uses
// one thread, and waits for the stream.
class Staging {
 public:
  explicit Staging(cudaStream_t stream) : stream_(stream) {}

  void upload(char* device, size_t device_pitch, const char* host, size_t host_pitch, size_t width,
              size_t columns);
  void download(char* host, size_t host_pitch, const char* device, size_t device_pitch,
                size_t width, size_t columns);
  // Downloads up to Mailbox::kCapacity bytes, as Queue::download_during does.
  void peek(char* host, const char* device, size_t bytes,
            const std::function<void()>& meanwhile = nullptr);

 private:
  struct Buffer {
    std::shared_ptr<void> memory;  // made at first use: locking pages is slow
    CudaEvent copied;
    char* data();
  };

  char* reserve(size_t bytes);

  cudaStream_t stream_;
  std::array<Buffer, 4> buffers_;
  // Uploads share the current buffer until it is full, so small ones seldom wait.
  size_t current_ = 0;
  size_t used_bytes_ = 0;
  std::shared_ptr<void> mailboxes_;
  uint64_t tickets_ = 0;
};

}  // namespace gpulab
