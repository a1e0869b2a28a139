#pragma once

#include <cerrno>
#include <cstring>
#include <fstream>
#include <string>

#include "base/error.h"
#include "cli/commands.h"
#include "system/output.h"

namespace gpulab::cli {

inline void write_file(const std::string& path, const std::string& text) {
  std::ofstream file(path);
  if (file << text) file.close();
  if (!file) fail(kBadInput, "cannot write {}: {}", path, std::strerror(errno));
}

}  // namespace gpulab::cli
