#include "doctor/input.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <memory>
#include <vector>

#include "base/error.h"
#include "system/printable.h"

namespace gpulab::doctor {

void read_in_chunks(const std::string& path, size_t limit,
                    const std::function<void(std::string_view)>& consume) {
  const std::string name = path == "-" ? "standard input" : sys::printable(path);
  const std::unique_ptr<FILE, int (*)(FILE*)> file(
      path == "-" ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(path.c_str(), "rb"), std::fclose);
  struct stat status{};
  if (!file || fstat(fileno(file.get()), &status) != 0) {
    fail("gpulab:badInput", "cannot read {}: {}", name, std::strerror(errno));
  }
  const auto check_size = [&](size_t size) {
    if (size > limit)
      fail("gpulab:badInput", "{} is larger than {} MiB, the most that is read", name, limit >> 20);
  };
  check_size(status.st_size);
  size_t total_size = 0;
  std::vector<char> buffer(1 << 16);
  while (const size_t count = std::fread(buffer.data(), 1, buffer.size(), file.get())) {
    check_size(total_size += count);
    consume({buffer.data(), count});
  }
  if (std::ferror(file.get()))
    fail("gpulab:badInput", "cannot read {}: {}", name, std::strerror(errno));
}

std::string read_input(const std::string& path, size_t limit) {
  std::string bytes;
  read_in_chunks(path, limit, [&](std::string_view chunk) { bytes += chunk; });
  return bytes;
}

}  // namespace gpulab::doctor
