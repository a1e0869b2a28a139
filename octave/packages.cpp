#include "packages.h"

#include <octave/defaults.h>
#include <octave/ov-fcn.h>
#include <octave/version.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <sstream>

#include "builtins.h"

namespace gpulab::binding {
namespace {

namespace fs = std::filesystem;

std::set<std::string, std::less<>> replaced_names;

// pkg installs function files in NAME-VERSION, next to packinfo, and compiled functions in
// NAME-VERSION/ARCHITECTURE, possibly under another prefix.
std::string read_package_name(const fs::path& directory) {
  const std::string architecture = octave::config::canonical_host_type() + "-" OCTAVE_API_VERSION;
  const auto strip_version = [](const std::string& name) {
    return name.substr(0, name.rfind('-'));
  };
  if (!directory.is_absolute()) return {};
  for (fs::path root = directory; root.has_relative_path(); root = root.parent_path()) {
    if (root.filename() == architecture) return strip_version(root.parent_path().filename());
    if (std::ifstream file{root / "packinfo" / "DESCRIPTION"}) {
      const std::string description = (std::ostringstream() << file.rdbuf()).str();
      return description.contains("gpulab") ? "" : strip_version(root.filename());
    }
  }
  return {};
}

// Empty if the directory belongs to no package.
const std::string& find_package(const std::string& directory) {
  static std::map<std::string, std::string> packages;
  const auto [entry, is_new] = packages.try_emplace(directory);
  if (is_new) entry->second = read_package_name(directory);
  return entry->second;
}

// An anonymous function has no file, only the directory of the function that created it.
std::string get_directory(const octave_function& function) {
  const std::string file = function.fcn_file_name();
  return file.empty() ? function.dir_name() : fs::path(file).parent_path().string();
}

// Whether the call has one result, several elements, and only DIM, a weight of 0 or 1, or "all".
bool is_plain_reduction(const Call& call) {
  const auto is_plain_option = [](const Value& option) {
    return option.get<double>() || option.is_placeholder() || option.is_text("all");
  };
  return call.results() <= 1 && call[0].shape().count() > 1 &&
         std::all_of(call.arguments().begin() + 1, call.arguments().end(), is_plain_option);
}

bool is_plain_float_reduction(const Call& call) {
  return is_plain_reduction(call) && is_float(call[0].type()) && !is_complex(call[0].type());
}

// For a package's function, the calls for which the device version gives the same result.
const std::map<std::string, bool (*)(const Call&)> kEquivalentCalls = {
    {"image/padarray", [](const Call& call) { return call[0].shape().count() > 0; }},
    {"signal/rms",
     [](const Call& call) { return is_plain_reduction(call) && is_float(call[0].type()); }},
    {"statistics/mean", is_plain_reduction},
    {"statistics/median",
     [](const Call& call) {
       return is_plain_float_reduction(call) && call[0].shape().rank() == 2;
     }},
    {"statistics/std", is_plain_float_reduction},
    {"statistics/var", is_plain_float_reduction},
};

}  // namespace

Origin get_origin(const std::string& directory) {
  if (directory.starts_with(octave::config::fcn_file_dir()) ||
      directory.starts_with(octave::config::oct_file_dir())) {
    return Origin::Core;
  }
  return find_package(directory).empty() ? Origin::User : Origin::Package;
}

Origin get_origin(const octave_function& function) {
  const std::string directory = get_directory(function);
  return directory.empty() && !function.is_user_code() ? Origin::Core : get_origin(directory);
}

void register_replacement(const std::string& name) { replaced_names.insert(name); }

void reject_if_replaced(const Call& call) {
  if (!replaced_names.contains(call.name())) return;
  const octave_value function = host_function(call.name());
  if (get_origin(*function.function_value()) == Origin::Core) return;
  const std::string directory = get_directory(*function.function_value());
  const std::string& package = find_package(directory);
  if (package.empty()) unsupported("a user-defined function of this name is on the load path");
  const auto equivalent = kEquivalentCalls.find(package + '/' + call.name());
  if (equivalent == kEquivalentCalls.end() || !equivalent->second(call))
    unsupported("the {} package replaces this function, and its result may differ", package);
}

}  // namespace gpulab::binding
