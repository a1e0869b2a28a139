#pragma once

// The function table follows Octave 7. This file lists the calls that another host answers
// differently, and sends them to the host, so that the running program still defines the result.

#include "functions/table.h"

namespace gpulab {

// The program that the toolbox runs in: a major version of Octave, or MATLAB.
struct Host {
  // The last Octave whose answers were compared with the table's.
  static constexpr int kLastCheckedOctave = 11;
  // Ranks MATLAB after every Octave, since Octave's releases change answers towards MATLAB's.
  static constexpr int kMatlab = 1000;

  int version = 7;
};

// A binding sets it before the first call.
Host& get_host();
// How many calls the checks have sent to the host, so that tests can tell them from other
// fallbacks.
int64_t& get_host_difference_count();

// Returns `function`'s body, preceded by the checks that apply to `name`. They throw Unsupported.
Function::Body add_host_checks(const std::string& name, const Function& function);

}  // namespace gpulab
