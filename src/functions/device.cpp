// Moving arrays, waiting and timing.

#include <algorithm>
#include <chrono>

#include "functions/host_compatibility.h"
#include "functions/table.h"
#include "fusion/runtime.h"

namespace gpulab {
namespace {

using fusion::runtime;

Values to_device(Call& call) {
  call.expect(0, 1);
  runtime();
  if (call.size() == 0) return {Array()};
  if (call[0].is_text() || call[0].get<std::shared_ptr<Foreign>>()) {
    fail("parallel:gpu:array:UnsupportedClass",
         "gpuArray: the input must be a full numeric or logical array");
  }
  if (!call[0].on_device()) check_fits(call[0].type(), call[0].shape());
  return {call.array(0)};
}

Values wait(Call& call) {
  call.expect(0, 1);
  Array::finish_all();
  return {};
}

// Calls a function handle, and waits until its results have been computed.
void complete(const Value& function, int results) {
  const auto* handle = function.get<std::shared_ptr<Foreign>>();
  if (!handle || !(*handle)->is_function()) fail("", "gputimeit: F must be a function handle");
  const Values held = (*handle)->call({}, results);
  Array::finish_all();
}

Values gputimeit(Call& call) {
  constexpr size_t kFewestRuns = 5, kMostRuns = 1000;
  constexpr double kEnoughSeconds = 0.2;
  call.expect(1, 2);
  const int results = call.size() == 2 ? int(call[1].integer()) : -1;
  const auto time_once = [&] {
    const auto start = std::chrono::steady_clock::now();
    complete(call[0], results);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  Array::finish_all();
  time_once();
  std::vector<double> times;
  for (double total = 0;
       times.size() < kFewestRuns || (total < kEnoughSeconds && times.size() < kMostRuns);) {
    total += times.emplace_back(time_once());
  }
  std::ranges::sort(times);
  return {times[times.size() / 2]};
}

Values gpu_stats(Call& call) {
  const bool reset = call.take_flag("reset");
  call.expect(0);
  const fusion::Stats stats = fusion::stats();
  if (reset) fusion::reset_stats();
  if (reset && call.results() == 0) return {};
  Record record;
  record.add("kernels", double(stats.kernels)).add("compiles", double(stats.compiles));
  record.add("hostFallbacks", double(stats.host_fallbacks))
      .add("bytesToDevice", double(stats.bytes_to_device));
  record.add("bytesToHost", double(stats.bytes_to_host)).add("peakBytes", double(stats.peak_bytes));
  return {record};
}

// For tests, which compare fused with unfused results and narrow with wide offsets in one process,
// and try the rules for other hosts.
Values engine_setting(Call& call) {
  call.expect(2);
  if (call[0].is_text("host")) {
    get_host().version = int(call[1].integer());
    return {};
  }
  if (!call[0].is_text("eager") && !call[0].is_text("wide"))
    unsupported("the setting is not 'eager' or 'wide'");
  (call[0].is_text("eager") ? fusion::settings().eager : fusion::settings().force_wide) =
      call[1].number() != 0;
  return {};
}

}  // namespace

void add_device_functions(Table& table) {
  table.global("gpuArray",
               "G = gpuArray (X)\n\nCopy the numeric or logical array X to the device. Work on G "
               "stays there until gather.",
               to_device);
  table.global("wait", "wait (D)\n\nRun all pending work on the device D, and wait for it.", wait);
  table.global("gputimeit",
               "T = gputimeit (F)\nT = gputimeit (F, NOUT)\n\nThe median seconds that the function "
               "handle F takes, with its "
               "results computed and the device waited for.",
               gputimeit);
  table.global("gpuStats",
               "S = gpuStats ()\ngpuStats ('reset')\n\nCounts since the last reset: kernels, "
               "compiles, hostFallbacks, "
               "bytesToDevice, bytesToHost and peakBytes.",
               gpu_stats);
  table.global("__gpu_complete__", "Internal.", [](Call& call) -> Values {
    complete(call[0], -1);
    return {};
  });
  table.global("__gpu_host_differences__", "Internal.",
               [](Call&) -> Values { return {double(get_host_difference_count())}; });
  table.global("__gpu_setting__", "Internal.", engine_setting);
}

}  // namespace gpulab
