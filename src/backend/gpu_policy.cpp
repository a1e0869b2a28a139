#include "backend/gpu_policy.h"

#include <algorithm>
#include <limits>

namespace gpulab {

size_t compute_free_bytes(const GpuTraits& traits, size_t driver_free_bytes,
                          size_t host_available_bytes) {
  return traits.is_integrated ? host_available_bytes : driver_free_bytes;
}

double get_benchmark_memory_fraction(const GpuTraits& traits) {
  return traits.is_integrated ? 0.5 : 1;
}

bool needs_capacity_check(const GpuTraits& traits, size_t bytes, size_t pool_idle_bytes) {
  // The pool grows to fill the GPU before it reports a failure, which takes seconds.
  constexpr size_t kAlwaysCheckedBytes = size_t{4} << 30;
  // These drivers do not fail when the memory is full: the system pages or kills a process.
  const bool oversubscribes = traits.is_integrated || traits.is_under_wsl;
  return bytes >= kAlwaysCheckedBytes || (oversubscribes && bytes > pool_idle_bytes);
}

bool has_shared_memory_users(const GpuTraits& traits) {
  return traits.is_integrated || traits.is_under_wsl || traits.has_kernel_timeout;
}

bool has_fast_split_products(const DeviceInfo& device) {
  const int architecture = 10 * device.capability_major + device.capability_minor;
  if (architecture < 70) return false;
  // No attribute reports tensor cores. The GTX 16, MX and Quadro T models of sm_75 have none.
  if (architecture == 75) {
    return device.name.contains("RTX") || device.name.ends_with(" T4") ||
           device.name.ends_with(" T4G");
  }
  // From sm_86 on, a GeForce accumulates FP16 products in FP32 at only twice its FP32 rate.
  return !device.name.contains("GeForce");
}

double compute_multiply_add_limit(const DeviceInfo& device, const GpuTraits& traits, DType type) {
  if (!traits.has_kernel_timeout) return std::numeric_limits<double>::infinity();
  // A quarter of the shortest watchdog period, for 64 FP32 lanes at 1 GHz in each multiprocessor.
  constexpr double kSeconds = 0.5;
  constexpr double kMultiprocessorRate = 64e9;
  const int precision_cost = is_single(type) ? 1 : std::max(traits.fp32_to_fp64_ratio, 1);
  const int complex_cost = is_complex(type) ? 4 : 1;
  return kSeconds * kMultiprocessorRate * device.processors / (precision_cost * complex_cost);
}

}  // namespace gpulab
