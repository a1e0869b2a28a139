#include <gtest/gtest.h>

#include <csignal>

#include "base/error.h"
#include "system/loader.h"
#include "system/printable.h"
#include "system/releases.h"
#include "system/staged_machine.h"

namespace gpulab::testing {
namespace {

using namespace std::chrono_literals;

TEST(Hardware, EachKindOfMachineShowsItsGpuInItsOwnWay) {
  StagedMachine machine;
  machine.remove("dev/nvidia0");
  EXPECT_TRUE(sys::has_nvidia_gpu(machine.path("")));
  machine.write(std::string(StagedMachine::kGpu) + "class", "0x040300\n");  // the card's audio part
  machine.write("dev/dxg");  // any vendor's, under WSL
  EXPECT_FALSE(sys::has_nvidia_gpu(machine.path("")));
  for (const char* sign : {"dev/nvidia3", "usr/lib/wsl/lib/libcuda.so.1", "etc/nv_tegra_release"}) {
    machine.write(sign);
    EXPECT_TRUE(sys::has_nvidia_gpu(machine.path(""))) << sign;
    machine.remove(sign);
  }
}

TEST(Process, GivesOutputAndStatusAndStopsAtTheLimit) {
  const auto ended = sys::run({"sh", "-c", "head -c 200000 /dev/zero; echo bad >&2; exit 3"}, 30s);
  EXPECT_EQ(ended.output.size(), 200000);
  EXPECT_EQ(ended.errors, "bad\n");
  EXPECT_EQ(ended.exit_code, 3);
  EXPECT_EQ(sys::run({"sh", "-c", "kill -9 $$"}, 30s).signal, SIGKILL);
  EXPECT_TRUE(sys::run({"sleep", "30"}, 50ms).timed_out);
  EXPECT_THROW(sys::run({"/no/such/program"}, 1s), Error);
}

TEST(Text, QuotedWordsReachTheShellUnchanged) {
  for (const std::string word : {"a b", "it's", "$(id)`id`\\", "*;\"", ""}) {
    EXPECT_EQ(sys::run({"sh", "-c", "printf %s " + sys::shell_quote(word)}, 30s).output, word);
  }
}

TEST(Text, PrintableKeepsLettersAndDropsControls) {
  EXPECT_EQ(sys::printable("12\u6708 caf\u00e9"), "12\u6708 caf\u00e9");
  EXPECT_EQ(sys::printable("a\x1b[2J\n\xc2\x9b\xff\xe6"), "a?[2J ????");
}

TEST(Releases, VersionsAreReadInEveryForm) {
  EXPECT_EQ(sys::parse_cuda_version("4.10"), 4010);
  EXPECT_EQ(sys::parse_cuda_version("12080"), 12080);
  EXPECT_EQ(sys::parse_cuda_version("11.7.60"), 11070);
  EXPECT_EQ(sys::parse_capability("sm_120"), 120);
  EXPECT_EQ(sys::parse_capability("12.1"), 121);
  EXPECT_EQ(sys::newest_cuda_of_branch(537), 12020);
  EXPECT_EQ(sys::newest_ptx_of(14010), 101);
}

TEST(Loader, AgreesWithTheSystemsLoader) {
  const auto listing = sys::run({"ldd", gpulab_program()}, 30s).output;
  const auto plan = sys::Loader("/").plan(gpulab_program());
  EXPECT_TRUE(plan.missing.empty());
  ASSERT_GT(plan.objects.size(), 4);
  for (size_t i = 1; i < plan.objects.size(); ++i) {
    const auto& object = plan.objects[i];
    if (object.name.starts_with("ld-")) continue;
    EXPECT_HAS(listing, object.name + " => " + object.path.string());
  }
  // The program must start where none of these is installed.
  for (const char* name : {"libcuda", "libnvidia", "liboctave", "libmpi"})
    EXPECT_LACKS(listing, name);
}

TEST(Loader, ExpandsLibAsTheSystemsLoaderDoes) {
  StagedMachine machine;
  const auto library = machine.compile("libused.so", "void f(void) {}", "-shared");
  const auto program = machine.compile("program", "void f(void); int main() { f(); }",
                                       "-L. -lused '-Wl,-rpath,$ORIGIN/own/${LIB}'");
  for (const std::string directory :
       {"lib", "lib64", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu"}) {
    machine.link("own/" + directory + "/libused.so", library);
  }
  const auto plan = sys::Loader("/").plan(program);
  ASSERT_TRUE(plan.missing.empty());
  EXPECT_HAS(sys::run({"ldd", program}, 30s).output,
             "libused.so => " + plan.objects[1].path.string());
}

TEST(Query, PrintsBothLayouts) {
  StagedMachine machine;
  machine.set("FAKE_COUNT", "2");
  const auto runtime = machine.gpulab({"query"});
  EXPECT_EQ(runtime.exit_code, 0);
  for (const char* line :
       {"Detected 2 CUDA Capable device(s)\n\nDevice 0: \"Fake GPU\"\n  CUDA Driver Version / "
        "Runtime Version          12.4 / ",
        "  Total amount of global memory:                 24576 MBytes (25769803776 bytes)\n",
        "  (082) Multiprocessors, (128) CUDA Cores/MP:    10496 CUDA Cores\n",
        "  GPU Max Clock rate:                            1695 MHz (1.70 GHz)\n",
        "  Maximum Texture Dimension Size (x,y,z)         1D=(21), 2D=(22, 23), 3D=(24, 25, 26)\n",
        "  Max dimension size of a grid size    (x,y,z): (5, 6, 7)\n",
        "> Peer access from Fake GPU (GPU1) -> Fake GPU (GPU0) : Yes\n",
        "NumDevs = 2\nResult = PASS\n"}) {
    EXPECT_HAS(runtime.output, line);
  }
  const auto driver = machine.gpulab({"query", "--driver-api"}).output;
  EXPECT_HAS(driver, "  (82) Multiprocessors, (128) CUDA Cores/MP:     10496 CUDA Cores\n");
  EXPECT_HAS(driver, "  Max dimension size of a grid size (x,y,z):    (5, 6, 7)\n");
  EXPECT_LACKS(driver, "NumDevs");
  EXPECT_HAS(machine.gpulab({"query", "--json"}).output, "\"totalGlobalMem\": 25769803776");
  EXPECT_EQ(machine.gpulab({"query", "--device=2"}).exit_code, 2);
}

TEST(Query, AFailureComesWithItsDiagnosis) {
  StagedMachine machine;
  machine.set("FAKE_INIT", "802");
  const auto result = machine.gpulab({"query"});
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_HAS(result.output, "cudaGetDeviceCount returned 802\n-> staged failure\nResult = FAIL\n");
  EXPECT_HAS(result.errors, "[fabric-manager-not-running]");
}

TEST(Smi, PrintsCsvAsNvidiaSmiDoes) {
  StagedMachine machine;
  machine.set("FAKE_COUNT", "2");
  const std::string fields = "--query-gpu=index,gpu_name,memory.total,power.draw,fan.speed";
  EXPECT_EQ(machine.gpulab({"smi", fields, "--format=csv"}).output,
            "index, name, memory.total [MiB], power.draw [W], fan.speed [%]\n"
            "0, Fake GPU, 24576 MiB, 71.25 W, [N/A]\n1, Fake GPU, 24576 MiB, 71.25 W, [N/A]\n");
  for (const char* id : {"1", "0000:02:00.0", "GPU-0123abcd-0000-1111-2222-333333333331"}) {
    EXPECT_EQ(machine.gpulab({"smi", "-i", id, fields, "--format=csv,noheader,nounits"}).output,
              "1, Fake GPU, 24576, 71.25, [N/A]\n");
  }
  machine.set("FAKE_PROCESS", "4000000");
  EXPECT_EQ(
      machine.gpulab({"smi", "-i", "0", "--query-compute-apps=pid,used_memory", "--format=csv"})
          .output,
      "pid, used_gpu_memory [MiB]\n4000000, 300 MiB\n");
  EXPECT_HAS(machine.gpulab({"smi", "--json"}).output, "\"power.draw\": 71.25");
}

TEST(Smi, ListsAndDetails) {
  StagedMachine machine;
  EXPECT_EQ(machine.gpulab({"smi", "-L"}).output,
            "GPU 0: Fake GPU (UUID: GPU-0123abcd-0000-1111-2222-333333333330)\n");
  const auto details = machine.gpulab({"smi", "-q"}).output;
  EXPECT_HAS(details, "            Link Width\n                Max                       : 16x\n");
  const auto memory = machine.gpulab({"smi", "-q", "-d", "memory"}).output;
  EXPECT_HAS(memory,
             "GPU 00000000:01:00.0\n    FB Memory Usage\n        Total                             "
             ": 24576 MiB\n");
  EXPECT_LACKS(memory, "Clocks");
  EXPECT_HAS(machine.gpulab({"smi"}).output, "100 MiB / 24576 MiB");
  EXPECT_HAS(machine.gpulab({"explain", machine.write("log", details)}).output, "[healthy]");
}

TEST(Smi, RepeatsWithOneHeader) {
  StagedMachine machine;
  machine.set("PATH", std::getenv("PATH"));
  const auto first_lines = [&](const std::string& options, int count) {
    return machine
        .run({"sh", "-c",
              fmt::format("\"$0\" smi --query-gpu=index --format=csv {} | head -n {}", options,
                          count),
              gpulab_program()})
        .output;
  };
  EXPECT_EQ(first_lines("-lms 5", 4), "index\n0\n0\n0\n");
  EXPECT_EQ(first_lines("-l 1", 2), "index\n0\n");
}

TEST(Smi, RefusesBadOptionsAndExplainsFailures) {
  StagedMachine machine;
  for (const Words& words : {Words{"smi", "--query-gpu=nope"},
                             {"smi", "-i", "7"},
                             {"smi", "-q", "-d", "nope"},
                             {"smi", "-l", "x"},
                             {"smi", "-pm", "1"}}) {
    EXPECT_EQ(machine.gpulab(words).exit_code, 2) << words.back();
  }
  machine.set("FAKE_NVML", "18");
  const auto result = machine.gpulab({"smi", "-L"});
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_EQ(result.output, "Failed to initialize NVML: Driver/library version mismatch\n");
  EXPECT_HAS(result.errors, "[driver-library-mismatch]");
}

}  // namespace
}  // namespace gpulab::testing
