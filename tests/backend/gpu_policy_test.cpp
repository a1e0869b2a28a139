#include "backend/gpu_policy.h"

#include <gtest/gtest.h>

#include <cmath>
#include <tuple>

namespace gpulab {
namespace {

constexpr size_t kMiB = size_t{1} << 20;
constexpr size_t kGiB = size_t{1} << 30;
constexpr GpuTraits kServer = {};
constexpr GpuTraits kIntegrated = {.is_integrated = true};
constexpr GpuTraits kWsl = {.is_under_wsl = true};
constexpr GpuTraits kDesktop = {.has_kernel_timeout = true, .fp32_to_fp64_ratio = 64};

DeviceInfo make_gpu(const char* name, int architecture, int multiprocessor_count = 1) {
  return {.is_gpu = true,
          .name = name,
          .processors = multiprocessor_count,
          .capability_major = architecture / 10,
          .capability_minor = architecture % 10};
}

TEST(GpuPolicy, CountsThePageCacheAsFreeOnAnIntegratedGpu) {
  EXPECT_EQ(compute_free_bytes(kIntegrated, 2 * kGiB, 100 * kGiB), 100 * kGiB);
  // A control group's limit applies, although the driver does not report it.
  EXPECT_EQ(compute_free_bytes(kIntegrated, 100 * kGiB, 2 * kGiB), 2 * kGiB);
  EXPECT_EQ(compute_free_bytes(kServer, 2 * kGiB, 100 * kGiB), 2 * kGiB);
}

TEST(GpuPolicy, LeavesHalfOfTheHostsMemoryInTheDefaultBenchmark) {
  EXPECT_EQ(get_benchmark_memory_fraction(kIntegrated), 0.5);
  EXPECT_EQ(get_benchmark_memory_fraction(kServer), 1);
}

TEST(GpuPolicy, ChecksEveryGrowthOfThePoolWhereTheDriverOversubscribes) {
  for (const GpuTraits& traits : {kIntegrated, kWsl}) {
    EXPECT_TRUE(needs_capacity_check(traits, 2 * kMiB, kMiB));
    EXPECT_FALSE(needs_capacity_check(traits, kMiB, 2 * kMiB));
  }
  for (const GpuTraits& traits : {kServer, kDesktop}) {
    EXPECT_FALSE(needs_capacity_check(traits, 3 * kGiB, 0));
    EXPECT_TRUE(needs_capacity_check(traits, 4 * kGiB, 0));
  }
}

TEST(GpuPolicy, SharesMemoryExceptOnAServer) {
  EXPECT_FALSE(has_shared_memory_users(kServer));
  for (const GpuTraits& traits : {kIntegrated, kWsl, kDesktop}) {
    EXPECT_TRUE(has_shared_memory_users(traits));
  }
}

TEST(GpuPolicy, SplitsProductsOnlyWithFastTensorCores) {
  const std::tuple<const char*, int, bool> cases[] = {{"Tesla P100-PCIE-16GB", 60, false},
                                                      {"Tesla V100-SXM2-32GB", 70, true},
                                                      {"NVIDIA GeForce GTX 1660 Ti", 75, false},
                                                      {"NVIDIA GeForce MX450", 75, false},
                                                      {"NVIDIA T400", 75, false},
                                                      {"Quadro T2000", 75, false},
                                                      {"Tesla T4", 75, true},
                                                      {"NVIDIA GeForce RTX 2080 Ti", 75, true},
                                                      {"NVIDIA A100-SXM4-80GB", 80, true},
                                                      {"NVIDIA GeForce RTX 3060", 86, false},
                                                      {"NVIDIA RTX A6000", 86, true},
                                                      {"NVIDIA GeForce RTX 4090", 89, false},
                                                      {"NVIDIA H100 80GB HBM3", 90, true},
                                                      {"NVIDIA B200", 100, true},
                                                      {"NVIDIA GeForce RTX 5090", 120, false}};
  for (const auto& [name, architecture, expected] : cases) {
    EXPECT_EQ(has_fast_split_products(make_gpu(name, architecture)), expected) << name;
  }
}

TEST(GpuPolicy, LimitsLibraryCallsOnlyUnderAWatchdog) {
  const DeviceInfo gpu = make_gpu("NVIDIA GeForce RTX 3060", 86, 28);
  EXPECT_TRUE(std::isinf(compute_multiply_add_limit(gpu, kServer, DType::F64)));
  // This model's peak rates, in multiply-adds per second.
  const std::pair<DType, double> rates[] = {
      {DType::F32, 6.4e12}, {DType::F64, 1e11}, {DType::C32, 1.6e12}, {DType::C64, 2.5e10}};
  for (const auto& [type, rate] : rates) {
    const double seconds = compute_multiply_add_limit(gpu, kDesktop, type) / rate;
    EXPECT_GT(seconds, 0.05);
    EXPECT_LT(seconds, 0.5);
  }
}

}  // namespace
}  // namespace gpulab
