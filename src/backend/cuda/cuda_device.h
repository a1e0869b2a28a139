#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "backend/block_cache.h"
#include "backend/cuda/cuda_queue.h"
#include "backend/cuda/runtime.h"
#include "backend/device.h"
#include "backend/gpu_policy.h"

namespace gpulab {

class CudaMemory;
class IdleTimer;

// One GPU, through its primary context. A Device whose info().is_gpu is true is one of these.
class CudaDevice final : public Device {
 public:
  // `traits` replaces the GPU's own, so that tests can run the code for other models.
  explicit CudaDevice(int index, std::optional<GpuTraits> traits = {});
  ~CudaDevice() override;

  // Makes this GPU the calling thread's. Call it before calling CUDA directly.
  void activate() const { cuda::activate(info_.index); }
  cudaStream_t stream() const { return queue_.stream(); }
  // Such as 90 for sm_90.
  int architecture() const { return 10 * info_.capability_major + info_.capability_minor; }
  int attribute(cudaDeviceAttr which) const;
  const GpuTraits& get_traits() const { return traits_; }

  // The part of trim() that any thread may call: it leaves the plans.
  void free_idle_memory();
  // Returns call()'s status. Libraries, modules and launches allocate outside the pool, which may
  // hold all free memory, so after one of `memory_statuses` it trims and repeats the call once.
  template <class Call, class... Statuses>
  auto retry_after_trim(const Call& call, Statuses... memory_statuses) {
    const auto status = call();
    if (((status != memory_statuses) && ...)) return status;
    cudaGetLastError();
    trim();
    return call();
  }
  // trim() calls `drop_plans` for as long as the returned token is held.
  [[nodiscard]] std::shared_ptr<void> on_trim(std::function<void()> drop_plans);

  const DeviceInfo& info() const override { return info_; }
  CudaQueue& queue() override { return queue_; }
  std::unique_ptr<Queue> make_queue(Priority priority) override;
  std::unique_ptr<Event> make_event() override;
  void* allocate(size_t bytes) override;
  void release(void* block, size_t bytes) noexcept override;
  size_t available_memory() override;
  void trim() override;
  std::shared_ptr<void> allocate_shared(size_t bytes) override;

 private:
  bool release_if_idle();

  DeviceInfo info_;
  GpuTraits traits_;
  CudaQueue queue_;
  std::unique_ptr<CudaMemory> memory_;
  BlockCache cache_;
  std::vector<std::weak_ptr<std::function<void()>>> trim_hooks_;
  std::unique_ptr<IdleTimer> idle_timer_;  // only where others compete for the memory
};

}  // namespace gpulab
