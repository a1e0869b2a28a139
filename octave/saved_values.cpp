#include "saved_values.h"

#include <octave/interpreter.h>
#include <octave/parse.h>

#include "fallback.h"
#include "toolbox_value.h"

namespace gpulab::binding {
namespace {

// Octave saves a classdef object as a struct of its properties, if it can save it at all.
octave_value get_properties(const octave_value& object) {
  const octave_value state =
      octave::feval("warning", ovl("off", "Octave:classdef-to-struct"), 1)(0);
  const octave_value properties = object.map_value();
  octave::feval("warning", ovl(state));
  return properties;
}

bool is_toolbox_data(const octave_value& value) {
  if (!value.is_classdef_object()) return ToolboxValue::in(value) != nullptr;
  return value.class_name().starts_with("parallel.gpu.") ||
         (value.class_name() == "containers.Map" && holds_device_data(get_properties(value)));
}

}  // namespace

bool needs_host_copy(const octave_value& value) { return contains_match(value, is_toolbox_data); }

octave_value copy_to_host(const std::string& variable_name, const octave_value& value,
                          std::vector<ReadFailure>& failures) {
  const octave_value placeholder =
      ToolboxValue::in(value) ? octave_value() : octave_value(Matrix());
  return replace_matches(value, is_toolbox_data, [&](const octave_value& match) {
    if (match.is_classdef_object())
      return copy_to_host(variable_name, get_properties(match), failures);
    try {
      return ToolboxValue::in(match)->host();
    } catch (const octave::execution_exception& error) {
      failures.push_back({variable_name, error.identifier(), error.message()});
    } catch (const std::bad_alloc&) {
      failures.push_back({variable_name, "Octave:out-of-memory", "out of memory on the host"});
    }
    return placeholder;
  });
}

std::string describe_failures(const std::vector<ReadFailure>& failures) {
  std::string text;
  for (size_t k = 0; k < failures.size(); ++k) {
    if (k > 0 && failures[k].variable_name == failures[k - 1].variable_name) continue;
    text += fmt::format("{}'{}' ({})", k > 0 ? ", " : "", failures[k].variable_name,
                        failures[k].message);
  }
  return text;
}

VariableSubstitutions::~VariableSubstitutions() {
  for (const auto& [name, value] : originals_) assign(name, value);
}

void VariableSubstitutions::substitute(const std::string& name, const octave_value& original,
                                       const octave_value& substitute) {
  originals_.emplace_back(name, original);
  assign(name, substitute);
}

void VariableSubstitutions::assign(const std::string& name, const octave_value& value) const {
  scope_ == Scope::TopLevel ? the_interpreter().top_level_assign(name, value)
                            : the_interpreter().assign(name, value);
}

}  // namespace gpulab::binding
