#include "host.h"

#include <algorithm>
#include <chrono>
#include <map>

#include "functions/host_compatibility.h"
#include "functions/output.h"
#include "fusion/runtime.h"
#include "objects.h"

#ifdef HAVE_OCTAVE
#include <version.h>
#endif

namespace gpulab::mex {
namespace {

// The API takes inputs that are not const, but does not change them.
mxArray** as_inputs(const mxArray* const* arguments) { return const_cast<mxArray**>(arguments); }

void warn(const char* id, const std::string& message) {
  const DeferredReleases deferred;
  const Owned name = text_array(host_identifier(id)), format = text_array("%s"),
              text = text_array(message);
  const mxArray* arguments[] = {name.get(), format.get(), text.get()};
  call_host("warning", arguments, 0);
}

// No documented call asks about Ctrl-C, but the host looks for it whenever it runs a statement.
void poll_interrupt() {
  using namespace std::chrono;
  static steady_clock::time_point next;
  if (steady_clock::now() < next) return;
  next = steady_clock::now() + 100ms;
  const DeferredReleases deferred;
  call_directly("gpulab_poll");
}

}  // namespace

Results one(Owned result) {
  Results results;
  results.push_back(std::move(result));
  return results;
}

Owned text_array(const std::string& text) { return Owned(mxCreateString(text.c_str())); }

bool is_text(const mxArray* array) {
  return mxIsChar(array) && mxGetM(array) <= 1 && mxGetNumberOfDimensions(array) == 2;
}

std::string text_of(const mxArray* array) {
  const std::unique_ptr<char, void (*)(void*)> text(mxArrayToString(array), mxFree);
  return text ? text.get() : "";
}

Owned call_directly(const char* name, std::initializer_list<const mxArray*> arguments) {
  mxArray* result = nullptr;
  mexCallMATLAB(1, &result, int(arguments.size()), as_inputs(arguments.begin()), name);
  return Owned(result);
}

// The error is caught in gpulab_call.m, since Octave's mexCallMATLABWithTrap loses it.
std::vector<Shared> call_host(const mxArray* function, Arguments arguments, int results) {
  const Owned count(mxCreateDoubleScalar(results));
  std::vector<const mxArray*> inputs = {function, count.get()};
  inputs.insert(inputs.end(), arguments.begin(), arguments.end());
  mxArray* outputs[2] = {};
  mexCallMATLAB(2, outputs, int(inputs.size()), as_inputs(inputs.data()), "gpulab_call");
  const Shared cell = Owned(outputs[0]), failure = Owned(outputs[1]);
  if (!mxIsCell(cell.get())) throw HostError{failure};
  std::vector<Shared> values;
  for (size_t k = 0; k < mxGetNumberOfElements(cell.get()); ++k)
    values.emplace_back(cell, mxGetCell(cell.get(), mwIndex(k)));
  return values;
}

std::vector<Shared> call_host(const char* name, Arguments arguments, int results) {
  return call_host(text_array(name).get(), arguments, results);
}

std::string host_identifier(std::string id) {
#ifndef HAVE_OCTAVE
  static const std::map<std::string, std::string> kMatlabs = {
      {"Octave:index-out-of-bounds", "MATLAB:badsubscript"},
      {"Octave:invalid-index", "MATLAB:badsubscript"},
      {"Octave:nearly-singular-matrix", "MATLAB:nearlySingularMatrix"},
      {"Octave:singular-matrix", "MATLAB:singularMatrix"}};
  if (kMatlabs.contains(id)) return kMatlabs.at(id);
  // MATLAB allows no hyphen.
  std::ranges::replace(id, '-', '_');
#endif
  return id;
}

bool is_warning_enabled(const char* id) {
  const Owned setting = call_directly("warning", {text_array("query").get(), text_array(id).get()});
  return text_of(mxGetField(setting.get(), 0, "state")) != "off";
}

void install_hooks() {
#ifdef HAVE_OCTAVE
  get_host().version = OCTAVE_MAJOR_VERSION;
#else
  get_host().version = Host::kMatlab;
#endif
  fusion::settings().warn = warn;
  fusion::settings().poll_interrupt = poll_interrupt;
  fusion::settings().notify = [](const std::string& line) { print_text(line + '\n'); };
  print_text = [](const std::string& text) { mexPrintf("%s", text.c_str()); };
}

}  // namespace gpulab::mex
