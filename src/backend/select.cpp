#include "backend/select.h"

#include <dlfcn.h>

#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <string_view>

#include "backend/cpu/cpu_device.h"
#include "backend/parallel_ranges.h"
#include "base/error.h"
#include "base/paths.h"
#include "doctor/diagnose.h"

namespace gpulab {
namespace {

constexpr const char* kUnusable = "parallel:gpu:device:UnavailableDevice";
constexpr const char* kNotLoaded = "gpulab:pluginNotLoaded";

std::filesystem::path plugin_path() { return library_folder() / "libgpulab_cuda.so"; }

void* load_plugin() {
  const std::filesystem::path path = plugin_path();
  if (!std::filesystem::exists(path)) {
    fail(kUnusable, "gpulab was built without a CUDA toolkit ({} is missing); run scripts/setup",
         path.string());
  }
  void* plugin = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (!plugin) fail(kNotLoaded, "the CUDA back end does not load: {}", dlerror());
  using SetParallelRanges = void (*)(decltype(&parallel_ranges));
  const auto set = SetParallelRanges(dlsym(plugin, "gpulab_cuda_set_parallel_ranges"));
  if (!set) fail(kNotLoaded, "{} is from another build of gpulab", path.string());
  set(parallel_ranges);
  return plugin;
}

int count_gpus() { return reinterpret_cast<int (*)()>(cuda_plugin_symbol("gpulab_cuda_count"))(); }

std::shared_ptr<Device> open_gpu(int index) {
  const auto open = reinterpret_cast<Device* (*)(int)>(cuda_plugin_symbol("gpulab_cuda_open"));
  return std::shared_ptr<Device>(open(index));
}

std::shared_ptr<Device> open_first_usable_gpu() {
  const int count = count_gpus();
  for (int index = 0;; ++index) {
    try {
      return open_gpu(index);
    } catch (const Error&) {
      if (index + 1 >= count) throw;
    }
  }
}

template <class Open>
std::shared_ptr<Device> with_diagnosis(const Open& open) {
  try {
    return open();
  } catch (const Error& error) {
    std::string diagnosis = doctor::diagnose_failed_start(
        error.what(), error.id() == kNotLoaded ? plugin_path().string() : "");
    if (!diagnosis.ends_with('\n')) diagnosis += '\n';
    fail(kUnusable, "The GPU cannot be used: {}\n{}Set GPULAB_DEVICE=cpu to compute on the CPU.",
         error.what(), diagnosis);
  }
}

}  // namespace

DeviceRequest requested_device() {
  const char* variable = std::getenv("GPULAB_DEVICE");
  const std::string_view text = variable ? variable : "";
  if (text.empty()) return {};
  if (text == "cpu") return {DeviceRequest::Kind::Cpu};
  if (text == "cuda") return {DeviceRequest::Kind::Cuda};
  if (constexpr std::string_view kPrefix = "cuda:"; text.starts_with(kPrefix)) {
    int index = -1;
    const char* end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data() + kPrefix.size(), end, index);
    if (parsed.ptr == end && index >= 0) return {DeviceRequest::Kind::Cuda, index};
  }
  fail("gpulab:badInput", "GPULAB_DEVICE is '{}'; it must be cpu, cuda or cuda:N, with N from 0",
       text);
}

std::shared_ptr<Device> open_default_device() {
  const DeviceRequest request = requested_device();
  if (request.kind == DeviceRequest::Kind::Cpu ||
      (request.kind == DeviceRequest::Kind::Automatic && !doctor::has_nvidia_hardware())) {
    return open_cpu_device();
  }
  return request.index < 0 ? with_diagnosis(open_first_usable_gpu)
                           : open_cuda_device(request.index);
}

std::string no_gpu_notice(const Device& device) {
  if (device.info().is_gpu || requested_device().kind == DeviceRequest::Kind::Cpu) return {};
  return "gpulab: no NVIDIA GPU found; computing on the CPU";
}

std::shared_ptr<Device> open_cpu_device(std::shared_ptr<HostBlas> blas) {
  return std::make_shared<CpuDevice>(blas ? std::move(blas) : HostBlas::system());
}

std::shared_ptr<Device> open_cuda_device(int index) {
  return with_diagnosis([index] { return open_gpu(index); });
}

int gpu_count() {
  try {
    return doctor::has_nvidia_hardware() ? count_gpus() : 0;
  } catch (const Error&) {
    return 0;
  }
}

void* cuda_plugin_symbol(const char* name) {
  static void* const plugin = load_plugin();
  void* symbol = dlsym(plugin, name);
  if (!symbol) fail(kUnusable, "the CUDA back end has no {}; rebuild gpulab", name);
  return symbol;
}

}  // namespace gpulab
