#pragma once

// Running on the host what has no device version.

#include <octave/oct.h>

#include <functional>

#include "functions/host_fallback.h"

namespace gpulab::binding {

octave::interpreter& the_interpreter();

using ValueTest = bool (*)(const octave_value&);
using ValueMap = std::function<octave_value(const octave_value&)>;
// Whether `matches` is true of `value`, or of a value in its cells, fields or captured variables.
bool contains_match(const octave_value& value, ValueTest matches);
// `value`, with each such match replaced by replace(match).
octave_value replace_matches(const octave_value& value, ValueTest matches, const ValueMap& replace);

// The value with every device array in it replaced by a host array: in cells, structs, objects and
// what anonymous functions have captured. What holds none is returned as it is.
octave_value gathered(const octave_value& value);
octave_value_list gathered(const octave_value_list& values);
bool holds_device_data(const octave_value& value);

// Counts a fallback, and warns once for each name.
void report_fallback(const std::string& name, const std::string& reason,
                     const octave_value_list& arguments = {});
// Reports a fallback and moves its numeric results to the kind of device array that `arguments`
// has. A call that gave only text, or nothing, was printing or checking, and is not reported.
octave_value_list fell_back(const std::string& name, const std::string& reason,
                            octave_value_list results, const octave_value_list& arguments = {});
// Calls the host's function with gathered arguments, as a fallback.
octave_value_list fall_back(const std::string& name, const octave_value_list& arguments,
                            int results, std::string reason = kNoDeviceVersion);

}  // namespace gpulab::binding
