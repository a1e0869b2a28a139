#include "gpu_value.h"

#include <octave/parse.h>

#include "errors.h"
#include "functions/table.h"

namespace gpulab::binding {

DEFINE_OV_TYPEID_FUNCTIONS_AND_DATA(GpuValue, "gpuArray", "gpuArray");

namespace {

octave_value create(const std::string& name, octave_value_list arguments) {
  const auto to_device = [](const octave_value& value) {
    return octave::feval("gpuArray", ovl(value), 1)(0);
  };
  const Function* function = function_table().find(name);
  if (function && function->scope == Function::Scope::Creator)
    return octave::feval(name, arguments.append(octave_value("gpuArray")), 1)(0);
  for (const char* known : {"colon", "eye", "freqspace", "linspace", "logspace", "rand", "randi",
                            "randn", "randperm", "speye"}) {
    if (name == known) return to_device(octave::feval(name, arguments, 1)(0));
  }
  error_with_id("Octave:undefined-function", "gpuArray.%s: no such function", name.c_str());
}

}  // namespace

octave_base_value* GpuValue::empty_clone() const {
  return new GpuValue(gpulab::Array::filled(array_.type(), {}, 0.0));
}

octave_value GpuValue::subsref(const std::string& type,
                               const std::list<octave_value_list>& subscripts) {
  if (type[0] != '.' || !array_.shape().is_zero_by_zero())
    return ArrayValue::subsref(type, subscripts);
  const bool has_arguments = type.size() > 1 && type[1] == '(';
  return create(subscripts.front()(0).string_value(),
                has_arguments ? *std::next(subscripts.begin()) : octave_value_list())
      .next_subsref(type, subscripts, 1 + has_arguments);
}

bool GpuValue::fast_elem_insert(octave_idx_type index, const octave_value& element) {
  const gpulab::Array* scalar = in(element);
  if (!scalar || real_type(scalar->type()) != real_type(array_.type())) return false;
  translating([&] {
    array_ = gpulab::assign(array_, {Value(double(index + 1)).subscript(0, 1)}, *scalar);
  });
  return true;
}

}  // namespace gpulab::binding
