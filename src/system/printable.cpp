#include "system/printable.h"

#include <bit>

#include "system/host.h"

namespace gpulab::sys {
namespace {

// The length of the UTF-8 sequence that starts the text, or 0 if it is broken or is not safe.
size_t safe_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7f;
  const size_t length = std::countl_one(lead);
  if (length < 2 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7f >> length);
  for (size_t i = 1; i < length; ++i) {
    if ((text[i] & 0xc0) != 0x80) return 0;
    code = code << 6 | (text[i] & 0x3f);
  }
  constexpr char32_t kSmallest[] = {0, 0, 0xa0, 0x800, 0x10000};
  const auto within = [&](char32_t low, char32_t high) { return code >= low && code <= high; };
  const bool steers = within(0x200e, 0x200f) || within(0x2028, 0x202e) || within(0x2066, 0x2069);
  return within(kSmallest[length], 0x10ffff) && !within(0xd800, 0xdfff) && !steers ? length : 0;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const size_t length = safe_length(text);
    if (length > 0) {
      result += text.substr(0, length);
    } else {
      result += text[0] == '\n' || text[0] == '\t' || text[0] == '\r' ? ' ' : '?';
    }
    text.remove_prefix(length > 0 ? length : 1);
  }
  return result;
}

std::string make_lines_printable(std::string_view text) {
  std::string result;
  for (const std::string& line : split(text, '\n')) result += printable(line) + '\n';
  if (!result.empty()) result.pop_back();
  return result;
}

std::string shell_quote(std::string_view text) {
  std::string result = "'";
  for (const char c : text) result += c == '\'' ? "'\\''" : std::string(1, c);
  return result + "'";
}

}  // namespace gpulab::sys
