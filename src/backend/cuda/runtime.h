#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <mutex>

// Marks a function that cuda_plugin_symbol() can find.
#define GPULAB_PLUGIN_EXPORT extern "C" __attribute__((visibility("default")))

// A function of one of NVIDIA's libraries, which is loaded at its first use:
// GPULAB_CUDA_FUNCTION(Cusolver, cusolverDnCreate)(&handle). The plug-in links none of them, since
// loading them all takes longer than most programs' first result.
#define GPULAB_CUDA_FUNCTION(library, name)                                            \
  ([] {                                                                                \
    static const auto function = reinterpret_cast<decltype(&name)>(                    \
        ::gpulab::cuda::symbol(::gpulab::cuda::Library::library, GPULAB_QUOTE(name))); \
    return function;                                                                   \
  }())
#define GPULAB_DRIVER(name) GPULAB_CUDA_FUNCTION(Driver, name)
// A step of its own, so that a name which the headers map to its `_v2` is mapped first.
#define GPULAB_QUOTE(name) #name

namespace gpulab::cuda {

inline constexpr const char* kCudaError = "parallel:gpu:device:UnknownCUDAError";

enum class Library { Driver, Nvrtc, Cublas, Cufft, Cusolver, Cusparse };

// Throws if the library does not load or lacks the symbol.
void* symbol(Library library, const char* name);

// Each throws Error, or OutOfMemory, saying that `action` failed.
[[noreturn]] void throw_error(cudaError_t status, const char* action);
[[noreturn]] void throw_error(CUresult status, const char* action);

inline void check(cudaError_t status, const char* action) {
  if (status != cudaSuccess) throw_error(status, action);
}
inline void check(CUresult status, const char* action) {
  if (status != CUDA_SUCCESS) throw_error(status, action);
}

// False in a forked child, and once exit has begun to take NVIDIA's libraries down. Calling them
// then can crash or hang, so destructors must leave their handles to the operating system.
bool alive();

// While the lock is held, alive() does not change. A background thread needs it to call CUDA.
[[nodiscard]] std::unique_lock<std::mutex> delay_exit_and_fork();

// Starts CUDA if need be.
int device_count();

// Makes a GPU the calling thread's.
void activate(int index);

}  // namespace gpulab::cuda
