// Octave finds that it cannot write a value only after it has emptied the file. So the variables to
// be saved are gathered first, stand in for the device values during the call, and are put back.

#include <octave/glob-match.h>
#include <octave/interpreter.h>
#include <octave/parse.h>

#include "array_value.h"
#include "builtins.h"
#include "core_functions.h"
#include "fallback.h"
#include "saved_values.h"
#include "workspace_dump.h"

namespace gpulab::binding {
namespace {

// Which arguments of a call of save select the data.
struct SaveArguments {
  std::string struct_name;                       // after -struct
  std::vector<octave_idx_type> pattern_indices;  // none selects everything
};

SaveArguments parse_arguments(const octave_value_list& arguments) {
  SaveArguments parsed;
  bool has_file = false, expects_struct_name = false;
  for (octave_idx_type k = 0; k < arguments.length(); ++k) {
    if (!arguments(k).is_string()) continue;
    const std::string word = arguments(k).string_value();
    if (word != "-" && word.starts_with('-')) {
      expects_struct_name |= word == "-struct";
    } else if (std::exchange(expects_struct_name, false)) {
      parsed.struct_name = word;
    } else if (std::exchange(has_file, true)) {
      parsed.pattern_indices.push_back(k);
    }
  }
  return parsed;
}

// The variables in scope, or the fields of the struct.
octave_scalar_map get_candidates(const std::string& struct_name) {
  octave_scalar_map candidates;
  if (struct_name.empty()) {
    for (const std::string& name : the_interpreter().variable_names())
      candidates.assign(name, the_interpreter().varval(name));
  } else if (const octave_value value = the_interpreter().varval(struct_name);
             value.isstruct() && value.numel() == 1) {
    candidates = value.scalar_map_value();
  }
  return candidates;
}

// Octave rejects a pattern that matches nothing, so those that match only omitted names go.
octave_value_list remove_omitted_patterns(const octave_value_list& arguments,
                                          const SaveArguments& parsed,
                                          const std::vector<std::string>& saved_names,
                                          const std::vector<std::string>& omitted_names) {
  octave_value_list kept;
  for (octave_idx_type k = 0; k < arguments.length(); ++k) {
    const auto matches = [&](const std::string& name) {
      return glob_match(arguments(k).string_value()).match(name);
    };
    if (!std::ranges::contains(parsed.pattern_indices, k) ||
        std::ranges::none_of(omitted_names, matches) || std::ranges::any_of(saved_names, matches))
      kept.append(arguments(k));
  }
  return kept;
}

octave_value_list save_host_copies(const octave_value& save, const octave_value_list& arguments,
                                   int results) {
  const SaveArguments parsed = parse_arguments(arguments);
  string_vector patterns;
  for (const octave_idx_type k : parsed.pattern_indices)
    patterns.append(arguments(k).string_value());
  const glob_match selection(patterns.empty() ? string_vector("*") : patterns);

  // Every variable that depends on a failed check is named, and not only the first.
  fusion::DeferredReports deferred_reports;
  VariableSubstitutions substitutions(VariableSubstitutions::Scope::Current);
  const octave_scalar_map candidates = get_candidates(parsed.struct_name);
  octave_scalar_map fields;
  std::vector<ReadFailure> failures;
  std::vector<std::string> saved_names, omitted_names;
  bool has_copies = false;
  for (const std::string& name : candidates.fieldnames().std_list()) {
    if (!selection.match(name)) continue;
    const octave_value value = candidates.getfield(name);
    const bool is_copied = needs_host_copy(value);
    const octave_value copy = is_copied ? copy_to_host(name, value, failures) : value;
    has_copies |= is_copied;
    (copy.is_defined() ? saved_names : omitted_names).push_back(name);
    if (copy.is_defined()) fields.assign(name, copy);
    if (is_copied && parsed.struct_name.empty()) substitutions.substitute(name, value, copy);
  }
  if (has_copies && !parsed.struct_name.empty())
    substitutions.substitute(parsed.struct_name, the_interpreter().varval(parsed.struct_name),
                             fields);

  octave_value_list output;
  const bool writes_file = failures.empty() || !saved_names.empty();
  if (writes_file) {
    output = save.function_value()->execute(
        the_interpreter().get_evaluator(), results,
        remove_omitted_patterns(arguments, parsed, saved_names, omitted_names));
  }
  if (failures.empty()) return output;
  deferred_reports.commit();
  error_with_id(failures[0].id.c_str(), "save: cannot read %s; %s",
                describe_failures(failures).c_str(),
                writes_file ? "all other data was written" : "the file was not written");
}

}  // namespace

void install_saving(octave::symbol_table& symbols) {
  const auto takes_all = [](const octave_value_list&) { return true; };
  install_override(symbols, "save", takes_all,
                   [save = symbols.find_built_in_function("save")](
                       const octave_value_list& arguments, int results) {
                     return save_host_copies(save, arguments, results);
                   });
  install_override(symbols, "whos", takes_all,
                   [whos = symbols.find_built_in_function("whos")](
                       const octave_value_list& arguments, int results) {
                     const VariableListing listing;
                     return whos.function_value()->execute(the_interpreter().get_evaluator(),
                                                           results, arguments);
                   });
  install_workspace_dump();
  install_override(
      symbols, "jsonencode",
      [](const octave_value_list& arguments) { return holds_device_data(Cell(arguments)); },
      [](const octave_value_list& arguments, int results) {
        return octave::feval("jsonencode", gathered(arguments), results);
      });
}

}  // namespace gpulab::binding
