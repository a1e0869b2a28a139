#include <algorithm>

#include "backend/cuda/cuda_device.h"
#include "backend/cuda/lu_panel.cuh"
#include "backend/cuda/lu_panel.h"

namespace gpulab {
namespace {

using lu::kWarp;

// A block is a courier warp and a thread for each row. Twice the threads have half the registers
// each, so they work in narrower strips.
constexpr int kWideRows = 512 - kWarp;
constexpr int kFewestWarps = 4;
constexpr int kNarrowRows = 1024 - kWarp;
template <class T>
constexpr auto kClusterKernel = lu::factor_panel<T, 32, 512, true>;
template <class T>
constexpr auto kWideKernel = lu::factor_panel<T, 32, 512, false>;
template <class T>
constexpr auto kNarrowKernel = lu::factor_panel<T, 16, 1024, false>;

int divide_up(int64_t x, int64_t y) { return static_cast<int>((x + y - 1) / y); }

// For calls that allocate, or that load a kernel at its first use.
template <class Call>
void call_runtime(CudaDevice& device, const char* action, const Call& call) {
  cuda::check(device.retry_after_trim(call, cudaErrorMemoryAllocation), action);
}

template <class T>
void allow_resources(CudaDevice& device, int shared_bytes, bool clusters) {
  for (const auto kernel : {kClusterKernel<T>, kWideKernel<T>, kNarrowKernel<T>}) {
    call_runtime(device, "setting up the LU kernels", [&] {
      return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                  shared_bytes);
    });
  }
  if (!clusters) return;
  cuda::check(
      cudaFuncSetAttribute(kClusterKernel<T>, cudaFuncAttributeNonPortableClusterSizeAllowed, 1),
      "setting up the LU kernels");
}

// Clusters need the card to have them, and code that was compiled for such a card.
bool has_clusters(CudaDevice& device) {
  cudaFuncAttributes attributes;
  call_runtime(device, "loading the LU kernels",
               [&] { return cudaFuncGetAttributes(&attributes, kClusterKernel<double>); });
  return attributes.ptxVersion >= 90 && device.attribute(cudaDevAttrClusterLaunch) != 0;
}

int largest_cluster(int shared_bytes) {
  cudaLaunchConfig_t config = {dim3(lu::kMaxClusterBlocks), dim3(kWideRows + kWarp),
                               static_cast<size_t>(shared_bytes)};
  int blocks = 0;
  cuda::check(cudaOccupancyMaxPotentialClusterSize(&blocks, kClusterKernel<double>, &config),
              "sizing the LU kernels");
  return std::min(blocks, lu::kMaxClusterBlocks);
}

}  // namespace

PanelLauncher::PanelLauncher(CudaQueue& queue) : queue_(queue) {
  CudaDevice& device = queue.device();
  device.activate();
  if (device.attribute(cudaDevAttrCooperativeLaunch) == 0) return;
  max_blocks_ = std::min(device.info().processors, lu::kMaxBlocks);
  shared_bytes_ = device.attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  const bool clusters = has_clusters(device);
  allow_resources<float>(device, shared_bytes_, clusters);
  allow_resources<double>(device, shared_bytes_, clusters);
  if (clusters) max_cluster_blocks_ = largest_cluster(shared_bytes_);

  const size_t bytes = sizeof(lu::DeviceMailbox);
  void* memory = nullptr;
  call_runtime(device, "allocating on the GPU", [&] { return cudaMalloc(&memory, bytes); });
  mailboxes_.reset(memory, [](void* block) {
    if (cuda::alive()) cudaFree(block);
  });
  queue.fill_zero(memory, bytes);
}

int64_t PanelLauncher::column_limit(DType type, int64_t rows) const {
  if (is_complex(type) || rows > int64_t{max_blocks_} * kNarrowRows) return 0;
  return rows > int64_t{max_blocks_} * kWideRows ? lu::kMaxPanelWidth / 2 : lu::kMaxPanelWidth;
}

void PanelLauncher::launch(MatrixView panel, int32_t* pivots, int64_t pivot_base) {
  queue_.device().activate();
  is_single(panel.type) ? launch_as<float>(panel, pivots, pivot_base)
                        : launch_as<double>(panel, pivots, pivot_base);
}

template <class T>
void PanelLauncher::launch_as(MatrixView panel, int32_t* pivots, int64_t pivot_base) {
  const bool cluster = panel.rows <= int64_t{max_cluster_blocks_} * kWideRows;
  const bool wide = panel.rows <= int64_t{max_blocks_} * kWideRows;
  // More blocks than this would be quicker by themselves, but take too much from the products.
  const int spread = cluster ? max_cluster_blocks_ : std::min(max_blocks_, kWarp);
  const int warps = std::max(divide_up(panel.rows, spread * kWarp), kFewestWarps);
  const int block_rows = wide ? std::min(warps * kWarp, kWideRows) : kNarrowRows;
  const int blocks = divide_up(panel.rows, block_rows);

  cudaLaunchAttribute attribute = {};
  if (cluster) {
    attribute.id = cudaLaunchAttributeClusterDimension;
    attribute.val.clusterDim = {static_cast<unsigned>(blocks), 1, 1};
  } else {
    attribute.id = cudaLaunchAttributeCooperative;
    attribute.val.cooperative = 1;
  }
  // Asking for all shared memory keeps the other queue's products off these multiprocessors.
  const cudaLaunchConfig_t config = {dim3(blocks),
                                     dim3(block_rows + kWarp),
                                     static_cast<size_t>(shared_bytes_),
                                     queue_.stream(),
                                     &attribute,
                                     1};
  const lu::Panel<T> arguments = {panel.as<T>(),
                                  panel.stride,
                                  static_cast<int>(panel.rows),
                                  static_cast<int>(panel.columns),
                                  pivots,
                                  static_cast<int>(pivot_base),
                                  next_tag_,
                                  static_cast<lu::DeviceMailbox*>(mailboxes_.get())};
  next_tag_ += panel.columns;
  const auto kernel = cluster ? kClusterKernel<T> : wide ? kWideKernel<T> : kNarrowKernel<T>;
  call_runtime(queue_.device(), "factoring a panel",
               [&] { return cudaLaunchKernelEx(&config, kernel, arguments); });
}

}  // namespace gpulab
