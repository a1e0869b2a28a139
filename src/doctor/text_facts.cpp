#include <re2/re2.h>
#include <re2/set.h>

#include <algorithm>
#include <memory>
#include <unordered_set>
#include <utility>

#include "base/error.h"
#include "doctor/clean_text.h"
#include "doctor/harmless_lines.h"
#include "doctor/loose_reading.h"
#include "doctor/patterns.h"
#include "doctor/sources.h"

namespace gpulab::doctor {
namespace {

// One pass over a window finds which patterns occur in it, and only those are then searched for.
// Each search resumes after the last match, so the time is linear in the length of the text.
constexpr size_t kWindow = 16 << 10;
constexpr size_t kLongestMatch = 2 << 10;
constexpr size_t kMaxMatchHashes = 1024;
constexpr size_t kLongestPaste = 1 << 20;

RE2::Options options() {
  RE2::Options options(RE2::Latin1);
  options.set_case_sensitive(false);
  options.set_max_mem(128 << 20);
  return options;
}

// The lines of a match, cut short where they are long.
std::string evidence_of(std::string_view text, size_t start, size_t end) {
  constexpr size_t kMargin = 100;
  constexpr size_t kLongest = 240;
  while (end > start + 1 && text[end - 1] == '\n') --end;
  const auto before = text.substr(start - std::min(start, kMargin), std::min(start, kMargin));
  const auto after = text.substr(end, kMargin);
  const size_t line_start = before.rfind('\n');
  const size_t line_end = after.find('\n');
  std::string middle(text.substr(start, end - start));
  if (middle.size() > kLongest) middle.replace(kLongest / 2, middle.size() - kLongest, " ... ");
  const bool cut_before = line_start == text.npos && start > kMargin;
  const bool cut_after = line_end == text.npos && after.size() == kMargin;
  return fmt::format("{}{}{}{}{}", cut_before ? "..." : "", before.substr(line_start + 1), middle,
                     after.substr(0, line_end), cut_after ? "..." : "");
}

class CompiledPatterns {
 public:
  CompiledPatterns() : set_(options(), RE2::UNANCHORED), expressions_(patterns().size()) {
    for (const auto& pattern : patterns()) {
      std::string error;
      if (set_.Add(expression_of(pattern), &error) < 0) fail("gpulab:doctor", "{}", error);
    }
    set_.Compile();
  }

  std::vector<int> find_present(std::string_view text) const {
    std::vector<int> indices;
    set_.Match({text.data(), text.size()}, &indices);
    std::ranges::sort(indices);
    return indices;
  }

  const RE2& get_expression(int index) {
    auto& expression = expressions_[index];
    if (!expression)
      expression = std::make_unique<RE2>(expression_of(patterns()[index]), options());
    return *expression;
  }

 private:
  RE2::Set set_;
  std::vector<std::unique_ptr<RE2>> expressions_;
};

CompiledPatterns& get_compiled_patterns() {
  static CompiledPatterns compiled;
  return compiled;
}

class Scanner {
 public:
  // Scans the windows from `start` on that begin before `limit`, and returns the end of the last.
  size_t scan(std::string_view text, size_t start, size_t limit) {
    for (size_t end; start < limit; start = end) {
      end = window_end(text, start);
      const auto window = text.substr(start, end + kLongestMatch - start);
      for (const int index : get_compiled_patterns().find_present(window)) {
        for (size_t from = start; from < end && !progress_[index].is_complete;) {
          from = search(index, text, from, end);
        }
      }
    }
    return start;
  }

  const Facts& get_facts() const { return facts_; }

 private:
  struct Progress {
    bool is_complete = false;  // no further match can add a fact
    std::unordered_set<size_t> match_hashes;
  };

  // Windows end at a line break where they can, so that the next does not start inside a word.
  static size_t window_end(std::string_view text, size_t start) {
    if (text.size() - start <= kWindow) return text.size();
    const size_t gap = text.substr(start + kWindow, 256).find('\n');
    return start + kWindow + (gap == text.npos ? 0 : gap + 1);
  }

  // Adds the first match that starts between `from` and `end`, and says where to go on.
  size_t search(int index, std::string_view text, size_t from, size_t end) {
    const auto& pattern = patterns()[index];
    const RE2& expression = get_compiled_patterns().get_expression(index);
    re2::StringPiece groups[3];
    const auto match_from = [&](size_t first, RE2::Anchor anchor, int group_count) {
      return expression.Match({text.data(), text.size()}, first,
                              std::min(end + kLongestMatch, text.size()), anchor, groups,
                              group_count);
    };
    if (!match_from(from, RE2::UNANCHORED, 1)) return end;
    const size_t start = groups[0].data() - text.data();
    const size_t stop = start + groups[0].size();
    if (start >= end) return end;
    const size_t next = std::max(stop, from + 1);
    // Extracting the groups takes much longer than finding the match, and logs repeat themselves.
    auto& [is_complete, match_hashes] = progress_[index];
    if (match_hashes.size() == kMaxMatchHashes) match_hashes.clear();
    if (!match_hashes.insert(std::hash<std::string_view>()(text.substr(start, stop - start)))
             .second)
      return next;
    const int group_count = std::min(3, 1 + expression.NumberOfCapturingGroups());
    match_from(start, RE2::ANCHOR_START, group_count);
    const auto group = [&](int i) { return std::string(groups[i].begin(), groups[i].end()); };
    Fact fact{pattern.key, evidence_of(text, start, stop), pattern.value ? pattern.value : group(1),
              group(2)};
    // Some wordings give their parts in another shape than the fact has.
    if (fact.key == Key::memory_reported) std::swap(fact.value, fact.detail);
    if ((fact.key == Key::capability || fact.key == Key::runtime_version) && !fact.detail.empty())
      fact.value += '.' + std::exchange(fact.detail, "");
    facts_.add(std::move(fact));
    is_complete = group_count == 1 || facts_.is_full(pattern.key);
    return next;
  }

  Facts facts_;
  std::vector<Progress> progress_{patterns().size()};
};

}  // namespace

struct TextReader::State {
  TextCleaner cleaner;
  Scanner scanner;
  std::string text;       // cleaned, and not yet discarded
  size_t next_start = 0;  // of the next window in `text`; 0 while nothing has been discarded
};

TextReader::TextReader() : state_(std::make_unique<State>()) {}
TextReader::~TextReader() = default;

void TextReader::append(std::string_view bytes) {
  // Later text can still complete a match or a harmless line within this distance from the end.
  constexpr size_t kLookahead = 2 * kLongestMatch;
  constexpr size_t kEvidenceContext = 256;
  auto& [cleaner, scanner, text, next_start] = *state_;
  text += cleaner.clean(bytes, false);
  if (text.size() <= kLongestPaste) return;
  blank_harmless_lines(text);
  const size_t end = scanner.scan(text, next_start, text.size() - kWindow - kLookahead);
  text.erase(0, end - kEvidenceContext);
  next_start = kEvidenceContext;
}

Facts TextReader::finish() {
  auto& [cleaner, scanner, text, next_start] = *state_;
  text += cleaner.clean({}, true);
  blank_harmless_lines(text);
  scanner.scan(text, next_start, text.size());
  Facts facts = scanner.get_facts();
  if (next_start > 0) return facts;

  Scanner second_scanner;
  const std::string unwrapped = unwrap(text);
  second_scanner.scan(unwrapped, 0, unwrapped.size());
  Facts rejoined = second_scanner.get_facts();
  for (const auto& fact : facts.all()) {
    // An error's value is a code from the table, which joining lines cannot have falsified.
    if (fact.key != Key::cuda_error && fact.key != Key::nvml_error) rejoined.remove(fact.key);
  }
  facts.add(rejoined);
  facts.add(read_loosely(text));
  return facts;
}

Facts facts_from_text(std::string_view bytes) {
  TextReader reader;
  reader.append(bytes);
  return reader.finish();
}

}  // namespace gpulab::doctor
