#pragma once

#include "functions/value.h"
#include "host.h"

namespace gpulab::mex {

// Runs a function of the tables on the device, or failing that the host's own.
Results dispatch(const std::string& name, Arguments arguments, int results);
// Runs the host's function on gathered arguments, with the warning, and moves its results back.
Results fall_back(const std::string& name, Arguments arguments, int results,
                  const std::string& reason);

// What a constructor of that class makes of its arguments.
Value construct(const std::string& class_name, Arguments arguments);
// A computed value as its caller gets it, given the function and arguments that it came from.
Owned as_result(const Value& value, const Values& arguments, std::string_view name = {});
Values to_values(Arguments arguments);

}  // namespace gpulab::mex
