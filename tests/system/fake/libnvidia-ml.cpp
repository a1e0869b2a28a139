// NVML for the GPUs of the fake CUDA driver. What it leaves out stands for what a card lacks.
#include <cstdint>
#include <cstdio>

#include "setting.h"
#include "system/nvml.h"

namespace {

using Device = const char*;
const char devices[8] = {};

template <class T>
int give(T* result, long value) {
  *result = static_cast<T>(value);
  return 0;
}

int write(char* text, unsigned size, const char* value) {
  return std::snprintf(text, size, "%s", value), 0;
}

}  // namespace

extern "C" {

int nvmlInit_v2() { return static_cast<int>(setting("FAKE_NVML")); }
int nvmlShutdown() { return 0; }
int nvmlSystemGetDriverVersion(char* text, unsigned size) { return write(text, size, "550.54.14"); }
int nvmlSystemGetCudaDriverVersion_v2(int* version) {
  return give(version, setting("FAKE_CUDA", 12040));
}
int nvmlDeviceGetCount_v2(unsigned* count) { return give(count, setting("FAKE_COUNT", 1)); }
int nvmlDeviceGetHandleByIndex_v2(unsigned index, Device* device) {
  return *device = devices + index, static_cast<int>(setting("FAKE_HANDLE"));
}
int nvmlDeviceGetHandleByPciBusId_v2(const char*, Device* device) { return *device = devices, 0; }

int nvmlDeviceGetName(Device, char* text, unsigned size) {
  return write(text, size, get_gpu_name());
}
int nvmlDeviceGetUUID(Device device, char* text, unsigned size) {
  return std::snprintf(text, size, "GPU-0123abcd-0000-1111-2222-33333333333%d",
                       static_cast<int>(device - devices)),
         0;
}
int nvmlDeviceGetPciInfo_v3(Device device, gpulab::sys::PciInfo* info) {
  info->bus = 1 + device - devices;
  return std::snprintf(info->bus_id, sizeof info->bus_id, "00000000:%02X:00.0", info->bus), 0;
}
int nvmlDeviceGetCudaComputeCapability(Device, int* major, int* minor) {
  return give(major, setting("FAKE_CAPABILITY", 86) / 10) +
         give(minor, setting("FAKE_CAPABILITY", 86) % 10);
}
int nvmlDeviceGetMemoryInfo(Device, uint64_t* memory) {
  const long used = setting("FAKE_USED_MIB", 100) << 20;
  return give(memory, 24L << 30) + give(memory + 1, (24L << 30) - used) + give(memory + 2, used);
}
int nvmlDeviceGetPowerUsage(Device, unsigned* milliwatts) { return give(milliwatts, 71250); }
int nvmlDeviceGetComputeMode(Device, int* mode) { return give(mode, setting("FAKE_MODE")); }
int nvmlDeviceGetMigMode(Device, unsigned* now, unsigned* pending) {
  return give(now, setting("FAKE_MIG")) + give(pending, 0);
}
int nvmlDeviceGetGpuFabricInfo(Device, gpulab::sys::FabricInfo* info) {
  return give(&info->state, setting("FAKE_FABRIC"));
}
int nvmlDeviceGetTotalEccErrors(Device, int uncorrected, int aggregate, uint64_t* count) {
  // A healthy card has corrected errors, and uncorrected ones in its past.
  return give(count, uncorrected && !aggregate ? setting("FAKE_ECC") : 5);
}
int nvmlDeviceGetCurrentClocksThrottleReasons(Device, uint64_t* reasons) {
  return give(reasons, setting("FAKE_REASONS", 1));
}
int nvmlDeviceGetUtilizationRates(Device, unsigned* load) {
  return give(load, setting("FAKE_LOAD"));
}
int nvmlDeviceGetCurrPcieLinkWidth(Device, unsigned* lanes) {
  return give(lanes, setting("FAKE_LANES", 16));
}
int nvmlDeviceGetMaxPcieLinkWidth(Device, unsigned* lanes) { return give(lanes, 16); }
int nvmlDeviceGetCurrPcieLinkGeneration(Device, unsigned* generation) {
  return give(generation, setting("FAKE_GENERATION", 1));
}
int nvmlDeviceGetMaxPcieLinkGeneration(Device, unsigned* generation) { return give(generation, 4); }
int nvmlDeviceGetComputeRunningProcesses_v2(Device, unsigned* count,
                                            gpulab::sys::GpuProcess* processes) {
  processes[0] = {static_cast<unsigned>(setting("FAKE_PROCESS")), 300 << 20, 0, 0};
  return give(count, setting("FAKE_PROCESS") != 0);
}
}
