// gpulab doctor and gpulab explain.
#include <unistd.h>

#include <CLI/CLI.hpp>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "doctor/input.h"
#include "doctor/snapshot.h"
#include "doctor/sources.h"
#include "system/printable.h"
#include "system/process.h"
#include "system/releases.h"

namespace gpulab::cli {
namespace {

using doctor::Facts;
using doctor::Key;

struct DoctorOptions {
  std::vector<std::string> words;
  std::string gpu, save, from, error;
  std::string root = "/";
  int timeout = 20;
  bool json = false;
  bool brief = false;
};

int report(const Facts& facts, bool json, bool brief) {
  const auto findings = doctor::diagnose(facts);
  fmt::print("{}", json ? doctor::format_json(findings) : doctor::format_text(findings, brief));
  return doctor::is_healthy(findings) ? kExitFine : kExitFault;
}

Facts named_gpu(const std::string& text) {
  const int capability = sys::parse_capability(text);
  const bool well_formed = text == sys::capability_text(capability) ||
                           text == std::to_string(capability) ||
                           text == fmt::format("sm_{}", capability);
  if (!well_formed || capability < 10 || capability > 999) {
    fail(kBadInput, "--gpu takes a compute capability such as 8.6, not '{}'", sys::printable(text));
  }
  Facts facts;
  facts.add({Key::capability, "the GPU has compute capability " + sys::capability_text(capability),
             sys::capability_text(capability)});
  return facts;
}

void require_separate_output(const DoctorOptions& options,
                             const std::vector<std::string>& command) {
  std::vector<std::string> inputs = command.empty() ? options.words : command;
  if (!command.empty()) inputs.insert(inputs.end(), {sys::find_program(command[0]), "/dev/stdin"});
  inputs.push_back(options.from == "-" ? "/dev/stdin" : options.from);
  for (const std::string& input : inputs) {
    if (sys::is_same_file(options.save, input)) {
      fail(kBadInput, "--save {} would overwrite the input {}", options.save, input);
    }
  }
}

Facts gather(const DoctorOptions& options, const std::vector<std::string>& command) {
  const bool has_file = command.empty() && !options.words.empty();
  if (has_file ? options.words.size() > 1 : !command.empty() && options.words.at(0) != command[0]) {
    fail(kBadInput, "give one file to examine, or a command after --");
  }
  if (!options.gpu.empty() && !has_file) fail(kBadInput, "--gpu needs a file to examine");
  if (!options.from.empty() && !command.empty())
    fail(kBadInput, "--from cannot be used with a command");

  Facts facts;
  if (has_file) facts = doctor::facts_from_binary(options.words[0], options.root);
  if (!command.empty()) facts = doctor::facts_from_command(command, options.root, options.json);
  if (!options.error.empty()) {
    facts.add({Key::failure, options.error});
    facts.add(doctor::facts_from_text(options.error));
  }
  if (options.gpu.empty() && options.from.empty()) {
    facts.add(doctor::facts_from_machine({options.root, std::chrono::seconds(options.timeout)}));
    return facts;
  }
  // The file is judged for another machine, which has a driver of its own.
  facts.remove(Key::no_driver);
  facts.remove(Key::libcuda_path);
  facts.add(options.from.empty() ? named_gpu(options.gpu)
                                 : doctor::from_snapshot(
                                       doctor::read_input(options.from, doctor::kLargestSnapshot)));
  return facts;
}

void add_doctor(CLI::App& app, int& status, const std::vector<std::string>& command_line) {
  auto options = std::make_shared<DoctorOptions>();
  auto* command = app.add_subcommand(
      "doctor", "Say why CUDA does not start: on this machine, for a FILE, or for -- COMMAND");
  command->add_option(
      "file", options->words,
      "A program, library, MEX or .oct file, cubin, fatbin or PTX; or -- COMMAND to run");
  auto* gpu = command->add_option("--gpu", options->gpu,
                                  "Judge the file for a GPU of this capability, such as 8.6");
  command->add_option("--save", options->save, "Write a snapshot that can be shared");
  command->add_option("--from", options->from, "Diagnose a snapshot in place of this machine")
      ->excludes(gpu);
  command->add_option("--error", options->error, "An error message to take into account");
  command
      ->add_option("--root", options->root,
                   "Read /sys, /proc, /dev, /etc and /lib below this folder")
      ->check(CLI::ExistingDirectory);
  command->add_option("--timeout", options->timeout, "Seconds that a probe may take (20)")
      ->check(CLI::Range(1, 3600));
  command->add_flag("--brief", options->brief, "Leave out the notes");
  command->add_flag("--json", options->json, "Print JSON");
  command->callback([options, command_line, &status] {
    // The parser does not say which words came after "--".
    auto words = std::ranges::find(command_line, "--");
    if (words != command_line.end() && ++words == command_line.end())
      fail(kBadInput, "give a command after --");
    const std::vector<std::string> program(words, command_line.end());
    require_separate_output(*options, program);
    const Facts facts = gather(*options, program);
    if (!options->save.empty())
      write_file(options->save, doctor::to_snapshot(facts, doctor::private_names()));
    status = report(facts, options->json, options->brief);
  });
}

void add_explain(CLI::App& app, int& status) {
  auto* command = app.add_subcommand("explain", "Find the cause in pasted output or a log");
  auto* file = command->add_option("file", "The text; standard input if it is left out or is -");
  auto* json = command->add_flag("--json")->description("Print JSON");
  command->callback([file, json, &status] {
    const auto path = file->empty() ? "-" : file->as<std::string>();
    if (path == "-" && isatty(STDIN_FILENO))
      fmt::print(stderr, "Paste the output, then press Ctrl-D.\n");
    doctor::TextReader reader;
    doctor::read_in_chunks(path, doctor::kLargestLog,
                           [&](std::string_view bytes) { reader.append(bytes); });
    status = report(reader.finish(), !json->empty(), false);
  });
}

// The doctor runs this in its child processes; help does not list it.
void add_probe(CLI::App& app) {
  auto* command = app.add_subcommand("probe")->group("");
  auto* name = command->add_option("name")->required()->check(
      CLI::IsMember({"kernel", "software", "nvml", "cuda"}));
  auto* root = command->add_option("root")->required();
  command->callback(
      [name, root] { doctor::run_probe(name->as<std::string>(), root->as<std::string>()); });
}

}  // namespace

void add_doctor_commands(CLI::App& app, int& status, const std::vector<std::string>& command_line) {
  add_doctor(app, status, command_line);
  add_explain(app, status);
  add_probe(app);
}

}  // namespace gpulab::cli
