#include <cuda_fp16.h>

#include <algorithm>
#include <cstring>

#include "backend/cuda/cuda_blas.h"
#include "backend/cuda/cuda_device.h"
#include "backend/cuda/lu_panel.h"
#include "backend/cuda/lu_rows.cuh"
#include "backend/cuda/matrix_scans.cuh"

namespace gpulab {
namespace {

using entrywise::Entries;
using entrywise::with_real_type;
using entrywise::with_type;

int64_t divide_up(int64_t x, int64_t y) { return (x + y - 1) / y; }
int64_t round_up(int64_t x, int64_t y) { return divide_up(x, y) * y; }

struct Launcher {
  CudaQueue* queue;

  template <class... Parameters, class... Args>
  void launch(void (*kernel)(Parameters...), dim3 blocks, int threads, Args... args) const {
    queue->device().activate();
    const cudaLaunchConfig_t config = {blocks, dim3(threads), 0, queue->stream()};
    const auto launch_kernel = [&] { return cudaLaunchKernelEx(&config, kernel, args...); };
    cuda::check(queue->device().retry_after_trim(launch_kernel, cudaErrorMemoryAllocation),
                "launching a matrix kernel");
  }

  template <class Body>
  void run(int64_t rows, int64_t columns, const Body& body) const {
    constexpr int64_t kMaxGridHeight = 65535;
    const dim3 blocks(divide_up(rows, scans::kThreads),
                      std::min(divide_up(columns, 8), kMaxGridHeight));
    launch(scans::for_each_entry<Body>, blocks, scans::kThreads, rows, columns, body);
  }
};

// Writes scale * x as a sum of two halves: the low one once and the high one twice, at offsets.
struct Split {
  Entries<float> from;
  float scale;
  __half* to;
  int64_t stride;
  int64_t low, high, high_again;
  __device__ void operator()(int64_t i, int64_t j) const {
    const float x = scale * from(i, j);
    const __half leading = __float2half(x);
    __half* place = to + i + j * stride;
    place[low] = __float2half(x - __half2float(leading));
    place[high] = leading;
    place[high_again] = leading;
  }
};

class CudaMatrixKernels final : public entrywise::Kernels<Launcher> {
 public:
  explicit CudaMatrixKernels(CudaQueue& queue) : Kernels({&queue}), queue_(queue), panel_(queue) {}

  int64_t panel_limit(DType type, int64_t rows) const override {
    return panel_.column_limit(type, rows);
  }

  void factor_panel(MatrixView a, int64_t begin, int64_t end, int64_t first,
                    int32_t* pivots) override {
    panel_.launch(a.block(first, begin, a.rows - first, end - begin), pivots + first, first + 1);
    swap_rows(a, pivots, first, first + end - begin, Order::Forward);
  }

  void swap_rows(MatrixView a, const int32_t* pivots, int64_t first, int64_t end,
                 Order order) override {
    // Few columns are spread widely, for latency; many share the work of tracing the rows.
    const auto block_columns = static_cast<int>(std::clamp<int64_t>(
        a.columns / (4 * queue_.device().info().processors), 4, lu::kSwapColumns));
    const auto group = std::min<int64_t>(round_up(end - first, lu::kWarp), lu::kSwapGroup);
    with_type(a.type, [&](auto zero) {
      using T = decltype(zero);
      loop().launch(lu::swap_rows<T>, divide_up(a.columns, block_columns), 2 * group, a.as<T>(),
                    a.stride, a.columns, block_columns, pivots, first, end,
                    order == Order::Backward);
    });
  }

  // With many right-hand sides, it pays to leave more of the work to products.
  int64_t triangle_limit(int64_t sides) const override {
    return sides > 2048 ? lu::kMaxOrder / 2 : lu::kMaxOrder;
  }

  void solve_triangle(MatrixView t, Part part, bool transposed, MatrixView b) override {
    const int step = (part == Part::Upper) == transposed ? 1 : -1;
    const int64_t first = step > 0 ? 0 : t.rows - 1;
    with_real_type(b.type, [&](auto zero) {
      using T = decltype(zero);
      const lu::Substitution<T> system = {t.as<T>() + first * (t.stride + 1),
                                          step * (transposed ? t.stride : 1),
                                          step * (transposed ? 1 : t.stride),
                                          static_cast<int>(t.rows),
                                          part == Part::UnitLower,
                                          b.as<T>() + first,
                                          step,
                                          b.stride,
                                          b.columns};
      // Few right-hand sides are spread thinly, for latency; many share their reads of `t`.
      constexpr int kFew = lu::Pack<T>::kSize;
      constexpr int kMany = 8;
      const bool few = b.columns <= 4 * queue_.device().info().processors;
      loop().launch(few ? lu::substitute<T, kFew> : lu::substitute<T, kMany>,
                    divide_up(b.columns, few ? kFew : kMany), round_up(t.rows, lu::kWarp), system);
    });
  }

  size_t split_workspace(int64_t m, int64_t n, int64_t k) const override {
    if (!has_fast_split_products(queue_.device().info())) return 0;
    return (round_up(m, kHalfAlignment) + n) * round_up(3 * k, kHalfAlignment) * sizeof(__half);
  }

  // One product, [low high high] * [high; low; high]. Tensor cores truncate as they add, so the two
  // small terms come first. The scales keep the low halves clear of underflow.
  void subtract_split_product(MatrixView l, MatrixView u, MatrixView c, void* workspace) override {
    constexpr float kScaleL = 16384;
    constexpr float kScaleU = 65504 / kSplitLimit;
    const int64_t k = l.columns;
    const int64_t l_stride = round_up(l.rows, kHalfAlignment);
    const int64_t u_stride = round_up(3 * k, kHalfAlignment);
    auto* l_parts = static_cast<__half*>(workspace);
    __half* u_parts = l_parts + l_stride * u_stride;
    loop().run(
        l.rows, k,
        Split{Entries<float>(l), kScaleL, l_parts, l_stride, 0, k * l_stride, 2 * k * l_stride});
    loop().run(k, u.columns, Split{Entries<float>(u), kScaleU, u_parts, u_stride, k, 0, 2 * k});
    const float alpha = -1 / (kScaleL * kScaleU);
    const float beta = 1;
    cuda::check(GPULAB_CUDA_FUNCTION(Cublas, cublasGemmEx_64)(
                    queue_.cublas_handle(), CUBLAS_OP_N, CUBLAS_OP_N, c.rows, c.columns, 3 * k,
                    &alpha, l_parts, CUDA_R_16F, l_stride, u_parts, CUDA_R_16F, u_stride, &beta,
                    c.data, CUDA_R_32F, c.stride, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
                "a half-precision product");
  }

  void generate(const HplMatrix& matrix, MatrixView to) override {
    const dim3 tiles(divide_up(to.rows, scans::kThreads), divide_up(to.columns, scans::kThreads));
    with_real_type(to.type, [&](auto zero) {
      using T = decltype(zero);
      loop().launch(scans::generate<T>, tiles, scans::kThreads, matrix, to.rows, to.columns,
                    Entries<T>(to));
    });
  }

  void sum_rows(MatrixView a, double* sums) override {
    loop().run(a.rows, 1, scans::SumRow{Entries<double>(a), a.columns, sums});
  }

  void sum_columns(MatrixView a, double* sums) override { scan_columns(a, Part::All, sums); }

  MatrixSummary summarize(MatrixView a, Part part) override {
    const scans::Totals totals = scan_columns(a, part, nullptr);
    MatrixSummary summary = {0, totals.nonzero_above != 0, totals.nonzero_below != 0,
                             static_cast<int64_t>(~totals.first_zero_inverted),
                             totals.not_positive_definite == 0};
    std::memcpy(&summary.norm1, &totals.norm_bits, sizeof summary.norm1);
    return summary;
  }

 private:
  static constexpr int64_t kHalfAlignment = 64;

  scans::Totals scan_columns(MatrixView a, Part part, double* sums) {
    scans::Totals totals;
    const DeviceBlock block(queue_.device(), sizeof totals);
    queue_.fill_zero(block.get(), sizeof totals);
    with_type(a.type, [&](auto zero) {
      using T = decltype(zero);
      loop().launch(scans::summarize<T>, divide_up(a.columns * lu::kWarp, scans::kThreads),
                    scans::kThreads, Entries<T>(a), part, a.rows, a.columns,
                    block.get<scans::Totals>(), sums);
    });
    queue_.download(&totals, block.get(), sizeof totals);
    return totals;
  }

  CudaQueue& queue_;
  PanelLauncher panel_;
};

}  // namespace

GPULAB_PLUGIN_EXPORT MatrixKernels* gpulab_cuda_matrix_kernels(Queue& queue) {
  return new CudaMatrixKernels(static_cast<CudaQueue&>(queue));
}

}  // namespace gpulab
