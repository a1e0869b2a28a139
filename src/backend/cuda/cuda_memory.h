#pragma once

#include "backend/block_cache.h"
#include "backend/cuda/runtime.h"

namespace gpulab {

class CudaDevice;

// Device memory from a stream-ordered pool on the device's main stream. Where the driver has no
// pools (some virtual GPUs), from cudaMalloc.
class CudaMemory final : public BlockSource {
 public:
  explicit CudaMemory(CudaDevice& device);
  ~CudaMemory() override;

  void* take(size_t bytes, size_t held) override;
  void give_back(void* block, size_t bytes) noexcept override;

  // Free on the device, or idle in the pool.
  size_t available() const;
  void trim();

 private:
  size_t get_idle_bytes() const;

  CudaDevice& device_;
  cudaMemPool_t pool_ = nullptr;
};

}  // namespace gpulab
