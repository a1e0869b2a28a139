#include "arrayfun.h"

#include <algorithm>
#include <expected>

#include "array/views.h"
#include "class_methods.h"
#include "conversion.h"
#include "dispatch.h"
#include "functions/gpumat.h"
#include "functions/traced_map.h"

namespace gpulab::mex {
namespace {

bool holds_numbers(const Value& value) {
  return value.on_device() || value.get<double>() || value.get<HostArray>();
}

// A call's inputs, and the shape of its results.
struct Inputs {
  Values given, plain;
  Shape shape = {1, 1};
};

// Nothing if there is an option, or an input that holds no numbers.
std::optional<Inputs> inputs_of(const char* name, Arguments arguments) {
  if (fusion::Trace::current()) unsupported("the function calls {}", name);
  if (arguments.size() < 2) return std::nullopt;
  Inputs inputs;
  inputs.given = to_values(arguments.subspan(1));
  std::ranges::transform(inputs.given, std::back_inserter(inputs.plain), gpumat::plain);
  if (!std::ranges::all_of(inputs.plain, holds_numbers)) return std::nullopt;
  for (const Value& input : inputs.plain) {
    if (name == std::string_view("bsxfun") && !are_conformant(inputs.shape, input.shape()))
      return std::nullopt;
    inputs.shape = broadcast_shape(inputs.shape, input.shape(), name);
  }
  return inputs;
}

bool is_traceable(const mxArray* function) {
  return is_pure(to_foreign(borrowed(function))->function_name()) ||
         mxIsLogicalScalarTrue(call_host("gpulab_is_traceable", {{function}}, 1)[0].get());
}

std::string get_property(const HostError& error, const char* name) {
  const Owned property = text_array(name);
  const Shared value = call_host("getfield", {{error.exception.get(), property.get()}}, 1)[0];
  return is_text(value.get()) ? text_of(value.get()) : "";
}

// The results, or the reason why the call must run on the host.
using Mapped = std::expected<std::vector<Array>, std::string>;

Mapped mapped(const mxArray* function, const Inputs& inputs, int results) {
  if (!is_traceable(function))
    return std::unexpected(
        "the function has a branch or a call that cannot be traced, or its source cannot be read");
  fusion::Trace trace(inputs.shape.count());
  Values elements;
  for (const Value& input : inputs.plain) {
    const bool is_known = !input.on_device() && input.shape().is_scalar();
    elements.push_back(is_known ? input : traced_element(trace, input.array(), inputs.shape));
    if (!is_known) ColumnTracker::add_input(elements.back().array(), input.shape());
  }
  std::vector<fusion::Ref> scalars;
  try {
    for (const Value& value : to_foreign(borrowed(function))->call(elements, results)) {
      if (!value.shape().is_scalar()) unsupported("a result of the function is not a scalar");
      ColumnTracker::check_result(value);
      scalars.push_back(value.array().node());
    }
  } catch (const Error& error) {
    if (is_engine_failure(error.id())) throw;
    return std::unexpected(describe_trace_error(error.id(), error.what()));
  } catch (const HostError& error) {
    const std::string id = get_property(error, "identifier");
    if (is_engine_failure(id)) throw;
    return std::unexpected(describe_trace_error(id, get_property(error, "message")));
  }
  static constexpr int32_t kNotInterrupted = 0;  // only loops look at it
  return traced_results(trace, std::move(scalars), inputs.shape, kNotInterrupted);
}

Results as_results(const std::vector<Array>& arrays, const Inputs& inputs) {
  Results results;
  for (const Array& array : arrays) results.push_back(as_result(array, inputs.given));
  return results;
}

}  // namespace

bool is_pure(const std::string& name) {
  const Function* function = function_table().find(name);
  if (!function) function = class_methods().find(name);
  return function && function->scope == Function::Scope::Method && name != "reset";
}

Results arrayfun(Arguments arguments, int results) {
  const std::optional<Inputs> inputs = inputs_of("arrayfun", arguments);
  if (!inputs) return fall_back("arrayfun", arguments, results, kNotNumericInput);
  const int count = std::max(results, 1);
  // The host never calls the function for an empty array, so the results are double.
  const Mapped arrays =
      inputs->shape.count() == 0
          ? Mapped(std::vector(count, Array::filled(DType::F64, inputs->shape, 0.0)))
          : mapped(arguments[0], *inputs, count);
  if (arrays) return as_results(*arrays, *inputs);

  // The host's arrayfun does not expand its inputs.
  std::vector<const mxArray*> expanded(arguments.begin(), arguments.end());
  Results copies;
  for (size_t k = 0; k < inputs->plain.size(); ++k) {
    if (inputs->plain[k].shape() == inputs->shape) continue;
    const Array whole = broadcast_to(inputs->plain[k].array(), inputs->shape);
    expanded[k + 1] = copies.emplace_back(as_result(whole, {inputs->given[k]})).get();
  }
  return fall_back("arrayfun", expanded, results, arrays.error());
}

Results bsxfun(Arguments arguments, int results) {
  const std::optional<Inputs> inputs = inputs_of("bsxfun", arguments);
  if (!inputs || arguments.size() != 3)
    return fall_back("bsxfun", arguments, results, kNotNumericInput);
  const Mapped arrays = [&] {
    const ColumnTracker columns(inputs->plain[0].shape(), inputs->plain[1].shape());
    return mapped(arguments[0], *inputs, 1);
  }();
  return arrays ? as_results(*arrays, *inputs)
                : fall_back("bsxfun", arguments, results, arrays.error());
}

}  // namespace gpulab::mex
