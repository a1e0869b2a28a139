#include "backend/cuda/launch_plan.h"

#include <algorithm>
#include <bit>

#include "base/integers.h"

namespace gpulab::cuda {
namespace {

// Blocks that a large GPU holds at once even if they use many registers.
constexpr int64_t kOneWave = 528;
constexpr int64_t kWarp = 32;

int64_t power_above(int64_t n) { return int64_t(std::bit_ceil(uint64_t(n))); }

Divisor divisor(int64_t value, bool wide) {
  using U128 = unsigned __int128;
  const auto shift = uint64_t(std::bit_width(uint64_t(value - 1)));
  const uint64_t excess = (uint64_t(1) << shift) - value;
  const uint64_t magic = wide ? uint64_t((U128(excess) << 64) / value) : (excess << 32) / value;
  return {uint64_t(value), magic + 1, shift};
}

// What all boxes have in common along one axis.
ir::Interval interior(const ir::Arguments& arguments, size_t axis) {
  ir::Interval common = {0, arguments.extents[axis]};
  for (size_t at = axis; at < arguments.bounds.size(); at += arguments.extents.size()) {
    common = {std::max(common.begin, arguments.bounds[at].begin),
              std::min(common.end, arguments.bounds[at].end)};
  }
  return {common.begin, std::max(common.begin, common.end)};
}

LaunchPlan plan_lines(const Lines& lines, int64_t x_threads, int64_t y_threads, bool wide) {
  LaunchPlan plan;
  Geometry& g = plan.geometry;
  g.inner = divisor(lines.inner, wide);
  g.length = lines.length;
  g.line_count = lines.count();
  g.pieces = 1;
  g.x_bits = std::countr_zero(uint64_t(x_threads));
  g.y_bits = std::countr_zero(uint64_t(y_threads));
  g.x_used = std::min(x_threads, lines.inner);
  g.groups = divisor(divide_up(lines.count(), g.x_used), wide);
  plan.blocks = divide_up(int64_t(g.groups.value) * x_threads * y_threads, kBlockThreads);
  return plan;
}

// If a block takes parts of several columns, what they share is read only once. 0 if that is no
// gain.
int64_t columns_in_block(const GeneratedKernel& code, int64_t height, int64_t points) {
  const bool fills_device = points > 8 * kOneWave * kBlockThreads * code.unroll;
  const int64_t width = std::max(code.unroll, fills_device ? 8 : 1);
  const bool gains = code.may_go_by_columns && height >= 2 * kBlockThreads &&
                     (points >= 4 * width * height || height > ir::kTallColumn);
  return gains && (code.wide || points + 2 * width * height < INT32_MAX) ? width : 0;
}

LaunchPlan plan_elementwise(const GeneratedKernel& code, const ir::Arguments& arguments,
                            bool wide) {
  LaunchPlan plan;
  Geometry& g = plan.geometry;
  g.length = arguments.lines.length;
  g.pieces = 1;
  plan.blocks = divide_up(g.length, int64_t(kBlockThreads) * code.unroll);
  if (g.length <= kOneWave * kBlockThreads) {
    g.cover = Cover::kSingles;
    plan.blocks = divide_up(g.length, kBlockThreads);
    return plan;
  }
  const std::vector<int64_t>& extents = arguments.extents;
  if (const int64_t width = columns_in_block(code, extents[0], g.length)) {
    const int64_t down = divide_up(extents[0], kBlockThreads);
    g.cover = Cover::kColumns;
    g.height = extents[0];
    g.width = width;
    g.tiles_down = divisor(down, wide);
    plan.blocks = down * divide_up(g.length, g.height * width);
    return plan;
  }
  const int axis = code.transposed_axis;
  if (axis == 0) return plan;
  g.height = extents[0];
  g.width = extents[axis];
  g.cover = g.width < kTileSide / 2 ? Cover::kStrips : Cover::kTiles;
  const int64_t tile_height = g.cover == Cover::kTiles ? code.tile_height : kBlockThreads;
  if (g.height < (g.cover == Cover::kTiles ? kTileSide : kBlockThreads) / 2) {
    g.cover = Cover::kRuns;
    return plan;
  }
  int64_t gap = 1;
  for (int between = 1; between < axis; ++between) gap *= extents[between];
  const int64_t down = divide_up(g.height, tile_height), across = divide_up(g.width, kTileSide);
  g.tiles_down = divisor(down, wide);
  g.tiles_across = divisor(across, wide);
  g.gap = divisor(gap, wide);
  plan.blocks = down * across * (g.length / (g.height * g.width));
  return plan;
}

LaunchPlan plan_blocks(const Lines& lines, int64_t blocks, bool wide) {
  LaunchPlan plan = plan_lines(lines, 1, 1, wide);
  plan.blocks = blocks;
  return plan;
}

LaunchPlan plan_accumulation(const GeneratedKernel& code, const ir::Arguments& arguments,
                             int64_t largest_near) {
  const int64_t points = arguments.lines.length, size = arguments.table_size;
  const int64_t runs = divide_up(points, int64_t(kBlockThreads) * code.unroll);
  LaunchPlan plan = plan_blocks(arguments.lines, std::min(4 * kOneWave, runs), code.wide);
  // A block's own table pays if the block has several values for each element.
  if (size > largest_near || points < 64 * size) return plan;
  plan.blocks =
      std::min({plan.blocks, points / (2 * size), std::max(kOneWave, points / (64 * size))});
  plan.geometry.table_size = size;
  plan.shared_bytes = size_t(size) * sizeof(int64_t);
  return plan;
}

// This and plan_scan depend on the shape and type alone, so neither fusion nor the GPU changes a
// result's bits.
LaunchPlan plan_reduction(const Lines& lines, bool wide) {
  const int64_t x_threads = std::min(kWarp, power_above(lines.inner));
  int64_t y_threads = 1;
  // First enough threads along a line for a warp to read whole sectors, then to reach every
  // multiprocessor, and then for several waves, if each thread has much more to read than to merge.
  const auto least_to_split = [&] {
    const int64_t blocks = lines.count() * y_threads / kBlockThreads;
    return x_threads * y_threads < kWarp || blocks < kOneWave / 4 ? 4
           : blocks < 8 * kOneWave                                ? 32
                                                                  : 4096;
  };
  while (!lines.is_short() && x_threads * y_threads < kBlockThreads &&
         lines.length > y_threads * least_to_split())
    y_threads *= 2;
  LaunchPlan plan = plan_lines(lines, y_threads == 1 ? 1 : x_threads, y_threads, wide);
  const int64_t most_blocks = plan.blocks <= 8 ? kOneWave : 2 * kMaxSplitBlocks;
  plan.geometry.pieces =
      std::max<int64_t>(1, std::min(most_blocks / plan.blocks, lines.length / (y_threads * 16)));
  return plan;
}

LaunchPlan plan_scan(const Lines& lines, size_t value_bytes, bool in_order, bool wide) {
  constexpr int64_t kHeldBytes = 160, kUsualUnroll = 4;
  // Shorter runs wait in a longer chain, and longer ones read more messages.
  constexpr int64_t kBlocksInRun = 64;
  int64_t span = std::min(kWarp, power_above(lines.inner));
  const bool by_warp = !in_order && span < kWarp && lines.length * span > 8;
  const LaunchPlan whole_lines =
      plan_lines(lines, by_warp ? span : 1, by_warp ? kWarp / span : 1, wide);
  if (in_order || whole_lines.blocks >= kMaxSplitBlocks || lines.length * span < 4 * kBlockThreads)
    return whole_lines;

  // With few lines, more threads along each keep the runs of pieces quick to read.
  while (span > 8 && lines.count() < 16 * span) span /= 2;
  const int64_t y_threads = kBlockThreads / span;
  LaunchPlan plan = plan_lines(lines, span, y_threads, wide);
  Geometry& g = plan.geometry;
  const int64_t most_held = kHeldBytes / int64_t(value_bytes) / kUsualUnroll * kUsualUnroll;
  const int64_t pieces = std::max(divide_up(lines.length, y_threads * most_held),
                                  divide_up(kOneWave / 2, plan.blocks));
  g.held_by_thread = divide_up(lines.length, pieces * y_threads * kUsualUnroll) * kUsualUnroll;
  g.pieces = divide_up(lines.length, g.held_by_thread * y_threads);
  g.run_length = std::max(y_threads, power_above(kBlocksInRun / plan.blocks));
  plan.blocks *= g.pieces;
  plan.shared_bytes = size_t(g.held_by_thread) * kBlockThreads * value_bytes;
  return plan;
}

}  // namespace

LaunchPlan plan_launch(const GeneratedKernel& code, const ir::Arguments& arguments,
                       const DeviceInfo& device) {
  const Lines& lines = arguments.lines;
  switch (code.schedule) {
    case Schedule::Elementwise:
      break;
    case Schedule::Reduce:
      return plan_reduction(lines, code.wide);
    case Schedule::Scan:
      return plan_scan(lines, code.totals_bytes, code.in_order, code.wide);
    case Schedule::Fourier:
      return plan_blocks(lines, divide_up(lines.count(), code.fourier.lines), code.wide);
    case Schedule::Accumulate:
      return plan_accumulation(code, arguments, device.largest_near_table);
    case Schedule::Compact:
      return plan_blocks(lines, divide_up(lines.length, kBlockThreads / kWarp * ir::kCompactionRun),
                         code.wide);
  }
  return plan_elementwise(code, arguments, code.wide);
}

void pack_parameter(const GeneratedKernel& code, const Geometry& geometry,
                    const ir::Arguments& arguments, std::vector<uint64_t>& parameter) {
  parameter.resize(code.parameter_bytes() / 8);
  std::memcpy(parameter.data(), &geometry, sizeof geometry);
  uint64_t* next = parameter.data() + sizeof geometry / 8;
  for (const int axis : code.divided_axes) {
    const Divisor by = divisor(arguments.extents[axis], code.wide);
    std::memcpy(next, &by, sizeof by);
    next += sizeof by / 8;
  }
  const auto value = [&](Word word) -> uint64_t {
    switch (word.source) {
      case Word::Pointer:
        return reinterpret_cast<uint64_t>(arguments.pointers[word.index]);
      case Word::ScalarLow:
        return arguments.scalars[word.index].words[0];
      case Word::ScalarHigh:
        return arguments.scalars[word.index].words[1];
      case Word::Stride:
        return arguments.terms[word.index].stride;
      case Word::Wrap:
        return arguments.terms[word.index].wrap;
      case Word::Jump:
        return arguments.terms[word.index].jump;
      case Word::Begin:
        return arguments.bounds[word.index].begin;
      case Word::Size:
        return arguments.bounds[word.index].end - arguments.bounds[word.index].begin;
      case Word::InteriorBegin:
        return interior(arguments, word.index).begin;
      case Word::InteriorSize:
        return interior(arguments, word.index).end - interior(arguments, word.index).begin;
    }
    return 0;
  };
  std::transform(code.words.begin(), code.words.end(), next, value);
}

}  // namespace gpulab::cuda
