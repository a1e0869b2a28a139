#pragma once

// How a launch's threads cover its domain. The host fills this in, and NVRTC reads it as text.

namespace gpulab::cuda {

constexpr int kBlockThreads = 256;
constexpr int kTileSide = 32;

// n / value is (high half of n * magic, plus n) >> shift, for n below half of the index range.
struct Divisor {
  unsigned long long value, magic, shift;
};

// Runs of consecutive points; one point a thread, which spreads a small kernel over the device; for
// kernels whose columns share reads, parts of neighbouring columns; or for kernels that transpose,
// tiles or strips of whole rows.
enum class Cover : int { kRuns, kSingles, kColumns, kTiles, kStrips };

struct Geometry {
  Divisor inner;
  long long length, line_count;

  // Element-wise kernels. Tiles and strips see the domain as height x gap x width x rest.
  Cover cover;
  int backwards;
  long long height, width;
  Divisor tiles_down, tiles_across, gap;

  // Reductions and scans: a block is x_threads lines, by y_threads along each, by as many such
  // groups as fit. Only `x_used` of the x threads have a line. Each line is cut into pieces.
  long long x_bits, y_bits, x_used, pieces;
  Divisor groups;  // in one piece of a scan
  void* partials;
  unsigned* arrivals;
  // Scans: values that a thread holds, or 0 if lines are not shared among warps; and the pieces in
  // a run, a power of two.
  long long held_by_thread, run_length;

  // Accumulation: the size of each block's own table, or 0 for none.
  long long table_size;

  // Fourier transforms: element m + k is exp(-i pi k / m), for each power of two m and k < m.
  const void* roots;
};

}  // namespace gpulab::cuda
