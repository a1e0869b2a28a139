#include "system/nvml.h"

#include <fmt/core.h>

namespace gpulab::sys {
namespace {

constexpr int kInsufficientSize = 7;
constexpr int kFunctionNotFound = 13;

template <class... Args>
std::optional<std::string> read_string(const SharedLibrary& library, const char* function,
                                       Args... arguments) {
  char text[128] = {};
  if (library.call(function, arguments..., +text, unsigned{sizeof text - 1}) != 0) return {};
  return printable(text);
}

}  // namespace

std::optional<std::array<unsigned, 2>> NvmlGpu::pair(const char* function) const {
  std::array<unsigned, 2> values{};
  if (library_->call(function, handle_, &values[0], &values[1]) != 0) return {};
  return values;
}

std::optional<std::string> NvmlGpu::text(const char* function) const {
  return read_string(*library_, function, handle_);
}

std::optional<int64_t> NvmlGpu::field(unsigned id) const {
  struct {
    unsigned id, scope;
    int64_t timestamp, latency;
    int type, status;
    int64_t value;
  } sample{id, 0, 0, 0, 0, 0, 0};
  if (library_->call("nvmlDeviceGetFieldValues", handle_, 1, &sample) != 0 || sample.status != 0) {
    return {};
  }
  constexpr int kUnsigned = 1;
  constexpr int kSigned = 5;
  if (sample.type == kUnsigned) return static_cast<uint32_t>(sample.value);
  if (sample.type == kSigned) return static_cast<int32_t>(sample.value);
  return sample.value;
}

std::optional<PciInfo> NvmlGpu::pci() const { return get<PciInfo>("nvmlDeviceGetPciInfo_v3"); }

std::optional<MemoryUse> NvmlGpu::memory() const {
  struct {
    unsigned version;
    MemoryUse use;
  } versioned{};
  versioned.version = sizeof versioned | 2U << 24;
  if (library_->call("nvmlDeviceGetMemoryInfo_v2", handle_, &versioned) == 0) return versioned.use;
  // Drivers before 510 count reserved memory as used.
  const auto old = get<std::array<uint64_t, 3>>("nvmlDeviceGetMemoryInfo");
  if (!old) return {};
  return MemoryUse{(*old)[0], 0, (*old)[1], (*old)[2]};
}

std::optional<int> NvmlGpu::capability() const {
  const auto parts = pair("nvmlDeviceGetCudaComputeCapability");
  if (!parts) return {};
  return 10 * (*parts)[0] + (*parts)[1];
}

std::optional<uint64_t> NvmlGpu::clock_event_reasons() const {
  const auto reasons = get<uint64_t>("nvmlDeviceGetCurrentClocksEventReasons");
  return reasons ? reasons : get<uint64_t>("nvmlDeviceGetCurrentClocksThrottleReasons");
}

std::optional<std::array<unsigned, 4>> NvmlGpu::remapped_rows() const {
  std::array<unsigned, 4> rows{};
  const int status =
      library_->call("nvmlDeviceGetRemappedRows", handle_, &rows[0], &rows[1], &rows[2], &rows[3]);
  return status == 0 ? std::optional(rows) : std::nullopt;
}

std::vector<GpuProcess> NvmlGpu::compute_processes() const {
  // Version 2 has the same layout as version 3, and drivers from 450 on have it.
  const char* function = "nvmlDeviceGetComputeRunningProcesses_v2";
  std::vector<GpuProcess> processes;
  unsigned count = 0;
  int status = kInsufficientSize;
  for (int tries = 0; tries < 3 && status == kInsufficientSize; ++tries) {
    count += 64;
    processes.resize(count);
    status = library_->call(function, handle_, &count, processes.data());
  }
  processes.resize(status == 0 ? count : 0);
  return processes;
}

std::vector<NvmlGpu> NvmlGpu::mig_instances() const {
  std::vector<NvmlGpu> instances;
  const unsigned slots = get("nvmlDeviceGetMaxMigDeviceCount").value_or(0);
  for (unsigned slot = 0; slot < slots; ++slot) {
    if (const auto handle = get<void*>("nvmlDeviceGetMigDeviceHandleByIndex", slot)) {
      instances.emplace_back(*library_, *handle);
    }
  }
  return instances;
}

void NvmlGpu::bind_thread() const { library_->call("nvmlDeviceSetCpuAffinity", handle_); }

Nvml::Nvml()
    : SharedLibrary("libnvidia-ml.so.1", kFunctionNotFound),
      status_(loaded() ? call("nvmlInit_v2") : kLibraryNotFound) {}

Nvml::~Nvml() {
  if (status_ == 0) call("nvmlShutdown");
}

std::string Nvml::describe(int code) const {
  if (!loaded()) return load_error();
  switch (code) {
    case 4:
      return "Insufficient Permissions";
    case 9:
      return "Driver Not Loaded";
    case 15:
      return "GPU is lost";
    case 16:
      return "GPU requires reset";
    case 17:
      return "GPU access blocked by the operating system";
    case 18:
      return "Driver/library version mismatch";
    case 999:
      return "Unknown Error";
    default:
      return fmt::format("NVML error {}", code);
  }
}

std::optional<std::string> Nvml::text(const char* function) const {
  return read_string(*this, function);
}

std::optional<int> Nvml::cuda_version() const {
  int version = 0;
  if (call("nvmlSystemGetCudaDriverVersion_v2", &version) != 0) return {};
  return version;
}

unsigned Nvml::count() const {
  unsigned count = 0;
  return status_ == 0 && call("nvmlDeviceGetCount_v2", &count) == 0 ? count : 0;
}

NvmlGpu Nvml::gpu(unsigned index) const {
  void* handle = nullptr;
  if (const int code = call("nvmlDeviceGetHandleByIndex_v2", index, &handle); code != 0) {
    throw NvmlError(code, fmt::format("Unable to determine the device handle for GPU {}: {}", index,
                                      describe(code)));
  }
  return {*this, handle};
}

std::optional<NvmlGpu> Nvml::find(const std::string& bus_id) const {
  void* handle = nullptr;
  if (status_ != 0 || call("nvmlDeviceGetHandleByPciBusId_v2", bus_id.c_str(), &handle) != 0) {
    return {};
  }
  return NvmlGpu(*this, handle);
}

}  // namespace gpulab::sys
