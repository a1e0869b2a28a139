#include "system/smi_report.h"

#include <strings.h>

#include <algorithm>
#include <ctime>
#include <iomanip>
#include <sstream>

#include "base/error.h"
#include "system/host.h"
#include "system/printable.h"
#include "system/releases.h"

namespace gpulab::sys {
namespace {

constexpr int kNotFound = 6;

// The tree of -q. A line is "label=field", "label=field=suffix" or a heading, indented one space a
// level. A line in brackets names the section of -d that the lines after it belong to.
constexpr std::string_view kTree = R"([]
Product Name=name
Product Brand=brand
Product Architecture=architecture
Display Active=display_active
Persistence Mode=persistence_mode
MIG Mode
 Current=mig.mode.current
 Pending=mig.mode.pending
Driver Model
 Current=driver_model.current
 Pending=driver_model.pending
Serial Number=serial
GPU UUID=uuid
Minor Number=minor_number
VBIOS Version=vbios_version
GPU Recovery Action=gpu_recovery_action
GSP Firmware Version=gsp.version
PCI
 Bus=pci.bus
 Device=pci.device
 Domain=pci.domain
 Device Id=pci.device_id
 Bus Id=pci.bus_id
 Sub System Id=pci.sub_device_id
 GPU Link Info
  PCIe Generation
   Max=pcie.link.gen.max
   Current=pcie.link.gen.current
   Device Current=pcie.link.gen.gpucurrent
   Device Max=pcie.link.gen.gpumax
   Host Max=pcie.link.gen.hostmax
  Link Width
   Max=pcie.link.width.max=x
   Current=pcie.link.width.current=x
 Replays Since Reset=pcie.replays
Fan Speed=fan.speed
[PERFORMANCE]
Performance State=pstate
Clocks Event Reasons
 Idle=clocks_event_reasons.gpu_idle
 Applications Clocks Setting=clocks_event_reasons.applications_clocks_setting
 SW Power Cap=clocks_event_reasons.sw_power_cap
 HW Slowdown=clocks_event_reasons.hw_slowdown
  HW Thermal Slowdown=clocks_event_reasons.hw_thermal_slowdown
  HW Power Brake Slowdown=clocks_event_reasons.hw_power_brake_slowdown
 Sync Boost=clocks_event_reasons.sync_boost
 SW Thermal Slowdown=clocks_event_reasons.sw_thermal_slowdown
 Display Clock Setting=clocks_event_reasons.display_clock_setting
[MEMORY]
FB Memory Usage
 Total=memory.total
 Reserved=memory.reserved
 Used=memory.used
 Free=memory.free
BAR1 Memory Usage
 Total=bar1.total
 Used=bar1.used
 Free=bar1.free
[COMPUTE]
Compute Mode=compute_mode
[UTILIZATION]
Utilization
 GPU=utilization.gpu
 Memory=utilization.memory
 Encoder=utilization.encoder
 Decoder=utilization.decoder
[ECC]
ECC Mode
 Current=ecc.mode.current
 Pending=ecc.mode.pending
ECC Errors
 Volatile
  SRAM Correctable=ecc.errors.corrected.volatile.sram
  SRAM Uncorrectable=ecc.errors.uncorrected.volatile.sram
  DRAM Correctable=ecc.errors.corrected.volatile.dram
  DRAM Uncorrectable=ecc.errors.uncorrected.volatile.dram
 Aggregate
  SRAM Correctable=ecc.errors.corrected.aggregate.sram
  SRAM Uncorrectable=ecc.errors.uncorrected.aggregate.sram
  DRAM Correctable=ecc.errors.corrected.aggregate.dram
  DRAM Uncorrectable=ecc.errors.uncorrected.aggregate.dram
[PAGE_RETIREMENT]
Retired Pages
 Pending Page Blacklist=retired_pages.pending
[ROW_REMAPPER]
Remapped Rows
 Correctable Error=remapped_rows.correctable
 Uncorrectable Error=remapped_rows.uncorrectable
 Pending=remapped_rows.pending
 Remapping Failure Occurred=remapped_rows.failure
[TEMPERATURE]
Temperature
 GPU Current Temp=temperature.gpu= C
 GPU Shutdown Temp=temperature.shutdown= C
 GPU Slowdown Temp=temperature.slowdown= C
 GPU Max Operating Temp=temperature.max_operating= C
 GPU Shutdown T.Limit Temp=temperature.shutdown.tlimit= C
 GPU Slowdown T.Limit Temp=temperature.slowdown.tlimit= C
 GPU Max Operating T.Limit Temp=temperature.max_operating.tlimit= C
 Memory Current Temp=temperature.memory= C
[POWER]
GPU Power Readings
 Average Power Draw=power.draw.average
 Instantaneous Power Draw=power.draw.instant
 Current Power Limit=enforced.power.limit
 Requested Power Limit=power.limit
 Default Power Limit=power.default_limit
 Min Power Limit=power.min_limit
 Max Power Limit=power.max_limit
[CLOCK]
Clocks
 Graphics=clocks.gr
 SM=clocks.sm
 Memory=clocks.mem
 Video=clocks.video
Max Clocks
 Graphics=clocks.max.graphics
 SM=clocks.max.sm
 Memory=clocks.max.memory
 Video=clocks.max.video
[]
Fabric
 State=fabric.state
[PIDS])";

bool same_ignoring_case(const std::string& a, const std::string& b) {
  return strcasecmp(a.c_str(), b.c_str()) == 0;
}

std::string with_unit(const std::string& value, const char* unit) {
  return unit && *unit ? value + ' ' + unit : value;
}

std::string value_of(const SmiGpu& gpu, std::string_view name, const std::string& suffix = "") {
  const auto& field = smi_field(name);
  const auto reading = field.read(gpu);
  return reading ? with_unit(*reading, field.unit) + suffix : "N/A";
}

std::string entry(size_t level, const std::string& label, const std::string& value) {
  return fmt::format("{:<42}: {}\n", std::string(4 * level, ' ') + label, value);
}

std::string cuda_version(const Nvml& nvml) {
  const auto version = nvml.cuda_version();
  return version ? cuda_version_text(*version) : "N/A";
}

std::string process_name(unsigned pid) {
  const auto command = read_text(fmt::format("/proc/{}/cmdline", pid));
  return command.empty() ? "[Not Found]" : printable(command.c_str());
}

// A spreadsheet evaluates a cell that starts with one of = + - @, unless an apostrophe precedes it.
std::string escape_csv_text(std::string text) {
  const size_t first = text.find_first_not_of(' ');
  if (first != text.npos && std::string_view("=+-@").contains(text[first])) text.insert(0, "'");
  if (text.find_first_of(",;\"") == text.npos) return text;
  std::ostringstream quoted;
  quoted << std::quoted(text, '"', '"');
  return quoted.str();
}

std::string process_details(const SmiGpu& gpu) {
  const auto table = query_compute_apps({gpu}, {"pid", "process_name", "used_gpu_memory"});
  std::string text = table.rows.empty() ? entry(1, "Processes", "None") : "    Processes\n";
  for (const auto& row : table.rows) {
    text += entry(2, "Process ID", *row[0]) + entry(3, "Type", "C") + entry(3, "Name", *row[1]) +
            entry(3, "Used GPU Memory", row[2] ? *row[2] + " MiB" : "N/A");
  }
  return text;
}

std::string gpu_details(const SmiGpu& gpu, const std::vector<std::string>& sections) {
  std::string text = fmt::format("GPU {}\n", value_of(gpu, "pci.bus_id"));
  bool wanted = true;
  for (const auto& line : split(kTree, '\n')) {
    if (line.starts_with('[')) {
      wanted = sections.empty() || std::ranges::any_of(sections, [&](const std::string& section) {
                 return same_ignoring_case('[' + section + ']', line);
               });
    } else if (wanted) {
      const size_t depth = line.find_first_not_of(' ');
      auto parts = split(line.substr(depth), '=');
      parts.resize(3);
      text += parts[1].empty() ? std::string(4 * (depth + 1), ' ') + parts[0] + '\n'
                               : entry(depth + 1, parts[0], value_of(gpu, parts[1], parts[2]));
    }
  }
  return text + (wanted ? process_details(gpu) : "") + '\n';
}

}  // namespace

std::vector<SmiGpu> select_gpus(const Nvml& nvml, const std::string& ids) {
  if (nvml.status() != 0) {
    throw NvmlError(nvml.status(), "Failed to initialize NVML: " + nvml.describe(nvml.status()));
  }
  if (nvml.count() == 0) throw NvmlError(kNotFound, "No devices were found");
  std::vector<SmiGpu> gpus;
  for (const auto& id : ids.empty() ? std::vector<std::string>{""} : split(ids, ',')) {
    const size_t before = gpus.size();
    const bool is_index = id.size() < 4;
    for (unsigned index = 0; index < nvml.count(); ++index) {
      // A GPU that is lost must not stop a question about another one.
      if (is_index && !ids.empty() && id != std::to_string(index)) continue;
      const SmiGpu gpu{nvml, nvml.gpu(index), index};
      // The domain of a bus id may be shortened or left out.
      const auto bus = value_of(gpu, "pci.bus_id");
      if (is_index || id == value_of(gpu, "uuid") || id == value_of(gpu, "serial") ||
          (id.size() >= 7 && id.size() <= bus.size() &&
           same_ignoring_case(id, bus.substr(bus.size() - id.size())))) {
        gpus.push_back(gpu);
      }
    }
    if (gpus.size() == before) fail("gpulab:badInput", "No devices were found for -i {}", id);
  }
  return gpus;
}

SmiTable query_gpus(const std::vector<SmiGpu>& gpus, const std::vector<std::string>& fields) {
  SmiTable table;
  table.rows.resize(gpus.size());
  for (const auto& name : fields) {
    const auto& field = smi_field(name);
    table.columns.push_back({field.name, field.unit});
    for (size_t i = 0; i < gpus.size(); ++i) table.rows[i].push_back(field.read(gpus[i]));
  }
  return table;
}

SmiTable query_compute_apps(const std::vector<SmiGpu>& gpus,
                            const std::vector<std::string>& fields) {
  SmiTable table;
  for (const auto& name : fields) {
    if (name == "pid") {
      table.columns.push_back({name, ""});
    } else if (name == "process_name" || name == "name") {
      table.columns.push_back({"process_name", nullptr});
    } else if (name == "used_gpu_memory" || name == "used_memory") {
      table.columns.push_back({"used_gpu_memory", "MiB"});
    } else {
      table.columns.push_back({name, smi_field(name).unit});
    }
  }
  for (const auto& gpu : gpus) {
    for (const auto& process : gpu.gpu.compute_processes()) {
      auto& row = table.rows.emplace_back();
      for (const auto& [name, unit] : table.columns) {
        if (name == "pid") {
          row.emplace_back(std::to_string(process.pid));
        } else if (name == "process_name") {
          row.emplace_back(process_name(process.pid));
        } else if (name == "used_gpu_memory") {
          const bool known = process.used_memory != UINT64_MAX;
          row.push_back(known ? Reading(std::to_string(process.used_memory >> 20)) : std::nullopt);
        } else {
          row.push_back(smi_field(name).read(gpu));
        }
      }
    }
  }
  return table;
}

std::string format_csv(const SmiTable& table, bool header, bool units) {
  std::string text;
  const auto add = [&](size_t column, const std::string& cell) {
    // CSV readers recognise a quotation mark only directly after the comma.
    if (column > 0) text += cell.starts_with('"') ? "," : ", ";
    text += cell;
    if (column + 1 == table.columns.size()) text += '\n';
  };
  for (size_t i = 0; header && i < table.columns.size(); ++i) {
    const auto& [name, unit] = table.columns[i];
    add(i, unit && *unit ? fmt::format("{} [{}]", name, unit) : name);
  }
  for (const auto& row : table.rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      const char* unit = table.columns[i].unit;
      add(i, !row[i] ? "[N/A]"
             : unit  ? with_unit(*row[i], units ? unit : nullptr)
                     : escape_csv_text(*row[i]));
    }
  }
  return text;
}

std::string format_list(const std::vector<SmiGpu>& gpus) {
  std::string text;
  for (const auto& gpu : gpus) {
    text += fmt::format("GPU {}: {} (UUID: {})\n", gpu.index, value_of(gpu, "name"),
                        value_of(gpu, "uuid"));
    unsigned index = 0;
    for (const auto& handle : gpu.gpu.mig_instances()) {
      const SmiGpu instance{gpu.nvml, handle, index++};
      const auto name = value_of(instance, "name");  // such as "NVIDIA A100 MIG 3g.40gb"
      text +=
          fmt::format("  MIG {:<11} Device {:2}: (UUID: {})\n", name.substr(name.rfind(' ') + 1),
                      instance.index, value_of(instance, "uuid"));
    }
  }
  return text;
}

std::string format_details(const std::vector<SmiGpu>& gpus,
                           const std::vector<std::string>& sections) {
  for (auto section : sections) {
    std::ranges::transform(section, section.begin(),
                           [](unsigned char c) { return std::toupper(c); });
    if (kTree.find('[' + section + ']') == kTree.npos) {
      fail("gpulab:badInput",
           "-d {} is not a section. They are MEMORY, UTILIZATION, ECC, TEMPERATURE, POWER, CLOCK, "
           "COMPUTE, PIDS, PERFORMANCE, PAGE_RETIREMENT and ROW_REMAPPER.",
           section);
    }
  }
  const auto& first = gpus.front();
  const time_t now = time(nullptr);
  char date[32];
  std::string text = "\n==============NVSMI LOG==============\n\n" +
                     entry(0, "Timestamp", std::string(ctime_r(&now, date), 24)) +
                     entry(0, "Driver Version", value_of(first, "driver_version")) +
                     entry(0, "CUDA Version", cuda_version(first.nvml)) + '\n' +
                     entry(0, "Attached GPUs", value_of(first, "count"));
  for (const auto& gpu : gpus) text += gpu_details(gpu, sections);
  return text;
}

std::string format_summary(const std::vector<SmiGpu>& gpus) {
  static constexpr const char* kRow = "{:>3}  {:<32}  {:<16}  {:>5}  {:>19}  {:>21}  {:>5}\n";
  std::string text =
      fmt::format("Driver Version: {}    CUDA Version: {}\n\n",
                  value_of(gpus.front(), "driver_version"), cuda_version(gpus.front().nvml));
  text += fmt::format(kRow, "GPU", "Name", "Bus-Id", "Temp", "Power", "Memory", "Load");
  for (const auto& gpu : gpus) {
    const auto get = [&](const char* name) { return value_of(gpu, name); };
    text += fmt::format(kRow, gpu.index, get("name"), get("pci.bus_id"),
                        value_of(gpu, "temperature.gpu", " C"),
                        get("power.draw") + " / " + get("enforced.power.limit"),
                        get("memory.used") + " / " + get("memory.total"), get("utilization.gpu"));
  }
  const auto apps = query_compute_apps(gpus, {"index", "pid", "process_name", "used_gpu_memory"});
  return text + '\n' +
         (apps.rows.empty() ? "No running processes found\n" : format_csv(apps, true, true));
}

}  // namespace gpulab::sys
