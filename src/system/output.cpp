#include "system/output.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <new>

#include "base/error.h"
#include "system/printable.h"

namespace gpulab::sys {

void reserve_standard_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // open() returns the lowest free descriptor, and the opposite access mode gives EBADF.
    if (fcntl(descriptor, F_GETFD) < 0) {
      open("/dev/null", (descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
    }
  }
}

void flush_stream(std::FILE* stream, std::string_view name) {
  const bool is_flushed = std::fflush(stream) == 0 && close(dup(fileno(stream))) == 0;
  if (is_flushed && !std::ferror(stream)) return;
  fail("gpulab:write", "cannot write {}: {}", printable(name),
       is_flushed ? "an earlier write failed" : std::strerror(errno));
}

bool is_same_file(const std::filesystem::path& output, const std::filesystem::path& input) {
  std::error_code ignored;
  return is_regular_file(output, ignored) && equivalent(output, input, ignored);
}

std::string describe_error(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error)) return "out of memory";
  // These messages are one line, and quote file names and arguments.
  const auto* own = dynamic_cast<const Error*>(&error);
  if (!own || own->id() == "gpulab:badInput") return printable(error.what());
  return make_lines_printable(error.what());
}

void print_message(std::string_view message) {
  std::fprintf(stderr, "gpulab: %.*s\n", static_cast<int>(message.size()), message.data());
}

}  // namespace gpulab::sys
