#pragma once

#include <functional>
#include <string>
#include <vector>

#include "functions/value.h"

namespace gpulab {

// A fallback's reason is a clause that states a fact, as the message of an Unsupported does after
// the function's name. This is the reason when the function has no device version at all.
inline constexpr const char* kNoDeviceVersion = "this function has no device version";

// A value as a message shows it: 2.5, 'rows', @max or 3x4 complex single. It reads no device data.
std::string describe_value(const Value& value);
std::string describe_array(const Shape& shape, DType type);

// Counts a call that ran on the host, and warns the first time for each name. Only the warning
// calls `describe_arguments`. `is_enabled` tells whether the user would see a warning with that
// identifier.
void report_host_fallback(const std::string& name, std::string_view reason,
                          const std::function<std::vector<std::string>()>& describe_arguments,
                          bool (*is_enabled)(const char* id));

// Separates the function's name from the reason in the keys of the profile's fallback section.
inline constexpr char kReasonSeparator = '\n';

}  // namespace gpulab
