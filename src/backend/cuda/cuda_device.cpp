#include "backend/cuda/cuda_device.h"

#include <unistd.h>

#include <cstring>
#include <tuple>

#include "backend/cuda/cuda_memory.h"
#include "backend/idle_timer.h"
#include "base/error.h"
#include "doctor/diagnose.h"

namespace gpulab {
namespace {

// Beside the work done on a larger block, the microsecond that the driver's pool takes is nothing,
// and the pool can split and merge blocks.
constexpr size_t kLargestCachedBlock = 64 << 20;
// More would leave room for only one block on a multiprocessor.
constexpr int kMostTableBytes = 100 << 10;
constexpr std::chrono::seconds kIdlePeriod{2};

int read_attribute(cudaDeviceAttr which, int index) {
  int value = 0;
  cuda::check(cudaDeviceGetAttribute(&value, which, index), "reading the GPU's properties");
  return value;
}

DeviceInfo start_device(int index) {
  const int count = cuda::device_count();
  if (index < 0 || index >= count) {
    fail(cuda::kCudaError, "there is no GPU {}; CUDA sees {}, numbered from 0", index, count);
  }
  char name[256] = {};
  DeviceInfo info;
  cuda::check(GPULAB_DRIVER(cuDeviceGetName)(name, sizeof name, index), "reading the GPU's name");
  cuda::check(GPULAB_DRIVER(cuDeviceTotalMem)(&info.total_memory, index), "reading memory size");
  info.is_gpu = true;
  info.index = index;
  info.name = name;
  info.processors = read_attribute(cudaDevAttrMultiProcessorCount, index);
  const int shared_bytes = read_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, index);
  info.largest_near_table = std::min(shared_bytes, kMostTableBytes) / int(sizeof(int64_t));
  info.capability_major = read_attribute(cudaDevAttrComputeCapabilityMajor, index);
  info.capability_minor = read_attribute(cudaDevAttrComputeCapabilityMinor, index);
  constexpr int kOldest = CUDART_VERSION >= 13000 ? 75 : 50;
  if (10 * info.capability_major + info.capability_minor < kOldest) {
    fail(cuda::kCudaError, "{} has compute capability {}.{}, and CUDA {}, {}, needs {}.{}", name,
         info.capability_major, info.capability_minor, CUDART_VERSION / 1000,
         doctor::kOwnToolkitPhrase, kOldest / 10, kOldest % 10);
  }
  cuda::activate(index);
  return info;
}

GpuTraits read_traits(int index) {
  return {.is_integrated = read_attribute(cudaDevAttrIntegrated, index) != 0,
          .is_under_wsl = access("/dev/dxg", F_OK) == 0,
          .has_kernel_timeout = read_attribute(cudaDevAttrKernelExecTimeout, index) != 0,
          .fp32_to_fp64_ratio = read_attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio, index)};
}

}  // namespace

CudaDevice::CudaDevice(int index, std::optional<GpuTraits> traits)
    : info_(start_device(index)),
      traits_(traits ? *traits : read_traits(index)),
      queue_(*this, Priority::Normal),
      memory_(std::make_unique<CudaMemory>(*this)),
      cache_(*memory_, kLargestCachedBlock, info_.total_memory / 16) {
  if (!has_shared_memory_users(traits_)) return;
  idle_timer_ = std::make_unique<IdleTimer>(kIdlePeriod, [this] {
    const auto lock = cuda::delay_exit_and_fork();
    return !cuda::alive() || release_if_idle();
  });
}

CudaDevice::~CudaDevice() {
  // A forked child does not have the timer's thread, so it cannot join it.
  if (!cuda::alive()) std::ignore = idle_timer_.release();
}

// Runs on the timer's thread. Returns false while work is queued.
bool CudaDevice::release_if_idle() try {
  activate();
  if (cudaStreamQuery(stream()) == cudaErrorNotReady) return false;
  free_idle_memory();
  return true;
} catch (const Error&) {
  return true;  // the context has failed, which the next call on the main thread reports
}

int CudaDevice::attribute(cudaDeviceAttr which) const { return read_attribute(which, info_.index); }

std::shared_ptr<void> CudaDevice::on_trim(std::function<void()> drop_plans) {
  std::erase_if(trim_hooks_, [](const auto& hook) { return hook.expired(); });
  auto hook = std::make_shared<std::function<void()>>(std::move(drop_plans));
  trim_hooks_.push_back(hook);
  return hook;
}

std::unique_ptr<Queue> CudaDevice::make_queue(Priority priority) {
  activate();
  return std::make_unique<CudaQueue>(*this, priority);
}

std::unique_ptr<Event> CudaDevice::make_event() {
  activate();
  return std::make_unique<CudaEvent>();
}

void* CudaDevice::allocate(size_t bytes) {
  if (void* block = cache_.allocate(bytes)) return block;
  trim();
  if (void* block = cache_.allocate(bytes)) return block;
  cache_.throw_out_of_memory(info_.name, bytes, available_memory());
}

void CudaDevice::release(void* block, size_t bytes) noexcept {
  cache_.release(block, bytes);
  if (idle_timer_) idle_timer_->record_activity();
}

size_t CudaDevice::available_memory() {
  activate();
  return memory_->available() + cache_.idle_bytes();
}

void CudaDevice::trim() {
  queue_.synchronize();  // queued work may be using the plans
  for (const auto& hook : trim_hooks_) {
    if (const auto drop_plans = hook.lock()) (*drop_plans)();
  }
  free_idle_memory();
}

void CudaDevice::free_idle_memory() {
  cache_.flush();
  queue_.synchronize();
  memory_->trim();
}

std::shared_ptr<void> CudaDevice::allocate_shared(size_t bytes) {
  activate();
  std::shared_ptr<void> block = allocate_pinned(bytes + kReadablePadding);
  std::memset(block.get(), 0, bytes);
  return block;
}

GPULAB_PLUGIN_EXPORT const GpuTraits* gpulab_cuda_get_traits(const Device* device) {
  return &static_cast<const CudaDevice*>(device)->get_traits();
}
GPULAB_PLUGIN_EXPORT int gpulab_cuda_count() { return cuda::device_count(); }
GPULAB_PLUGIN_EXPORT Device* gpulab_cuda_open(int index) { return new CudaDevice(index); }

}  // namespace gpulab
