#include "doctor/facts.h"

#include <charconv>

#include "system/printable.h"

namespace gpulab::doctor {
namespace {

constexpr size_t kMostFactsOfAKey = 64;
constexpr size_t kLongestText = 2000;

constexpr std::string_view kNames[] = {
#define GPULAB_NAME(name) #name,
    GPULAB_FACTS(GPULAB_NAME)
#undef GPULAB_NAME
};

}  // namespace

std::string_view name_of(Key key) { return kNames[static_cast<size_t>(key)]; }

std::optional<Key> key_named(std::string_view name) {
  for (size_t i = 0; i < std::size(kNames); ++i) {
    if (kNames[i] == name) return static_cast<Key>(i);
  }
  return std::nullopt;
}

int64_t to_number(std::string_view text, int base) {
  constexpr int64_t kLargest = int64_t{1} << 42;
  int64_t value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value, base);
  return value > -kLargest && value < kLargest ? value : 0;
}

Facts::Facts() : by_key_(std::size(kNames)) {}

void Facts::add(Fact fact) {
  auto& known = by_key_[static_cast<size_t>(fact.key)];
  if (is_full(fact.key)) return;
  for (auto* text : {&fact.evidence, &fact.value, &fact.detail}) {
    *text = sys::printable(std::string_view(*text).substr(0, kLongestText));
  }
  for (const auto& other : known) {
    if (other.value == fact.value && other.detail == fact.detail) return;
  }
  known.push_back(std::move(fact));
}

void Facts::add(const Facts& others) {
  for (auto& fact : others.all()) add(std::move(fact));
}

bool Facts::is_full(Key key) const { return all(key).size() == kMostFactsOfAKey; }

void Facts::remove(Key key) { by_key_[static_cast<size_t>(key)].clear(); }

std::vector<Fact> Facts::all() const {
  std::vector<Fact> facts;
  for (const auto& known : by_key_) facts.insert(facts.end(), known.begin(), known.end());
  return facts;
}

const Fact* Facts::operator[](Key key) const { return all(key).empty() ? nullptr : &all(key)[0]; }

const Fact* Facts::any(std::initializer_list<Key> keys) const {
  for (const Key key : keys) {
    if (const Fact* fact = (*this)[key]) return fact;
  }
  return nullptr;
}

const Fact* Facts::find(Key key, std::string_view value) const {
  return find_if(key, [&](const Fact& fact) { return fact.value == value; });
}

}  // namespace gpulab::doctor
