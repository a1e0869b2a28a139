#include "system/cuda_driver.h"

namespace gpulab::sys {
namespace {

constexpr int kStubLibrary = 34;
constexpr int kInsufficientDriver = 35;
constexpr int kCallRequiresNewerDriver = 36;

}  // namespace

CudaDriver::CudaDriver() : SharedLibrary("libcuda.so.1", kCallRequiresNewerDriver) {}

void CudaDriver::raise(const char* function, int code) const {
  // The runtime reports a missing driver as 35 too, and deviceQuery's readers expect that.
  if (!loaded()) throw CudaError(kInsufficientDriver, load_error(), load_error());
  // The stub cannot name its own error.
  const char* text = nullptr;
  if (call("cuGetErrorString", code, &text) != 0 || !text) {
    text = code == kStubLibrary ? "CUDA driver is a stub library" : "no description";
  }
  throw CudaError(code, text, fmt::format("{} returned {}: {}", function, code, text));
}

int CudaDriver::start() const {
  check("cuInit", 0U);
  int count = 0;
  check("cuDeviceGetCount", &count);
  return count;
}

int CudaDriver::version() const {
  int version = 0;
  return call("cuDriverGetVersion", &version) == 0 ? version : 0;
}

std::string CudaDriver::name(int device) const {
  char text[256] = {};
  check("cuDeviceGetName", +text, int{sizeof text - 1}, device);
  return printable(text);
}

std::string CudaDriver::bus_id(int device) const {
  return fmt::format("{:04x}:{:02x}:{:02x}.0", attribute(device, kPciDomain),
                     attribute(device, kPciBus), attribute(device, kPciDevice));
}

uint64_t CudaDriver::total_memory(int device) const {
  size_t bytes = 0;
  check("cuDeviceTotalMem_v2", &bytes, device);
  return bytes;
}

int CudaDriver::attribute(int device, int which) const {
  int value = 0;
  return call("cuDeviceGetAttribute", &value, which, device) == 0 ? value : 0;
}

int CudaDriver::capability(int device) const {
  return 10 * attribute(device, kCapabilityMajor) + attribute(device, kCapabilityMinor);
}

bool CudaDriver::can_access_peer(int device, int peer) const {
  int can = 0;
  check("cuDeviceCanAccessPeer", &can, device, peer);
  return can != 0;
}

Owned CudaDriver::enter(int device) const {
  Handle context = nullptr;
  check("cuDevicePrimaryCtxRetain", &context, device);
  Owned owner(context, [this, device](void*) { call("cuDevicePrimaryCtxRelease", device); });
  check("cuCtxSetCurrent", context);
  return owner;
}

Handle CudaDriver::load_kernel(const char* ptx, const char* name) const {
  Handle module = nullptr;
  Handle kernel = nullptr;
  check("cuModuleLoadData", &module, ptx);
  check("cuModuleGetFunction", &kernel, module, name);
  return kernel;
}

void CudaDriver::launch(Handle kernel, unsigned blocks, unsigned threads, Handle stream,
                        void** parameters) const {
  check("cuLaunchKernel", kernel, blocks, 1U, 1U, threads, 1U, 1U, 0U, stream, parameters,
        static_cast<void**>(nullptr));
}

Owned CudaDriver::allocate(size_t bytes) const {
  void* pointer = nullptr;
  check("cuMemAlloc_v2", &pointer, bytes);
  return {pointer, [this](void* memory) { call("cuMemFree_v2", memory); }};
}

}  // namespace gpulab::sys
