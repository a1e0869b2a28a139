#include "arrayfun.h"

#include <octave/interpreter.h>
#include <octave/parse.h>

#include <expected>

#include "array/reductions.h"
#include "array/views.h"
#include "builtins.h"
#include "conversion.h"
#include "fallback.h"
#include "functions/traced_map.h"
#include "gpu_value.h"
#include "tracer.h"

namespace gpulab::binding {
namespace {

bool is_input(const octave_value& value) { return GpuValue::in(value) || is_dense_numeric(value); }

// The shape of the results. Nothing if there is an option, or an input that holds no numbers.
std::optional<Shape> common_shape(const char* name, const octave_value_list& inputs) {
  Shape shape(1, 1);
  for (octave_idx_type k = 0; k < inputs.length(); ++k) {
    if (!is_input(inputs(k))) return std::nullopt;
  }
  for (octave_idx_type k = 0; k < inputs.length(); ++k)
    shape = broadcast_shape(shape, to_shape(inputs(k).dims()), name);
  return shape;
}

// Each result, as its alternatives.
std::vector<Alternatives> trace_function(fusion::Trace& trace, const octave_value& function,
                                         octave_value_list inputs, const Shape& shape,
                                         int results) {
  for (octave_idx_type k = 0; k < inputs.length(); ++k) {
    // The host's scalars stay known, so that branches on them cost nothing.
    if (inputs(k).numel() == 1 && !GpuValue::in(inputs(k))) continue;
    const gpulab::Array input = to_array(inputs(k)), element = traced_element(trace, input, shape);
    ColumnTracker::add_input(element, input.shape());
    inputs(k) = wrap(element);
  }
  const octave_value_list values = Tracer(trace).call(function, inputs, results);
  std::vector<Alternatives> outputs;
  for (int k = 0; k < results; ++k) {
    const Alternatives* alternatives = find_alternatives(values(k));
    if (!alternatives && !is_scalar_number(values(k)))
      unsupported("result {} of the function is not a numeric or logical scalar", k + 1);
    ColumnTracker::check_result(to_value(values(k)));
    if (alternatives)
      outputs.push_back(*alternatives);
    else
      outputs.emplace_back().push_back({known_mask(true), values(k)});
  }
  return outputs;
}

// The results, or the reason why the call must run on the host.
std::expected<octave_value_list, std::string> mapped(const octave_value& function,
                                                     const octave_value_list& inputs,
                                                     const Shape& shape, int results) {
  fusion::Trace trace(shape.count());
  std::vector<Alternatives> outputs;
  try {
    outputs = trace_function(trace, function, inputs, shape, results);
  } catch (const Error& error) {
    if (is_engine_failure(error.id())) throw;
    return std::unexpected(describe_trace_error(error.id(), error.what()));
  } catch (const octave::execution_exception& error) {
    if (is_engine_failure(error.identifier())) throw;
    the_interpreter().recover_from_exception();
    return std::unexpected(describe_trace_error(error.identifier(), error.message()));
  }
  std::vector<fusion::Ref> scalars;
  for (const Alternatives& output : outputs) {
    for (const auto& [mask, value] : output) {
      scalars.push_back(to_array(value).node());
      if (output.size() > 1) scalars.push_back(mask.node());
    }
  }
  // An int in Octave 7, and an atomic one in Octave 10.
  const auto& interrupted = reinterpret_cast<const volatile int32_t&>(octave_interrupt_state);
  const std::vector<gpulab::Array> arrays =
      traced_results(trace, std::move(scalars), shape, interrupted);
  // Of several classes, the result has the one that all elements took.
  octave_value_list values;
  auto next = arrays.begin();
  for (int k = 0; k < results; ++k) {
    for (size_t n = 0; n < outputs[k].size(); ++n) {
      const gpulab::Array& array = *next++;
      if (outputs[k].size() == 1 || is_true(*next++)) values.append(wrap(array));
    }
    if (values.length() <= k)
      return std::unexpected(fmt::format("the class of result {} differs between elements", k + 1));
  }
  return values;
}

octave_value_list arrayfun(octave_value_list arguments, int results) {
  const octave_value_list inputs = arguments.slice(1, arguments.length() - 1);
  const std::optional<Shape> shape = common_shape("arrayfun", inputs);
  if (!shape || inputs.empty()) return fall_back("arrayfun", arguments, results, kNotNumericInput);
  if (shape->count() == 0) {
    // Octave never calls the function, so the results are double.
    return {std::max(results, 1), wrap(gpulab::Array::filled(DType::F64, *shape, 0.0))};
  }
  const auto arrays = mapped(arguments(0), inputs, *shape, std::max(results, 1));
  if (arrays) return *arrays;
  // The host's arrayfun does not expand its inputs.
  for (octave_idx_type k = 0; k < inputs.length(); ++k) {
    if (to_shape(inputs(k).dims()) != *shape)
      arguments(k + 1) = wrap(broadcast_to(to_array(inputs(k)), *shape));
  }
  return fall_back("arrayfun", arguments, results, arrays.error());
}

octave_value_list bsxfun(const octave_value_list& arguments, int results) {
  if (arguments.length() != 3 || results > 1 ||
      !are_conformant(to_shape(arguments(1).dims()), to_shape(arguments(2).dims())))
    return fall_back("bsxfun", arguments, results);
  const octave_value_list inputs = arguments.slice(1, 2);
  const std::optional<Shape> shape = common_shape("bsxfun", inputs);
  if (!shape) return fall_back("bsxfun", arguments, results, kNotNumericInput);
  if (shape->count() == 0 && arguments(0).is_anonymous_function())
    return fall_back("bsxfun", arguments, results, "an input is empty");
  const auto arrays = [&] {
    const ColumnTracker columns(to_shape(inputs(0).dims()), to_shape(inputs(1).dims()));
    return mapped(arguments(0), inputs, *shape, 1);
  }();
  return arrays ? *arrays : fall_back("bsxfun", arguments, results, arrays.error());
}

}  // namespace

void install_arrayfun(octave::symbol_table& symbols) {
  install_method(symbols, "arrayfun", "gpuArray", arrayfun);
  install_method(symbols, "bsxfun", "gpuArray", bsxfun);
}

}  // namespace gpulab::binding
