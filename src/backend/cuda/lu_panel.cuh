#pragma once

#include "backend/cuda/lu_primitives.cuh"

// LU with partial pivoting of a tall panel, in one launch.
//
// The time goes into latency: every column needs the largest entry of all rows before the next can
// start. So each thread keeps one row of a strip of columns in registers, and rows never move: a
// thread only tracks the position that the exchanges have given its row. For each column, every
// block sends its best candidate to all others, and a warp without rows, the courier, waits for
// those and fetches the winning row while the other warps finish the previous column's update.
// After a strip, each block solves for the strip's rows of U and updates its own rows with them.
namespace gpulab::lu {

inline constexpr int kMaxPanelWidth = 128;
inline constexpr int kMaxBlocks = 160;
inline constexpr int kMaxClusterBlocks = 16;
inline constexpr uint32_t kNoRow = 0xffffffffU;

// Columns use the two halves in turn: no block can be more than one column ahead of another. In a
// cluster each block has a mailbox in its shared memory; otherwise all use one in device memory.
template <int kBlocks, int kRows>
struct Mailbox {
  Slot candidates[2][kBlocks];
  Slot rows[kRows][2][kWarp];
};
using DeviceMailbox = Mailbox<kMaxBlocks, kMaxBlocks>;

template <class T>
struct Panel {
  T* a;
  int64_t stride;
  int rows;
  int columns;
  int32_t* pivots;
  int pivot_base;
  uint32_t first_tag;
  DeviceMailbox* mailbox;
};

__device__ inline uint64_t to_bits(double x) { return __double_as_longlong(x); }
__device__ inline uint64_t to_bits(float x) { return uint64_t{__float_as_uint(x)} << 32; }
template <class T>
__device__ inline T from_bits(uint64_t bits) {
  if constexpr (sizeof(T) == sizeof(double)) {
    return __longlong_as_double(static_cast<long long>(bits));
  } else {
    return __uint_as_float(static_cast<unsigned>(bits >> 32));
  }
}

// The one lane with the largest magnitude, and of those the first row, as LAPACK chooses; as a
// mask.
__device__ inline unsigned best_lane(uint64_t bits, uint32_t row) {
  const unsigned key = row == kNoRow ? 0 : static_cast<unsigned>(bits >> 32) | 0x80000000U;
  const unsigned top = warp_max(key);
  bool best = key == top;
  const unsigned lanes = __ballot_sync(kAllLanes, best);
  if (__builtin_expect((lanes & (lanes - 1)) == 0, 1)) return lanes;
  if (top == 0) return 1;
  const unsigned low = best ? static_cast<unsigned>(bits) : 0;
  best &= low == warp_max(low);
  const unsigned earliness = best ? ~row : 0;
  return __ballot_sync(kAllLanes, earliness == warp_max(earliness));
}

__device__ inline int lane_of(unsigned mask) { return 31 - __clz(static_cast<int>(mask)); }

__device__ inline bool beats(const Message& x, const Message& y) {
  if (x.row == kNoRow || y.row == kNoRow) return y.row == kNoRow;
  return x.bits << 1 != y.bits << 1 ? x.bits << 1 > y.bits << 1 : x.row < y.row;
}

// A row of a strip is always rotated so that the current column comes first. The multipliers of
// earlier columns come round at the end.
template <class T, int kStrip>
struct PanelShared {
  struct Pivot {
    alignas(16) T row[kStrip + 4];  // with zeros for the multipliers, and after them
    alignas(16) T scale;            // keeps the reciprocal of a subnormal pivot finite
    T reciprocal;
    uint32_t position;
  };
  Mailbox<kMaxClusterBlocks, 1> mailbox;
  Message warp_candidates[kWarp];
  Pivot pivot[2];
  alignas(16) T outgoing[kStrip];
  // The strip's pivot rows, by columns. This array and the last are padded against bank conflicts.
  alignas(16) T lower[kStrip][kStrip + Pack<T>::kSize];
  uint32_t pivot_home[kMaxPanelWidth];  // where each pivot row lies in memory
  // The rows of U to the right of the latest strip.
  Pack<T> upper[(kMaxPanelWidth - kStrip) / Pack<T>::kSize][kStrip + 1];
};

template <class T, int kStrip, bool kCluster>
class PanelBlock {
 public:
  __device__ explicit PanelBlock(const Panel<T>& panel)
      : panel_(panel),
        shared_(dynamic_shared<PanelShared<T, kStrip>>()),
        lane_(threadIdx.x % kWarp),
        warp_(warp_index()),
        row_threads_(blockDim.x - kWarp),
        home_(blockIdx.x * row_threads_ + threadIdx.x),
        position_(!is_courier() && home_ < panel.rows ? home_ : kNoRow) {}

  __device__ void factor() {
    if constexpr (kCluster) {
      constexpr int kSlotCount = sizeof(shared_.mailbox) / sizeof(Slot);
      auto* slots = reinterpret_cast<Slot*>(&shared_.mailbox);
      for (int i = threadIdx.x; i < kSlotCount; i += blockDim.x) {
        slots[i].initialize(panel_.first_tag - 1);
      }
      wait_for_cluster();
    }
    if (threadIdx.x < kWarp) shared_.warp_candidates[threadIdx.x].row = kNoRow;
    __syncthreads();
    for (int start = 0; start < panel_.columns; start += kStrip) {
      const int width = min(kStrip, panel_.columns - start);
      if (is_courier()) {
        deliver_pivots(start, width);
      } else {
        eliminate(start, width);
      }
      __syncthreads();
      // Only now have all blocks read the entries that the previous rows of U replace.
      if (start > 0) store_upper(start - kStrip);
      if (start + kStrip >= panel_.columns) break;
      __syncthreads();
      solve_upper(start);
      __syncthreads();
      if constexpr (kHasDoubleMma && sizeof(T) == sizeof(double) && kStrip == kWarp) {
        if (!is_courier()) update_warp(start);
      } else if (position_ != kNoRow) {
        update_row(start);
      }
      // A block that has our next candidate may read these updates. Any warp may send it, and a
      // thread's fence releases only the writes that are ordered before that fence.
      __syncthreads();
      fence();
    }
    if constexpr (kCluster) wait_for_cluster();
  }

 private:
  static constexpr int kCandidatesReady = 1;
  static constexpr int kPivotReady = 2;
  static constexpr int kPack = Pack<T>::kSize;

  __device__ bool is_courier() const { return warp_ * kWarp == row_threads_; }
  __device__ T* entry(uint32_t row, int column) const {
    return panel_.a + column * panel_.stride + row;
  }
  __device__ T& upper(int row, int column) const {
    return shared_.upper[(column - kStrip) / kPack][row].at[column % kPack];
  }
  __device__ Slot* row_of(int block, int column) const {
    if constexpr (kCluster) return in_block(shared_.mailbox.rows[0][column & 1], block);
    return panel_.mailbox->rows[block][column & 1];
  }

  // The row threads' side of a strip. Only `head`, the current column, is on the critical path;
  // `tail` gets each update one column late, while the candidates travel.
  __device__ void eliminate(int start, int width) {
    T tail[kStrip - 1];
    const int present = position_ == kNoRow ? 0 : width;
    const T* source = entry(home_, start);
    T head = present > 0 ? __ldcg(source) : T{0};
#pragma unroll
    for (int k = 1; k < kStrip; ++k) {
      source += panel_.stride;
      tail[k - 1] = k < present ? __ldcg(source) : T{0};
    }
    T multiplier = 0;
    if (threadIdx.x < kStrip + 4) shared_.pivot[1].row[threadIdx.x] = 0;

    // Where this lane sends the block's candidates, if anywhere.
    Slot* outbox = kCluster ? in_block(shared_.mailbox.candidates[0], lane_ % gridDim.x)
                            : panel_.mailbox->candidates[0];
    outbox = lane_ < (kCluster ? gridDim.x : 1) ? outbox + blockIdx.x : nullptr;
    T* stored = entry(home_, start - 1);

#pragma unroll 1
    for (int column = start; column < start + width; ++column) {
      const T* late = shared_.pivot[(column + 1) & 1].row;
      offer(column, outbox, head, tail, multiplier, late);
      if (position_ != kNoRow && column > start) __stcg(stored, multiplier);
      stored += panel_.stride;
      const T next = fma(-multiplier, late[2], tail[0]);
#pragma unroll
      for (int k = 0; k < kStrip - 3; ++k) tail[k] = fma(-multiplier, late[k + 3], tail[k + 1]);
      tail[kStrip - 3] = tail[kStrip - 2];

      wait_at<kPivotReady>(blockDim.x);
      const auto& pivot = shared_.pivot[column & 1];
      multiplier = head * pivot.scale * pivot.reciprocal;
      head = fma(-multiplier, pivot.row[1], next);
      tail[kStrip - 2] = multiplier;
      const uint32_t taken = pivot.position;
      position_ = position_ == taken ? kNoRow : position_ == column ? taken : position_;
    }
    if (position_ != kNoRow) __stcg(stored, multiplier);
  }

  // Finds the block's best row. Its warp sends the candidate to every block and posts the row.
  __device__ void offer(int column, Slot* outbox, T head, const T (&tail)[kStrip - 1], T multiplier,
                        const T* late) {
    const uint32_t tag = panel_.first_tag + column;
    const unsigned owner = best_lane(to_bits(head), position_);
    if (owner == 1U << lane_) shared_.warp_candidates[warp_] = {to_bits(head), position_, tag};
    wait_at<kCandidatesReady>(row_threads_);
    const Message rival = shared_.warp_candidates[lane_];
    const Message best = shared_.warp_candidates[warp_];
    if (best_lane(rival.bits, rival.row) != 1U << warp_) return;

    if (outbox) send(outbox + (column & 1) * (kCluster ? kMaxClusterBlocks : kMaxBlocks), best);
    if (owner == 1U << lane_) {
#pragma unroll
      for (int k = 0; k < kStrip - 1; ++k) shared_.outgoing[k] = tail[k];
      shared_.outgoing[kStrip - 1] = multiplier;
    }
    __syncwarp();
    const int k = lane_ % kStrip;
    const T updated =
        fma(-shared_.outgoing[kStrip - 1], late[k + 1], shared_.outgoing[max(k - 1, 0)]);
    send(row_of(blockIdx.x, column) + k,
         {k == 0 ? best.bits : to_bits(updated), home_ - lane_ + lane_of(owner), tag});
  }

  // Waits for every block's candidate. Each lane returns the best of those that it read, with the
  // sender in place of the tag.
  template <int kRounds>
  __device__ Message receive(int column) const {
    const uint32_t tag = panel_.first_tag + column;
    Message received[kRounds];
    for (bool complete = false; !complete;) {
#pragma unroll
      for (int round = 0; round < kRounds; ++round) {
        const int block = min(round * kWarp + lane_, static_cast<int>(gridDim.x) - 1);
        received[round] = kCluster ? peek<true>(shared_.mailbox.candidates[column & 1] + block, tag)
                                   : peek(panel_.mailbox->candidates[column & 1] + block, tag);
      }
      bool arrived = true;
#pragma unroll
      for (int round = 0; round < kRounds; ++round) arrived &= received[round].tag == tag;
      complete = __all_sync(kAllLanes, arrived);
    }
    Message best;
#pragma unroll
    for (int round = 0; round < kRounds; ++round) {
      const uint32_t block = round * kWarp + lane_;
      const Message next = {received[round].bits, block < gridDim.x ? received[round].row : kNoRow,
                            block};
      if (round == 0 || beats(next, best)) best = next;
    }
    return best;
  }

  // The courier's side of a strip.
  __device__ void deliver_pivots(int start, int width) {
    constexpr T kSmallestNormal = sizeof(T) == sizeof(double) ? 0x1p-1022 : 0x1p-126;
    if (start == 0 && lane_ < 4) shared_.pivot[0].row[kStrip + lane_] = 0;
    const int k = lane_ % kStrip;
    const bool few_blocks = kCluster || gridDim.x <= kWarp;
#pragma unroll 1
    for (int j = 0; j < width; ++j) {
      const int column = start + j;
      const Message own = few_blocks ? receive<1>(column) : receive<kMaxBlocks / kWarp>(column);
      const int winner = lane_of(best_lane(own.bits, own.row));
      const int sender = few_blocks ? winner : __shfl_sync(kAllLanes, own.tag, winner);
      const Slot* source = row_of(sender, column) + k;
      const uint32_t tag = panel_.first_tag + column;
      Message element = peek(source, tag);
      auto& pivot = shared_.pivot[column & 1];
      if (lane_ == winner) {
        // Below a zero pivot all entries are zero, and stay as they are.
        const T value = from_bits<T>(own.bits);
        const T scale = fabs(value) < kSmallestNormal ? T{0x1p60} : T{1};
        pivot.scale = scale;
        pivot.reciprocal = T{1} / (value == 0 ? scale : value * scale);
        pivot.position = own.row;
      }
      while (!__all_sync(kAllLanes, element.tag == tag)) element = peek(source, tag);
      const T x = from_bits<T>(element.bits);
      pivot.row[k] = j + k < kStrip ? x : T{0};
      arrive_at<kPivotReady>(blockDim.x);

      // Every block has now finished the previous strip's update, which solve_upper will read.
      if (j == 0 && start > 0) fence();
      shared_.lower[(j + k) % kStrip][j] = x;
      shared_.pivot_home[column] = element.row;
      if (blockIdx.x != 0) continue;
      if (j + lane_ < width) __stcg(entry(element.row, column + lane_), x);
      if (lane_ == winner) panel_.pivots[column] = panel_.pivot_base + own.row;
    }
  }

  __device__ void solve_upper(int start) {
    for (int column = start + kStrip + threadIdx.x; column < panel_.columns; column += blockDim.x) {
      const T* source = entry(0, column);
      T x[kStrip];
#pragma unroll
      for (int i = 0; i < kStrip; ++i) x[i] = __ldcg(source + shared_.pivot_home[start + i]);
#pragma unroll
      for (int j = 0; j < kStrip; ++j) {
        upper(j, column) = x[j];
#pragma unroll
        for (int i = j + 1; i < kStrip; ++i) x[i] = fma(-shared_.lower[j][i], x[j], x[i]);
      }
    }
  }

  __device__ void store_upper(int start) {
    for (int i = blockIdx.x; i < kStrip; i += gridDim.x) {
      for (int column = start + kStrip + threadIdx.x; column < panel_.columns;
           column += blockDim.x) {
        __stcg(entry(shared_.pivot_home[start + i], column), upper(i, column));
      }
    }
  }

  __device__ void update_row(int start) {
    constexpr int kGroup = kStrip / 4;
    const T* source = entry(home_, start);
    T multipliers[kStrip];
#pragma unroll
    for (int i = 0; i < kStrip; ++i, source += panel_.stride) multipliers[i] = __ldcg(source);
    T ahead[kGroup];
    const auto fetch = [&](int first) {
#pragma unroll
      for (int c = 0; c < kGroup; ++c, source += panel_.stride) {
        if (first + c < panel_.columns) ahead[c] = __ldcg(source);
      }
    };
    fetch(start + kStrip);
    T* target = entry(home_, start + kStrip);
#pragma unroll 1
    for (int first = start + kStrip; first < panel_.columns; first += kGroup) {
      T x[kGroup];
#pragma unroll
      for (int c = 0; c < kGroup; ++c) x[c] = ahead[c];
      fetch(first + kGroup);
      const auto* packs = &shared_.upper[(first - kStrip) / kPack];
#pragma unroll
      for (int i = 0; i < kStrip; ++i) {
#pragma unroll
        for (int c = 0; c < kGroup; ++c) {
          x[c] = fma(-multipliers[i], packs[c / kPack][i].at[c % kPack], x[c]);
        }
      }
#pragma unroll
      for (int c = 0; c < kGroup; ++c, target += panel_.stride) {
        if (first + c < panel_.columns) __stcg(target, x[c]);
      }
    }
  }

  // The same for a warp's 32 rows at once, on the tensor cores. A lane holds every eighth row of
  // two columns in eight. What it computes for rows and columns that do not exist is not stored.
  __device__ void update_warp(int start) {
    constexpr int kTile = 8;
    const unsigned live = __ballot_sync(kAllLanes, position_ != kNoRow) >> lane_ / 4;
    const auto is_live = [&](int r) { return (live >> kTile * r & 1) != 0; };
    const uint32_t row = home_ - lane_ + lane_ / 4;
    const int64_t stride = panel_.stride;
    __syncwarp();

    T multipliers[kStrip / 4][4] = {};
    const T* source = entry(row, start + lane_ % 4);
#pragma unroll
    for (int k = 0; k < kStrip / 4; ++k, source += 4 * stride) {
#pragma unroll
      for (int r = 0; r < 4; ++r) {
        if (is_live(r)) multipliers[k][r] = __ldcg(source + kTile * r);
      }
    }
    int column = start + kStrip + 2 * (lane_ % 4);
    T* pair = entry(row, column);
    const auto each_entry = [&](T* place, int first, const auto& body) {
#pragma unroll
      for (int c = 0; c < 2; ++c, place += stride) {
#pragma unroll
        for (int r = 0; r < 4; ++r) {
          if (is_live(r) & (first + c < panel_.columns)) body(r, c, place + kTile * r);
        }
      }
    };
    T ahead[4][2] = {};
    const auto fetch = [&](int r, int c, const T* place) { ahead[r][c] = __ldcg(place); };
    each_entry(pair, column, fetch);
    const T* u = &upper(lane_ % 4, start + kStrip + lane_ / 4);
#pragma unroll 1
    for (int first = start + kStrip; first < panel_.columns; first += kTile) {
      T x[2][2][2];
#pragma unroll
      for (int i = 0; i < kTile; ++i) x[i / 4][i / 2 % 2][i % 2] = ahead[i / 2][i % 2];
      each_entry(pair + kTile * stride, column + kTile, fetch);
#pragma unroll
      for (int k = 0; k < kStrip / 4; ++k) {
        multiply_tile(x[0], multipliers[k][0], multipliers[k][1], -u[4 * k * kPack]);
        multiply_tile(x[1], multipliers[k][2], multipliers[k][3], -u[4 * k * kPack]);
      }
      each_entry(pair, column, [&](int r, int c, T* place) { __stcg(place, x[r / 2][r % 2][c]); });
      pair += kTile * stride;
      column += kTile;
      u += kTile * (kStrip + 1);
    }
  }

  const Panel<T>& panel_;
  PanelShared<T, kStrip>& shared_;
  const int lane_;
  const int warp_;
  const int row_threads_;
  const uint32_t home_;  // where this thread's row lies in memory
  uint32_t position_;    // where the exchanges have put it; kNoRow once it has been a pivot
};

// All blocks must be resident at once. The panel's rows are left where they were.
template <class T, int kStrip, int kThreads, bool kCluster>
__global__ void __launch_bounds__(kThreads, 1) factor_panel(const Panel<T> panel) {
  PanelBlock<T, kStrip, kCluster>(panel).factor();
}

}  // namespace gpulab::lu
