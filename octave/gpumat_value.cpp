#include "gpumat_value.h"

#include <octave/ov-typeinfo.h>
#include <octave/parse.h>

#include "builtins.h"
#include "conversion.h"
#include "errors.h"
#include "fallback.h"
#include "gpu_value.h"

namespace gpulab::binding {
namespace {

gpumat::Handle make_variable(const gpulab::Array& array, DType precision) {
  return std::make_shared<gpumat::Variable>(array, precision);
}

// Variables go as handles, and the {list} of a range as a record.
Value to_argument(const octave_value& value) {
  if (const GpumatValue* own = GpumatValue::in(value))
    return std::shared_ptr<Foreign>(own->variable());
  if (!value.iscell() || value.numel() != 1) return to_value(value);
  return Record().add("list", to_value(value.cell_value()(0)));
}

octave_value from_result(const Value& result) {
  const gpumat::Handle handle = gpumat::handle_in(result);
  return handle ? octave_value(new GpumatValue(handle)) : from_value(result);
}

Body body_of(const std::string& name, const Function& function) {
  return [&](const octave_value_list& arguments, int results) {
    const auto on_device = [&] {
      Values values;
      for (octave_idx_type k = 0; k < arguments.length(); ++k)
        values.push_back(to_argument(arguments(k)));
      Call call(name.c_str(), std::move(values), results);
      const GpumatValue* leader = GpumatValue::leader(arguments);
      octave_value_list list;
      for (const Value& result : function.body(call)) {
        list.append(leader ? leader->adopt(from_result(result), name) : from_result(result));
      }
      return list;
    };
    if (function.scope == Function::Scope::Global) return on_device();
    return on_device_or_host(on_device, [&](const std::string& reason) {
      return fall_back(name, arguments, results, reason);
    });
  };
}

octave_value_list display(const octave_value_list& arguments, int) {
  octave::feval("display", gathered(arguments));
  octave_stdout << (arguments(0).is_single_type() ? "Single" : "Double") << " precision "
                << (arguments(0).iscomplex() ? "COMPLEX" : "REAL") << " GPU type.\n";
  return {};
}

// The operators expand their operands themselves.
octave_value_list bsxfun(const octave_value_list& arguments, int) {
  if (arguments.length() != 3) error("Invalid call to bsxfun");
  return octave::feval("feval", arguments, 1);
}

}  // namespace

void GpumatValue::register_type(octave::type_info& types) {
  type_id_ = types.register_type("GPUtype", "GPUtype",
                                 octave_value(new GpumatValue(make_variable({}, DType::F64))));
}

const GpumatValue* GpumatValue::leader(const octave_value_list& arguments) {
  const GpumatValue* found = nullptr;
  for (octave_idx_type k = 0; k < arguments.length(); ++k) found = leader(found, in(arguments(k)));
  return found;
}

octave_value GpumatValue::holding(gpulab::Array array) const {
  return adopt(wrap(std::move(array)), {});
}

octave_value GpumatValue::adopt(const octave_value& result, std::string_view name) const {
  const gpulab::Array* array = GpuValue::in(result);
  if (!array) return result;
  return translating(
      [&] { return from_result(gpumat::make_result(*array, variable_->precision(), name)); });
}

void GpumatValue::replace(gpulab::Array array) {
  variable_ = make_variable(array, variable_->precision());
}

octave_base_value* GpumatValue::empty_clone() const {
  const DType precision = variable_->precision();
  return new GpumatValue(make_variable(gpulab::Array::filled(precision, {}, 0.0), precision));
}

octave::idx_vector GpumatValue::index_vector(bool require_integers) const {
  return translating([&] { return download(variable_->as_subscript()); })
      .index_vector(require_integers);
}

octave_value GpumatValue::subsasgn(const std::string& type,
                                   const std::list<octave_value_list>& subscripts,
                                   const octave_value& value) {
  if (value.isnull() || value.issparse() || !(value.isnumeric() || value.islogical()))
    return ArrayValue::subsasgn(type, subscripts, value);
  return ArrayValue::subsasgn(type, subscripts, translating([&] {
                                return wrap(variable_->in_own_precision(to_array(value)));
                              }));
}

octave_value GpumatValue::updated(gpulab::Array array) {
  variable_->set(array);
  return share(*this);
}

void install_gpumat(octave::symbol_table& symbols) {
  for (const char* name : {"GPUsingle", "GPUdouble"})
    symbols.add_to_parent_map(name, {"GPUtype", "gpuArray"});
  for (const auto& [name, function] : gpumat::table().functions()) {
    if (function.scope == Function::Scope::Global)
      install_global(symbols, name, function.help, body_of(name, function));
    else
      install_method(symbols, name, "GPUtype", body_of(name, function));
  }
  install_method(symbols, "display", "GPUtype", display);
  install_method(symbols, "bsxfun", "GPUtype", bsxfun);
}

}  // namespace gpulab::binding
