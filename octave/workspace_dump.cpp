#include "workspace_dump.h"

#include <octave/interpreter.h>
#include <octave/load-save.h>
#include <octave/quit.h>
#include <octave/unwind-prot.h>

#include <iostream>

#include "array_value.h"
#include "fallback.h"
#include "saved_values.h"

namespace gpulab::binding {
namespace {

// Octave has no hook before its dump, and does not expose which signal it has caught. But it parses
// the dump's options after deciding to dump and before opening the file. So while it responds to
// signals the options are invalid, and their error means that a dump is due.
constexpr const char* kInvalidOption = "-gpulab-intercepts-dump";

bool is_dump_due = false;
void (*octave_hook)() = nullptr;
int deferral_count = 0;

struct DumpDeferral {
  DumpDeferral() { ++deferral_count; }
  ~DumpDeferral() { --deferral_count; }
};

octave::load_save_system& get_load_save_system() {
  return the_interpreter().get_load_save_system();
}

void run_octave_hook() {
  const std::string options = get_load_save_system().octave_core_file_options(kInvalidOption);
  const octave::unwind_action restore_options(
      [&] { get_load_save_system().octave_core_file_options(options); });
  try {
    octave_hook();
  } catch (const octave::execution_exception& error) {
    if (!error.message().contains(kInvalidOption)) throw;
    is_dump_due = true;
  }
}

void substitute_host_values(VariableSubstitutions& substitutions) {
  const double limit_in_kibibytes = get_load_save_system().octave_core_file_limit();
  std::vector<ReadFailure> failures;
  for (const std::string& name : the_interpreter().top_level_variable_names()) {
    const octave_value value = the_interpreter().top_level_varval(name);
    if (!needs_host_copy(value)) continue;
    if (const VariableListing listing;
        limit_in_kibibytes >= 0 && double(value.byte_size()) / 1024 > limit_in_kibibytes) {
      substitutions.substitute(name, value, {});
      continue;
    }
    const size_t earlier_failure_count = failures.size();
    octave_value copy = copy_to_host(name, value, failures);
    // There is no later chance to save it, and a data-dependent error is raised only once.
    if (std::vector<ReadFailure> repeated; failures.size() > earlier_failure_count)
      copy = copy_to_host(name, value, repeated);
    substitutions.substitute(name, value, copy);
  }
  if (!failures.empty()) {
    std::cerr << "warning: the saved workspace lacks data, or has NaN for failed elements, in "
              << describe_failures(failures) << '\n';
  }
}

void respond_to_signals() {
  if (!is_dump_due) run_octave_hook();
  if (!is_dump_due) return;
  if (deferral_count > 0) {
    octave_signal_caught = true;
    return;
  }
  VariableSubstitutions substitutions(VariableSubstitutions::Scope::TopLevel);
  const DumpDeferral deferral;
  const octave::unwind_action finish_dump([] { is_dump_due = false; });
  substitute_host_values(substitutions);
  get_load_save_system().dump_octave_core();
  throw octave::exit_exception(1);
}

}  // namespace

void install_workspace_dump() {
  octave_hook = std::exchange(octave_signal_hook, respond_to_signals);
}

void poll_interrupt() {
  const DumpDeferral deferral;
  octave_quit();
}

}  // namespace gpulab::binding
