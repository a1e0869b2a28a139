// Runs fused kernels on a GPU.

#include "backend/cuda/fourier_plan.h"
#include "backend/cuda/jit.h"
#include "backend/cuda/launch_plan.h"
#include "backend/kernels.h"

namespace gpulab::cuda {
namespace {

static_assert(kMaxParameterBytes <= JitKernel::kMaxArgumentBytes);

constexpr int64_t kLargeKernel = 1 << 20;

// What all kernels of one device use.
struct Shared {
  DeviceBlock arrivals;  // counters that every reduction and scan leaves at zero
  bool went_backwards = false;
  std::array<DeviceBlock, 2> roots = {};  // in double and in single, once needed
};

const void* roots_for(DType type, CudaDevice& device, Shared& shared) {
  DeviceBlock& roots = shared.roots[is_single(type)];
  if (!roots.get()) {
    const std::vector<std::byte> table = roots_of_unity(type);
    DeviceBlock block(device, table.size());
    device.queue().upload(block.get(), table.data(), table.size());
    roots = std::move(block);
  }
  return roots.get();
}

class CudaKernel final : public CompiledKernel {
 public:
  CudaKernel(CudaDevice& device, Shared& shared, const ir::Kernel& kernel)
      : device_(device),
        shared_(shared),
        code_(generate(kernel)),
        function_(device, std::exchange(code_.source, {}), kKernelEntry) {
    function_.start_early();
  }

  void launch(const ir::Arguments& arguments) override {
    const bool reduces = code_.schedule == Schedule::Reduce,
               scans = code_.schedule == Schedule::Scan;
    LaunchPlan plan = plan_launch(code_, arguments, device_.info());
    Geometry& geometry = plan.geometry;
    if (code_.schedule == Schedule::Fourier)
      geometry.roots = roots_for(code_.transformed, device_, shared_);
    DeviceBlock partials;
    if (geometry.pieces > 1) {
      // A scan's messages have a flag beside each word.
      partials = DeviceBlock(
          device_, size_t(geometry.pieces * geometry.line_count) * code_.totals_bytes << scans);
      if (scans) device_.queue().fill_zero(partials.get(), partials.size());
      geometry.partials = partials.get();
      geometry.arrivals = shared_.arrivals.get<unsigned>();
    }
    // Starting where the last large kernel ended finds its data still in the cache.
    if (arguments.lines.points() >= kLargeKernel) {
      geometry.backwards = shared_.went_backwards = !reduces && !scans && !shared_.went_backwards;
    }
    pack_parameter(code_, geometry, arguments, parameter_);
    const dim3 grid(unsigned(plan.blocks), reduces ? unsigned(geometry.pieces) : 1, 1);
    const size_t bytes = code_.parameter_bytes();
    if (bytes <= kMaxParameterBytes)
      return function_.launch(grid, code_.threads, plan.shared_bytes, parameter_.data(), bytes);
    const DeviceBlock block(device_, bytes);
    void* address = block.get();
    device_.queue().upload(address, parameter_.data(), bytes);
    function_.launch(grid, code_.threads, plan.shared_bytes, &address, sizeof address);
  }

 private:
  CudaDevice& device_;
  Shared& shared_;
  GeneratedKernel code_;
  JitKernel function_;
  std::vector<uint64_t> parameter_;
};

class CudaCompiler final : public KernelCompiler {
 public:
  explicit CudaCompiler(CudaDevice& device)
      : device_(device), shared_{{device, kMaxSplitBlocks * sizeof(unsigned)}} {
    device.queue().fill_zero(shared_.arrivals.get(), shared_.arrivals.size());
  }

  std::unique_ptr<CompiledKernel> compile(const ir::Kernel& kernel) override {
    return std::make_unique<CudaKernel>(device_, shared_, kernel);
  }

 private:
  CudaDevice& device_;
  Shared shared_;
};

}  // namespace

GPULAB_PLUGIN_EXPORT KernelCompiler* gpulab_cuda_kernels(Device* device) {
  return new CudaCompiler(static_cast<CudaDevice&>(*device));
}

}  // namespace gpulab::cuda
