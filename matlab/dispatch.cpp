#include "dispatch.h"

#include <algorithm>

#include "class_methods.h"
#include "conversion.h"
#include "functions/gpumat.h"
#include "functions/host_fallback.h"
#include "functions/random.h"
#include "functions/traced_map.h"
#include "fusion/trace.h"
#include "objects.h"

namespace gpulab::mex {
namespace {

bool is_variable(const Value& value) { return gpumat::handle_in(value) != nullptr; }

// The precision that a logical result takes: single wins. Nothing if no argument is GPUmat's.
std::optional<DType> leading_precision(const Values& arguments) {
  std::optional<DType> precision;
  for (const Value& argument : arguments) {
    const gpumat::Handle variable = gpumat::handle_in(argument);
    if (variable && precision != DType::F32) precision = variable->precision();
  }
  return precision;
}

Owned in_class_of(const Value& value, const Values& arguments, std::string_view name = {}) {
  const std::optional<DType> precision = leading_precision(arguments);
  return from_value(precision && value.on_device()
                        ? gpumat::make_result(value.array(), *precision, name)
                        : value);
}

// (a, s) and (a, s, value) as (a, subscripts...) and (a, value, subscripts...).
Values indexing_arguments(Arguments arguments) {
  const mxArray* levels = arguments.size() > 1 ? arguments[1] : nullptr;
  if (!levels || !mxIsStruct(levels) || mxGetNumberOfElements(levels) != 1)
    unsupported("the index has more than one level of subscripts");
  const mxArray *type = mxGetField(levels, 0, "type"), *subscripts = mxGetField(levels, 0, "subs");
  if (!type || !subscripts || !is_text(type) || text_of(type) != "()" || !mxIsCell(subscripts))
    unsupported("the subscripts are not in parentheses");
  std::vector<const mxArray*> flat(arguments.begin(), arguments.end());
  flat.erase(flat.begin() + 1);
  for (size_t k = 0; k < mxGetNumberOfElements(subscripts); ++k)
    flat.push_back(mxGetCell(subscripts, mwIndex(k)));
  return to_values(flat);
}

// GPUmat's functions take the {list} of a range as a record.
Values with_lists(Values values, Arguments arguments) {
  for (size_t k = 0; k < arguments.size(); ++k) {
    if (mxIsCell(arguments[k]) && mxGetNumberOfElements(arguments[k]) == 1)
      values[k] = Record().add("list", gpumat::plain(to_values({{mxGetCell(arguments[k], 0)}})[0]));
  }
  return values;
}

Values plain(Values values) {
  std::ranges::transform(values, values.begin(), gpumat::plain);
  return values;
}

// A function, with the arguments in the form that its table takes. Null if there is none.
std::pair<const Function*, Values> look_up(const std::string& name, const Values& values,
                                           Arguments arguments) {
  if (const Function* own = class_methods().find(name)) return {own, values};
  const Function* gpumat = gpumat::table().find(name);
  if (gpumat &&
      (gpumat->scope == Function::Scope::Global || std::ranges::any_of(values, is_variable))) {
    return {gpumat, with_lists(values, arguments)};
  }
  return {function_table().find(name), plain(values)};
}

// Calls one of the binding's .m files with `strings` before the arguments.
Results forward_call(const char* function, std::initializer_list<std::string> strings,
                     Arguments arguments, int results) {
  Results texts, copies;
  std::vector<const mxArray*> inputs;
  for (const std::string& text : strings)
    inputs.push_back(texts.emplace_back(text_array(text)).get());
  inputs.insert(inputs.end(), arguments.begin(), arguments.end());
  for (const Shared& result : call_host(function, inputs, results))
    copies.emplace_back(mxDuplicateArray(result.get()));
  return copies;
}

}  // namespace

Values to_values(Arguments arguments) {
  Values values;
  values.reserve(arguments.size());
  // An element of a cell that was never set is null, and stands for [].
  for (const mxArray* argument : arguments)
    values.push_back(argument ? to_value(borrowed(argument)) : HostArray{DType::F64, {}, nullptr});
  return values;
}

// A class has no say in `if`, `while`, && and ||: Octave takes any object for false. So a logical
// scalar goes to the host.
Owned as_result(const Value& value, const Values& arguments, std::string_view name) {
  const Array* array = value.get<Array>();
  const bool is_condition = array && array->type() == DType::Bool && array->is_known_scalar();
  return is_condition && !fusion::Trace::current() && !leading_precision(arguments)
             ? download(*array)
             : in_class_of(value, arguments, name);
}

Value construct(const std::string& class_name, Arguments arguments) {
  auto [function, values] = look_up(class_name, to_values(arguments), {});
  if (!function) fail("gpulab:badInput", "there is no class {}", class_name);
  Call call(class_name.c_str(), std::move(values), 1);
  return function->body(call).at(0);
}

Results fall_back(const std::string& name, Arguments arguments, int results,
                  const std::string& reason) {
  return forward_call("gpulab_fallback", {name, reason}, arguments, results);
}

Results dispatch(const std::string& name, Arguments arguments, int results) {
  Values values, computed;
  const Function* function = nullptr;
  try {
    const bool indexes = name == "subsref" || name == "subsasgn";
    values = indexes ? indexing_arguments(arguments) : to_values(arguments);
    if (uses_host_random_stream(name, values))
      return forward_call("gpulab_gathering", {name}, arguments, results);
    Values inputs;
    std::tie(function, inputs) = look_up(name, values, arguments);
    if (!function) unsupported(kNoDeviceVersion);
    Call call(name.c_str(), std::move(inputs), results);
    computed = call_checked(*function, call);
  } catch (const Unsupported& error) {
    const bool is_ours_alone =
        function && function->scope == Function::Scope::Global &&
        !(matlab_has(name) && std::ranges::any_of(plain(values), &Value::on_device));
    if (is_ours_alone || fusion::Trace::current()) throw;
    return fall_back(name, arguments, results, error.what());
  }
  // An array keeps its kind whatever indexes it, and stays in place when it is assigned to.
  if (name == "subsref" || (name == "subsasgn" && !values[0].is_placeholder()))
    values.erase(values.begin() + 1, values.end());
  const bool stays = name == "subsasgn" || function->scope == Function::Scope::Creator;
  Results outputs;
  for (size_t k = 0; k < std::min(computed.size(), size_t(std::max(results, 1))); ++k)
    outputs.push_back(stays ? in_class_of(computed[k], values)
                            : as_result(computed[k], values, name));
  return outputs;
}

}  // namespace gpulab::mex
