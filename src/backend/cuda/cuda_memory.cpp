#include "backend/cuda/cuda_memory.h"

#include <cstdint>

#include "backend/cpu/host_memory.h"
#include "backend/cuda/cuda_device.h"

namespace gpulab {
namespace {

size_t pool_bytes(cudaMemPool_t pool, cudaMemPoolAttr which) {
  uint64_t bytes = 0;
  cuda::check(cudaMemPoolGetAttribute(pool, which, &bytes), "reading the pool's size");
  return bytes;
}

}  // namespace

CudaMemory::CudaMemory(CudaDevice& device) : device_(device) {
  if (!device.attribute(cudaDevAttrMemoryPoolsSupported)) return;
  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device.info().index;
  cuda::check(cudaMemPoolCreate(&pool_, &properties), "making a memory pool");
  uint64_t keep = UINT64_MAX;
  cuda::check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &keep),
              "setting up the memory pool");
}

CudaMemory::~CudaMemory() {
  if (!pool_ || !cuda::alive()) return;
  cudaStreamSynchronize(device_.stream());
  cudaMemPoolDestroy(pool_);
}

void* CudaMemory::take(size_t bytes, size_t) {
  device_.activate();
  // The first test saves the query of the pool where its result cannot matter.
  const GpuTraits& traits = device_.get_traits();
  if (needs_capacity_check(traits, bytes, 0) &&
      needs_capacity_check(traits, bytes, get_idle_bytes()) && bytes > available()) {
    return nullptr;
  }
  void* block = nullptr;
  const cudaError_t status = pool_ ? cudaMallocFromPoolAsync(&block, bytes, pool_, device_.stream())
                                   : cudaMalloc(&block, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  cuda::check(status, "allocating on the GPU");
  return block;
}

// A failure here is one that stays, and the next call that can throw reports it.
void CudaMemory::give_back(void* block, size_t) noexcept {
  if (!cuda::alive()) return;
  cudaSetDevice(device_.info().index);
  pool_ ? cudaFreeAsync(block, device_.stream()) : cudaFree(block);
}

size_t CudaMemory::available() const {
  size_t free = 0;
  size_t total = 0;
  cuda::check(cudaMemGetInfo(&free, &total), "reading free memory");
  const GpuTraits& traits = device_.get_traits();
  const size_t host_bytes = traits.is_integrated ? HostMemory::available() : 0;
  return compute_free_bytes(traits, free, host_bytes) + get_idle_bytes();
}

size_t CudaMemory::get_idle_bytes() const {
  if (!pool_) return 0;
  return pool_bytes(pool_, cudaMemPoolAttrReservedMemCurrent) -
         pool_bytes(pool_, cudaMemPoolAttrUsedMemCurrent);
}

void CudaMemory::trim() {
  if (pool_) cuda::check(cudaMemPoolTrimTo(pool_, 0), "trimming the memory pool");
}

}  // namespace gpulab
