#include "backend/cuda/jit.h"
#include "backend/user_kernel.h"
#include "base/error.h"

namespace gpulab::cuda {
namespace {

struct Unload {
  int device;
  void operator()(CUmodule module) const {
    if (!alive()) return;
    cudaSetDevice(device);
    cudaDeviceSynchronize();
    GPULAB_DRIVER(cuModuleUnload)(module);
  }
};

CUmodule load_module(CudaDevice& device, const std::string& image) {
  std::array<char, 4096> log = {};
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {log.data(), nullptr};
  CUmodule module = nullptr;
  const auto load = [&] {
    values[1] = reinterpret_cast<void*>(log.size() - 1);  // the driver overwrites it
    return GPULAB_DRIVER(cuModuleLoadDataEx)(&module, image.c_str(), 2, options, values);
  };
  const CUresult status = device.retry_after_trim(load, CUDA_ERROR_OUT_OF_MEMORY);
  if (status != CUDA_SUCCESS && log[0] != '\0')
    fail(kUserKernelError, "CUDAKernel: the driver refused the code:\n{}", log.data());
  check(status, "loading a CUDAKernel");
  return module;
}

class CudaUserKernel final : public UserKernel {
 public:
  CudaUserKernel(CudaDevice& device, const UserKernelText& text)
      : device_(device), module_(nullptr, {device.info().index}) {
    const CompiledCode code =
        is_ptx(text.code) ? CompiledCode{text.code, text.code}
                          : compile_user_source(text.code, text.folder, device.architecture());
    prototype_ = find_prototype(code.ptx, text.declaration, text.name);
    device.activate();
    module_.reset(load_module(device, code.image));
    const auto load_function = [&] {
      return GPULAB_DRIVER(cuModuleGetFunction)(&function_, module_.get(),
                                                prototype_.entry.c_str());
    };
    check(device.retry_after_trim(load_function, CUDA_ERROR_OUT_OF_MEMORY),
          "finding a CUDAKernel's entry");
    check(GPULAB_DRIVER(cuFuncGetAttribute)(&max_block_threads_,
                                            CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function_),
          "reading a CUDAKernel's limits");
  }

  const KernelPrototype& prototype() const override { return prototype_; }
  int max_block_threads() const override { return max_block_threads_; }

  void launch(const LaunchShape& shape, void** parameters) override {
    device_.activate();
    const auto& [grid, block, shared_bytes] = shape;
    if (shared_bytes > 0) {
      check(GPULAB_DRIVER(cuFuncSetAttribute)(
                function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, int(shared_bytes)),
            "reserving a CUDAKernel's SharedMemorySize");
    }
    const auto launch_kernel = [&] {
      return GPULAB_DRIVER(cuLaunchKernel)(function_, grid[0], grid[1], grid[2], block[0], block[1],
                                           block[2], shared_bytes, device_.stream(), parameters,
                                           nullptr);
    };
    check(device_.retry_after_trim(launch_kernel, CUDA_ERROR_OUT_OF_MEMORY),
          "launching a CUDAKernel with this GridSize and ThreadBlockSize");
  }

  void set_constant(const std::string& symbol, const void* device_data, size_t bytes) override {
    device_.activate();
    CUdeviceptr address = 0;
    size_t room = 0;
    const CUresult status =
        GPULAB_DRIVER(cuModuleGetGlobal)(&address, &room, module_.get(), symbol.c_str());
    if (status == CUDA_ERROR_NOT_FOUND)
      fail(kUserKernelError, "setConstantMemory: the kernel's code has no symbol '{}'", symbol);
    check(status, "finding a constant");
    if (bytes > room)
      fail(kUserKernelError, "setConstantMemory: '{}' holds {} bytes, not {}", symbol, room, bytes);
    if (bytes == 0) return;
    check(GPULAB_DRIVER(cuMemcpyDtoDAsync)(address, reinterpret_cast<CUdeviceptr>(device_data),
                                           bytes, device_.stream()),
          "setting a constant");
  }

 private:
  CudaDevice& device_;
  std::unique_ptr<CUmod_st, Unload> module_;
  CUfunction function_ = nullptr;
  KernelPrototype prototype_;
  int max_block_threads_ = 0;
};

}  // namespace

GPULAB_PLUGIN_EXPORT UserKernel* gpulab_cuda_user_kernel(Device* device,
                                                         const UserKernelText* text) {
  return new CudaUserKernel(static_cast<CudaDevice&>(*device), *text);
}

}  // namespace gpulab::cuda
