#pragma once

// Host copies of variables, for save and for the workspace dump.

#include <octave/oct.h>

#include <vector>

namespace gpulab::binding {

struct ReadFailure {
  std::string variable_name, id, message;
};

// Whether stock Octave could not save or load `value` because of a toolbox value in it.
bool needs_host_copy(const octave_value& value);
// `value` with host values only. An array that cannot be read is added to `failures`; inside a
// container it becomes [], and otherwise the result is undefined.
octave_value copy_to_host(const std::string& variable_name, const octave_value& value,
                          std::vector<ReadFailure>& failures);
// Lists the variables, each once, with the cause of its first failure.
std::string describe_failures(const std::vector<ReadFailure>& failures);

// Replaces variables until it is destroyed.
class VariableSubstitutions {
 public:
  enum class Scope { Current, TopLevel };

  explicit VariableSubstitutions(Scope scope) : scope_(scope) {}
  VariableSubstitutions(const VariableSubstitutions&) = delete;
  VariableSubstitutions& operator=(const VariableSubstitutions&) = delete;
  ~VariableSubstitutions();

  // An undefined `substitute` hides the variable.
  void substitute(const std::string& name, const octave_value& original,
                  const octave_value& substitute);

 private:
  void assign(const std::string& name, const octave_value& value) const;

  Scope scope_;
  std::vector<std::pair<std::string, octave_value>> originals_;
};

}  // namespace gpulab::binding
