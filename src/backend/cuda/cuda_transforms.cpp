#include "backend/cuda/convolve.h"
#include "backend/cuda/cuda_fft.h"
#include "backend/cuda/cuda_sort.h"
#include "backend/transforms.h"

namespace gpulab {
namespace {

class CudaTransforms final : public Transforms {
 public:
  explicit CudaTransforms(CudaDevice& device) : device_(device), fft_(device) {}

  void fft(DType type, bool inverse, int64_t inner, std::span<const int64_t> extents, int64_t outer,
           const void* in, void* out) override {
    fft_.run(type, inverse, {inner, extents.data(), extents.data() + extents.size(), outer}, in,
             out);
    device_.queue().limit_backlog();
  }

  void sort(DType type, bool descending, int64_t length, int64_t count, const void* in,
            void* sorted, int64_t* positions) override {
    cuda_sort(device_, {SortKey(type, descending), length, count, static_cast<const char*>(in),
                        static_cast<char*>(sorted), positions});
    device_.queue().limit_backlog();
  }

  void convolve(DType type, DType weight_type, const Convolution& shape, const void* source,
                const void* weights, void* out) override {
    device_.activate();
    cuda::check(
        cuda::launch_convolution(type, weight_type, shape, source, weights, out, device_.stream()),
        "a convolution");
    device_.queue().limit_backlog();
  }

 private:
  CudaDevice& device_;
  CudaFft fft_;
};

}  // namespace

GPULAB_PLUGIN_EXPORT Transforms* gpulab_cuda_transforms(Device* device) {
  return new CudaTransforms(static_cast<CudaDevice&>(*device));
}

}  // namespace gpulab
