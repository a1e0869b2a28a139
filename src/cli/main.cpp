#include <CLI/CLI.hpp>

#include "base/error.h"
#include "cli/commands.h"
#include "system/output.h"
#include "system/printable.h"

namespace gpulab::cli {
namespace {

int run_command(int argc, char** argv) {
  CLI::App app("GPU numerical computing that starts, or says exactly why not.", "gpulab");
  app.set_version_flag("--version", "gpulab " GPULAB_VERSION);
  app.require_subcommand(1);
  app.failure_message([](const CLI::App*, const CLI::Error& error) {
    return sys::printable(error.what()) + "\nRun with --help for more information.\n";
  });
  int status = kExitFine;
  add_linpack_command(app, status);
  add_doctor_commands(app, status, {argv, argv + argc});
  add_device_commands(app, status);
  add_offload_command(app, status, {argv, argv + argc});
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::ostringstream help;
    status = app.exit(error, help) == 0 ? kExitFine : kExitBadInput;
    fmt::print("{}", help.str());
  }
  return status;
}

// Too little memory for the input is no fault that was found, so it is not kExitFault.
int get_exit_status(const std::exception& error) {
  const auto* own = dynamic_cast<const Error*>(&error);
  const bool is_bad_input =
      own ? own->id() == kBadInput : dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  return is_bad_input ? kExitBadInput : kExitFault;
}

}  // namespace
}  // namespace gpulab::cli

int main(int argc, char** argv) try {
  gpulab::sys::reserve_standard_descriptors();
  const int status = gpulab::cli::run_command(argc, argv);
  gpulab::sys::flush_standard_output();
  return status;
} catch (const std::exception& error) {
  gpulab::sys::print_message(gpulab::sys::describe_error(error));
  return gpulab::cli::get_exit_status(error);
}
