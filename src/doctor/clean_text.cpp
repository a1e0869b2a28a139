#include "doctor/clean_text.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

namespace gpulab::doctor {
namespace {

constexpr std::pair<std::string_view, std::string_view> kReplacements[] = {
    {"\u2018", "'"},
    {"\u2019", "'"},
    {"\u201c", "'"},
    {"\u201d", "'"},
    {"\u00b4", "'"},
    {"\u2013", "-"},
    {"\u2014", "--"},
    {"\u2192", "->"},
    {"\u21d2", "=>"},
    {"\u2026", "..."},
    {"\u00a0", " "},
    {"\u202f", " "},
    {"\uff0c", ", "},
    {"\uff1a", ": "},
    {"\u2022", " "},
    {"\u2502", "|"},
    {"\u200b", ""},
    {"\ufeff", ""},
    {"\"", "'"},
    {"`", "'"},
    // Windows-1252's quotes, which are not valid UTF-8 alone.
    {"\x91", "'"},
    {"\x92", "'"},
    {"\x93", "'"},
    {"\x94", "'"},
    {"\xa0", " "},
    {"&quot;", "'"},
    {"&#39;", "'"},
    {"&gt;", ">"},
    {"&lt;", "<"},
    {"&nbsp;", " "},
    {"\\_", "_"},
    {"\\\"", "'"},
    {"**", ""}};

constexpr auto kStartsReplacement = [] {
  std::array<bool, 256> starts{};
  for (const auto& replacement : kReplacements)
    starts[static_cast<unsigned char>(replacement.first[0])] = true;
  return starts;
}();

constexpr size_t kLongestEscape = 256;

// The length of a colour code or window title at the start of the text, which begins with ESC.
size_t escape_length(std::string_view text) {
  text = text.substr(0, kLongestEscape);
  size_t end = 0;
  if (text.starts_with("\x1b[")) end = text.find_first_not_of("0123456789;:?", 2);
  if (text.starts_with("\x1b]")) end = text.find_first_of("\a\n\x1b", 2);
  if (text.starts_with("\x1b(")) end = 2;
  return std::min(end, text.size() - 1) + 1;
}

size_t utf8_length(std::string_view text) {
  size_t length = 1;
  const bool leads = static_cast<unsigned char>(text[0]) >= 0xc2;
  while (leads && length < std::min<size_t>(4, text.size()) && (text[length] & 0xc0) == 0x80)
    ++length;
  return length;
}

}  // namespace

std::string TextCleaner::clean(std::string_view bytes, bool is_last) {
  // A line that is longer is returned in parts.
  constexpr size_t kLongestLine = 64 << 10;
  undecoded_ += bytes;
  if (!is_encoding_known_ && undecoded_.size() < 2 && !is_last) return {};
  if (!std::exchange(is_encoding_known_, true) &&
      (undecoded_.starts_with("\xff\xfe") || undecoded_.starts_with("\xfe\xff"))) {
    utf16_converter_.reset(iconv_open("UTF-8//IGNORE", "UTF-16"), iconv_close);
  }
  if (utf16_converter_) {
    decode_utf16();
  } else {
    uncleaned_ += std::exchange(undecoded_, {});
  }
  std::string_view rest = uncleaned_;
  while (rest.size() > (is_last ? 0 : kLongestEscape)) rest.remove_prefix(take(rest));
  uncleaned_.erase(0, uncleaned_.size() - rest.size());
  if (is_last) end_line();

  const bool splits_line = text_.size() - line_start_ > kLongestLine;
  const size_t size = splits_line ? text_.size() - kLongestEscape : line_start_;
  std::string finished = text_.substr(0, size);
  text_.erase(0, size);
  line_start_ = 0;
  return finished;
}

// An incomplete character stays in undecoded_.
void TextCleaner::decode_utf16() {
  std::string decoded(undecoded_.size() / 2 * 3, '\0');
  char* in = undecoded_.data();
  char* out = decoded.data();
  size_t in_left = undecoded_.size();
  size_t out_left = decoded.size();
  // With //IGNORE, glibc returns after a block that has an invalid character.
  for (size_t previous = 0; in_left != previous;) {
    previous = in_left;
    iconv(utf16_converter_.get(), &in, &in_left, &out, &out_left);
  }
  uncleaned_.append(decoded.data(), out);
  undecoded_.erase(0, undecoded_.size() - in_left);
}

size_t TextCleaner::take(std::string_view rest) {
  const auto byte = static_cast<unsigned char>(rest[0]);
  if (kStartsReplacement[byte]) {
    for (const auto& [from, to] : kReplacements) {
      if (from[0] != rest[0] || !rest.starts_with(from)) continue;
      for (const char c : to) put(c);
      return from.size();
    }
  }
  if (byte == 0x1b) return escape_length(rest);
  if (byte >= 0x80) {
    const size_t length = utf8_length(rest);
    text_ += rest.substr(0, length);
    return length;
  }
  if (byte == '\n' || byte == '\r') {
    end_line();
  } else if (byte >= ' ' || byte == '\t') {
    put(byte == '\t' ? ' ' : rest[0]);
  }
  return 1;
}

void TextCleaner::put(char c) {
  const bool at_start = text_.size() == line_start_;
  if (c == ' ' && (at_start || text_.back() == ' ')) return;
  if (c == '>' && at_start) return;  // quoted in a reply
  text_ += c;
}

void TextCleaner::end_line() {
  if (text_.size() > line_start_ && text_.back() == ' ') text_.pop_back();
  const auto line = std::string_view(text_).substr(line_start_);
  // The driver spreads one sentence over lines that each begin with a time and "NVRM:".
  if (const size_t mark = line.substr(0, 120).find("NVRM: "); mark != line.npos) {
    text_.erase(line_start_, mark + 6);
  } else if (line.starts_with("- ") || line.starts_with("* ")) {
    text_.erase(line_start_, 2);
  } else if (is_other_device(line)) {
    text_.resize(line_start_);
  }
  if (text_.size() > line_start_) text_ += '\n';
  line_start_ = text_.size();
}

// In the output of lspci, the link and the driver of another vendor's device are not evidence.
bool TextCleaner::is_other_device(std::string_view line) {
  const auto word = line.substr(0, line.substr(0, 14).find(' '));
  if ((word.size() == 7 || word.size() == 12) && word[word.size() - 5] == ':' &&
      word[word.size() - 2] == '.' && std::isxdigit(static_cast<unsigned char>(word[0]))) {
    other_device_ = (line.find("NVIDIA") == line.npos && line.find("nVidia") == line.npos) ||
                    line.find("Audio") != line.npos;
  }
  return other_device_ && (line.starts_with("Lnk") || line.starts_with("Kernel driver"));
}

std::string unwrap(std::string_view text) {
  const auto for_each_line = [&](auto visit) {
    for (size_t start = 0, end; start < text.size(); start = end + 1) {
      end = std::min(text.find('\n', start), text.size());
      const auto line = text.substr(start, end - start);
      visit(line, static_cast<size_t>(
                      std::ranges::count_if(line, [](char c) { return (c & 0xc0) != 0x80; })));
    }
  };
  size_t width = 0;
  for_each_line([&](std::string_view, size_t length) { width = std::max(width, length); });
  // Cleaning has shortened some of the full lines.
  constexpr size_t kSlack = 12;
  constexpr size_t kNarrowest = 40;
  if (width < kNarrowest) return {};
  std::string joined;
  for_each_line([&](std::string_view line, size_t length) {
    joined += line;
    if (length + kSlack < width) joined += '\n';
  });
  return joined;
}

}  // namespace gpulab::doctor
