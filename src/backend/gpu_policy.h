#pragma once

// Decisions that differ between GPU models, as pure functions of the device's properties.

#include <cstddef>

#include "backend/device.h"
#include "base/dtype.h"

namespace gpulab {

// Properties that DeviceInfo does not have. The defaults describe a data-centre GPU.
struct GpuTraits {
  bool is_integrated = false;       // the GPU allocates from the host's RAM
  bool is_under_wsl = false;        // the driver pages allocations out to the host's RAM
  bool has_kernel_timeout = false;  // a display watchdog ends long kernels
  int fp32_to_fp64_ratio = 2;       // of arithmetic throughput
};

// The bytes that the driver can still allocate. `driver_free_bytes` is cudaMemGetInfo's value,
// which on an integrated GPU excludes the page cache that `host_available_bytes` includes.
size_t compute_free_bytes(const GpuTraits& traits, size_t driver_free_bytes,
                          size_t host_available_bytes);

// The part of the free memory that a benchmark fills by default.
double get_benchmark_memory_fraction(const GpuTraits& traits);

// Whether an allocation of `bytes` must be compared with the free memory before the driver sees it.
bool needs_capacity_check(const GpuTraits& traits, size_t bytes, size_t pool_idle_bytes);

// Whether a desktop or the operating system competes for the GPU's memory.
bool has_shared_memory_users(const GpuTraits& traits);

// Whether three FP16 tensor-core products with FP32 accumulation are faster than one FP32 product.
bool has_fast_split_products(const DeviceInfo& device);

// The most multiply-adds of `type` that one library call may perform; infinite without a watchdog.
double compute_multiply_add_limit(const DeviceInfo& device, const GpuTraits& traits, DType type);

}  // namespace gpulab
