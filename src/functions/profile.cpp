// The engine's profile, for gpuProfile.m.

#include "fusion/profile.h"

#include "functions/host_fallback.h"
#include "functions/table.h"

namespace gpulab {
namespace {

using fusion::Profile;

Record sections() {
  constexpr const char* kNames[] = {"kernels",   "compiles", "transfers",
                                    "fallbacks", "runs",     "stores"};
  Record all;
  for (int section = 0; section < Profile::kSections; ++section) {
    Record rows;
    for (const auto& [key, row] : Profile::sections()[section]) {
      const size_t separator = key.find(kReasonSeparator);
      const std::string reason = separator == key.npos ? "" : key.substr(separator + 1);
      rows.add(fmt::format("row{}", rows.names.size()), Record()
                                                            .add("name", key.substr(0, separator))
                                                            .add("count", double(row.count))
                                                            .add("seconds", row.seconds)
                                                            .add("amount", double(row.amount))
                                                            .add("reason", reason));
    }
    all.add(kNames[section], rows);
  }
  return all;
}

Values profile(Call& call) {
  if (call[0].is_text("info")) return {sections()};
  if (call[0].is_text("clear"))
    Profile::sections() = {};
  else
    Profile::on = call[0].is_text("on");
  return {};
}

}  // namespace

void add_profile_functions(Table& table) { table.global("__gpu_profile__", "Internal.", profile); }

}  // namespace gpulab
