// The gpulab command reports failed writes, keeps its inputs, and prints no control characters.
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

#include "system/staged_machine.h"

namespace gpulab::testing {
namespace {

// Runs `script` in the machine's root directory, with the command as $0.
sys::ProcessResult run_shell(const StagedMachine& machine, const std::string& script) {
  return machine.run(
      {"/bin/sh", "-c", "cd \"$1\" && " + script, gpulab_program(), machine.path("")});
}

TEST(CommandOutput, AFailedWriteIsReportedOnce) {
  StagedMachine machine;
  machine.set("GPULAB_DEVICE", "cpu");
  machine.write("log", "Result = PASS\n");
  for (const std::string arguments :
       {"--version", "--help", "smi --help", "query", "query --json", "smi", "smi -q", "smi -l 1",
        "smi --help-query-gpu", "bandwidth", "bandwidth --json --start=9 --end=9 --increment=1",
        "explain log", "doctor --root .", "doctor --root . -- /bin/echo text",
        "linpack --n 9 --nb 4 --dry-run", "linpack --n 9", "linpack --n 9 --json"}) {
    for (const auto& [redirection, reason] :
         {std::pair{" >/dev/full", "No space left on device"}, {" >&-", "Bad file descriptor"}}) {
      const auto result = run_shell(machine, "\"$0\" " + arguments + redirection);
      EXPECT_EQ(result.exit_code, 1) << arguments << redirection;
      EXPECT_HAS(result.errors, reason) << arguments;
      EXPECT_EQ(std::ranges::count(result.errors, '\n'), 1) << arguments << result.errors;
    }
  }
}

TEST(CommandOutput, AFailedWriteToAFileNamesIt) {
  StagedMachine machine;
  for (const std::string arguments :
       {"smi -f", "doctor --root . --save", "bandwidth --start=9 --end=9 --increment=1 --plot"}) {
    const auto result = run_shell(machine, "\"$0\" " + arguments + " /dev/full");
    EXPECT_GT(result.exit_code, 0) << arguments;
    EXPECT_HAS(result.errors, "cannot write /dev/full: No space left on device");
  }
}

TEST(CommandOutput, OffloadKeepsTheProgramsStatusWithoutStandardOutput) {
  EXPECT_EQ(run_shell(StagedMachine(), "\"$0\" offload -- /bin/true >&-").exit_code, 0);
}

TEST(CommandOutput, ASnapshotNeverReplacesAnInput) {
  StagedMachine machine;
  const std::string contents = "#!/bin/sh\ntrue";
  const std::string input = machine.script("bin/input", "true");
  machine.link("symbolic", input);
  std::filesystem::create_hard_link(input, machine.path("hard"));
  for (const std::string output : {"bin/input", "symbolic", "hard"}) {
    for (const char* arguments : {"bin/input", "--from bin/input", "--from - <bin/input",
                                  "-- input", "-- /bin/sh bin/input"}) {
      const auto result = run_shell(machine, "\"$0\" doctor --save " + output + ' ' + arguments);
      EXPECT_EQ(result.exit_code, 2);
      EXPECT_HAS(result.errors, "would overwrite the input");
      ASSERT_EQ(sys::read_text(input), contents);
    }
  }
}

TEST(CommandOutput, ControlCharactersNeverReachTheTerminal) {
  StagedMachine machine;
  const std::string name = "x\x1b]0;title\a\xc2\x9b\x7f\r\nforged";
  machine.set("FAKE_NAME", name);
  const std::string file = machine.write(name, "a\nb\nc\n" + name);
  const std::vector<Words> commands = {{name},
                                       {"query"},
                                       {"query", "--json"},
                                       {"query", "--" + name},
                                       {"smi"},
                                       {"smi", "-L"},
                                       {"smi", "-q"},
                                       {"smi", "-i", name},
                                       {"smi", "-f", file + "/absent"},
                                       {"smi", "--query-gpu=" + name},
                                       {"smi", "--format=" + name},
                                       {"bandwidth", "--device=" + name},
                                       {"doctor", file},
                                       {"doctor", "--root", name},
                                       {"doctor", "--from", file},
                                       {"doctor", "--", name},
                                       {"explain", name},
                                       {"linpack", name},
                                       {"linpack", file},
                                       {"linpack", "--n", name},
                                       {"offload", "--", name}};
  for (const Words& command : commands) {
    const auto result = machine.gpulab(command);
    const std::string text = result.output + result.errors;
    EXPECT_FALSE(text.empty()) << command[0];
    EXPECT_EQ(text.find_first_of("\x1b\a\x9b\x7f\r"), text.npos) << text;
    EXPECT_LACKS(text, "\nforged");
  }
}

TEST(CommandOutput, CsvKeepsTextAsOneCellOfText) {
  StagedMachine machine;
  for (const auto& [name, expected] : {std::pair{"a, b", R"(0,"a, b", 24576 MiB)"},
                                       {R"(a "b")", R"(0,"a ""b""", 24576 MiB)"},
                                       {"=1+1", "0, '=1+1, 24576 MiB"},
                                       {" @SUM(1,2)", R"csv(0,"' @SUM(1,2)", 24576 MiB)csv"}}) {
    machine.set("FAKE_NAME", name);
    EXPECT_EQ(
        machine.gpulab({"smi", "--query-gpu=index,name,memory.total", "--format=csv,noheader"})
            .output,
        std::string(expected) + '\n');
  }
}

TEST(CommandOutput, CsvQuotesAProcessName) {
  StagedMachine machine;
  machine.link("bin/a,b", "/bin/sh");
  const auto result =
      machine.run({machine.path("bin/a,b"), "-c",
                   "FAKE_PROCESS=$$ \"$0\" smi --query-compute-apps=name --format=csv,noheader; :",
                   gpulab_program()});
  EXPECT_EQ(result.output, '"' + machine.path("bin/a,b") + "\"\n");
}

}  // namespace
}  // namespace gpulab::testing
