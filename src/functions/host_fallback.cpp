#include "functions/host_fallback.h"

#include <fmt/ranges.h>

#include <set>

#include "fusion/profile.h"
#include "fusion/runtime.h"

namespace gpulab {

std::string describe_array(const Shape& shape, DType type) {
  return fmt::format("{} {}{}", shape.text(), is_complex(type) ? "complex " : "", class_name(type));
}

std::string describe_value(const Value& value) {
  if (const double* number = value.get<double>()) return fmt::to_string(*number);
  if (value.is_text()) return fmt::format("'{:.40}'", value.text());
  if (value.is_placeholder()) return "[]";
  if (value.get<Colon>()) return ":";
  if (value.get<DeviceHandle>()) return "a device";
  if (value.get<Record>()) return "a struct";
  const auto* foreign = value.get<std::shared_ptr<Foreign>>();
  if (!foreign) return describe_array(value.shape(), value.type());
  if (!(*foreign)->is_function()) return "a value that is not a full numeric array";
  const std::string name = (*foreign)->function_name();
  return name.empty() ? "an anonymous function" : '@' + name;
}

void report_host_fallback(const std::string& name, std::string_view reason,
                          const std::function<std::vector<std::string>()>& describe_arguments,
                          bool (*is_enabled)(const char* id)) {
  constexpr const char* kWarning = "gpulab:hostFallback";
  static std::set<std::string> warned;
  for (const std::string& prefix : {name + ": ", "Invalid call to " + name + ": "}) {
    if (reason.starts_with(prefix)) reason.remove_prefix(prefix.size());
  }
  ++fusion::stats().host_fallbacks;
  fusion::Profile::note(fusion::Profile::kFallbacks,
                        fmt::format("{}{}{}", name, kReasonSeparator, reason).c_str());
  if (warned.contains(name) || !is_enabled(kWarning)) return;
  const std::vector<std::string> arguments = describe_arguments();
  const std::string call =
      arguments.empty() ? "the call" : fmt::format("{}({})", name, fmt::join(arguments, ", "));
  fusion::settings().warn(kWarning,
                          fmt::format("{}: {}, so {} ran on the host", name, reason, call));
  warned.insert(name);
}

}  // namespace gpulab
