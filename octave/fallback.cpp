#include "fallback.h"

#include <octave/interpreter.h>
#include <octave/ov-class.h>
#include <octave/ov-fcn-handle.h>
#include <octave/parse.h>

#include "conversion.h"
#include "gpu_value.h"
#include "gpumat_value.h"
#include "sparse_value.h"

namespace gpulab::binding {
namespace {

// The values inside a container, by name where they have one.
octave_map contents(const octave_value& value) {
  if (value.isstruct() || value.is_legacy_object()) return value.map_value();
  if (value.is_function_handle() && value.fcn_handle_value()->is_anonymous())
    return value.fcn_handle_value()->workspace().cell_value()(0).map_value();
  return {};
}

bool is_toolbox_value(const octave_value& value) { return ToolboxValue::in(value) != nullptr; }

octave_value on_device(const octave_value& value, const ArrayValue& kind) {
  if (is_dense_numeric(value)) return kind.holding(to_array(value));
  if (value.issparse()) return wrap_sparse(to_sparse(value));
  if (!value.iscell()) return value;
  Cell cell = value.cell_value();
  for (octave_idx_type k = 0; k < cell.numel(); ++k) cell(k) = on_device(cell(k), kind);
  return cell;
}

bool has_numbers(const octave_value& value) {
  return value.is_defined() && !value.is_string() && !value.iscellstr();
}

std::string describe_argument(const octave_value& value) {
  const ToolboxValue* own = ToolboxValue::in(value);
  const bool is_literal = value.is_function_handle() || value.is_magic_colon() ||
                          (value.is_string() && value.rows() == 1) ||
                          (!own && value.is_real_scalar());
  if (is_literal) return describe_value(to_value(value));
  return fmt::format("{} {}{}{}", value.dims().str(), value.issparse() ? "sparse " : "",
                     value.iscomplex() ? "complex " : "",
                     own ? own->underlying_type() : value.class_name());
}

}  // namespace

octave::interpreter& the_interpreter() { return *octave::interpreter::the_interpreter(); }

bool contains_match(const octave_value& value, ValueTest matches) {
  if (matches(value)) return true;
  const auto has_match = [&](const Cell& cell) {
    return std::any_of(cell.data(), cell.data() + cell.numel(), [&](const octave_value& element) {
      return contains_match(element, matches);
    });
  };
  if (value.iscell()) return has_match(value.cell_value());
  const octave_map map = contents(value);
  for (auto field = map.begin(); field != map.end(); ++field) {
    if (has_match(map.contents(field))) return true;
  }
  return false;
}

octave_value replace_matches(const octave_value& value, ValueTest matches,
                             const ValueMap& replace) {
  if (matches(value)) return replace(value);
  if (!contains_match(value, matches)) return value;
  const auto replace_in_cell = [&](Cell cell) {
    for (octave_idx_type k = 0; k < cell.numel(); ++k)
      cell(k) = replace_matches(cell(k), matches, replace);
    return cell;
  };
  if (value.iscell()) return replace_in_cell(value.cell_value());
  octave_map map = contents(value);
  for (auto field = map.begin(); field != map.end(); ++field)
    map.contents(field) = replace_in_cell(map.contents(field));
  if (value.isstruct()) return map;
  if (value.is_legacy_object())
    return new octave_class(map, value.class_name(), value.parent_class_name_list());
  octave::stack_frame::local_vars_map captured;
  for (auto field = map.begin(); field != map.end(); ++field)
    captured[map.key(field)] = map.contents(field)(0);
  return new octave_fcn_handle(value.fcn_handle_value()->fcn_val(), captured);
}

bool holds_device_data(const octave_value& value) {
  return contains_match(value, is_toolbox_value);
}

octave_value gathered(const octave_value& value) {
  return replace_matches(value, is_toolbox_value,
                         [](const octave_value& own) { return ToolboxValue::in(own)->host(); });
}

octave_value_list gathered(const octave_value_list& values) {
  octave_value_list hosts = values;
  for (octave_idx_type k = 0; k < hosts.length(); ++k) hosts(k) = gathered(values(k));
  return hosts;
}

void report_fallback(const std::string& name, const std::string& reason,
                     const octave_value_list& arguments) {
  const auto describe_arguments = [&] {
    std::vector<std::string> descriptions;
    for (octave_idx_type k = 0; k < arguments.length(); ++k)
      descriptions.push_back(describe_argument(arguments(k)));
    return descriptions;
  };
  report_host_fallback(name, reason, describe_arguments,
                       [](const char* id) { return octave::warning_enabled(id) != 0; });
}

octave_value_list fell_back(const std::string& name, const std::string& reason,
                            octave_value_list results, const octave_value_list& arguments) {
  const GpuValue usual;
  const ArrayValue* kind = GpumatValue::leader(arguments);
  if (!kind) kind = &usual;
  bool computed = false;
  for (octave_idx_type k = 0; k < results.length(); ++k) {
    computed |= has_numbers(results(k));
    results(k) = on_device(results(k), *kind);
  }
  if (computed) report_fallback(name, reason, arguments);
  return results;
}

octave_value_list fall_back(const std::string& name, const octave_value_list& arguments,
                            int results, std::string reason) {
  if (const auto result = results <= 1 ? sparse_call(name, arguments, reason) : std::nullopt)
    return *result;
  octave_value_list values = octave::feval(name, gathered(arguments), results);
  // A built-in function may give more than it was asked for.
  values.resize(std::min<octave_idx_type>(values.length(), std::max(results, 1)));
  return fell_back(name, reason, values, arguments);
}

}  // namespace gpulab::binding
