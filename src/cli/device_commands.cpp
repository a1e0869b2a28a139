// gpulab query, gpulab smi and gpulab bandwidth.
#include <CLI/CLI.hpp>
#include <charconv>
#include <climits>
#include <nlohmann/json.hpp>
#include <thread>

#include "bandwidth/report.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "doctor/snapshot.h"
#include "doctor/sources.h"
#include "system/device_query.h"
#include "system/smi_report.h"

namespace gpulab::cli {
namespace {

using Json = nlohmann::json;

std::string to_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

// Prints what the original tool would on standard output, and the diagnosis on standard error.
int report_failure(const doctor::Fact& failure, const std::string& usual_text, bool json) {
  if (!json) fmt::print("{}", usual_text);
  sys::flush_standard_output();
  doctor::Facts facts = doctor::facts_from_machine({});
  facts.add(failure);
  facts.add({doctor::Key::failure, failure.evidence});
  const auto findings = doctor::diagnose(facts);
  fmt::print(json ? stdout : stderr, "{}",
             json ? doctor::format_json(findings) : '\n' + doctor::format_text(findings, true));
  return kExitFault;
}

int report_failure(const sys::CudaError& error, const std::string& usual_text, bool json) {
  return report_failure({doctor::Key::cuda_error, error.what(), std::to_string(error.code)},
                        usual_text, json);
}

struct QueryOptions {
  int device = -1;
  bool driver_api = false;
  bool json = false;
};

Json query_json(const sys::DeviceQuery& query) {
  Json devices = Json::array();
  for (const auto& device : query.devices) {
    Json entry = {{"index", device.index},
                  {"name", device.name},
                  {"totalGlobalMem", device.total_memory},
                  {"peers", device.peers}};
    for (const auto& [name, values] : device.named())
      entry[name] = values.size() == 1 ? Json(values[0]) : Json(values);
    devices.push_back(entry);
  }
  return {{"driverVersion", query.driver_version},
          {"runtimeVersion", query.runtime_version},
          {"devices", devices}};
}

int run_query(const QueryOptions& options) {
  const auto layout = options.driver_api ? sys::QueryLayout::kDriver : sys::QueryLayout::kRuntime;
  try {
    auto query = sys::query_devices(sys::CudaDriver());
    if (options.device >= std::ssize(query.devices)) {
      fail(kBadInput, "there is no device {}: CUDA sees {}, numbered from 0", options.device,
           query.devices.size());
    }
    if (options.device >= 0) query.devices = {query.devices[options.device]};
    fmt::print("{}", options.json ? to_text(query_json(query))
                                  : sys::query_banner(layout) + sys::format_query(query, layout));
    return kExitFine;
  } catch (const sys::CudaError& error) {
    return report_failure(
        error, sys::query_banner(layout) + sys::format_query_failure(error, layout), options.json);
  }
}

void add_query(CLI::App& app, int& status) {
  auto options = std::make_shared<QueryOptions>();
  auto* command = app.add_subcommand("query", "Print each GPU's properties, as deviceQuery does");
  command->add_flag("--driver-api", options->driver_api, "Use deviceQueryDrv's layout");
  command->add_option("--device", options->device, "Only this device")
      ->check(CLI::NonNegativeNumber);
  command->add_flag("--json", options->json, "Print JSON");
  command->callback([options, &status] { status = run_query(*options); });
}

struct SmiOptions {
  std::string ids, file;
  std::vector<std::string> sections, gpu_fields, app_fields, format, loop;
  int loop_ms = 0;
  bool list = false, details = false, help_fields = false, json = false;
};

uint64_t parse_count(const std::string& option, const std::string& text) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) {
    fail(kBadInput, "{} takes a whole number that is not negative, not '{}'", option, text);
  }
  return value;
}

// "-l", "-l SECONDS", and "-lms MILLISECONDS", which the parser reads as -l with the value "ms".
std::chrono::milliseconds loop_period(const SmiOptions& options) {
  auto words = options.loop;
  if (words.empty()) return std::chrono::milliseconds(options.loop_ms);
  const bool in_ms = words[0] == "ms";
  if (in_ms) words.erase(words.begin());
  const uint64_t count =
      words.empty() || words[0].empty() ? (in_ms ? 5000 : 5) : parse_count("-l", words[0]);
  if (count == 0 || count > 1'000'000'000 || words.size() > 1)
    fail(kBadInput, "-l takes one period above 0");
  return std::chrono::milliseconds(in_ms ? count : 1000 * count);
}

Json table_json(const sys::SmiTable& table) {
  Json rows = Json::array();
  for (const auto& row : table.rows) {
    Json& entry = rows.emplace_back(Json::object());
    for (size_t i = 0; i < row.size(); ++i) {
      const auto& column = table.columns[i];
      entry[column.name] = !row[i] ? Json() : column.unit ? Json::parse(*row[i]) : Json(*row[i]);
    }
  }
  return rows;
}

std::string smi_report(const SmiOptions& options, const std::vector<sys::SmiGpu>& gpus,
                       bool first) {
  const bool apps = !options.app_fields.empty();
  auto fields = options.gpu_fields;
  if (fields.empty() && !apps && !options.json) {
    if (options.list) return sys::format_list(gpus);
    return options.details ? sys::format_details(gpus, options.sections)
                           : sys::format_summary(gpus);
  }
  if (fields.empty()) {
    for (const auto& field : sys::smi_fields()) fields.emplace_back(field.name);
  }
  const auto table =
      apps ? sys::query_compute_apps(gpus, options.app_fields) : sys::query_gpus(gpus, fields);
  if (options.json) return to_text({{apps ? "processes" : "gpus", table_json(table)}});
  const auto asked = [&](const char* word) { return std::ranges::count(options.format, word) > 0; };
  return sys::format_csv(table, first && !asked("noheader"), !asked("nounits"));
}

int run_smi(const SmiOptions& options) {
  if (options.help_fields) {
    for (const auto& field : sys::smi_fields()) {
      fmt::print("\"{}\"{}\n", field.name,
                 *field.alias ? fmt::format(" or \"{}\"", field.alias) : "");
    }
    return kExitFine;
  }
  // Mistakes in the options are reported whether or not there is a driver.
  sys::query_gpus({}, options.gpu_fields);
  sys::query_compute_apps({}, options.app_fields);
  const auto period = loop_period(options);
  if (!options.file.empty() && !std::freopen(options.file.c_str(), "w", stdout)) {
    fail(kBadInput, "cannot write {}: {}", options.file, std::strerror(errno));
  }
  try {
    const sys::Nvml nvml;
    const auto gpus = sys::select_gpus(nvml, options.ids);
    for (bool first = true;; first = false) {
      fmt::print("{}", smi_report(options, gpus, first));
      sys::flush_stream(stdout, options.file.empty() ? "standard output" : options.file);
      if (period.count() == 0) return kExitFine;
      std::this_thread::sleep_for(period);
    }
  } catch (const sys::NvmlError& error) {
    return report_failure({doctor::Key::nvml_error, error.message, std::to_string(error.code)},
                          error.message + '\n', options.json);
  }
}

void add_smi(CLI::App& app, int& status) {
  auto options = std::make_shared<SmiOptions>();
  auto* command = app.add_subcommand("smi", "Print each GPU's state, as nvidia-smi does");
  const auto add_list = [&](const char* name, std::vector<std::string>& values, const char* help) {
    return command->add_option(name, values, help)->delimiter(',')->transform([](std::string word) {
      return CLI::detail::trim(word);
    });
  };
  auto* list = command->add_flag("-L,--list-gpus", options->list, "List the GPUs");
  auto* details =
      command->add_flag("-q,--query", options->details, "Print everything")->excludes(list);
  add_list("-d,--display", options->sections, "Only these sections of -q, such as MEMORY,POWER")
      ->needs(details);
  auto* gpu = add_list("--query-gpu", options->gpu_fields, "Print these fields of each GPU")
                  ->excludes(list)
                  ->excludes(details);
  add_list("--query-compute-apps", options->app_fields, "Print these fields of each process")
      ->excludes(list)
      ->excludes(details)
      ->excludes(gpu);
  add_list("--format", options->format, "csv, and noheader or nounits")
      ->check(CLI::IsMember({"csv", "noheader", "nounits"}));
  command->add_option("-i,--id", options->ids, "Only these GPUs: indices, UUIDs or bus ids");
  command
      ->add_option("-l,--loop", options->loop,
                   "Repeat every so many seconds (5); -lms for milliseconds")
      ->expected(0, 2);
  command->add_option("--loop-ms", options->loop_ms, "Repeat every so many milliseconds")
      ->check(CLI::PositiveNumber);
  command->add_option("-f,--filename", options->file, "Write to this file");
  command->add_flag("--help-query-gpu", options->help_fields, "List the fields");
  command->add_flag("--json", options->json, "Print JSON");
  command->callback([options, &status] { status = run_smi(*options); });
}

struct BandwidthOptions {
  std::string device = "0", memory = "pinned", mode = "quick", start = "0", end = "0",
              increment = "0", plot;
  bool directions[5] = {};  // by bandwidth::Direction
  bool write_combined = false, host_timer = false, csv = false, json = false;
};

bandwidth::Options measurement_of(const BandwidthOptions& given) {
  using namespace bandwidth;
  Options options;
  if (given.device != "all")
    options.devices = {
        static_cast<int>(std::min<uint64_t>(parse_count("--device", given.device), INT_MAX))};
  for (int i = 0; i < std::ssize(given.directions); ++i) {
    if (given.directions[i]) options.directions.push_back(static_cast<Direction>(i));
  }
  if (options.directions.empty())
    options.directions = {Direction::kHostToDevice, Direction::kDeviceToHost,
                          Direction::kDeviceToDevice};
  options.memory = given.memory == "pageable" ? HostMemory::kPageable
                   : given.write_combined     ? HostMemory::kWriteCombined
                                              : HostMemory::kPinned;
  if (options.memory == HostMemory::kPageable &&
      std::ranges::count(options.directions, Direction::kBothWays) > 0) {
    fail(kBadInput,
         "--bidirectional needs pinned memory: copies of pageable memory do not overlap");
  }
  options.host_timer = given.host_timer;
  options.sizes =
      given.mode == "shmoo" ? shmoo_sizes()
      : given.mode == "quick"
          ? std::vector{kQuickSize}
          : range_sizes(parse_count("--start", given.start), parse_count("--end", given.end),
                        parse_count("--increment", given.increment));
  return options;
}

Json bandwidth_json(const bandwidth::Results& results, bandwidth::HostMemory memory) {
  Json json = {{"devices", Json::array()}, {"results", Json::array()}, {"verified", true}};
  for (const auto& [index, name] : results.devices)
    json["devices"].push_back({{"index", index}, {"name", name}});
  for (const auto& series : results.series) {
    for (const auto& figure : series.figures) {
      json["results"].push_back(
          {{"kind", bandwidth::kind(series, memory)},
           {"bytes", figure.bytes},
           {"gbps", figure.gbps},
           {"seconds", figure.seconds},
           {"limit_gbps", series.limit.gbps > 0 ? Json(series.limit.gbps) : Json()}});
    }
  }
  return json;
}

int run_bandwidth(const BandwidthOptions& given) {
  const auto options = measurement_of(given);
  if (!given.json) fmt::print("[CUDA Bandwidth Test] - Starting...\nRunning on...\n\n");
  sys::flush_standard_output();
  std::string plot;
  try {
    const auto results = bandwidth::measure(options);
    fmt::print("{}", given.json
                         ? to_text(bandwidth_json(results, options.memory))
                         : bandwidth::format_report(results, options, given.mode, given.csv));
    if (!results.series.empty() && !given.plot.empty()) plot = bandwidth::plot_svg(results);
  } catch (const sys::CudaError& error) {
    return report_failure(error, fmt::format("{}\nResult = FAIL\n", error.what()), given.json);
  } catch (const Error&) {
    if (!given.json) fmt::print("Result = FAIL\n");
    throw;
  }
  if (given.plot.empty()) return kExitFine;
  if (plot.empty()) fail(kBadInput, "--plot {} is not written: no copy was measured", given.plot);
  write_file(given.plot, plot);
  return kExitFine;
}

void add_bandwidth(CLI::App& app, int& status) {
  auto options = std::make_shared<BandwidthOptions>();
  auto* command = app.add_subcommand("bandwidth", "Measure transfer rates, as bandwidthTest does");
  command->add_option("--device", options->device, "A device number (0), or all");
  command->add_option("--memory", options->memory, "The kind of host memory (pinned)")
      ->check(CLI::IsMember({"pinned", "pageable"}));
  auto* mode = command->add_option("--mode", options->mode, "One size, a range, or a sweep")
                   ->check(CLI::IsMember({"quick", "range", "shmoo"}));
  auto* start =
      command->add_option("--start", options->start, "The first size of the range, in bytes");
  command->add_option("--end", options->end, "The last size")->needs(start);
  command->add_option("--increment", options->increment, "The step")->needs(start);
  command->add_flag("--htod", options->directions[0], "Host to device");
  command->add_flag("--dtoh", options->directions[1], "Device to host");
  command->add_flag("--dtod", options->directions[2], "Within the device");
  command->add_flag("--bidirectional", options->directions[3], "To and from the host at once");
  command->add_flag("--p2p", options->directions[4], "To each GPU that the device can access");
  command->add_flag("--wc", options->write_combined, "Write-combined pinned memory");
  command->add_flag("--cputiming", options->host_timer, "Time with the host's clock");
  auto* csv = command->add_flag("--csv", options->csv, "Print bandwidthTest's CSV");
  command->add_flag("--json", options->json, "Print JSON")->excludes(csv);
  command->add_option("--plot", options->plot, "Draw the rates in this SVG file");
  command->callback([options, mode, start, &status] {
    if (mode->empty())
      options->mode = !start->empty() ? "range" : options->plot.empty() ? "quick" : "shmoo";
    status = run_bandwidth(*options);
  });
}

}  // namespace

void add_device_commands(CLI::App& app, int& status) {
  add_query(app, status);
  add_smi(app, status);
  add_bandwidth(app, status);
}

}  // namespace gpulab::cli
