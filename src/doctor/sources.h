#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "doctor/facts.h"
#include "system/host.h"

// The sources of facts. None of them judges what it sees.
namespace gpulab::doctor {

inline constexpr size_t kLargestLog = size_t{256} << 20;

// Finds the facts in a text that arrives in chunks, in memory that does not grow with its length.
class TextReader {
 public:
  TextReader();
  ~TextReader();

  void append(std::string_view bytes);
  // Ends the text. Call it once.
  Facts finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

Facts facts_from_text(std::string_view bytes);

// Reads a program, library, cubin, fatbin or PTX file. Throws Error if it is none, or is damaged.
Facts facts_from_binary(const sys::Path& file, const sys::Path& root);

struct ProbeOptions {
  sys::Path root = "/";
  std::chrono::seconds time_limit{20};
};

// Runs each probe below in a child process, through `gpulab probe`. The caller must be gpulab.
Facts facts_from_machine(const ProbeOptions& options);

// Runs one probe in this process, printing each fact as it is found.
void run_probe(const std::string& name, const sys::Path& root);

// Runs a command and watches it. Its output is passed on; to standard error if `keep_output_free`.
Facts facts_from_command(const std::vector<std::string>& command, const sys::Path& root,
                         bool keep_output_free);

}  // namespace gpulab::doctor
