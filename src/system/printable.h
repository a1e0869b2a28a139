#pragma once

#include <string>
#include <string_view>

namespace gpulab::sys {

// Valid UTF-8 on one line that cannot steer a terminal: white space becomes a space, and other
// controls, direction marks and broken sequences become '?'.
std::string printable(std::string_view text);

// The same for each line of a text.
std::string make_lines_printable(std::string_view text);

// One word for a POSIX shell, in single quotes.
std::string shell_quote(std::string_view text);

}  // namespace gpulab::sys
