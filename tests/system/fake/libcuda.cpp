// A CUDA driver whose device memory is host memory, and whose clock counts the bytes copied.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>
#include <map>

#include "setting.h"

namespace {

constexpr double kBytesPerMillisecond = 25e6;
double now = 0;
char context;

int allocate(void** memory, size_t bytes) { return (*memory = std::malloc(bytes)) ? 0 : 2; }
int release(void* memory) { return std::free(memory), 0; }
int copy(void* to, const void* from, size_t bytes) { return std::memcpy(to, from, bytes), 0; }
int status(const char* name) { return static_cast<int>(setting(name)); }

}  // namespace

extern "C" {

int cuInit(unsigned) {
  if (setting("FAKE_CRASH")) std::abort();
  if (setting("FAKE_HANG")) sleep(60);
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible && (!*visible || std::atoi(visible) != 0)) return 100;
  return status("FAKE_INIT");
}
int cuGetErrorString(int, const char** text) { return *text = "staged failure", 0; }
int cuDriverGetVersion(int* version) {
  return *version = static_cast<int>(setting("FAKE_CUDA", 12040)), 0;
}
int cuDeviceGetCount(int* count) { return *count = static_cast<int>(setting("FAKE_COUNT", 1)), 0; }
int cuDeviceGetName(char* name, int size, int) {
  return std::strncpy(name, get_gpu_name(), size), 0;
}
int cuDeviceTotalMem_v2(size_t* bytes, int) { return *bytes = size_t{24} << 30, 0; }
int cuDeviceCanAccessPeer(int* can, int, int) { return *can = 1, 0; }

int cuDeviceGetAttribute(int* value, int which, int device) {
  const long capability = setting("FAKE_CAPABILITY", 86);
  const std::map<int, long> special = {{13, 1695000},
                                       {16, 82},
                                       {17, setting("FAKE_DISPLAY")},
                                       {20, 0},
                                       {33, 1 + device},
                                       {34, 0},
                                       {36, 9751000},
                                       {37, 384},
                                       {38, 6 << 20},
                                       {50, 0},
                                       {75, capability / 10},
                                       {76, capability % 10}};
  // Any other attribute gives its own number, so that a mix-up shows.
  *value = static_cast<int>(special.contains(which) ? special.at(which) : which);
  return 0;
}

int cuDevicePrimaryCtxRetain(void** handle, int) {
  if (const char* node = std::getenv("FAKE_UVM_NODE"))
    mmap(nullptr, 4096, PROT_READ, MAP_SHARED, open(node, O_RDONLY), 0);
  return *handle = &context, status("FAKE_CONTEXT");
}
int cuDevicePrimaryCtxRelease(int) { return 0; }
int cuCtxSetCurrent(void*) { return 0; }
int cuCtxSynchronize() { return 0; }
int cuCtxEnablePeerAccess(void*, unsigned) { return 0; }

int cuMemAlloc_v2(void** memory, size_t bytes) { return allocate(memory, bytes); }
int cuMemHostAlloc(void** memory, size_t bytes, unsigned) { return allocate(memory, bytes); }
int cuMemFree_v2(void* memory) { return release(memory); }
int cuMemFreeHost(void* memory) { return release(memory); }
int cuMemsetD8_v2(void* memory, uint8_t value, size_t bytes) {
  return std::memset(memory, value, bytes), 0;
}
int cuMemcpyHtoD_v2(void* to, const void* from, size_t bytes) { return copy(to, from, bytes); }
int cuMemcpyDtoH_v2(void* to, const void* from, size_t bytes) { return copy(to, from, bytes); }
int cuMemcpyAsync(void* to, const void* from, size_t bytes, void*) {
  now += static_cast<double>(bytes) / kBytesPerMillisecond;
  return copy(to, from, bytes - setting("FAKE_LOST_BYTES"));
}

int cuStreamCreate(void** stream, unsigned) { return allocate(stream, 1); }
int cuStreamDestroy_v2(void* stream) { return release(stream); }
int cuStreamWaitEvent(void*, void*, unsigned) { return 0; }
int cuEventCreate(void** event, unsigned) { return allocate(event, sizeof now); }
int cuEventDestroy_v2(void* event) { return release(event); }
int cuEventRecord(double* event, void*) { return *event = now, 0; }
int cuEventElapsedTime(float* time, double* start, double* stop) {
  return *time = static_cast<float>(*stop - *start), 0;
}

int cuModuleLoadData(const void** module, const void* image) { return *module = image, 0; }
int cuModuleGetFunction(const char** kernel, const char* module, const char* name) {
  return *kernel = name, std::strstr(module, name) ? 0 : 500;
}
int cuLaunchKernel(const char* kernel, unsigned blocks, unsigned, unsigned, unsigned threads,
                   unsigned, unsigned, unsigned, void*, uint32_t*** parameters, void**) {
  if (std::strcmp(kernel, "self_test") != 0 || setting("FAKE_WRONG_RESULT")) return 0;
  uint32_t* values = *parameters[0];
  for (uint32_t i = 0; i < blocks * threads; ++i) values[i] = values[i] * 3 + i;
  return 0;
}
}
