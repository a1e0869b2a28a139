#pragma once

#include <string>
#include <vector>

#include "backend/cuda/cuda_device.h"

namespace gpulab {

// Those that NVRTC makes machine code for, oldest first.
std::vector<int> supported_architectures();

// Compiles C++17 that includes no headers, for an architecture such as 90, with IEEE arithmetic:
// no contraction, no fast maths, subnormals kept. Functions are device functions by default.
// Needs no GPU. For a card newer than NVRTC the result is PTX, which the driver finishes.
// Throws an Error that holds the compiler's messages.
std::string compile_to_cubin(const std::string& source, int architecture);

struct CompiledCode {
  std::string image;  // for the driver to load
  std::string ptx;
};
// Compiles a user's CUDA file with nvcc's defaults. It may include files of `folder`.
CompiledCode compile_user_source(const std::string& source, const std::string& folder,
                                 int architecture);

// A kernel `extern "C" __global__ void entry(SomeStruct arguments)`, from the disk cache or freshly
// compiled. Several threads may construct kernels at once. It must not outlive its device.
class JitKernel {
 public:
  static constexpr size_t kMaxArgumentBytes = 4096;

  JitKernel(CudaDevice& device, const std::string& source, const std::string& entry);
  JitKernel(const JitKernel&) = delete;
  JitKernel& operator=(const JitKernel&) = delete;
  ~JitKernel();

  // False if the disk cache had it.
  bool was_compiled() const { return was_compiled_; }
  CUfunction function() const { return function_; }

  // Lets launches begin before the kernel ahead has ended, from sm_90 on. Only for a kernel whose
  // first act is griddepcontrol.wait.
  void start_early();
  // On the device's main stream, whose backlog it limits.
  void launch(dim3 grid, dim3 block, size_t shared_bytes, const void* args, size_t arg_bytes);

 private:
  CudaDevice& device_;
  bool was_compiled_ = false;
  bool starts_early_ = false;
  CUmodule module_ = nullptr;
  CUfunction function_ = nullptr;
  size_t shared_limit_ = 16 << 10;  // always allowed, beside any static shared memory
};

}  // namespace gpulab
