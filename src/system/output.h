#pragma once

#include <cstdio>
#include <exception>
#include <filesystem>
#include <string>
#include <string_view>

// Output of the gpulab command that is neither lost without an error nor written over an input.
namespace gpulab::sys {

// Makes a closed standard stream fail on use. Otherwise the next open file takes its descriptor.
void reserve_standard_descriptors();

// Throws Error, which names the stream as `name`, if this or any earlier write has failed. Some
// file systems report a failure only when a descriptor is closed, so it closes a duplicate.
void flush_stream(std::FILE* stream, std::string_view name);
inline void flush_standard_output() { flush_stream(stdout, "standard output"); }

// Whether writing to `output` replaces the contents of `input`, also through a link.
bool is_same_file(const std::filesystem::path& output, const std::filesystem::path& input);

// The exception's message without control characters, except for the line breaks of a diagnosis.
std::string describe_error(const std::exception& error);

// Writes "gpulab: " and the line to standard error, and ignores a failure to do so.
void print_message(std::string_view message);

}  // namespace gpulab::sys
