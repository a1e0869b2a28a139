// The loops around a generated Body, read by NVRTC as text. A point passes through Body::load,
// compute and store. Several points take each step together, so their reads are in flight at once.

using namespace gpulab::cuda;

extern __shared__ __align__(16) char held_bytes[];

// A kernel is put on the device while the one ahead drains, which hides the gap between launches.
GPULAB_INLINE void wait_for_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

GPULAB_INLINE I32 quotient(I32 n, const Divisor& d) {
  return I32((__umulhi(n, U32(d.magic)) + n) >> U32(d.shift));
}
GPULAB_INLINE I64 quotient(I64 n, const Divisor& d) {
  return I64((__umul64hi(n, d.magic) + n) >> U32(d.shift));
}
// Returns n % d and leaves n / d in n.
template <class Index>
GPULAB_INLINE Index peel(Index& n, const Divisor& d) {
  const Index whole = quotient(n, d), left = n - whole * Index(d.value);
  n = whole;
  return left;
}

template <class T>
GPULAB_INLINE T from_words(U64 low, U64 high = 0) {
  const U64 words[] = {low, high};
  T value;
  memcpy(&value, words, sizeof(T));
  return value;
}

// Applies `move` to each 32-bit word of a value.
template <class T, class Move>
GPULAB_INLINE T by_words(const T& value, Move move) {
  U32 words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &value, sizeof(T));
#pragma unroll
  for (U32& word : words) word = move(word);
  T moved;
  memcpy(&moved, words, sizeof(T));
  return moved;
}

template <class Body, class Args>
GPULAB_INLINE typename Body::Totals finish(const Args& args, typename Body::Point point,
                                           typename Body::Faults& faults) {
  const typename Body::Totals totals = Body::compute(args, point, faults);
  Body::store(args, point);
  return totals;
}

// Loads those of the points l, l + step and so on that come before `end`.
template <class Body, int Count, class Index, class Args>
GPULAB_INLINE void load_some(typename Body::Point (&points)[Count], const Args& args, Index inner,
                             Index l, Index step, Index end, Index outer) {
#pragma unroll
  for (int u = 0; u < Count; ++u) {
    if (l + u * step < end) points[u] = Body::load(args, inner, l + u * step, outer);
  }
}

// NVRTC does not unroll a range-based loop over a long body, and then keeps the points in memory.
template <class Body, bool Interior, class Index, class Args>
GPULAB_INLINE void run_unrolled(const Args& args, Index first, Index step,
                                typename Body::Faults& faults) {
  typename Body::Point points[Body::kUnroll];
#pragma unroll
  for (int u = 0; u < Body::kUnroll; ++u)
    points[u] = Body::template load<Interior>(args, 0, first + u * step, 0);
#pragma unroll
  for (int u = 0; u < Body::kUnroll; ++u) Body::compute(args, points[u], faults);
#pragma unroll
  for (int u = 0; u < Body::kUnroll; ++u) Body::store(args, points[u]);
}

template <class Body, class Index, class Args>
GPULAB_INLINE void run_singly(const Args& args, Index first, Index step, Index end,
                              typename Body::Faults& faults) {
#pragma unroll 1
  for (; first < end; first += step) finish<Body>(args, Body::load(args, 0, first, 0), faults);
}

// Operands that are contiguous across the tile are read that way, and turned in shared memory.
template <class Body, class Index, class Args>
GPULAB_INLINE void run_tile(const Args& args, Index corner, Index across, Index height, Index width,
                            typename Body::Faults& faults) {
  constexpr int kHeight = Body::kTileHeight, kPoints = kHeight * kTileSide / kBlockThreads;
  __shared__ typename Body::Turned tile[kHeight][kTileSide + 1];
  constexpr int kRows = kBlockThreads / kTileSide, kColumns = kBlockThreads / kHeight;
  const int lane = threadIdx.x % kTileSide, row = threadIdx.x / kTileSide;
  typename Body::Turned read[kPoints];
#pragma unroll
  for (int u = 0, x = row; u < kPoints; ++u, x += kRows) {
    if (x < height && lane < width)
      read[u] = Body::turned_part(Body::load(args, 0, corner + x + lane * across, 0));
  }
#pragma unroll
  for (int u = 0; u < kPoints; ++u) tile[row + u * kRows][lane] = read[u];
  __syncthreads();
  constexpr int kUnroll = Body::kUnroll < kPoints ? Body::kUnroll : kPoints;
  const int x = threadIdx.x % kHeight;
#pragma unroll kUnroll
  for (int u = 0; u < kPoints; ++u) {
    const int y = threadIdx.x / kHeight + u * kColumns;
    if (x >= height || y >= width) break;
    typename Body::Point point = Body::load(args, 0, corner + x + y * across, 0);
    Body::set_turned_part(point, tile[x][y]);
    finish<Body>(args, point, faults);
  }
}

// Up to kUnroll points, `step` apart. A warp's threads call this together.
template <class Body, class Index, class Args>
GPULAB_INLINE void run_batch(const Args& args, Index first, Index step, Index end,
                             typename Body::Faults& faults) {
  const bool whole = first + (Body::kUnroll - 1) * step < end;
  // Away from the edges of a stencil's windows, no read needs a test.
  bool interior = Body::kHasInterior && whole;
  if constexpr (Body::kHasInterior) {
#pragma unroll
    for (int u = 0; u < Body::kUnroll; ++u) interior &= Body::is_interior(args, first + u * step);
    interior = __all_sync(~0u, interior);
    if (interior) run_unrolled<Body, true>(args, first, step, faults);
  }
  if (whole && !interior) run_unrolled<Body, false>(args, first, step, faults);
  if constexpr (Body::kUnroll > 1) {
    if (!whole) run_singly<Body>(args, first, step, end, faults);
  }
}

template <class Body, class Index, class Args>
GPULAB_INLINE void run_transposing(const Args& args, Index block, typename Body::Faults& faults) {
  const Geometry& g = args.geometry;
  const Index top =
      peel(block, g.tiles_down) * (g.cover == Cover::kTiles ? Body::kTileHeight : kBlockThreads);
  const Index left = peel(block, g.tiles_across) * kTileSide, between = peel(block, g.gap);
  const Index height = Index(g.height), width = Index(g.width), step = height * Index(g.gap.value);
  const Index corner = top + between * height + (left + block * width) * step;
  const Index first = corner + Index(threadIdx.x);
  if (g.cover == Cover::kTiles) {
    run_tile<Body>(args, corner, step, height - top, width - left, faults);
  } else if (top + Index(threadIdx.x) < height) {
    run_singly<Body>(args, first, step, first + (width - 1) * step + 1, faults);
  }
}

template <class Body, class Index, class Args>
GPULAB_INLINE void elementwise(const Args& args) {
  const Geometry& g = args.geometry;
  typename Body::Faults faults = {};
  Index block = g.backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
  if constexpr (Body::kMayTranspose) {
    if (g.cover >= Cover::kTiles) {
      run_transposing<Body>(args, block, faults);
      return Body::report(args, faults);
    }
  }
  Index first = block * (kBlockThreads * Body::kUnroll) + Index(threadIdx.x);
  Index step = kBlockThreads, end = Index(g.length);
  if (Body::kUnroll > 1 && g.cover == Cover::kSingles) {
    first = block * kBlockThreads + Index(threadIdx.x);
    end = min(end, first + 1);
  }
  int batches = 1;
  if (Body::kMayGoByColumns && g.cover == Cover::kColumns) {
    const Index row = peel(block, g.tiles_down) * kBlockThreads + Index(threadIdx.x);
    step = Index(g.height);
    first = row + block * Index(g.width) * step;
    batches = int(g.width) / Body::kUnroll;
    if (row >= step) end = 0;
  }
#pragma unroll 1
  for (; batches > 0; --batches, first += Body::kUnroll * step)
    run_batch<Body>(args, first, step, end, faults);
  Body::report(args, faults);
}

// A thread's share of a reduction or scan.
template <class Index>
struct Lane {
  GPULAB_INLINE Lane(const Geometry& g, bool scans, U32 block_index) {
    const int thread = threadIdx.x, x_bits = int(g.x_bits), group_bits = x_bits + int(g.y_bits);
    x_threads = 1 << x_bits;
    y_threads = 1 << int(g.y_bits);
    const int x = thread & (x_threads - 1);
    y = (thread >> x_bits) & (y_threads - 1);
    piece = Index(block_index) * (kBlockThreads >> group_bits) + (thread >> group_bits);
    const Index group = scans ? peel(piece, g.groups) : piece;
    if (!scans) piece = blockIdx.y;
    line = group * Index(g.x_used) + x;
    active = x < g.x_used && line < g.line_count && piece < g.pieces;
    outer = line;
    inner = peel(outer, g.inner);
  }

  int x_threads, y_threads, y;
  bool active;
  Index line, inner, outer, piece;
};

// Leaves the total over y in the threads with y == 0.
template <class Body, class Totals>
GPULAB_INLINE Totals merge_lanes(Totals totals, int x_threads, int y_threads, int y) {
  __shared__ Totals exchange[kBlockThreads];
  for (int rows = y_threads / 2; rows > 0; rows /= 2) {
    const int distance = rows * x_threads;
    Totals other;
    if (distance >= 32) {
      __syncthreads();
      exchange[threadIdx.x] = totals;
      __syncthreads();
      other = exchange[(threadIdx.x + distance) % kBlockThreads];
    } else {
      other = by_words(totals, [&](U32 word) { return __shfl_down_sync(~0u, word, distance); });
    }
    if (y < rows) totals = Body::merge(totals, other);
  }
  return totals;
}

// Reads what another block wrote, past this multiprocessor's cache.
template <class T>
GPULAB_INLINE T read_fresh(const T* from) {
  const volatile U32* word = reinterpret_cast<const volatile U32*>(from);
  return by_words(T{}, [&](U32) { return *word++; });
}

template <class Body, class Index, class Args>
GPULAB_INLINE void reduce(const Args& args) {
  using Totals = typename Body::Totals;
  constexpr int kUnroll = Body::kUnroll;
  const Geometry& g = args.geometry;
  const Lane<Index> lane(g, false, blockIdx.x);
  typename Body::Faults faults = {};
  Totals totals = Body::identity();
  if (lane.active) {
    // The pieces take turns along the line, so that together they sweep memory once.
    const Index step = lane.y_threads * Index(g.pieces), end = Index(g.length);
    Index l = lane.piece * lane.y_threads + lane.y;
#pragma unroll 1
    for (; l + (kUnroll - 1) * step < end; l += kUnroll * step) {
      typename Body::Point points[kUnroll];
#pragma unroll
      for (int u = 0; u < kUnroll; ++u)
        points[u] = Body::load(args, lane.inner, l + u * step, lane.outer);
#pragma unroll
      for (int u = 0; u < Body::kUnroll; ++u)
        totals = Body::merge(totals, Body::compute(args, points[u], faults));
#pragma unroll
      for (int u = 0; u < Body::kUnroll; ++u) Body::store(args, points[u]);
    }
    // Short lines are all tail, so its reads go together too, unless that makes the code long.
    constexpr int kTail = Body::kIsShort && kUnroll > 1 ? kUnroll - 1 : 1;
#pragma unroll 1
    for (; kUnroll > 1 && l < end; l += kTail * step) {
      typename Body::Point points[kTail];
      load_some<Body>(points, args, lane.inner, l, step, end, lane.outer);
#pragma unroll
      for (int u = 0; u < kTail; ++u) {
        if (l + u * step < end) totals = Body::merge(totals, finish<Body>(args, points[u], faults));
      }
    }
  }
  Body::report(args, faults);
  totals = merge_lanes<Body>(totals, lane.x_threads, lane.y_threads, lane.y);

  if (g.pieces > 1) {
    // Whichever block arrives last joins the pieces, always in the same order.
    __shared__ bool last;
    Totals* partials = static_cast<Totals*>(g.partials) + lane.line;
    if (lane.active && lane.y == 0) {
      partials[blockIdx.y * g.line_count] = totals;
      __threadfence();
    }
    __syncthreads();
    if (threadIdx.x == 0) last = atomicInc(g.arrivals + blockIdx.x, gridDim.y - 1) == gridDim.y - 1;
    __syncthreads();
    if (!last) return;
    __threadfence();
    totals = Body::identity();
#pragma unroll 4
    for (int piece = lane.y; lane.active && piece < int(g.pieces); piece += lane.y_threads) {
      totals = Body::merge(totals, read_fresh(partials + piece * g.line_count));
    }
    totals = merge_lanes<Body>(totals, lane.x_threads, lane.y_threads, lane.y);
  }
  if (lane.active && lane.y == 0) Body::write(args, lane.line, totals);
}
