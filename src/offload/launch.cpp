#include "offload/launch.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

#include "base/error.h"
#include "base/paths.h"
#include "offload/engine_entry.h"
#include "offload/report.h"
#include "system/printable.h"

namespace gpulab::offload {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLaunchError = "gpulab:offload";

// A zeroed Log in a temporary file.
class LogFile {
 public:
  LogFile() : path_(fs::absolute(fs::temp_directory_path() / "gpulab-offload-XXXXXX")) {
    const int file = mkostemp(path_.data(), O_CLOEXEC);
    // Its blocks are taken now, or a full disk would kill the program at some later call.
    const int error = file < 0 ? errno : posix_fallocate(file, 0, sizeof(Log));
    if (error == 0) memory_ = mmap(nullptr, sizeof(Log), PROT_READ, MAP_SHARED, file, 0);
    const char* reason = std::strerror(error ? error : errno);
    close(file);
    if (memory_ != MAP_FAILED) return;
    unlink(path_.c_str());
    fail(kLaunchError, "cannot make {}: {}", path_, reason);
  }
  LogFile(const LogFile&) = delete;
  LogFile& operator=(const LogFile&) = delete;
  ~LogFile() {
    munmap(memory_, sizeof(Log));
    unlink(path_.c_str());
  }

  const std::string& path() const { return path_; }
  const Log& log() const { return *static_cast<const Log*>(memory_); }

 private:
  std::string path_;
  void* memory_ = MAP_FAILED;
};

void prepend(const char* variable, std::string value) {
  if (const char* others = std::getenv(variable); others && *others) (value += ':') += others;
  setenv(variable, value.c_str(), 1);
}

void preload() {
  const fs::path library = library_folder() / "libgpulab_blas.so";
  if (!fs::exists(library)) fail(kLaunchError, "{} is missing; rebuild gpulab", library.string());
  if (library.string().find(':') != std::string::npos) {
    fail(kLaunchError, "the loader cannot preload {}, whose path has a colon", library.string());
  }
  if (library.string().find(' ') == std::string::npos) return prepend("LD_PRELOAD", library);
  // A space separates entries in LD_PRELOAD, but not in the search path.
  prepend("LD_LIBRARY_PATH", library.parent_path());
  prepend("LD_PRELOAD", library.filename());
}

// Passes on the signals that other processes send us. Those of a terminal reach the child directly.
int wait_for(pid_t child, const sigset_t& signals) {
  for (;;) {
    siginfo_t info = {};
    const int signal = sigwaitinfo(&signals, &info);
    if (signal > 0 && signal != SIGCHLD && info.si_code <= 0) kill(child, signal);
    int status = 0;
    if (waitpid(child, &status, WNOHANG) == child) return status;
  }
}

// Returns what waitpid says of the program's end.
int run(const LaunchOptions& options) {
  const LogFile log_file;
  preload();
  setenv(Log::kVariable, log_file.path().c_str(), 1);
  if (!options.mode.empty()) setenv(kModeVariable, options.mode.c_str(), 1);
  if (options.tile > 0) setenv(kTileVariable, std::to_string(options.tile).c_str(), 1);
  if (options.memory > 0) setenv(kMemoryVariable, std::to_string(options.memory).c_str(), 1);

  std::vector<char*> arguments;
  for (const std::string& word : options.command)
    arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  sigset_t signals, before;
  sigemptyset(&signals);
  for (int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2}) {
    sigaddset(&signals, signal);
  }
  std::signal(SIGCHLD, SIG_DFL);  // if it were ignored, the child's status would be lost
  sigprocmask(SIG_BLOCK, &signals, &before);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &before);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], nullptr, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) {
    fmt::print(stderr, "gpulab offload: cannot run '{}': {}\n", sys::printable(arguments[0]),
               std::strerror(error));
    return W_EXITCODE(error == ENOENT ? 127 : 126, 0);
  }

  const int status = wait_for(child, signals);
  std::signal(SIGPIPE, SIG_IGN);  // a report that nobody reads must not change the status
  std::fputs((options.json ? json_report : text_report)(log_file.log()).c_str(), stderr);
  return status;
}

}  // namespace

int launch(const LaunchOptions& options) {
  const int status = run(options);
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  const rlimit no_core = {0, 0};  // ours would replace the program's
  setrlimit(RLIMIT_CORE, &no_core);
  sigset_t fatal;
  sigemptyset(&fatal);
  sigaddset(&fatal, WTERMSIG(status));
  std::signal(WTERMSIG(status), SIG_DFL);
  sigprocmask(SIG_UNBLOCK, &fatal, nullptr);
  raise(WTERMSIG(status));
  return 128 + WTERMSIG(status);
}

}  // namespace gpulab::offload
