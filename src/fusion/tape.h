#pragma once

#include <array>
#include <vector>

#include "fusion/node.h"

namespace gpulab::fusion {

// The pending nodes in the order they were made, and when to run them.
class Tape {
 public:
  // Runs a prefix if the tape is full. Call before making a node.
  void make_room() {
    if (nodes_.size() >= limit_ && hold_count_ == 0) run_prefix();
  }
  // Takes a new node whose inputs are set but not yet counted as used. Returns an equal pending
  // node instead, if there is one.
  Ref append(Node* node);
  void remove(Node* node) noexcept;

  // Stores `node` and calls `read`. Whatever else is pending and held is launched after that, or
  // when `read` asks for it, and so runs while the caller's program goes on.
  using Reader = std::function<void(const std::function<void()>& launch_rest)>;
  void store(Node* node, const Reader& read = nullptr);
  // Stores every held node, even those that are cheaper to recompute.
  void store_all();
  // Keeps uploads from piling up behind pending work.
  void before_upload(size_t bytes);

  // While it lives, nothing runs unless it is read. For a few nodes that must stay pending
  // together.
  class Hold {
   public:
    explicit Hold(Tape& tape) : tape_(tape) {
      tape.make_room();
      ++tape.hold_count_;
    }
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;
    ~Hold() { --tape_.hold_count_; }

   private:
    Tape& tape_;
  };

  // May have holes.
  const std::vector<Node*>& nodes() const { return nodes_; }

 private:
  // Long enough to fuse across passes of a loop, short enough to compile quickly.
  static constexpr size_t kLength = 384;

  // After a wait the device is idle, so a heavy loop gets an earlier first cut.
  static constexpr size_t kFirstLength = 128;

  class Run;
  void run_prefix();
  bool is_heavy_loop() const;
  size_t choose_cut(size_t length);
  void run(size_t cut, bool keep_cheap);
  void begin_afresh();
  void close_holes(size_t cut);

  std::vector<Node*> nodes_;
  int last_cut_ = -1;     // its history_rank
  size_t survivors_ = 0;  // leading nodes that an earlier run left pending
  size_t limit_ = kFirstLength;
  int hold_count_ = 0;
  size_t uploaded_bytes_ = 0;
  uint64_t history_ = 0;
  std::array<Node*, 1024> buckets_ = {};
};

Tape& tape();

}  // namespace gpulab::fusion
