#include "backend/cuda/jit.h"

#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <vector>

#include "backend/disk_cache.h"
#include "base/error.h"

#define NVRTC(name) GPULAB_CUDA_FUNCTION(Nvrtc, name)

namespace gpulab {
namespace {

constexpr const char* kCompileError = "gpulab:compile";
constexpr std::array kOptions = {"--std=c++17",
                                 "--fmad=false",
                                 "--ftz=false",
                                 "--prec-div=true",
                                 "--prec-sqrt=true",
                                 "--device-int128",
                                 "--device-as-default-execution-space"};

void check(nvrtcResult status) {
  if (status != NVRTC_SUCCESS) fail(kCompileError, "NVRTC: {}", NVRTC(nvrtcGetErrorString)(status));
}

int nvrtc_version() {
  int major = 0;
  int minor = 0;
  check(NVRTC(nvrtcVersion)(&major, &minor));
  return 100 * major + minor;
}

int nearest_supported(int architecture) {
  std::vector<int> supported = supported_architectures();
  std::erase_if(supported, [=](int other) { return other > architecture; });
  if (supported.empty()) fail(kCompileError, "this NVRTC is too new for sm_{}", architecture);
  return *std::max_element(supported.begin(), supported.end());
}

template <class GetSize, class Get>
std::string fetch(nvrtcProgram program, GetSize get_size, Get get) {
  size_t size = 0;
  check(get_size(program, &size));
  std::string text(size, '\0');
  check(get(program, text.data()));
  return text;
}

// Names the toolkit by its headers' version, so that a hit need not load NVRTC.
std::string cache_key(const std::string& source, int architecture) {
  std::string key = fmt::format("CUDA {} sm_{}", CUDA_VERSION, architecture);
  for (const char* option : kOptions) key += option;
  return key + '\n' + source;
}

DiskCache& kernel_cache() {
  // Never destroyed: other threads may be compiling at exit.
  static auto* cache = new DiskCache(DiskCache::default_folder("kernels"));
  return *cache;
}

using Strings = std::vector<const char*>;

CompiledCode compile(const std::string& source, int architecture, Strings options,
                     const Strings& header_names = {}, const Strings& headers = {}) {
  const int target = nearest_supported(architecture);
  const bool native = target == architecture;
  const std::string target_option = fmt::format("-arch={}_{}", native ? "sm" : "compute", target);
  options.push_back(target_option.c_str());

  nvrtcProgram program = nullptr;
  check(NVRTC(nvrtcCreateProgram)(&program, source.c_str(), "kernel.cu",
                                  static_cast<int>(headers.size()), headers.data(),
                                  header_names.data()));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(
      &program, NVRTC(nvrtcDestroyProgram));
  const nvrtcResult status =
      NVRTC(nvrtcCompileProgram)(program, static_cast<int>(options.size()), options.data());
  if (status != NVRTC_SUCCESS) {
    fail(kCompileError, "a kernel did not compile ({}):\n{}", NVRTC(nvrtcGetErrorString)(status),
         fetch(program, NVRTC(nvrtcGetProgramLogSize), NVRTC(nvrtcGetProgramLog)).c_str());
  }
  const std::string ptx = fetch(program, NVRTC(nvrtcGetPTXSize), NVRTC(nvrtcGetPTX));
  return {native ? fetch(program, NVRTC(nvrtcGetCUBINSize), NVRTC(nvrtcGetCUBIN)) : ptx, ptx};
}

}  // namespace

std::vector<int> supported_architectures() {
  int count = 0;
  check(NVRTC(nvrtcGetNumSupportedArchs)(&count));
  std::vector<int> supported(count);
  check(NVRTC(nvrtcGetSupportedArchs)(supported.data()));
  return supported;
}

std::string compile_to_cubin(const std::string& source, int architecture) {
  Strings options(kOptions.begin(), kOptions.end());
  if (nvrtc_version() >= 1204) options.push_back("--minimal");
  return compile(source, architecture, options).image;
}

CompiledCode compile_user_source(const std::string& source, const std::string& folder,
                                 int architecture) {
  // NVRTC has no system headers, but most of what kernels want from these is built in.
  const Strings names = {
      "cmath",  "cstdint",  "cstdio",   "cuda.h",  "cuda_runtime.h", "device_launch_parameters.h",
      "math.h", "stddef.h", "stdint.h", "stdio.h", "stdlib.h"};
  const Strings headers(names.size(), R"(
    typedef signed char int8_t;  typedef unsigned char uint8_t;
    typedef short int16_t;       typedef unsigned short uint16_t;
    typedef int int32_t;         typedef unsigned uint32_t;
    typedef long int64_t;        typedef unsigned long uint64_t;
    #ifndef M_PI
    #define M_PI 3.14159265358979323846
    #endif
  )");
  const std::string include = "--include-path=" + folder;
  return compile(source, architecture, {"--std=c++17", include.c_str()}, names, headers);
}

JitKernel::JitKernel(CudaDevice& device, const std::string& source, const std::string& entry)
    : device_(device) {
  const std::string key = cache_key(source, device.architecture());
  std::optional<std::string> image = kernel_cache().load(key);
  if (!image) {
    image = compile_to_cubin(source, device.architecture());
    kernel_cache().store(key, *image);
    was_compiled_ = true;
  }
  device.activate();
  // With lazy loading, the code is copied to the GPU only by cuModuleGetFunction.
  const auto load_function = [&] {
    CUresult status = GPULAB_DRIVER(cuModuleLoadData)(&module_, image->data());
    if (status != CUDA_SUCCESS) return status;
    status = GPULAB_DRIVER(cuModuleGetFunction)(&function_, module_, entry.c_str());
    if (status != CUDA_SUCCESS) GPULAB_DRIVER(cuModuleUnload)(module_);
    return status;
  };
  CUresult status = load_function();
  if (status == CUDA_ERROR_OUT_OF_MEMORY) {
    device.free_idle_memory();  // not trim(): kernels are loaded on several threads
    status = load_function();
  }
  cuda::check(status, "loading a kernel");
}

JitKernel::~JitKernel() {
  if (!cuda::alive()) return;
  cudaSetDevice(device_.info().index);
  cudaStreamSynchronize(device_.stream());
  GPULAB_DRIVER(cuModuleUnload)(module_);
}

void JitKernel::start_early() {
  // The code's own architecture decides: PTX for an older one has no wait in it.
  int architecture = 0;
  cuda::check(
      GPULAB_DRIVER(cuFuncGetAttribute)(&architecture, CU_FUNC_ATTRIBUTE_PTX_VERSION, function_),
      "inspecting a kernel");
  starts_early_ = architecture >= 90;
}

void JitKernel::launch(dim3 grid, dim3 block, size_t shared_bytes, const void* args,
                       size_t arg_bytes) {
  if (arg_bytes > kMaxArgumentBytes) {
    fail(cuda::kCudaError, "a kernel has {} bytes of arguments; the limit is {}", arg_bytes,
         kMaxArgumentBytes);
  }
  device_.activate();
  if (shared_bytes > shared_limit_) {
    cuda::check(GPULAB_DRIVER(cuFuncSetAttribute)(function_,
                                                  CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                                  static_cast<int>(shared_bytes)),
                "reserving shared memory");
    shared_limit_ = shared_bytes;
  }
  void* parameter = const_cast<void*>(args);
  CUlaunchAttribute early = {};
  early.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
  early.value.programmaticStreamSerializationAllowed = 1;
  const CUlaunchConfig config = {grid.x,
                                 grid.y,
                                 grid.z,
                                 block.x,
                                 block.y,
                                 block.z,
                                 static_cast<unsigned>(shared_bytes),
                                 device_.stream(),
                                 &early,
                                 starts_early_};
  const auto launch_kernel = [&] {
    return GPULAB_DRIVER(cuLaunchKernelEx)(&config, function_, &parameter, nullptr);
  };
  cuda::check(device_.retry_after_trim(launch_kernel, CUDA_ERROR_OUT_OF_MEMORY),
              "launching a kernel");
  device_.queue().limit_backlog();
}

}  // namespace gpulab
