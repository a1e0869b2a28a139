#pragma once

#include <cstdint>

namespace gpulab {

// result(x) is the sum of source(x + shift - t) * weights(t) over the taps t that meet the source,
// for each of `batch` sources.
struct Convolution {
  struct Axis {
    int64_t extent = 1, source_extent = 1, shift = 0, taps = 1;

    // The taps that meet the source at x.
    constexpr int64_t first_tap(int64_t x) const {
      return x + shift < source_extent ? 0 : x + shift - source_extent + 1;
    }
    constexpr int64_t end_tap(int64_t x) const { return x + shift < taps ? x + shift + 1 : taps; }
  };
  static constexpr int kRank = 3;

  Axis axes[kRank];
  int64_t batch = 1;
  bool skips_zeros = false;  // so that a weight of zero hides Inf and NaN
};

}  // namespace gpulab
