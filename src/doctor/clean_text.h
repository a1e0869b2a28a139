#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace gpulab::doctor {

// Undoes what terminals, editors and forums do to pasted output. In the result all quotes are ',
// each run of white space is one space or one line break, and colour codes, bullets and the
// kernel log's prefixes are gone.
class TextCleaner {
 public:
  // Takes the next chunk of the input, and returns the text that later chunks cannot change.
  std::string clean(std::string_view bytes, bool is_last);

 private:
  void decode_utf16();
  size_t take(std::string_view rest);
  void put(char c);
  void end_line();
  bool is_other_device(std::string_view line);

  bool is_encoding_known_ = false;
  std::shared_ptr<void> utf16_converter_;
  std::string undecoded_;
  std::string uncleaned_;
  std::string text_;
  size_t line_start_ = 0;
  bool other_device_ = false;
};

// The text with the breaks that a terminal of fixed width put in taken out again; empty if there
// are none. A line that just fills the width is joined too, so this is only a second reading.
std::string unwrap(std::string_view text);

}  // namespace gpulab::doctor
