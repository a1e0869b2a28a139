// GPUmat's functions for starting, waiting and asking about devices, which it counts from 0.

#include <algorithm>
#include <cstring>

#include "base/paths.h"
#include "functions/device_choice.h"
#include "functions/gpumat.h"
#include "functions/output.h"
#include "fusion/runtime.h"

namespace gpulab::gpumat {
namespace {

bool started = false;

Device& device() { return fusion::runtime().device(); }

Values start(Call& call) {
  if (call.size() > 0) return {started};
  const DeviceInfo& info = device().info();
  print_text(std::exchange(started, true)
                 ? "GPU already started.\n"
                 : fmt::format("gpulab {} started on device {}: {}, {} MiB.\n", GPULAB_VERSION,
                               info.index, info.name, info.total_memory >> 20));
  return {};
}

Values synchronize(Call& call) {
  Array::finish_all();
  return call.results() > 0 ? Values{0.0} : Values{};
}

Values clean_memory(Call&) {
  release_temporaries();
  Array::finish_all();
  device().trim();
  return {};
}

Value property(const Call& call, const std::string& name) {
  const Record record = device_properties(call[0].integer() + 1);
  return record.values[std::ranges::find(record.names, name) - record.names.begin()];
}

Values capability(Call& call) {
  const std::string text = property(call, "ComputeCapability").text();
  return {0.0, double(std::stoi(text)), double(std::stoi(text.substr(text.find('.') + 1)))};
}

Values set_device(Call& call) {
  const int64_t index = call[0].integer();
  if (!fusion::runtime_started() || device().info().index != index) select_device(index + 1);
  return {0.0};
}

Values check_status(Call& call) {
  call.expect(1, 2);
  if (const int64_t status = call[0].integer(); status != 0)
    fail("gpulab:gpumat:status", "{} (status {})", call.size() == 2 ? call[1].text() : "failed",
         status);
  return call.results() > 0 ? Values{0.0} : Values{};
}

Values version(Call&) {
  return {Record()
              .add("version", std::string("0.280"))
              .add("builddate", std::string("gpulab " GPULAB_VERSION))
              .add("arch", std::string("glnxa64"))
              .add("cuda", std::string(cuda_toolkit_version()))};
}

Function::Body constant(double value) {
  return [=](Call&) -> Values { return {value}; };
}

// The help's second paragraph is the error.
void add_refusals(Table& table, const char* help, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    table.global(name, help, [help](Call& call) -> Values {
      fail("gpulab:gpumat:notProvided", "{}: {}", call.name(), std::strstr(help, "\n\n") + 2);
    });
  }
}

}  // namespace

void add_system_functions(Table& table) {
  table.global("GPUstart",
               "GPUstart\nTF = GPUstart (1)\n\nOpen the device, or with an argument say whether "
               "that has been done.\nGPULAB_DEVICE or cudaSetDevice chooses among several.",
               start);
  table.global("__gpumat_stop__", "Internal.", [](Call& call) -> Values {
    if (std::exchange(started, false) && fusion::runtime_started()) clean_memory(call);
    return {};
  });
  for (const char* name : {"GPUsync", "cudaThreadSynchronize"}) {
    table.global(name,
                 "STATUS = GPUsync\nSTATUS = cudaThreadSynchronize\n\nRun all pending work, and "
                 "wait for it.",
                 synchronize);
  }
  table.global("GPUmemClean", "GPUmemClean\n\nGive idle memory back to the system.", clean_memory);
  table.global("GPUmem", "BYTES = GPUmem\n\nThe device's free memory, after GPUmemClean.",
               [](Call& call) -> Values {
                 clean_memory(call);
                 return {double(device().available_memory())};
               });
  table.global(
      "cuMemGetInfo", "[STATUS, FREE, TOTAL] = cuMemGetInfo (0, 0)\n\nThe device's memory.",
      [](Call&) -> Values {
        return {0.0, double(device().available_memory()), double(device().info().total_memory)};
      });
  table.global("GPUgetActiveDeviceNumber",
               "N = GPUgetActiveDeviceNumber\n\nThe device in use, from 0.",
               [](Call&) -> Values { return {double(device().info().index)}; });
  table.global("GPUdeviceInit", "GPUdeviceInit (DEVICE)\n\nCheck that a device exists.",
               [](Call& call) -> Values {
                 property(call, "Name");
                 return {};
               });
  table.global(
      "cudaSetDevice",
      "STATUS = cudaSetDevice (DEVICE)\n\nUse a device, counted from 0.\nArrays on another "
      "one are lost.",
      set_device);
  table.global("cudaGetDeviceCount", "[STATUS, N] = cudaGetDeviceCount (0)\n\nAs gpuDeviceCount.",
               [](Call&) -> Values { return {0.0, double(device_count())}; });
  table.global(
      "cudaGetDeviceMajorMinor",
      "[STATUS, MAJOR, MINOR] = cudaGetDeviceMajorMinor (DEVICE)\n\nThe compute capability.",
      capability);
  table.global("cudaGetDeviceMemory",
               "[STATUS, BYTES] = cudaGetDeviceMemory (DEVICE)\n\nThe total memory.",
               [](Call& call) -> Values { return {0.0, property(call, "TotalMemory")}; });
  table.global(
      "cudaGetDeviceMultProcCount",
      "[STATUS, N] = cudaGetDeviceMultProcCount (DEVICE)\n\nThe number of multiprocessors.",
      [](Call& call) -> Values { return {0.0, property(call, "MultiprocessorCount")}; });
  for (const char* name :
       {"cuInit", "cublasInit", "cublasShutdown", "cublasGetError", "cudaGetLastError"}) {
    table.global(name,
                 "STATUS = name ()\n\nAlways 0: libraries start when first needed, and failures "
                 "are raised as errors.",
                 constant(0));
  }
  for (const char* name : {"cudaCheckStatus", "cuCheckStatus", "cublasCheckStatus",
                           "cufftCheckStatus", "GPUmatCheckStatus"}) {
    table.global(name, "name (STATUS, MESSAGE)\n\nRaise MESSAGE unless STATUS is 0.", check_status);
  }
  const std::pair<const char*, DType> sizes[] = {{"sizeoffloat", DType::F32},
                                                 {"sizeofdouble", DType::F64},
                                                 {"sizeofint32", DType::I32},
                                                 {"sizeofcomplexfloat", DType::C32},
                                                 {"sizeofcomplexdouble", DType::C64}};
  for (const auto& [name, type] : sizes)
    table.global(name, "N = sizeofTYPE\n\nThe bytes in one element of that type.",
                 constant(double(size_of(type))));
  table.global("GPUisDoublePrecision", "TF = GPUisDoublePrecision\n\nAlways 1.", constant(1));
  table.global("GPUmatVersion",
               "V = GPUmatVersion\n\nThe release of GPUmat whose interface this is.", version);
  table.global("GPUmatPath", "FOLDER = GPUmatPath\n\nThe folder that gpulab is installed in.",
               [](Call&) -> Values { return {library_folder().parent_path().string()}; });

  table.global("GPUcompileMode", "TF = GPUcompileMode\n\nAlways 0.", constant(0));
  add_refusals(table,
               "GPUmat's compiler\n\nNot provided, since gpulab fuses plain code as it runs. Put "
               "the statements in an ordinary function, with for and end in place of GPUfor and "
               "GPUend.",
               {"GPUcompileStart", "GPUcompileStop", "GPUcompileAbort", "GPUcompileCheck",
                "GPUcompileMEX", "GPUfor", "GPUend"});
  add_refusals(
      table,
      "GPUmat's user modules\n\nNot provided. Load the kernel's PTX or CUDA source with "
      "parallel.gpu.CUDAKernel, or write it as a function for arrayfun.",
      {"GPUuserModuleLoad", "GPUuserModuleUnload", "GPUgetUserModule", "GPUuserModulesInfo",
       "GPUuserFunctionLoad", "GPUgetUserFunction", "GPUuserFunctionsInfo", "GPUmatLoadModules"});
}

}  // namespace gpulab::gpumat
