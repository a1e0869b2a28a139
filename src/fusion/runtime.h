#pragma once

#include <unordered_map>

#include "backend/kernels.h"
#include "backend/transforms.h"
#include "fusion/faults.h"

namespace gpulab::dense {
class Solver;
}

namespace gpulab::fusion {

struct Stats {
  int64_t kernels = 0;
  int64_t compiles = 0;
  int64_t host_fallbacks = 0;
  int64_t bytes_to_device = 0;
  int64_t bytes_to_host = 0;
  int64_t peak_bytes = 0;
};

struct Settings {
  bool eager = false;       // run each operation by itself as it is issued
  bool force_wide = false;  // use 64-bit offsets whatever the size
  // Called between kernels; may throw to interrupt the work.
  void (*poll_interrupt)() = nullptr;
  void (*notify)(const std::string& line) = nullptr;
  // Raises a warning in the host language; may throw.
  void (*warn)(const char* id, const std::string& message) = nullptr;
  // Called when an allocation fails. Frees the binding's cached arrays, and says if it had any.
  bool (*release_caches)() = [] { return false; };
  // Whether the host language has Octave's diagonal and permutation matrix types.
  bool has_structured_matrices = false;
  // Whether qr with one output keeps the Householder reflectors below the diagonal.
  bool qr_keeps_reflectors = false;
};
Settings& settings();
Stats& stats();
void reset_stats();

// The device that arrays live on, with what has been compiled for it.
class Runtime {
 public:
  explicit Runtime(std::shared_ptr<Device> device);

  Device& device() { return *device_; }
  Transforms& transforms();
  dense::Solver& solver();
  FaultLog& faults() { return faults_; }

  void* allocate(size_t bytes);
  void release(void* block, size_t bytes) noexcept;
  size_t held_bytes() const { return held_bytes_; }

  // False if the kernel has not been compiled.
  bool launch(const ir::Kernel& kernel, const ir::Arguments& arguments);
  // Compiles those that are new, in parallel.
  void compile(std::span<const ir::Kernel> kernels);
  void synchronize();

 private:
  struct KernelHash {
    size_t operator()(const ir::Kernel& kernel) const;
  };

  std::shared_ptr<Device> device_;
  std::unique_ptr<KernelCompiler> compiler_;
  std::unique_ptr<Transforms> transforms_;
  std::shared_ptr<dense::Solver> solver_;
  std::unordered_map<ir::Kernel, std::unique_ptr<CompiledKernel>, KernelHash> kernels_;
  FaultLog faults_;
  size_t held_bytes_ = 0;
};

// Opens the default device at the first call.
Runtime& runtime();
bool runtime_started();
inline bool on_gpu() { return runtime().device().info().is_gpu; }
// Invalidates every array. With no device, the default one is opened when next needed.
void reset_runtime(std::shared_ptr<Device> device = nullptr);

}  // namespace gpulab::fusion
