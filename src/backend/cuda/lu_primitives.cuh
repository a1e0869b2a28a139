#pragma once

#include <cuda_runtime.h>

#include <cstdint>

// The machine-level operations that the panel kernel is built from.
namespace gpulab::lu {

inline constexpr int kWarp = 32;
inline constexpr unsigned kAllLanes = 0xffffffffU;

// Values that are read from shared memory together.
template <class T>
struct alignas(16) Pack {
  static constexpr int kSize = 16 / sizeof(T);
  T at[kSize];
};

// What blocks send each other. A reader that sees the expected tag has the other fields too,
// without a fence.
struct alignas(16) Message {
  uint64_t bits;  // a double, or a float in the upper half
  uint32_t row;
  uint32_t tag;
};

// The PTX memory model makes a scalar access atomic, but not a vector access. A Slot holds a
// Message in memory that other blocks access: as one 128-bit scalar where PTX has that type.
#if __CUDA_ARCH__ >= 700 && CUDART_VERSION >= 12030

struct alignas(16) Slot {
  Message message;
  // Only before other blocks access the slot.
  __device__ void initialize(uint32_t tag) { message.tag = tag; }
};

__device__ inline void send(Slot* to, const Message& message) {
  const uint64_t rest = uint64_t{message.tag} << 32 | message.row;
  asm volatile("{ .reg .b128 m; mov.b128 m, {%1, %2}; st.relaxed.gpu.b128 [%0], m; }" ::"l"(to),
               "l"(message.bits), "l"(rest));
}

// `kShared` says that `from` is in this block's shared memory.
template <bool kShared = false>
__device__ inline Message peek(const Slot* from, uint32_t /*expected_tag*/) {
  uint64_t bits;
  uint64_t rest;
  if constexpr (kShared) {
    asm volatile("{ .reg .b128 m; ld.relaxed.gpu.shared.b128 m, [%2]; mov.b128 {%0, %1}, m; }"
                 : "=l"(bits), "=l"(rest)
                 : "r"(static_cast<unsigned>(__cvta_generic_to_shared(from))));
  } else {
    asm volatile("{ .reg .b128 m; ld.relaxed.gpu.b128 m, [%2]; mov.b128 {%0, %1}, m; }"
                 : "=l"(bits), "=l"(rest)
                 : "l"(from));
  }
  return {bits, static_cast<uint32_t>(rest), static_cast<uint32_t>(rest >> 32)};
}

#else

// Each 64-bit word has a copy of the tag in its upper half. The host sees this larger layout, so
// the memory that it allocates is sufficient for both.
struct alignas(16) Slot {
  uint64_t low, high, row;
  __device__ void initialize(uint32_t tag) { low = high = row = uint64_t{tag} << 32; }
};

__device__ inline void send(Slot* to, const Message& message) {
  const uint64_t tag = uint64_t{message.tag} << 32;
  volatile Slot* slot = to;
  slot->low = tag | static_cast<uint32_t>(message.bits);
  slot->high = tag | message.bits >> 32;
  slot->row = tag | message.row;
}

// The result has `expected_tag` only if all three words do.
template <bool kShared = false>
__device__ inline Message peek(const Slot* from, uint32_t expected_tag) {
  const volatile Slot* slot = from;
  const uint64_t low = slot->low;
  const uint64_t high = slot->high;
  const uint64_t row = slot->row;
  const bool is_complete =
      low >> 32 == expected_tag && high >> 32 == expected_tag && row >> 32 == expected_tag;
  return {high << 32 | static_cast<uint32_t>(low), static_cast<uint32_t>(row),
          is_complete ? expected_tag : ~expected_tag};
}

#endif

// Orders plain accesses to device memory with the messages before or after them.
__device__ inline void fence() {
#if __CUDA_ARCH__ >= 700
  asm volatile("fence.acq_rel.gpu;" ::: "memory");
#else
  __threadfence();
#endif
}

// The compiler then knows that a branch on it keeps the warp together.
__device__ inline int warp_index() { return __shfl_sync(kAllLanes, threadIdx.x / kWarp, 0); }

// Barriers that may be reached from different places in the code, by `threads` in all.
template <int kName>
__device__ inline void wait_at(int threads) {
  asm volatile("bar.sync %0, %1;" ::"n"(kName), "r"(threads) : "memory");
}
template <int kName>
__device__ inline void arrive_at(int threads) {
  asm volatile("bar.arrive %0, %1;" ::"n"(kName), "r"(threads) : "memory");
}

__device__ inline unsigned warp_max(unsigned value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(kAllLanes, value);
#else
  for (int step = kWarp / 2; step > 0; step /= 2) {
    value = max(value, __shfl_xor_sync(kAllLanes, value, step));
  }
  return value;
#endif
}

// The place in another block of the cluster that matches `ours`, in shared memory.
__device__ inline Slot* in_block(Slot* ours, [[maybe_unused]] int block) {
#if __CUDA_ARCH__ >= 900
  return static_cast<Slot*>(__cluster_map_shared_rank(ours, block));
#else
  return ours;
#endif
}

__device__ inline void wait_for_cluster() {
#if __CUDA_ARCH__ >= 900
  __cluster_barrier_arrive();
  __cluster_barrier_wait();
#endif
}

#if __CUDA_ARCH__ >= 900
inline constexpr bool kHasDoubleMma = true;
#else
inline constexpr bool kHasDoubleMma = false;
#endif

// c += a * b on the tensor cores, for 16 x 4 times 4 x 8. With g = lane / 4 and t = lane % 4, a
// lane holds a(g, t), a(g + 8, t), b(t, g), and columns 2t and 2t + 1 of c's rows g and g + 8.
__device__ inline void multiply_tile(double (&c)[2][2], double a_low, double a_high, double b) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, "
      "{%0, %1, %2, %3};"
      : "+d"(c[0][0]), "+d"(c[0][1]), "+d"(c[1][0]), "+d"(c[1][1])
      : "d"(a_low), "d"(a_high), "d"(b));
#endif
}

template <class T>
__device__ inline T& dynamic_shared() {
  extern __shared__ __align__(16) unsigned char memory[];
  return *reinterpret_cast<T*>(memory);
}

}  // namespace gpulab::lu
