// Counting, choosing, describing and resetting devices.

#include "functions/device_choice.h"

#include <array>
#include <cstdlib>

#include "backend/select.h"
#include "functions/table.h"
#include "fusion/runtime.h"
#include "system/cuda_driver.h"
#include "system/nvml.h"

namespace gpulab {
namespace {

using fusion::runtime;

bool cpu_requested() { return requested_device().kind == DeviceRequest::Kind::Cpu; }
bool has_gpus() { return !cpu_requested() && gpu_count() > 0; }
int selected_index() { return runtime().device().info().index + 1; }
bool is_selected(int64_t index) { return fusion::runtime_started() && selected_index() == index; }

void check_index(int64_t index) {
  if (const int count = std::max(device_count(), 1); index < 1 || index > count) {
    fail("parallel:gpu:device:UnavailableDevice",
         "there is no device {}: gpuDevice counts from 1 to {}", index, count);
  }
}

bool is_available(int index) {
  try {
    return is_selected(index) || !has_gpus() || open_cuda_device(index - 1);
  } catch (const Error&) {
    return false;
  }
}

// What does not change while the program runs. The CPU has zeros for CUDA's limits.
struct Description {
  DeviceInfo info;
  std::string uuid = {}, driver = {};
  int cuda_version = 0;
  std::array<int, sys::kComputeMode + 1> attributes = {};
};

Description describe_gpu(int index) {
  const sys::CudaDriver cuda;
  cuda.start();
  const int capability = cuda.capability(index);
  Description gpu = {{true, index, cuda.name(index), cuda.total_memory(index),
                      cuda.attribute(index, sys::kMultiprocessors), capability / 10,
                      capability % 10}};
  gpu.cuda_version = cuda.version();
  for (int which = 1; which <= sys::kComputeMode; ++which)
    gpu.attributes[which] = cuda.attribute(index, which);
  if (const sys::Nvml nvml; nvml.status() == 0) {
    gpu.driver = nvml.text("nvmlSystemGetDriverVersion").value_or("");
    if (const auto card = nvml.find(cuda.bus_id(index)))
      gpu.uuid = card->text("nvmlDeviceGetUUID").value_or("");
  }
  return gpu;
}

Description describe(int index) {
  static std::map<int, Description> gpus;
  if (!has_gpus()) return {runtime().device().info()};
  if (!gpus.contains(index)) gpus.emplace(index, describe_gpu(index - 1));
  return gpus.at(index);
}

Values gpu_device(Call& call) {
  call.expect(0, 1);
  if (call.size() == 1 && !call.has(0)) {
    fusion::reset_runtime();
    return call.results() == 0 ? Values() : Values{HostArray{DType::F64, {}, nullptr}};
  }
  if (call.size() == 1) select_device(call[0].integer());
  return {DeviceHandle{selected_index()}};
}

Values reset(Call& call) {
  call.expect(1);
  const auto* device = call[0].get<DeviceHandle>();
  if (!device) unsupported("reset: the argument is not a device");
  if (!fusion::runtime_started() || is_selected(device->index)) select_device(device->index);
  return {};
}

Values gpu_device_count(Call& call) {
  const bool usable = call.take_flag("available") || call.take_flag("supported");
  call.take_flag("all");
  call.expect(0);
  std::vector<double> indices;
  for (int index = 1; index <= device_count(); ++index) {
    if (!usable || is_available(index)) indices.push_back(index);
  }
  return {double(indices.size()), Value::host_row(indices)};
}

Values can_use_gpu(Call& call) {
  call.expect(0);
  if (device_count() == 0) return {false};
  try {
    runtime();
    return {true};
  } catch (const Error&) {
    return {false};
  }
}

}  // namespace

int device_count() { return cpu_requested() ? 1 : gpu_count(); }

void select_device(int64_t index) {
  check_index(index);
  fusion::reset_runtime(has_gpus() ? open_cuda_device(int(index) - 1) : nullptr);
}

const char* cuda_toolkit_version() { return GPULAB_CUDA_VERSION; }

Record device_properties(int64_t index) {
  check_index(index);
  const Description device = describe(int(index));
  const DeviceInfo& info = device.info;
  const auto number = [&](int which) { return double(device.attributes[which]); };
  const auto flag = [&](int which) { return device.attributes[which] != 0; };
  const auto triple = [&](int first) {
    return Value::host_row({number(first), number(first + 1), number(first + 2)});
  };
  constexpr const char* kModes[] = {"Default", "Exclusive thread", "Prohibited",
                                    "Exclusive process"};
  const bool selected = is_selected(index), available = is_available(int(index));
  const double free = selected ? double(runtime().device().available_memory()) : NAN;
  const int cuda_major = device.cuda_version / 1000, cuda_minor = device.cuda_version % 1000 / 10;
  Record record;
  record.add("Name", info.name)
      .add("Index", double(index))
      .add("UUID", device.uuid)
      .add("ComputeCapability", fmt::format("{}.{}", info.capability_major, info.capability_minor))
      .add("SupportsDouble", true)
      .add("GraphicsDriverVersion", device.driver)
      .add("DriverModel", std::string("N/A"))
      .add("DriverVersion", cuda_major + cuda_minor / 10.0)
      .add("ToolkitVersion", std::strtod(cuda_toolkit_version(), nullptr))
      .add("MaxThreadsPerBlock", number(sys::kMaxThreadsPerBlock))
      .add("MaxShmemPerBlock", number(sys::kSharedMemoryPerBlock))
      .add("MaxThreadBlockSize", triple(sys::kMaxBlockX))
      .add("MaxGridSize", triple(sys::kMaxGridX))
      .add("SIMDWidth", number(sys::kWarpSize))
      .add("TotalMemory", double(info.total_memory))
      .add("AvailableMemory", free)
      .add("FreeMemory", free)
      .add("CachePolicy", std::string("balanced"))
      .add("MultiprocessorCount", double(info.processors))
      .add("ClockRateKHz", number(sys::kClockKhz))
      .add("ComputeMode", std::string(kModes[device.attributes[sys::kComputeMode] & 3]))
      .add("GPUOverlapsTransfers", flag(sys::kCopyOverlap))
      .add("KernelExecutionTimeout", flag(sys::kKernelTimeout))
      .add("CanMapHostMemory", flag(sys::kCanMapHostMemory))
      .add("DeviceSupported", available)
      .add("DeviceAvailable", available)
      .add("DeviceSelected", selected);
  return record;
}

void add_device_choice_functions(Table& table) {
  table.global("gpuDevice",
               "D = gpuDevice ()\nD = gpuDevice (INDEX)\ngpuDevice ([])\n\nThe device in use, with "
               "properties such as D.Name and D.AvailableMemory.\nGiving an index, from 1, selects "
               "and resets that device, as reset (D) does.\nEarlier device arrays then no longer "
               "exist.",
               gpu_device);
  table.global("gpuDeviceCount",
               "[N, INDICES] = gpuDeviceCount ()\n[N, INDICES] = gpuDeviceCount ('available')\n\n"
               "How many GPUs there are, or how many can be used.\nWith GPULAB_DEVICE=cpu the CPU "
               "counts as one.",
               gpu_device_count);
  table.global("canUseGPU",
               "TF = canUseGPU ()\n\nWhether a GPU can be used.\nIf not, validateGPU says why.",
               can_use_gpu);
  table.method("reset", reset);
  table.global("__gpu_device_properties__", "Internal.",
               [](Call& call) -> Values { return {device_properties(call[0].integer())}; });
}

}  // namespace gpulab
