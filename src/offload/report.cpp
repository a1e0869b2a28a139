#include "offload/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <vector>

#include "backend/routine_table.h"
#include "system/printable.h"

namespace gpulab::offload {
namespace {

struct Wording {
  const char* key;
  const char* text;
};

// In the order of Outcome.
constexpr Wording kOutcomes[kOutcomeCount] = {
    {"device", ""},
    {"small", "too small to gain"},
    {"host-faster", "faster than the copies would allow"},
    {"busy", "the GPU was busy with other threads"},
    {"invalid", "invalid arguments"},
    {"wide-integers", "the BLAS has 64-bit integers"},
    {"disabled", "offload is turned off"},
    {"no-device", "no usable GPU"},
    {"forked", "in a child forked after CUDA started"},
    {"out-of-memory", "the GPU's memory ran out"},
    {"device-failed", "the GPU failed"},
    {"not-definite", "not positive definite"},
};

struct Row {
  std::string routine;
  Outcome outcome = Outcome::Device;
  uint64_t calls = 0;
  double flops = 0;
  double seconds = 0;

  bool on_device() const { return outcome == Outcome::Device; }
  const Wording& wording() const { return kOutcomes[static_cast<int>(outcome)]; }
};

// The most work first.
std::vector<Row> rows_of(const Log& log) {
  std::vector<Row> rows;
  for (int routine = 0; routine < kRoutineCount; ++routine) {
    for (int type = 0; type < Log::kTypes; ++type) {
      const char letter = blas_letter(static_cast<DType>(static_cast<int>(DType::F32) + type));
      for (int outcome = 0; outcome < kOutcomeCount; ++outcome) {
        Row row = {letter + std::string(kRoutineNames[routine]), static_cast<Outcome>(outcome)};
        for (const Log::Shard& shard : log.shards) {
          const Log::Count& count = shard.counts[routine][type][outcome];
          row.calls += count.calls;
          row.flops += count.flops;
          row.seconds += count.seconds;
        }
        if (row.calls > 0) rows.push_back(row);
      }
    }
  }
  std::ranges::stable_sort(rows, std::greater(), &Row::flops);
  return rows;
}

template <size_t kSize>
std::string text_of(const Note<kSize>& note) {
  return sys::make_lines_printable({note.text, strnlen(note.text, kSize)});
}

// Empty if something did.
std::string why_nothing_was_offloaded(const Log& log, const std::vector<Row>& rows) {
  if (std::ranges::any_of(rows, &Row::on_device)) return {};
  if (!rows.empty()) {
    const bool small = rows[0].outcome == Outcome::Small || rows[0].outcome == Outcome::HostFaster;
    return small ? "the calls were too small or too thin to gain from it" : rows[0].wording().text;
  }
  if (log.processes == 0) {
    return "the program did not load our library, so it is linked statically, or is setuid or "
           "32-bit";
  }
  const std::string library = sys::printable(text_of(log.blas_library));
  if (library.empty()) {
    return "the program loaded no BLAS library, so it uses none or has one linked statically";
  }
  const std::string name = library.substr(library.rfind('/') + 1);
  if (name.starts_with("libscipy_openblas")) {
    return "the BLAS libraries in NumPy's and SciPy's wheels export other names, such as "
           "scipy_dgemm_, which are not intercepted";
  }
  if (name.contains("blas64") || name.contains("blis64") || name.contains("ilp64")) {
    return fmt::format("no call came to us, and {} looks like a BLAS with 64-bit integers",
                       library);
  }
  return fmt::format(
      "the program loaded {}, but made no level-3 or factorisation call to it by the usual names",
      library);
}

}  // namespace

std::string text_report(const Log& log) {
  const std::vector<Row> rows = rows_of(log);
  std::string text = "gpulab offload: ";
  if (const std::string why = why_nothing_was_offloaded(log, rows); !why.empty()) {
    text += fmt::format("nothing reached the GPU: {}\n", why);
  } else {
    double all = 0;
    double offloaded = 0;
    for (const Row& row : rows) {
      all += row.flops;
      if (row.on_device()) offloaded += row.flops;
    }
    text += fmt::format("{:.1f}% of the flops ran on {}, which took {:.2f} s to start\n",
                        100 * offloaded / all, text_of(log.device), log.start_seconds.load());
  }
  constexpr const char* kLine = "  {:8} {:>10} {:>12} {:>9}  {}\n";
  if (!rows.empty()) text += fmt::format(kLine, "routine", "calls", "GFLOP", "seconds", "where");
  for (const Row& row : rows) {
    const bool timed = row.outcome != Outcome::Small && row.outcome != Outcome::Invalid;
    text += fmt::format(
        kLine, row.routine, row.calls, fmt::format("{:.3f}", row.flops / 1e9),
        timed ? fmt::format("{:.3f}", row.seconds) : "-",
        row.on_device() ? text_of(log.device) : std::string("CPU: ") + row.wording().text);
  }
  if (const std::string problem = text_of(log.problem); !problem.empty()) {
    text += fmt::format("gpulab offload: {}\n", problem);
  }
  return text;
}

std::string json_report(const Log& log) {
  const std::vector<Row> rows = rows_of(log);
  nlohmann::json routines = nlohmann::json::array();
  for (const Row& row : rows) {
    routines.push_back({{"routine", row.routine},
                        {"outcome", row.wording().key},
                        {"calls", row.calls},
                        {"flops", row.flops},
                        {"seconds", row.seconds}});
  }
  const nlohmann::json report = {{"device", text_of(log.device)},
                                 {"start_seconds", log.start_seconds.load()},
                                 {"routines", routines},
                                 {"why_nothing", why_nothing_was_offloaded(log, rows)},
                                 {"problem", text_of(log.problem)}};
  return report.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace gpulab::offload
