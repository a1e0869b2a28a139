#include "system/smi_fields.h"

#include <bit>
#include <chrono>
#include <ctime>

#include "base/error.h"
#include "system/host.h"
#include "system/releases.h"

namespace gpulab::sys {
namespace {

using Read = std::function<Reading(const SmiGpu&)>;
using Words = std::vector<const char*>;

const Words kOnOff = {"Disabled", "Enabled"};
const Words kYesNo = {"No", "Yes"};

template <class T, class Format>
Reading show(const std::optional<T>& value, Format format) {
  return value ? Reading(format(*value)) : std::nullopt;
}

template <class T>
Reading decimal(const std::optional<T>& value) {
  return show(value, [](T number) { return std::to_string(number); });
}

Reading word(std::optional<int64_t> value, const Words& words) {
  if (!value || static_cast<size_t>(*value) >= words.size()) return {};
  return words[*value];
}

Reading watts(std::optional<int64_t> milliwatts) {
  return show(milliwatts, [](int64_t value) { return fmt::format("{:.2f}", value / 1000.0); });
}

// nvidia-smi rounds sizes up.
std::string mebibytes(uint64_t bytes) { return std::to_string((bytes + (1 << 20) - 1) >> 20); }

template <class T, size_t N>
std::optional<int64_t> part(const std::optional<std::array<T, N>>& values, size_t index) {
  return values ? std::optional<int64_t>((*values)[index]) : std::nullopt;
}

Read text(const char* function) {
  return [=](const SmiGpu& s) { return s.gpu.text(function); };
}
template <class... Selectors>
Read number(const char* function, Selectors... selectors) {
  return [=](const SmiGpu& s) { return decimal(s.gpu.get(function, selectors...)); };
}
Read choice(const char* function, const Words& words) {
  return [=](const SmiGpu& s) { return word(s.gpu.get(function), words); };
}
Read mode(const char* function, size_t index, const Words& words = kOnOff) {
  return [=](const SmiGpu& s) { return word(part(s.gpu.pair(function), index), words); };
}
Read power(const char* function) {
  return [=](const SmiGpu& s) { return watts(s.gpu.get(function)); };
}
Read power_field(unsigned id) {
  return [=](const SmiGpu& s) { return watts(s.gpu.field(id)); };
}
Read power_bound(size_t index) {
  return [=](const SmiGpu& s) {
    return watts(part(s.gpu.pair("nvmlDeviceGetPowerManagementLimitConstraints"), index));
  };
}
Read pci(unsigned PciInfo::* member, int digits) {
  return [=](const SmiGpu& s) {
    return show(s.gpu.pci(), [&](const PciInfo& info) {
      return fmt::format("0x{:0{}X}", info.*member, digits);
    });
  };
}
Read memory(uint64_t MemoryUse::* member) {
  return [=](const SmiGpu& s) {
    return show(s.gpu.memory(), [&](const MemoryUse& use) { return mebibytes(use.*member); });
  };
}
Read bar1(size_t index) {
  return [=](const SmiGpu& s) {
    // Total, free and used. Here nvidia-smi rounds the used part down, so that the parts add up.
    return show(part(s.gpu.get<std::array<uint64_t, 3>>("nvmlDeviceGetBAR1MemoryInfo"), index),
                [&](uint64_t bytes) {
                  return index == 2 ? std::to_string(bytes >> 20) : mebibytes(bytes);
                });
  };
}
Read load(size_t index) {
  return [=](const SmiGpu& s) {
    return decimal(
        part(s.gpu.get<std::array<unsigned, 2>>("nvmlDeviceGetUtilizationRates"), index));
  };
}
Read codec_load(const char* function) {
  return [=](const SmiGpu& s) { return decimal(part(s.gpu.pair(function), 0)); };
}
Read reason(uint64_t bit) {
  return [=](const SmiGpu& s) {
    return show(s.gpu.clock_event_reasons(),
                [&](uint64_t mask) { return mask & bit ? "Active" : "Not Active"; });
  };
}
Read ecc_total(int uncorrected, int aggregate) {
  return [=](const SmiGpu& s) {
    return decimal(s.gpu.get<uint64_t>("nvmlDeviceGetTotalEccErrors", uncorrected, aggregate));
  };
}
Read ecc(int uncorrected, int aggregate, int location) {
  return [=](const SmiGpu& s) {
    return decimal(
        s.gpu.get<uint64_t>("nvmlDeviceGetMemoryErrorCounter", uncorrected, aggregate, location));
  };
}
Read rows(size_t index) {
  return [=](const SmiGpu& s) {
    const auto value = part(s.gpu.remapped_rows(), index);
    return index < 2 ? decimal(value) : word(value, kYesNo);
  };
}

Reading timestamp(const SmiGpu&) {
  using namespace std::chrono;
  const auto now = system_clock::now();
  const time_t seconds = system_clock::to_time_t(now);
  tm local{};
  char date[32];
  strftime(date, sizeof date, "%Y/%m/%d %H:%M:%S", localtime_r(&seconds, &local));
  return fmt::format("{}.{:03}", +date,
                     duration_cast<milliseconds>(now.time_since_epoch()).count() % 1000);
}

Reading driver_version(const SmiGpu& s) { return s.nvml.text("nvmlSystemGetDriverVersion"); }
Reading gpu_count(const SmiGpu& s) { return std::to_string(s.nvml.count()); }
Reading gpu_index(const SmiGpu& s) { return std::to_string(s.index); }
Reading compute_cap(const SmiGpu& s) { return show(s.gpu.capability(), capability_text); }
Reading architecture(const SmiGpu& s) {
  return show(s.gpu.capability(), [](int capability) { return architecture_of(capability).name; });
}
Reading bus_id(const SmiGpu& s) {
  return show(s.gpu.pci(), [](const PciInfo& info) { return std::string(info.bus_id); });
}
// NVML has no call for this. The port above the GPU knows, unless a hypervisor hides it.
Reading host_generation(const SmiGpu& s) {
  const auto info = s.gpu.pci();
  if (!info) return {};
  const auto device = real_path(fmt::format("/sys/bus/pci/devices/{:04x}:{:02x}:{:02x}.0",
                                            info->domain, info->bus, info->device));
  // 2.5, 5, 8, 16, 32 and 64 GT/s.
  const auto speed =
      static_cast<unsigned>(std::atoi(read_text(device.parent_path() / "max_link_speed").c_str()));
  if (speed == 0) return {};
  return std::to_string(std::bit_width(speed) - 1);
}
Reading pstate(const SmiGpu& s) {
  return show(s.gpu.get("nvmlDeviceGetPerformanceState"),
              [](unsigned state) { return fmt::format("P{}", state); });
}
Reading reasons(const SmiGpu& s) {
  return show(s.gpu.clock_event_reasons(),
              [](uint64_t mask) { return fmt::format("0x{:016X}", mask); });
}

Read field_value(unsigned id) {
  return [=](const SmiGpu& s) { return decimal(s.gpu.field(id)); };
}
Reading pages_pending(const SmiGpu& s) {
  return word(s.gpu.get("nvmlDeviceGetRetiredPagesPendingStatus"), kYesNo);
}
Reading recovery_action(const SmiGpu& s) {
  return word(s.gpu.field(230), {"None", "Reset", "Reboot", "Drain P2P", "Drain and Reset"});
}
Reading fabric_state(const SmiGpu& s) {
  const auto info = s.gpu.get<FabricInfo>("nvmlDeviceGetGpuFabricInfo");
  return word(info ? info->state : 0, {"N/A", "Not Started", "In Progress", "Completed"});
}

std::vector<SmiField> make_fields() {
  const Words brands = {"Unknown",
                        "Quadro",
                        "Tesla",
                        "NVS",
                        "GRID",
                        "GeForce",
                        "Titan",
                        "NVIDIA Virtual Applications",
                        "NVIDIA Virtual PC",
                        "NVIDIA Virtual Compute Server",
                        "NVIDIA RTX Virtual Workstation",
                        "NVIDIA Cloud Gaming",
                        "Quadro RTX",
                        "NVIDIA RTX",
                        "NVIDIA",
                        "GeForce",
                        "Titan"};
  const Words compute_modes = {"Default", "Exclusive_Thread", "Prohibited", "Exclusive_Process"};
  const Words driver_models = {"WDDM", "TCC", "MCDM"};
  constexpr int kDram = 2;
  constexpr int kSram = 7;
  return {
      {"timestamp", "", nullptr, timestamp},
      {"driver_version", "", nullptr, driver_version},
      {"count", "", "", gpu_count},
      {"index", "", "", gpu_index},
      {"name", "gpu_name", nullptr, text("nvmlDeviceGetName")},
      {"brand", "", nullptr, choice("nvmlDeviceGetBrand", brands)},
      {"architecture", "", nullptr, architecture},
      {"serial", "gpu_serial", nullptr, text("nvmlDeviceGetSerial")},
      {"uuid", "gpu_uuid", nullptr, text("nvmlDeviceGetUUID")},
      {"minor_number", "", "", number("nvmlDeviceGetMinorNumber")},
      {"vbios_version", "", nullptr, text("nvmlDeviceGetVbiosVersion")},
      {"gsp.version", "", nullptr, text("nvmlDeviceGetGspFirmwareVersion")},
      {"compute_cap", "", nullptr, compute_cap},
      {"gpu_recovery_action", "", nullptr, recovery_action},
      {"pci.bus_id", "gpu_bus_id", nullptr, bus_id},
      {"pci.domain", "", nullptr, pci(&PciInfo::domain, 4)},
      {"pci.bus", "", nullptr, pci(&PciInfo::bus, 2)},
      {"pci.device", "", nullptr, pci(&PciInfo::device, 2)},
      {"pci.device_id", "", nullptr, pci(&PciInfo::device_id, 8)},
      {"pci.sub_device_id", "", nullptr, pci(&PciInfo::subsystem_id, 8)},
      {"pcie.link.gen.current", "", "", number("nvmlDeviceGetCurrPcieLinkGeneration")},
      {"pcie.link.gen.gpucurrent", "", "", number("nvmlDeviceGetCurrPcieLinkGeneration")},
      {"pcie.link.gen.max", "", "", number("nvmlDeviceGetMaxPcieLinkGeneration")},
      {"pcie.link.gen.gpumax", "", "", number("nvmlDeviceGetGpuMaxPcieLinkGeneration")},
      {"pcie.link.gen.hostmax", "", "", host_generation},
      {"pcie.link.width.current", "", "", number("nvmlDeviceGetCurrPcieLinkWidth")},
      {"pcie.link.width.max", "", "", number("nvmlDeviceGetMaxPcieLinkWidth")},
      {"pcie.replays", "", "", number("nvmlDeviceGetPcieReplayCounter")},
      {"persistence_mode", "", nullptr, choice("nvmlDeviceGetPersistenceMode", kOnOff)},
      {"compute_mode", "", nullptr, choice("nvmlDeviceGetComputeMode", compute_modes)},
      {"display_active", "", nullptr, choice("nvmlDeviceGetDisplayActive", kOnOff)},
      {"driver_model.current", "", nullptr, mode("nvmlDeviceGetDriverModel", 0, driver_models)},
      {"driver_model.pending", "", nullptr, mode("nvmlDeviceGetDriverModel", 1, driver_models)},
      {"ecc.mode.current", "", nullptr, mode("nvmlDeviceGetEccMode", 0)},
      {"ecc.mode.pending", "", nullptr, mode("nvmlDeviceGetEccMode", 1)},
      {"mig.mode.current", "", nullptr, mode("nvmlDeviceGetMigMode", 0)},
      {"mig.mode.pending", "", nullptr, mode("nvmlDeviceGetMigMode", 1)},
      {"pstate", "", nullptr, pstate},
      {"fabric.state", "", nullptr, fabric_state},
      {"fan.speed", "", "%", number("nvmlDeviceGetFanSpeed")},
      {"memory.total", "", "MiB", memory(&MemoryUse::total)},
      {"memory.reserved", "", "MiB", memory(&MemoryUse::reserved)},
      {"memory.used", "", "MiB", memory(&MemoryUse::used)},
      {"memory.free", "", "MiB", memory(&MemoryUse::free)},
      {"bar1.total", "", "MiB", bar1(0)},
      {"bar1.free", "", "MiB", bar1(1)},
      {"bar1.used", "", "MiB", bar1(2)},
      {"utilization.gpu", "", "%", load(0)},
      {"utilization.memory", "", "%", load(1)},
      {"utilization.encoder", "", "%", codec_load("nvmlDeviceGetEncoderUtilization")},
      {"utilization.decoder", "", "%", codec_load("nvmlDeviceGetDecoderUtilization")},
      {"temperature.gpu", "", "", number("nvmlDeviceGetTemperature", 0)},
      {"temperature.memory", "", "", field_value(82)},
      {"temperature.shutdown.tlimit", "", "", field_value(193)},
      {"temperature.slowdown.tlimit", "", "", field_value(194)},
      {"temperature.max_operating.tlimit", "", "", field_value(196)},
      {"temperature.shutdown", "", "", number("nvmlDeviceGetTemperatureThreshold", 0)},
      {"temperature.slowdown", "", "", number("nvmlDeviceGetTemperatureThreshold", 1)},
      {"temperature.max_operating", "", "", number("nvmlDeviceGetTemperatureThreshold", 3)},
      {"power.draw", "", "W", power("nvmlDeviceGetPowerUsage")},
      {"power.draw.average", "", "W", power_field(185)},
      {"power.draw.instant", "", "W", power_field(186)},
      {"power.limit", "", "W", power("nvmlDeviceGetPowerManagementLimit")},
      {"enforced.power.limit", "", "W", power("nvmlDeviceGetEnforcedPowerLimit")},
      {"power.default_limit", "", "W", power("nvmlDeviceGetPowerManagementDefaultLimit")},
      {"power.min_limit", "", "W", power_bound(0)},
      {"power.max_limit", "", "W", power_bound(1)},
      {"clocks.current.graphics", "clocks.gr", "MHz", number("nvmlDeviceGetClockInfo", 0)},
      {"clocks.current.sm", "clocks.sm", "MHz", number("nvmlDeviceGetClockInfo", 1)},
      {"clocks.current.memory", "clocks.mem", "MHz", number("nvmlDeviceGetClockInfo", 2)},
      {"clocks.current.video", "clocks.video", "MHz", number("nvmlDeviceGetClockInfo", 3)},
      {"clocks.max.graphics", "clocks.max.gr", "MHz", number("nvmlDeviceGetMaxClockInfo", 0)},
      {"clocks.max.sm", "", "MHz", number("nvmlDeviceGetMaxClockInfo", 1)},
      {"clocks.max.memory", "clocks.max.mem", "MHz", number("nvmlDeviceGetMaxClockInfo", 2)},
      {"clocks.max.video", "", "MHz", number("nvmlDeviceGetMaxClockInfo", 3)},
      {"clocks_event_reasons.active", "", nullptr, reasons},
      {"clocks_event_reasons.gpu_idle", "", nullptr, reason(0x1)},
      {"clocks_event_reasons.applications_clocks_setting", "", nullptr, reason(0x2)},
      {"clocks_event_reasons.sw_power_cap", "", nullptr, reason(0x4)},
      {"clocks_event_reasons.hw_slowdown", "", nullptr, reason(0x8)},
      {"clocks_event_reasons.sync_boost", "", nullptr, reason(0x10)},
      {"clocks_event_reasons.sw_thermal_slowdown", "", nullptr, reason(0x20)},
      {"clocks_event_reasons.hw_thermal_slowdown", "", nullptr, reason(0x40)},
      {"clocks_event_reasons.hw_power_brake_slowdown", "", nullptr, reason(0x80)},
      {"clocks_event_reasons.display_clock_setting", "", nullptr, reason(0x100)},
      {"ecc.errors.corrected.volatile.total", "", "", ecc_total(0, 0)},
      {"ecc.errors.corrected.aggregate.total", "", "", ecc_total(0, 1)},
      {"ecc.errors.uncorrected.volatile.total", "", "", ecc_total(1, 0)},
      {"ecc.errors.uncorrected.aggregate.total", "", "", ecc_total(1, 1)},
      {"ecc.errors.corrected.volatile.dram", "", "", ecc(0, 0, kDram)},
      {"ecc.errors.corrected.aggregate.dram", "", "", ecc(0, 1, kDram)},
      {"ecc.errors.uncorrected.volatile.dram", "", "", ecc(1, 0, kDram)},
      {"ecc.errors.uncorrected.aggregate.dram", "", "", ecc(1, 1, kDram)},
      {"ecc.errors.corrected.volatile.sram", "", "", ecc(0, 0, kSram)},
      {"ecc.errors.corrected.aggregate.sram", "", "", ecc(0, 1, kSram)},
      {"ecc.errors.uncorrected.volatile.sram", "", "", ecc(1, 0, kSram)},
      {"ecc.errors.uncorrected.aggregate.sram", "", "", ecc(1, 1, kSram)},
      {"retired_pages.pending", "", nullptr, pages_pending},
      {"remapped_rows.correctable", "", "", rows(0)},
      {"remapped_rows.uncorrectable", "", "", rows(1)},
      {"remapped_rows.pending", "", nullptr, rows(2)},
      {"remapped_rows.failure", "", nullptr, rows(3)},
  };
}

}  // namespace

const std::vector<SmiField>& smi_fields() {
  static const auto fields = make_fields();
  return fields;
}

const SmiField& smi_field(std::string_view name) {
  constexpr std::string_view kOldPrefix = "clocks_throttle_reasons";
  const std::string wanted =
      name.starts_with(kOldPrefix)
          ? "clocks_event_reasons" + std::string(name.substr(kOldPrefix.size()))
          : std::string(name);
  for (const auto& field : smi_fields()) {
    if (wanted == field.name || (!wanted.empty() && wanted == field.alias)) return field;
  }
  fail("gpulab:badInput",
       "Field \"{}\" is not a valid field to query. --help-query-gpu lists them.", name);
}

}  // namespace gpulab::sys
