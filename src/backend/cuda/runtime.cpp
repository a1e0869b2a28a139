#include "backend/cuda/runtime.h"

#include <dlfcn.h>
#include <pthread.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <mutex>

#include "base/error.h"

namespace gpulab::cuda {
namespace {

// In the order of Library. The build supplies the names that go with its headers.
constexpr std::array kLibraryNames = {"libcuda.so.1",       GPULAB_NVRTC_NAME,
                                      GPULAB_CUBLAS_NAME,   GPULAB_CUFFT_NAME,
                                      GPULAB_CUSOLVER_NAME, GPULAB_CUSPARSE_NAME};

std::atomic<bool> is_alive = true;
constinit std::mutex lifetime_mutex;

void lock_lifetime() { lifetime_mutex.lock(); }
void unlock_lifetime() { lifetime_mutex.unlock(); }

void mark_dead_and_unlock() {
  is_alive = false;
  unlock_lifetime();
}

void mark_dead() {
  lock_lifetime();
  mark_dead_and_unlock();
}

// Exit handlers run last to first, so this follows whatever registers handlers of its own.
void watch_for_exit() { std::atexit(mark_dead); }

void* load(Library library) {
  static std::array<std::atomic<void*>, kLibraryNames.size()> handles;
  const auto index = static_cast<size_t>(library);
  if (handles[index]) return handles[index];
  if (library == Library::Nvrtc) {
    // NVRTC opens this by name, and does not look in its own folder unless the system does.
    const std::string builtins =
        fmt::format("libnvrtc-builtins.so.{}.{}", CUDA_VERSION / 1000, CUDA_VERSION % 1000 / 10);
    dlopen(builtins.c_str(), RTLD_LAZY | RTLD_LOCAL);
  }
  void* handle = dlopen(kLibraryNames[index], RTLD_LAZY | RTLD_LOCAL);
  if (!handle) fail(kCudaError, "{}; 'gpulab doctor' says more", dlerror());
  watch_for_exit();
  return handles[index] = handle;
}

}  // namespace

void* symbol(Library library, const char* name) {
  void* address = dlsym(load(library), name);
  if (!address) fail(kCudaError, "{}; 'gpulab doctor' says more", dlerror());
  return address;
}

void throw_error(cudaError_t status, const char* action) {
  cudaGetLastError();  // or the next kernel launch would report it again
  const std::string message = fmt::format("{} failed: {} ({})", action, cudaGetErrorString(status),
                                          cudaGetErrorName(status));
  if (status == cudaErrorMemoryAllocation) throw OutOfMemory(message);
  if (status == cudaErrorLaunchTimeout) {
    fail(kCudaError,
         "{}. The display watchdog ended a kernel, and CUDA refuses all work until this process is "
         "restarted. Use smaller arrays or shorter arrayfun loops, or a GPU without a display",
         message);
  }
  throw Error(kCudaError, message);
}

// The runtime gives the driver's errors the same numbers.
void throw_error(CUresult status, const char* action) {
  throw_error(static_cast<cudaError_t>(status), action);
}

bool alive() { return is_alive.load(std::memory_order_relaxed); }

std::unique_lock<std::mutex> delay_exit_and_fork() { return std::unique_lock(lifetime_mutex); }

int device_count() {
  int count = 0;
  check(cudaGetDeviceCount(&count), "starting CUDA");
  static std::once_flag once;
  std::call_once(once, [] {
    pthread_atfork(lock_lifetime, unlock_lifetime, mark_dead_and_unlock);
    watch_for_exit();
  });
  return count;
}

void activate(int index) {
  if (!alive()) fail(kCudaError, "the GPU cannot be used after fork, or while the process exits");
  check(cudaSetDevice(index), "selecting the GPU");
}

}  // namespace gpulab::cuda
