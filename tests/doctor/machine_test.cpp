// Each fault is staged on a healthy machine, beside a twin that only looks like it.
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <functional>
#include <thread>

#include "base/error.h"
#include "doctor/causes.h"
#include "doctor/diagnose.h"
#include "doctor/snapshot.h"

namespace gpulab::testing {
namespace {

using Machine = StagedMachine;
using Step = std::function<void(Machine&)>;
using Steps = std::vector<Step>;

const std::string kGpu = Machine::kGpu;

Step with(const char* variable, const char* value) {
  return [=](Machine& m) { m.set(variable, value); };
}
Step file(const std::string& name, const std::string& text = {}) {
  return [=](Machine& m) { m.write(name, text); };
}
Step without(const std::string& name) {
  return [=](Machine& m) { m.remove(name); };
}
Step program(const std::string& name, const std::string& output) {
  return [=](Machine& m) { m.script("bin/" + name, "echo '" + output + "'"); };
}
Step driver_in(const char* folder, const char* version) {
  return [=](Machine& m) { m.install_driver(folder, version); };
}
Step logged(const std::string& message) {
  return file("dev/kmsg", "4,901,5000,-;NVRM: " + message + '\n');
}
Step nvcc(const std::string& version) {
  return program("nvcc", "Cuda compilation tools, release " + version);
}

void unloaded(Machine& m) {
  m.write("proc/modules", "ext4 1 0 - Live 0x0\n");
  for (const auto& name : Words{"proc/driver", "dev", kGpu + "driver"}) m.remove(name);
  m.set("FAKE_INIT", "100");
  m.set("FAKE_NVML", "9");
}

// Empty files keep the loader from finding a real driver further on.
void uninstalled(Machine& m) {
  for (const char* name : {"driver/libcuda.so.1", "driver/libnvidia-ml.so.1"}) m.write(name);
}

void nouveau(Machine& m) { m.link(kGpu + "driver", m.write("sys/bus/pci/drivers/nouveau")); }

const Step kContainer = file(".dockerenv");
const Step kWsl = file("proc/version", "Linux version 5.15.167.4-microsoft-standard-WSL2\n");
const Step kSecureBoot =
    file("sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c",
         std::string("\6\0\0\0\1", 5));
const Step kSuspended = file("sys/power/suspend_stats/success", "2\n");
const Step kOpenModule =
    file("proc/driver/nvidia/version",
         "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  550.54.14  Release Build\n");
const Step kOtherKernel = file("lib/modules/6.1.0-9-amd64/updates/nvidia.ko.xz");
const Step kPascal = file(kGpu + "device", "0x1b80\n");
const Step kGccLimit =
    file("include/crt/host_config.h", "#error -- gcc versions later than 13 are not supported!");
const Step kNoDevice = with("FAKE_INIT", "100");

struct Fault {
  const char* cause;
  Steps staged;
  Steps twin;
};

const std::vector<Fault> kFaults = {
    {"no-gpu-hardware", {unloaded, uninstalled, without(kGpu)}, {without(kGpu)}},
    {"driver-not-installed",
     {unloaded, uninstalled, without("lib/modules/6.1.0-18-amd64")},
     {without("driver/libnvidia-ml.so.1")}},
    {"driver-library-mismatch",
     {driver_in("new", "550.54.15"), with("FAKE_NVML", "18"), with("FAKE_INIT", "804")},
     {driver_in("new", "550.54.14")}},
    {"kernel-module-not-loaded", {unloaded}, {without("proc/modules")}},
    {"kernel-module-not-built",
     {unloaded, without("lib/modules/6.1.0-18-amd64"), kOtherKernel},
     {kOtherKernel}},
    {"secure-boot-module-rejected", {unloaded, kSecureBoot}, {kSecureBoot}},
    {"nouveau-conflict", {unloaded, nouveau}, {file("sys/bus/pci/drivers/nouveau")}},
    {"driver-dropped-gpu", {unloaded, file(kGpu + "device", "0x1028\n")}, {kPascal}},
    {"wrong-module-flavor",
     {kOpenModule, kPascal, kNoDevice, with("FAKE_COUNT", "0")},
     {kOpenModule}},
    {"gpu-init-failed",
     {with("FAKE_COUNT", "0"), logged("GPU 0000:01:00.0: RmInitAdapter failed!")},
     {logged("RmInitAdapter failed!")}},
    {"device-node-missing",
     {without("dev/nvidiactl"), kNoDevice},
     {without("dev/nvidia0"), file("dev/nvidia5")}},
    {"device-permissions", {with("FAKE_NVML", "4"), kNoDevice}, {with("FAKE_HANDLE", "4")}},
    {"uvm-not-loaded",
     {without("dev/nvidia-uvm"), with("FAKE_INIT", "999")},
     {without("proc/modules")}},
    {"uvm-broken-after-suspend", {kSuspended, with("FAKE_INIT", "999")}, {kSuspended}},
    {"visible-devices-mask",
     {with("CUDA_VISIBLE_DEVICES", "")},
     {with("CUDA_VISIBLE_DEVICES", "0")}},
    {"visible-devices-mask",
     {with("CUDA_VISIBLE_DEVICES", "1,0")},
     {with("CUDA_VISIBLE_DEVICES", "0,7")}},
    {"invalid-device-ordinal", {with("FAKE_CONTEXT", "101")}, {with("FAKE_COUNT", "3")}},
    {"compute-mode-exclusive",
     {with("FAKE_MODE", "3"), with("FAKE_PROCESS", "77"), with("FAKE_CONTEXT", "46")},
     {with("FAKE_MODE", "3")}},
    {"mig-no-instance", {with("FAKE_MIG", "1"), kNoDevice}, {with("FAKE_MIG", "0")}},
    {"fabric-manager-not-running",
     {with("FAKE_FABRIC", "2"), with("FAKE_INIT", "802")},
     {with("FAKE_FABRIC", "3")}},
    {"gpu-memory-exhausted",
     {with("FAKE_USED_MIB", "24500"), with("FAKE_CONTEXT", "2")},
     {with("FAKE_USED_MIB", "23000")}},
    {"container-no-gpu", {kContainer, uninstalled, without("dev")}, {kContainer}},
    {"container-lost-gpu",
     {kContainer, with("FAKE_NVML", "999"), kNoDevice},
     {kContainer, without("proc/driver")}},
    {"compat-driver-mismatch",
     {driver_in("cuda/compat", "535.1"), with("FAKE_INIT", "803")},
     {driver_in("cuda/compat", "580.1")}},
    {"compat-unsupported-gpu",
     {driver_in("cuda/compat", "580.1"), with("FAKE_INIT", "804")},
     {kContainer, driver_in("cuda/compat", "580.1")}},
    {"wsl-linux-driver",
     {kWsl, file("dev/dxg"), kNoDevice},
     {kWsl, file("dev/dxg"), without(kGpu), driver_in("usr/lib/wsl/lib", "1.1")}},
    {"wsl-gpu-unavailable",
     {kWsl, without("dev"), without(kGpu), uninstalled},
     {kWsl, file("dev/dxg")}},
    {"watchdog-timeout",
     {with("FAKE_DISPLAY", "1"), with("FAKE_CONTEXT", "702")},
     {with("FAKE_DISPLAY", "1")}},
    {"stub-libcuda",
     {driver_in("cuda/lib64/stubs", "0"), with("FAKE_INIT", "34")},
     {file("cuda/lib64/stubs/libcuda.so")}},
    {"driver-too-old",
     {file("driver/libcudart.so.13")},
     {file("driver/libcudart.so.12.9.79"), nvcc("12.9")}},
    {"toolkit-too-old-for-gpu", {nvcc("11.0")}, {nvcc("11.1")}},
    {"toolkit-dropped-arch",
     {nvcc("13.0"), with("FAKE_CUDA", "13000"), with("FAKE_CAPABILITY", "70")},
     {nvcc("12.9"), with("FAKE_CAPABILITY", "70")}},
    {"host-compiler-unsupported",
     {nvcc("12.4"), kGccLimit, program("gcc", "14")},
     {nvcc("12.4"), kGccLimit, program("gcc", "13")}},
    {"gpu-fallen-off-bus",
     {with("FAKE_HANDLE", "15"), with("FAKE_INIT", "999")},
     {logged("loading NVIDIA UNIX x86_64 Kernel Module")}},
    {"ecc-uncorrectable", {with("FAKE_ECC", "2")}, {with("FAKE_ECC", "0")}},
    {"xid-error",
     {logged("Xid (PCI:0000:01:00): 119, Timeout")},
     {logged("Xid (PCI:0000:01:00): 31, pid=1")}},
    {"pcie-link-degraded", {with("FAKE_LANES", "1")}, {with("FAKE_GENERATION", "1")}},
    {"pcie-link-degraded",
     {with("FAKE_LOAD", "99")},
     {with("FAKE_LOAD", "99"), with("FAKE_GENERATION", "4")}},
    {"pcie-link-degraded",
     {with("FAKE_LANES", "0"), file(kGpu + "max_link_width", "16\n"),
      file(kGpu + "current_link_width", "4\n")},
     {with("FAKE_LANES", "0"), file(kGpu + "max_link_width", "255\n"),
      file(kGpu + "current_link_width", "63\n")}},
    {"gpu-throttled", {with("FAKE_REASONS", "0x88")}, {with("FAKE_REASONS", "0x7")}},
    {"gpu-wrong-result", {with("FAKE_WRONG_RESULT", "1")}, {}},
    {"gpu-too-old-for-gpulab", {with("FAKE_CAPABILITY", "35")}, {with("FAKE_CAPABILITY", "50")}},
    {"driver-unresponsive", {with("FAKE_CRASH", "1")}, {}},
    {"undetermined", {with("FAKE_INIT", "999")}, {}},
};

TEST(Machine, EachStagedFaultIsNamedAloneAndItsTwinIsQuiet) {
  for (const auto& fault : kFaults) {
    Machine broken, twin;
    for (const auto& step : fault.staged) step(broken);
    for (const auto& step : fault.twin) step(twin);
    EXPECT_EQ(causes_on(broken, {"--save", broken.path("snapshot")}), fault.cause);
    EXPECT_EQ(causes_on(twin, {"--from", broken.path("snapshot")}), fault.cause);
    EXPECT_EQ(causes_on(twin), "healthy") << fault.cause;
  }
}

TEST(Machine, AClosedDeviceNodeNamesItsGroup) {
  Machine machine;
  machine.set("FAKE_INIT", "100");
  std::filesystem::permissions(machine.path("dev/nvidiactl"), std::filesystem::perms::none);
  Words command = {gpulab_program(), "doctor", "--root", machine.path("")};
  if (geteuid() == 0)
    command.insert(command.begin(),
                   {"setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"});
  const auto result = machine.run(command);
  if (result.errors.starts_with("setpriv")) GTEST_SKIP() << "root cannot give up its rights here";
  EXPECT_EQ(causes_in(result), "device-permissions");
  EXPECT_HAS(result.output, "/dev/nvidiactl cannot be opened: mode 0, group ");
}

TEST(Machine, ACardTooOldForOurToolkitIsToldWhichToUse) {
  for (const auto& [capability, advice] : {std::pair(50, "CUDA 12.9"),
                                           {61, "GPULAB_FETCH_CUDA=12 "},
                                           {70, "CUDA 12.9"},
                                           {35, "capability 5.0 or later"}}) {
    for (const char* installed : {"", "12.9", "13.0"}) {
      Machine machine;
      machine.set("FAKE_CUDA", "13000");
      machine.set("FAKE_CAPABILITY", std::to_string(capability));
      if (*installed) nvcc(installed)(machine);
      const auto result = run_doctor(
          machine,
          {"--brief", fmt::format("--error=The GPU has compute capability {}.{}, and "
                                  "CUDA 13, {}, needs 7.5",
                                  capability / 10, capability % 10, doctor::kOwnToolkitPhrase)});
      EXPECT_HAS(causes_in(result), "gpu-too-old-for-gpulab");
      EXPECT_HAS(result.output, advice);
    }
  }
}

TEST(Machine, DockerWithoutTheToolkitIsOnlyANote) {
  Machine machine;
  machine.script("bin/dockerd", "");
  EXPECT_HAS(run_doctor(machine).output,
             "note: The container engine has no NVIDIA support. [container-toolkit-missing]");
  machine.script("bin/nvidia-ctk", "");
  EXPECT_LACKS(run_doctor(machine).output, "container");
}

TEST(Machine, AHungDriverIsGivenUpOn) {
  Machine machine;
  machine.set("FAKE_HANG", "1");
  const auto result = run_doctor(machine, {"--timeout=1"});
  EXPECT_EQ(causes_in(result), "driver-unresponsive");
  EXPECT_HAS(result.output, "the cuda probe gave no answer in 1 s");
}

TEST(Command, UseOfTheGpuIsSeenInAChild) {
  Machine machine;
  machine.set("FAKE_UVM_NODE", machine.write("dev/nvidia-uvm", "x"));
  const auto user = machine.compile("user", R"(
      int cuDevicePrimaryCtxRetain(void**, int), usleep(unsigned);
      int main(int argc, char** argv) { void* c; if (argc > 1) cuDevicePrimaryCtxRetain(&c, 0); return usleep(500000); })",
                                    "driver/libcuda.so.1");
  const auto used = run_doctor(machine, {"--", "/bin/sh", "-c", user + " gpu; echo done"});
  EXPECT_EQ(causes_in(used), "healthy");
  EXPECT_HAS(used.output, "done\nnote: The command used the GPU. [gpu-used]");
  const auto idle = run_doctor(machine, {"--", user});
  EXPECT_EQ(causes_in(idle), "gpu-not-used");
  EXPECT_HAS(idle.output, "loaded libcuda, but none");
}

TEST(Command, UseOfTheGpuIsUnknownBehindADaemon) {
  StagedMachine machine;
  const auto docker = machine.script("elsewhere/docker", "");
  const auto report = machine.gpulab({"doctor", "--root", machine.path(""), "--", docker}).output;
  EXPECT_HAS(report, "[gpu-use-unknown]");
  EXPECT_LACKS(report, "[gpu-not-used]");
}

TEST(Command, ItsErrorsAreExplained) {
  Machine machine;
  const auto failing =
      machine.script("failing", "echo out; echo 'CUDA error: invalid device function' >&2; exit 1");
  const auto result = run_doctor(machine, {"--json", "--", failing, "--gpu"});
  EXPECT_TRUE(result.output.starts_with("{"));
  EXPECT_HAS(result.output, "\"cause\": \"arch-missing\"");
  EXPECT_HAS(result.output, "code=sm_86");
  EXPECT_EQ(causes_on(machine, {"--", "/bin/false"}), "no-known-cause");
  EXPECT_EQ(run_doctor(machine, {"--", "/no/such/program"}).exit_code, 2);
}

TEST(Snapshot, HoldsNoNamesOrIdentifiers) {
  doctor::Facts facts;
  facts.add({doctor::Key::libcuda_path, "ada@node7 loads /home/bob/stubs/x from /data/ada/ada",
             "/data/ada/stubs/libcuda.so"});
  facts.add(
      {doctor::Key::visible_devices, "GPU-816d7ce7-1906-7ca1-c05d-9b397d3edfa3", "GPU-816d7ce7"});
  const auto snapshot = doctor::to_snapshot(facts, {"ada", "node7"});
  for (const char* secret : {"ada", "node7", "bob", "816d", "9b39"}) EXPECT_LACKS(snapshot, secret);
  EXPECT_EQ(doctor::diagnose(doctor::from_snapshot(snapshot))[0].cause, "stub-libcuda");
}

TEST(Snapshot, DamageGivesAnErrorOrAReport) {
  for (const std::string& bad :
       {std::string("{}"), std::string(100000, '['),
        std::string(R"({"format":"gpulab-doctor-snapshot","version":2,"facts":[]})")}) {
    EXPECT_THROW(doctor::from_snapshot(bad), Error);
  }
  // Any facts with any values, as a snapshot made by hand could hold.
  const Words values = {"",           "0",       "-1",          "35",         "100",
                        "8.6",        "13.0",    "99999.99999", "4294967295", "open",
                        "compute_9(", "/stubs/", "\x1b[2J"};
  std::mt19937 random(1);
  for (int round = 0; round < fuzz_rounds(); ++round) {
    doctor::Facts facts;
    for (unsigned count = 1 + random() % 30; count > 0; --count) {
      const auto key =
          static_cast<doctor::Key>(random() % (static_cast<unsigned>(doctor::Key::recognised) + 1));
      facts.add({key, values[random() % values.size()], values[random() % values.size()],
                 values[random() % values.size()]});
    }
    EXPECT_LACKS(doctor::format_text(doctor::diagnose(facts), false), "\x1b");
    try {
      EXPECT_FALSE(
          doctor::diagnose(doctor::from_snapshot(mutated(doctor::to_snapshot(facts, {}), random)))
              .empty());
    } catch (const Error& error) {
      EXPECT_EQ(error.id(), "gpulab:badInput");
    }
  }
}

TEST(Library, DiagnosesFromSeveralThreads) {
  Machine machine;
  machine.compile("libgone.so", "", "-shared");
  const auto plugin =
      machine.compile("deep/er/plugin.so", "", "-shared -Wl,--no-as-needed -L. -lgone");
  Words reports(3);
  {
    std::vector<std::jthread> threads;
    for (auto& report : reports)
      threads.emplace_back(
          [&] { report = doctor::diagnose_failed_start("it does not load", plugin); });
  }
  for (const auto& report : reports)
    EXPECT_TRUE(report.starts_with("error: A library that the program needs is not found."))
        << report;
  EXPECT_HAS(doctor::device_query().text, "Result = ");
  const auto report = doctor::doctor_report();
  EXPECT_EQ(report.passed, report.text.find("[healthy]") != std::string::npos);
}

}  // namespace
}  // namespace gpulab::testing
