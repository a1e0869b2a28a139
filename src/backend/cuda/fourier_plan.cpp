#include "backend/cuda/fourier_plan.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>

namespace gpulab::cuda {
namespace {

// A block's values take at most half of a multiprocessor's registers.
constexpr int kRegisters = 1 << 16, kMostBlockBytes = kRegisters * 4 / 2;
constexpr int kLongestLine = kMostBlockBytes / 16;
constexpr int kSectorBytes = 32;
constexpr int kFewestThreads = 128, kMostThreads = 512;
// Leaves room for the padding in the 48 KiB that every GPU gives a block.
constexpr int kMostSharedBytes = 32 << 10;

}  // namespace

bool fits_in_a_block(int64_t length) {
  return std::has_single_bit(uint64_t(length)) && length <= kLongestLine;
}

FourierPlan plan_fourier(DType type, int length, bool strided, bool busy) {
  const int bytes = int(size_of(type));
  // Strided lines go side by side, to fill a sector of memory, or two if they are short.
  int points = strided ? length * kSectorBytes / bytes : length;
  if (strided && points < kLongestLine) points *= 2;
  points = std::min(points, kMostBlockBytes / bytes);
  FourierPlan plan;
  plan.batch = 128 / bytes;
  // More points in a thread need fewer exchanges, but more registers and time to compile.
  plan.held = std::min(length, std::max(strided && !busy ? 16 : plan.batch, points / kMostThreads));
  plan.threads = std::max(points / plan.held, kFewestThreads);
  plan.resident_blocks = kRegisters / (plan.held <= 8 ? 80 : 128) / plan.threads;
  const int words = plan.threads * plan.held;
  plan.lines = words / length;
  plan.word_bytes = words * 8 <= kMostSharedBytes ? 8 : 4;
  plan.turns = std::max(1, words * plan.word_bytes / kMostSharedBytes);
  return plan;
}

std::vector<std::byte> roots_of_unity(DType type) {
  const size_t size = size_of(type);
  std::vector<std::byte> table(kLongestLine * size);
  for (int half = 1; half < kLongestLine; half *= 2) {
    const auto sine = [&](long double k) {
      return double(std::sin(std::numbers::pi_v<long double> * k / half));
    };
    for (int k = 0; k < half; ++k) {
      const std::array root = {sine(half / 2.0L - k), -sine(std::min(k, half - k))};
      const Element rounded = convert(Element::of(root), DType::C64, type);
      std::memcpy(&table[(half + k) * size], rounded.words, size);
    }
  }
  return table;
}

}  // namespace gpulab::cuda
