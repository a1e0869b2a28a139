#include "fusion/runtime.h"

#include <cstdlib>
#include <fstream>
#include <string_view>

#include "backend/cuda/codegen.h"
#include "backend/parallel_ranges.h"
#include "backend/select.h"
#include "base/error.h"
#include "dense/solver.h"
#include "fusion/cache_retry.h"
#include "fusion/profile.h"

namespace gpulab::fusion {
namespace {

constexpr size_t kMostKernels = 4096;

// Never destroyed at exit, when the driver may be gone already.
Runtime* current = nullptr;

bool is_set(const char* variable) {
  const char* value = std::getenv(variable);
  return value && std::string_view(value) == "1";
}

template <class T>
size_t hash_bytes(const std::vector<T>& values) {
  static_assert(std::has_unique_object_representations_v<T>);
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
}

// Writes the CUDA source of each new kernel, on either back end, if GPULAB_DUMP_KERNELS names a
// folder.
void dump(const ir::Kernel& kernel) {
  static const char* const folder = std::getenv("GPULAB_DUMP_KERNELS");
  if (!folder) return;
  const std::string source = cuda::generate(kernel).source;
  std::ofstream(fmt::format("{}/{:016x}.cu", folder, std::hash<std::string>()(source))) << source;
}

}  // namespace

Settings& settings() {
  static Settings settings = {is_set("GPULAB_EAGER"), is_set("GPULAB_WIDE_INDEX")};
  return settings;
}

Stats& stats() {
  static Stats stats;
  return stats;
}

void reset_stats() { stats() = {.peak_bytes = current ? int64_t(current->held_bytes()) : 0}; }

Runtime::Runtime(std::shared_ptr<Device> device)
    : device_(std::move(device)), compiler_(make_kernel_compiler(*device_)), faults_(*device_) {}

Transforms& Runtime::transforms() {
  if (!transforms_) transforms_ = make_transforms(*device_);
  return *transforms_;
}

dense::Solver& Runtime::solver() {
  if (!solver_) solver_ = std::make_shared<dense::Solver>(*device_);
  return *solver_;
}

void* Runtime::allocate(size_t bytes) {
  void* block = retry_without_caches([&] { return device_->allocate(bytes); });
  held_bytes_ += bytes;
  stats().peak_bytes = std::max(stats().peak_bytes, int64_t(held_bytes_));
  return block;
}

void Runtime::release(void* block, size_t bytes) noexcept {
  device_->release(block, bytes);
  held_bytes_ -= bytes;
}

size_t Runtime::KernelHash::operator()(const ir::Kernel& kernel) const {
  return hash_bytes(kernel.body) ^ (hash_bytes(kernel.outputs) * 3) ^
         (hash_bytes(kernel.layouts) * 5);
}

bool Runtime::launch(const ir::Kernel& kernel, const ir::Arguments& arguments) {
  const auto found = kernels_.find(kernel);
  if (found == kernels_.end()) return false;
  Profile::timed(Profile::kKernels, kernel, arguments.lines.points(),
                 [&] { found->second->launch(arguments); });
  ++stats().kernels;
  return true;
}

void Runtime::compile(std::span<const ir::Kernel> kernels) {
  if (kernels_.size() >= kMostKernels) {
    device_->queue().synchronize();
    kernels_.clear();
  }
  decltype(kernels_) fresh;
  std::vector<decltype(kernels_)::value_type*> jobs;
  for (const ir::Kernel& kernel : kernels) {
    if (!kernels_.contains(kernel) && !fresh.contains(kernel))
      jobs.push_back(&*fresh.try_emplace(kernel).first);
  }
  const auto count = int64_t(jobs.size());
  const auto compile_some = [&](int64_t begin, int64_t end) {
    for (auto* job : std::span(jobs).subspan(begin, end - begin)) {
      dump(job->first);
      job->second = compiler_->compile(job->first);
    }
  };
  Profile::timed(Profile::kCompiles, "batches of new kernels", count,
                 [&] { parallel_ranges(count, device_->info().is_gpu ? 1 : count, compile_some); });
  kernels_.merge(fresh);
  stats().compiles += count;
}

void Runtime::synchronize() {
  device_->queue().synchronize();
  faults_.settle();
}

Runtime& runtime() {
  if (!current) {
    current = new Runtime(open_default_device());
    const std::string notice = no_gpu_notice(current->device());
    if (!notice.empty() && settings().notify) settings().notify(notice);
  }
  return *current;
}

bool runtime_started() { return current != nullptr; }

void reset_runtime(std::shared_ptr<Device> device) {
  invalidate_all_nodes();
  if (const std::unique_ptr<Runtime> old{std::exchange(current, nullptr)}) {
    old->synchronize();
    old->device().trim();
  }
  if (device) current = new Runtime(std::move(device));
}

}  // namespace gpulab::fusion
