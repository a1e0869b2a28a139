// The loop around a Body that scans, read by NVRTC as text after schedules.cuh. Memory is read and
// written once, and the order of the sums follows from the geometry alone.

// Extends a scan by one value from each y thread. Those threads fill a warp, or there is one.
template <class Body, class Totals>
GPULAB_INLINE Totals scan_step(Totals value, Totals& carry, int x_threads, int y_threads) {
  if (y_threads == 1) return carry = Body::merge(carry, value);
  const int lane = threadIdx.x % 32;
#pragma unroll
  for (int distance = 1; distance < 32; distance *= 2) {
    const Totals other =
        by_words(value, [&](U32 word) { return __shfl_up_sync(~0u, word, distance); });
    if (distance >= x_threads && lane >= distance) value = Body::merge(other, value);
  }
  value = Body::merge(carry, value);
  carry =
      by_words(value, [&](U32 word) { return __shfl_sync(~0u, word, lane | (32 - x_threads)); });
  return value;
}

// A total on its way between blocks. Each word carries its own flag, so no fence is needed.
template <class Totals>
struct Message {
  GPULAB_INLINE void send(const Totals& totals) {
    volatile U64* next = words;
    by_words(totals, [&](U32 word) {
      *next++ = word | U64(1) << 32;
      return word;
    });
  }
  GPULAB_INLINE Totals await() const {
    for (;;) {
      const volatile U64* next = words;
      U64 flags = ~U64(0);
      const Totals totals = by_words(Totals{}, [&](U32) {
        const U64 word = *next++;
        flags &= word;
        return U32(word);
      });
      if (flags >> 32) return totals;
    }
  }

  U64 words[sizeof(Totals) / 4];
};

// CUDA starts blocks in no specified order. Blocks that wait for each other are numbered in the
// order in which they start, so that none waits for a block that is not resident. The last
// increment resets the counter to zero.
__shared__ U32 start_order;
GPULAB_INLINE void acquire_block_index(const Geometry& g) {
  if (g.pieces == 1) return;
  if (threadIdx.x == 0) start_order = atomicInc(g.arrivals, gridDim.x - 1);
  __syncthreads();
}
template <class Index>
GPULAB_INLINE Lane<Index> get_scan_lane(const Geometry& g) {
  return Lane<Index>(g, true, g.pieces == 1 ? blockIdx.x : start_order);
}

// The total of a line's earlier pieces, in the threads with y == 0. Pieces form runs. The last of a
// run sends the total up to its end, and the others only their own, so few wait in a chain. Earlier
// pieces belong to blocks that were started earlier.
template <class Body, class Index, class Totals>
GPULAB_INLINE Totals earlier_pieces(const Geometry& g, const Lane<Index>& lane, const Totals& own) {
  auto* messages = static_cast<Message<Totals>*>(g.partials) + lane.line;
  const Index place = lane.piece & Index(g.run_length - 1);
  const bool sends = lane.active && lane.y == 0, ends_run = place == g.run_length - 1;
  if (sends && !ends_run) messages[lane.piece * g.line_count].send(own);
  Totals totals = Body::identity();
  const Index first = max(lane.piece - place - 1, Index(0));
  for (Index piece = lane.piece - 1 - lane.y; lane.active && piece >= first;
       piece -= lane.y_threads) {
    totals = Body::merge(totals, messages[piece * g.line_count].await());
  }
  totals = merge_lanes<Body>(totals, lane.x_threads, lane.y_threads, lane.y);
  if (sends && ends_run) messages[lane.piece * g.line_count].send(Body::merge(totals, own));
  return totals;
}

// The total of all that comes before a warp's part of a piece.
template <class Body, class Index, class Totals>
GPULAB_INLINE Totals before_warp(const Geometry& g, const Lane<Index>& lane, const Totals& own) {
  constexpr int kWarps = kBlockThreads / 32;
  __shared__ Totals parts[kWarps + 1][32];
  const int warp = threadIdx.x / 32, x = threadIdx.x & (lane.x_threads - 1);
  parts[warp][threadIdx.x % 32] = own;
  __syncthreads();
  Totals before = Body::identity(), piece = before;
#pragma unroll
  for (int other = 0; other < kWarps; ++other) {
    if (other == warp) before = piece;
    piece = Body::merge(piece, parts[other][x]);
  }
  if (g.pieces == 1) return before;
  const Totals earlier = earlier_pieces<Body>(g, lane, piece);
  if (lane.y == 0) parts[kWarps][x] = earlier;
  __syncthreads();
  return Body::merge(parts[kWarps][x], before);
}

// Either a thread or a warp runs along a whole line, or a block takes one piece of it. Each warp
// then holds its part in shared memory until the total before it is known.
template <class Body, class Index, class Args>
GPULAB_INLINE void scan(const Args& args) {
  using Totals = typename Body::Totals;
  constexpr int kUnroll = Body::kUnroll;
  const Geometry& g = args.geometry;
  acquire_block_index(g);
  const Lane<Index> lane = get_scan_lane<Index>(g);
  const int held_count = int(g.held_by_thread);
  const Index step = min(lane.y_threads, 32 / lane.x_threads), y = lane.y & (step - 1);
  const Index begin = (lane.piece * lane.y_threads + lane.y - y) * held_count;
  const Index stop = held_count ? min(begin + held_count * step, Index(g.length)) : Index(g.length);
  const Index end = lane.active ? stop : 0, inner = Index(g.inner.value);
  const Index line_start = lane.active ? lane.inner + inner * Index(g.length) * lane.outer : 0;
  Totals* held = reinterpret_cast<Totals*>(held_bytes) + threadIdx.x;
  Totals carry = Body::identity();
  typename Body::Faults faults = {};
  typename Body::Point points[kUnroll];
  load_some<Body>(points, args, lane.inner, begin + y, step, end, lane.outer);
#pragma unroll 1
  for (Index l = begin + y, k = 0; l - y < stop; l += kUnroll * step, k += kUnroll) {
    Totals values[kUnroll];
#pragma unroll
    for (int u = 0; u < kUnroll; ++u)
      values[u] = l + u * step < end ? finish<Body>(args, points[u], faults) : Body::identity();
    // The next points are on their way while these are scanned.
    load_some<Body>(points, args, lane.inner, l + kUnroll * step, step, end, lane.outer);
    const auto scanned = [&](int u) {
      return scan_step<Body>(values[u], carry, lane.x_threads, step);
    };
    if (held_count) {
#pragma unroll
      for (int u = 0; u < kUnroll; ++u) {
        const Totals value = scanned(u);
        if (k + u < held_count) held[(k + u) * kBlockThreads] = value;
      }
      continue;
    }
#pragma unroll
    for (int u = 0; u < kUnroll; ++u) {
      const Totals value = scanned(u);
      if (l + u * step < end) Body::write(args, line_start + inner * (l + u * step), value);
    }
  }
  Body::report(args, faults);
  if (!held_count) return;
  // Computing the lane again saves registers in the loop above.
  const Totals before = before_warp<Body>(g, get_scan_lane<Index>(g), carry);
#pragma unroll 4
  for (Index l = begin + y; l < end; l += step, held += kBlockThreads)
    Body::write(args, line_start + inner * l, Body::merge(before, *held));
}
