#pragma once

#include "functions/value.h"

namespace gpulab {

// Whether this is a call of rand, randn, randi or randperm whose sizes or bounds merely came from
// the device. A binding runs it on the host without a warning, so that rng controls the result.
bool uses_host_random_stream(std::string_view name, const Values& arguments);

}  // namespace gpulab
