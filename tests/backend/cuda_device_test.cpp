// Runs the code for other GPU models on the GPU that is present.
#include "backend/cuda/cuda_device.h"

#include <gtest/gtest.h>

#include <thread>

#include "backend/blas.h"
#include "backend/cpu/host_memory.h"
#include "base/error.h"

namespace gpulab {
namespace {

using namespace std::chrono_literals;

constexpr size_t kGiB = size_t{1} << 30;

class CudaDeviceTest : public ::testing::Test {
 protected:
  void SetUp() override {
    int gpu_count = 0;
    if (cudaGetDeviceCount(&gpu_count) != cudaSuccess) GTEST_SKIP() << "needs a GPU";
  }
};

bool is_mapped(const void* block) {
  CUdeviceptr base = 0;
  size_t bytes = 0;
  return GPULAB_DRIVER(cuMemGetAddressRange)(&base, &bytes, reinterpret_cast<CUdeviceptr>(block)) ==
         CUDA_SUCCESS;
}

TEST_F(CudaDeviceTest, TrimsAndRetriesOnlyAfterAMemoryStatus) {
  CudaDevice device(0);
  int trim_count = 0;
  const auto token = device.on_trim([&] { ++trim_count; });
  const auto get_status = [&] { return trim_count == 0 ? cudaErrorMemoryAllocation : cudaSuccess; };
  EXPECT_EQ(device.retry_after_trim(get_status, cudaErrorUnknown), cudaErrorMemoryAllocation);
  EXPECT_EQ(device.retry_after_trim(get_status, cudaErrorUnknown, cudaErrorMemoryAllocation),
            cudaSuccess);
  EXPECT_EQ(trim_count, 1);
}

TEST_F(CudaDeviceTest, ReturnsIdleMemoryOnADesktop) {
  CudaDevice device(0, GpuTraits{.has_kernel_timeout = true});
  // A block this small stays allocated in the block cache after its release.
  const void* block = DeviceBlock(device, 1 << 20).get();
  device.queue().synchronize();
  ASSERT_TRUE(is_mapped(block));
  const auto deadline = std::chrono::steady_clock::now() + 30s;
  while (is_mapped(block) && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(100ms);
  }
  EXPECT_FALSE(is_mapped(block));
}

TEST_F(CudaDeviceTest, TakesTheHostsAvailableMemoryOnAnIntegratedGpu) {
  CudaDevice device(0, GpuTraits{.is_integrated = true});
  const DeviceBlock block(device, 1 << 20);
  EXPECT_NEAR(device.available_memory(), HostMemory::available(), 4 * kGiB);
  EXPECT_THROW(DeviceBlock(device, HostMemory::total() + kGiB), OutOfMemory);
}

TEST_F(CudaDeviceTest, MultipliesInSlicesUnderAWatchdog) {
  CudaDevice device(0, GpuTraits{.has_kernel_timeout = true, .fp32_to_fp64_ratio = 1 << 30});
  constexpr int kOrder = 300;
  std::vector<double> values(kOrder * kOrder, 1);
  const size_t bytes = values.size() * sizeof(double);
  const DeviceBlock a(device, bytes), c(device, bytes);
  Queue& queue = device.queue();
  queue.upload(a.get(), values.data(), bytes);
  queue.blas().gemm(DType::F64, Transpose::No, Transpose::No, kOrder, kOrder, kOrder, 1, a.get(),
                    kOrder, a.get(), kOrder, 0, c.get(), kOrder);
  queue.download(values.data(), c.get(), bytes);
  EXPECT_TRUE(values == std::vector<double>(values.size(), kOrder));
}

}  // namespace
}  // namespace gpulab
