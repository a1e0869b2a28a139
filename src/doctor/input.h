#pragma once

#include <functional>
#include <string>
#include <string_view>

// Reads a file, or standard input for "-". Both functions throw Error if it cannot be read or is
// larger than `limit` bytes.
namespace gpulab::doctor {

void read_in_chunks(const std::string& path, size_t limit,
                    const std::function<void(std::string_view)>& consume);
std::string read_input(const std::string& path, size_t limit);

}  // namespace gpulab::doctor
