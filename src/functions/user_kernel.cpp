// What parallel.gpu.CUDAKernel is made of. It knows its kernel by a number.

#include "backend/user_kernel.h"

#include "array/math.h"
#include "backend/select.h"
#include "functions/table.h"
#include "fusion/runtime.h"

namespace gpulab {
namespace {

struct Loaded {
  std::unique_ptr<UserKernel> kernel;
  Array witness;  // which a reset of the device invalidates
};

// Never destroyed at exit, when the driver may be gone already.
std::map<int64_t, Loaded>& loaded() {
  static auto& kernels = *new std::map<int64_t, Loaded>;
  return kernels;
}

bool kernel_exists(const Call& call) {
  const auto found = loaded().find(call[0].integer());
  return found != loaded().end() && found->second.witness.exists();
}

UserKernel& kernel_of(const Call& call) {
  if (!kernel_exists(call))
    fail(kUserKernelError, "the CUDAKernel no longer exists on the device, which has been reset");
  return *loaded().at(call[0].integer()).kernel;
}

// (code, declaration, name, folder)
Values load(Call& call) {
  Device& device = fusion::runtime().device();
  if (!device.info().is_gpu) {
    fail("gpulab:needsGPU",
         "CUDAKernel runs CUDA code, which the CPU back end cannot; it needs an NVIDIA GPU. "
         "arrayfun compiles Octave code for either");
  }
  const UserKernelText text = {call[0].text(), call[1].text(), call[2].text(), call[3].text()};
  const auto make = reinterpret_cast<MakeUserKernel>(cuda_plugin_symbol("gpulab_cuda_user_kernel"));
  static int64_t number = 0;
  std::unique_ptr<UserKernel> made(make(&device, &text));
  const UserKernel& kernel = *(loaded()[++number] = {std::move(made), 0.0}).kernel;
  std::string types;
  for (const KernelParameter& parameter : kernel.prototype().parameters)
    types += parameter.description() + '\n';
  return {double(number), kernel.prototype().entry, double(kernel.max_block_threads()), types};
}

Array argument_for(const KernelParameter& parameter, const Value& value, size_t position) {
  const Array array = value.array();
  const bool converts = !(parameter.is_pointer && value.on_device()) &&
                        (is_complex(parameter.type) || !is_complex(array.type()));
  if ((array.type() != parameter.type && !converts) ||
      (!parameter.is_pointer && array.count() != 1)) {
    fail(kUserKernelError, "feval: argument {} of the kernel is '{}', but it was given a {} {}{}",
         position + 1, parameter.description(), array.shape().text(),
         is_complex(array.type()) ? "complex " : "", class_name(array.type()));
  }
  return cast(array, parameter.type);
}

// (kernel, [grid, block, shared bytes], arguments...)
Values launch(Call& call) {
  UserKernel& kernel = kernel_of(call);
  const std::vector<KernelParameter>& parameters = kernel.prototype().parameters;
  if (call.size() != parameters.size() + 2) {
    fail(kUserKernelError, "feval: the kernel takes {} arguments, not {}", parameters.size(),
         call.size() - 2);
  }
  const Small<int64_t> sizes = call[1].integers();
  const auto size = [&](size_t k) { return unsigned(sizes.at(k)); };
  const LaunchShape shape = {{size(0), size(1), size(2)}, {size(3), size(4), size(5)}, size(6)};

  std::vector<Array> arguments;
  std::vector<Element> values(parameters.size());
  std::vector<size_t> arrays;  // the parameters that point to some elements
  std::vector<fusion::Ref> inputs;
  // The first result is there so that even a kernel with no outputs has one to be run for.
  std::vector<fusion::ResultType> types = {{DType::Bool, 1}};
  for (size_t k = 0; k < parameters.size(); ++k) {
    const Array& array = arguments.emplace_back(argument_for(parameters[k], call[k + 2], k));
    if (!parameters[k].is_pointer) values[k] = array.item();
    if (!parameters[k].is_pointer || array.count() == 0) continue;
    arrays.push_back(k);
    inputs.push_back(array.node());
    if (parameters[k].is_output) types.push_back({array.type(), array.count()});
  }
  const auto routine = [&](std::span<const void* const> in, std::span<void* const> out) {
    for (size_t input = 0, output = 1; input < in.size(); ++input) {
      const size_t k = arrays[input];
      const void* address = in[input];
      if (parameters[k].is_output) {
        fusion::runtime().device().queue().copy(out[output], address, inputs[input]->bytes());
        address = out[output++];
      }
      values[k] = Element::of(address);
    }
    std::vector<void*> addresses;
    for (Element& value : values) addresses.push_back(value.words);
    kernel.launch(shape, addresses.data());
  };
  const Small<fusion::Ref> nodes = fusion::call("CUDAKernel", inputs, types, routine);
  // Now, since the kernel may print, or read constants that change later.
  fusion::device_data(nodes[0]);

  Values results;
  for (size_t k = 0, output = 1; k < parameters.size(); ++k) {
    if (!parameters[k].is_output) continue;
    const Array& array = arguments[k];
    results.emplace_back(array.count() == 0 ? array : Array(nodes[output++], array.shape()));
  }
  return results;
}

// (kernel, symbol, value)
Values set_constant(Call& call) {
  const Array value = call.array(2);
  kernel_of(call).set_constant(call[1].text(), fusion::device_data(value.node()),
                               value.node()->bytes());
  return {};
}

}  // namespace

void add_user_kernel_functions(Table& table) {
  table.global("__gpu_kernel_load__", "Internal.", load);
  table.global("__gpu_kernel_launch__", "Internal.", launch);
  table.global("__gpu_kernel_constant__", "Internal.", set_constant);
  table.global("__gpu_kernel_exists__", "Internal.",
               [](Call& call) -> Values { return {kernel_exists(call)}; });
  table.global("__gpu_kernel_unload__", "Internal.", [](Call& call) -> Values {
    loaded().erase(call[0].integer());
    return {};
  });
}

}  // namespace gpulab
