// The loops around a Body that accumulates or compacts, read by NVRTC as text after schedules.cuh.

// Shared memory adds 32 bits natively, and mostly the upper half does not change. A table of sums
// has all its lower halves first, so that they lie in all banks.
GPULAB_INLINE void add_in_halves(int index, int size, U64 value) {
  U32* halves = reinterpret_cast<U32*>(held_bytes) + index;
  const U32 low = U32(value), high = U32(value >> 32) + (atomicAdd(halves, low) > ~low);
  if (high) atomicAdd(halves + size, high);
}

template <bool Adds>
GPULAB_INLINE void join(U64* total, U64 value) {
  Adds ? atomicAdd(total, value) : atomicMax(total, value);
}

template <bool Adds>
GPULAB_INLINE void join_at(const Geometry& g, U64* table, I64 index, U64 value) {
  if (index < 0) return;
  if (!g.table_size) return join<Adds>(table + index, value);
  U64* total = reinterpret_cast<U64*>(held_bytes) + int(index);
  if constexpr (Adds) {
    add_in_halves(int(index), int(g.table_size), value);
  } else if (value > *static_cast<volatile U64*>(total)) {
    atomicMax(total, value);
  }
}

// A block joins its values in a table of its own, if that is small, and then joins the tables.
template <class Body, class Index, class Args>
GPULAB_INLINE void accumulate(const Args& args) {
  constexpr int kRun = kBlockThreads * Body::kUnroll;
  U64* own = reinterpret_cast<U64*>(held_bytes);
  const int size = int(args.geometry.table_size);
  for (int k = threadIdx.x; k < size; k += kBlockThreads) own[k] = 0;
  __syncthreads();
  typename Body::Faults faults = {};
  const Index end = Index(args.geometry.length);
  Index first = Index(blockIdx.x) * kRun + Index(threadIdx.x);
#pragma unroll 1
  for (; first + kRun - kBlockThreads < end; first += Index(gridDim.x) * kRun)
    run_unrolled<Body, false>(args, first, Index(kBlockThreads), faults);
  run_singly<Body>(args, first, Index(kBlockThreads), end, faults);
  Body::report(args, faults);
  __syncthreads();
  for (int k = threadIdx.x; k < size; k += kBlockThreads) {
    const U32* halves = reinterpret_cast<U32*>(held_bytes) + k;
    const U64 total = Body::kAdds ? halves[0] | U64(halves[size]) << 32 : own[k];
    if (total) Body::write(args, k, {total});
  }
}

// A warp packs the chosen values of one run of points.
template <class Body, class Index, class Args>
GPULAB_INLINE void compact(const Args& args) {
  constexpr int kUnroll = Body::kUnroll;
  const int lane = threadIdx.x % 32;
  const Index run = Index(blockIdx.x) * (kBlockThreads / 32) + Index(threadIdx.x / 32);
  const Index begin = run * Body::kRun, end = min(begin + Body::kRun, Index(args.geometry.length));
  Index next = run > 0 && begin < end ? Index(Body::chosen_up_to(args)[run - 1]) : 0;
  typename Body::Faults faults = {};
#pragma unroll 1
  for (Index l = begin + lane; l - lane < end; l += 32 * kUnroll) {
    typename Body::Point points[kUnroll];
    load_some<Body>(points, args, Index(0), l, Index(32), end, Index(0));
#pragma unroll
    for (int u = 0; u < kUnroll; ++u) {
      typename Body::Totals result = {};
      if (l + 32 * u < end) result = Body::compute(args, points[u], faults);
      const U32 chosen = __ballot_sync(~0u, result.chosen);
      if (result.chosen) Body::write(args, next + __popc(chosen & ((1u << lane) - 1)), result);
      next += __popc(chosen);
    }
  }
  Body::report(args, faults);
}
