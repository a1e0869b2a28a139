#include "backend/cpu/cpu_convolution.h"

#include <algorithm>
#include <cstring>

#include "backend/cpu/loops.h"
#include "backend/parallel_ranges.h"
#include "base/integers.h"
#include "kernel/ir.h"

namespace gpulab {
namespace {

constexpr int64_t kPieceRows = 256;
constexpr int64_t kProductsForThread = 1 << 18;

// The taps that meet the source at every x from `low` to `high`. With these two exchanged, at any.
ir::Interval taps_at(const Convolution::Axis& axis, int64_t low, int64_t high) {
  return {axis.first_tap(high), axis.end_tap(low)};
}

}  // namespace

void cpu_convolve(DType type, const Convolution& shape, const void* source, const void* weights,
                  void* out) {
  const Convolution::Axis &down = shape.axes[0], &across = shape.axes[1], &deep = shape.axes[2];
  const auto size = int64_t(size_of(type));
  const cpu::Loops::Convolve add_taps = cpu::best_loops().convolve[size_t(type)];
  const int64_t pieces = divide_up(down.extent, kPieceRows);
  const auto run_piece = [&](int64_t unit) {
    const int64_t top = unit % pieces * kPieceRows, column = unit / pieces;
    const int64_t bottom = std::min(top + kPieceRows, down.extent);
    const int64_t y = column % across.extent, z = column / across.extent % deep.extent;
    const int64_t item = column / across.extent / deep.extent;
    std::byte* totals = static_cast<std::byte*>(out) + column * down.extent * size;
    std::memset(totals + top * size, 0, size_t((bottom - top) * size));
    const ir::Interval columns = taps_at(across, y, y), pages = taps_at(deep, z, z);
    const ir::Interval some = taps_at(down, bottom - 1, top), all = taps_at(down, top, bottom - 1);
    for (int64_t page = pages.begin; page < pages.end && columns.begin < columns.end; ++page) {
      const int64_t source_column =
          (item * deep.source_extent + z + deep.shift - page) * across.source_extent + y +
          across.shift - columns.begin;
      for (int64_t tap = some.begin, height = 0; tap < some.end; tap += height) {
        height = tap == all.begin ? std::max<int64_t>(1, all.end - tap) : 1;
        const int64_t first = std::max(top, tap - down.shift);
        const int64_t last = std::min(bottom, down.source_extent + tap - down.shift);
        const int64_t from = source_column * down.source_extent + first + down.shift - tap;
        const int64_t weight = (page * across.taps + columns.begin) * down.taps + tap;
        add_taps(totals + first * size, last - first,
                 static_cast<const std::byte*>(source) + from * size, down.source_extent,
                 static_cast<const std::byte*>(weights) + weight * size, down.taps, height,
                 columns.end - columns.begin, shape.skips_zeros);
      }
    }
  };
  const int64_t products = std::min(kPieceRows, down.extent) * down.taps * across.taps * deep.taps;
  parallel_ranges(pieces * across.extent * deep.extent * shape.batch,
                  divide_up(kProductsForThread, products), [&](int64_t begin, int64_t end) {
                    for (int64_t unit = begin; unit < end; ++unit) run_piece(unit);
                  });
}

}  // namespace gpulab
