#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>
#include <map>

#include "base/error.h"
#include "doctor/sources.h"
#include "system/process.h"

namespace gpulab::doctor {
namespace {

using namespace std::chrono_literals;
using enum Key;

// Making a context takes a tenth of a second or more, so a look this often cannot miss one.
constexpr auto kLookEvery = 15ms;

// These programs ask a daemon or another machine to run a command, which is then no descendant.
constexpr std::string_view kRemoteLaunchers[] = {"docker", "nerdctl", "kubectl",
                                                 "ssh",    "srun",    "sbatch"};

// Follows this process's descendants through /proc. A process with a CUDA context has the
// unified memory device mapped; one that has only counted the GPUs has not.
class Watch {
 public:
  void look() {
    if (seen_[context_made] || std::chrono::steady_clock::now() < next_look_) return;
    for (const auto& entry : sys::list_folder("/proc")) {
      const auto pid = to_number(entry.filename().string());
      if (pid > 0 && pid != getpid() && is_ours(pid)) inspect(entry, pid);
    }
    next_look_ = std::chrono::steady_clock::now() + kLookEvery;
  }

  void record_program(const std::string& name) {
    if (std::ranges::count(kRemoteLaunchers, name) > 0)
      blind_spot_ = name + " runs processes that are not its descendants";
  }

  Facts conclude(const sys::Path& root) {
    if (seen_[context_made]) return seen_;
    if (!blind_spot_.empty()) {
      seen_.add({use_unknown, blind_spot_ + ", so a CUDA context cannot be seen"});
    } else if (loaded_driver_ && (sys::is_wsl(root) || sys::is_tegra(root))) {
      seen_.add({use_unknown,
                 "the command loaded libcuda, but its use of the GPU cannot be seen under WSL or "
                 "on Jetson"});
    } else {
      seen_.add(
          {no_context,
           loaded_driver_
               ? "the command loaded libcuda, but none of its processes made a context on a GPU"
               : "none of the command's processes was seen to load libcuda or to use a GPU"});
    }
    return seen_;
  }

 private:
  bool is_ours(int64_t pid) {
    if (pid <= 1 || pid == getpid()) return pid == getpid();
    if (const auto known = ours_.find(pid); known != ours_.end()) return known->second;
    // The parent's id follows the name, which is in brackets, and a one-letter state.
    const auto status = sys::read_text(fmt::format("/proc/{}/stat", pid));
    const size_t name_end = status.rfind(") ");
    if (name_end == status.npos || name_end + 4 > status.size()) return false;
    ours_[pid] = false;
    return ours_[pid] = is_ours(to_number(status.substr(name_end + 4)));
  }

  void inspect(const sys::Path& process, int64_t pid) {
    const auto maps = sys::read_text(process / "maps", 64 << 20);
    const auto name = sys::read_text(process / "comm");
    record_program(name);
    if (maps.empty() && !std::ifstream(process / "maps") && errno == EACCES) {
      blind_spot_ = fmt::format("process {} ({}) belongs to another user", pid, name);
    }
    if (const size_t at = maps.find("/libcuda.so"); at != maps.npos) {
      const size_t start = maps.find('/', maps.rfind('\n', at) + 1);
      const auto path = maps.substr(start, maps.find('\n', at) - start);
      seen_.add({libcuda_path, "the command loaded " + path, path});
      loaded_driver_ = true;
    }
    if (maps.find("/dev/nvidia-uvm") != maps.npos) {
      seen_.add(
          {context_made, fmt::format("process {} ({}) made a CUDA context on a GPU", pid, name)});
    }
  }

  Facts seen_;
  std::string blind_spot_;
  bool loaded_driver_ = false;
  std::map<int64_t, bool> ours_;
  std::chrono::steady_clock::time_point next_look_;
};

// A failed write leaves the stream's error indicator set, and does not interrupt the command.
void relay(std::string& fresh, FILE* stream, TextReader& reader) {
  std::fwrite(fresh.data(), 1, fresh.size(), stream);
  std::fflush(stream);
  reader.append(fresh);
  fresh.clear();
}

// What the program's file adds, once its run has gone wrong.
Facts facts_from_program(const std::string& name, const sys::Path& root) {
  try {
    Facts facts = facts_from_binary(sys::find_program(name), root);
    // An interpreter or a launcher has no GPU code, and is not to blame for that.
    facts.remove(no_gpu_code);
    return facts;
  } catch (const Error&) {
    return {};  // It is a script.
  }
}

}  // namespace

Facts facts_from_command(const std::vector<std::string>& command, const sys::Path& root,
                         bool keep_output_free) {
  // Processes whose parent has ended become ours, and so stay in sight.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  Watch watch;
  watch.record_program(sys::Path(command[0]).filename());
  sys::ProcessResult result;
  TextReader output, errors;
  try {
    sys::Process process(command, sys::current_environment(), true);
    // Ctrl-C ends the command, and the report follows.
    const auto previous = std::signal(SIGINT, SIG_IGN);
    while (process.advance(kLookEvery, result)) {
      relay(result.output, keep_output_free ? stderr : stdout, output);
      relay(result.errors, stderr, errors);
      watch.look();
    }
    std::signal(SIGINT, previous);
  } catch (const Error& error) {
    Facts facts = facts_from_program(command[0], root);
    if (facts[wrong_platform]) return facts;
    fail("gpulab:badInput", "{}", error.what());
  }

  Facts facts = watch.conclude(root);
  Facts said = errors.finish();
  said.add(output.finish());
  // The machine is at hand, so nothing about it is taken from the program's words.
  for (const Key key : {container, wsl, remote_desktop, was_suspended, job_running, gpu_name,
                        gpu_busy, passed, failure})
    said.remove(key);
  facts.add(said);
  if (result.signal != 0)
    facts.add(
        {failure, fmt::format("the command was ended by a signal ({})", strsignal(result.signal))});
  if (result.exit_code > 0)
    facts.add({failure, fmt::format("the command ended with status {}", result.exit_code)});
  if (facts.any({failure, no_context, cuda_error})) {
    // Read first, so that its more exact account of a missing library is the one shown.
    Facts program = facts_from_program(command[0], root);
    program.add(facts);
    return program;
  }
  return facts;
}

}  // namespace gpulab::doctor
