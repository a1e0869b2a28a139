#include "backend/transforms.h"

#include "backend/cpu/cpu_convolution.h"
#include "backend/cpu/cpu_fft.h"
#include "backend/cpu/cpu_sort.h"
#include "backend/select.h"

namespace gpulab {
namespace {

class CpuTransforms final : public Transforms {
 public:
  explicit CpuTransforms(Device& device) : device_(device) {}

  void fft(DType type, bool inverse, int64_t inner, std::span<const int64_t> extents, int64_t outer,
           const void* in, void* out) override {
    cpu_fft(type, inverse, {inner, extents.data(), extents.data() + extents.size(), outer}, in,
            out);
  }

  void sort(DType type, bool descending, int64_t length, int64_t count, const void* in,
            void* sorted, int64_t* positions) override {
    cpu_sort(device_, {type, descending}, length, count, in, sorted, positions);
  }

  void convolve(DType type, DType /*weight_type*/, const Convolution& shape, const void* source,
                const void* weights, void* out) override {
    cpu_convolve(type, shape, source, weights, out);
  }

 private:
  Device& device_;
};

}  // namespace

std::unique_ptr<Transforms> make_transforms(Device& device) {
  if (!device.info().is_gpu) return std::make_unique<CpuTransforms>(device);
  const auto make =
      reinterpret_cast<Transforms* (*)(Device*)>(cuda_plugin_symbol("gpulab_cuda_transforms"));
  return std::unique_ptr<Transforms>(make(&device));
}

}  // namespace gpulab
