#pragma once

// The graph of pending work. A node's value never changes; storing it drops its inputs.
// Nothing in this layer is thread-safe.

#include <functional>
#include <memory>
#include <span>
#include <variant>

#include "backend/device.h"
#include "fusion/faults.h"
#include "fusion/mapping.h"

namespace gpulab::fusion {

enum class Kind : uint8_t {
  Free,
  Invalid,  // since the device was reset
  Stored,
  Constant,
  Iota,  // each element's number, from 0

  // These can be computed at any element within another kernel. An input of one element, or a
  // constant, stands for all elements.
  Map,      // op(inputs...)
  Cast,     // inputs[0] as `type`
  Require,  // inputs[0]; NaN or 0, and `fault`, where inputs[1] is true
  View,     // inputs[0] through a Mapping
  Overlay,  // inputs[1] through a Window, and inputs[0] outside it
  Stencil,  // inputs[0] convolved with inputs[1]
  Gather,   // inputs[0] at inputs[1]

  // This can be computed within a kernel over its own Lines, at each point's own element.
  Fourier,  // inputs[0] transformed along Lines::length; inversely with Op::Conj

  // These are stored before anything reads them.
  Reduce,
  ArgReduce,
  Scan,
  Assign,          // inputs[0], with each later input written to its one of the Regions
  Scatter,         // inputs[0], with inputs[1] written at inputs[2]
  ScatterInOrder,  // the same, one element after another
  Accumulate,      // the same, joined with op, and so on for further pairs of inputs
  Compact,         // inputs[0] where inputs[1] is true; inputs[2] is ir::Output::counts
  Concat,          // the inputs, joined along Lines::length
  Call,            // one result of a library routine
};

constexpr bool is_pending(Kind kind) { return kind >= Kind::Map; }
constexpr bool needs_storing(Kind kind) { return kind >= Kind::Reduce; }
constexpr bool works_on_lines(Kind kind) { return kind >= Kind::Reduce && kind <= Kind::Scan; }
constexpr bool updates_input(Kind kind) { return kind >= Kind::Assign && kind <= Kind::Accumulate; }

// What the host knows about the imaginary parts of a complex node.
enum class Imaginary : uint8_t {
  Unknown,
  Elementwise,  // nothing, but no transform, reduction, subscript or library call precedes the node
  AllZero,
  SomeNonzero,
};

struct Node;

// Runs on the device's main queue. A result that nobody wants any more is null.
using Routine =
    std::function<void(std::span<const void* const> inputs, std::span<void* const> results)>;

struct CallState {
  const char* name;
  Routine routine;
  Small<Node*> results;
};

struct StencilShape {
  Window window;            // for the first tap; each later tap's shift is one less
  int64_t first_tap, taps;  // those to sum, counted through the weights
  bool skips_zeros;
  uint32_t omitted = 0;  // a bit for each of those taps
};

// Disjoint regions that differ only in their offsets.
struct Regions {
  Mapping first;
  Small<int64_t, 8> offsets;

  Mapping operator[](size_t k) const { return {offsets[k], first.axes}; }
};

using Detail = std::variant<Mapping, Regions, Window, StencilShape, std::shared_ptr<CallState>>;

// Records that a node, as a matrix of `row_count` rows, is the transpose of another node. Unlike
// the node's inputs, this outlasts storing it.
struct TransposeOrigin {
  int64_t source_id = 0;
  int64_t row_count = 0;
  bool is_conjugated = false;
};

struct Node {
  Node() : lines() {}

  Kind kind = Kind::Free;
  Op op = {};
  DType type = {};
  bool parked = false;           // it did not fit, so only a direct need retries it
  bool store_first = false;      // rather than compute it within its readers
  bool computed_before = false;  // by some kernel that did not store it
  bool assumed_stored = false;   // while later kernels are forecast
  bool nonnegative = false;
  bool is_domain_checked = false;  // its first inputs lead to the Require of its function's domain
  bool is_buffer = false;          // an array that grows is a contiguous view of it
  Imaginary imaginary = Imaginary::Unknown;
  uint8_t history_rank = 0;  // a hash of the operations issued just before it
  int32_t handles = 0;
  int32_t users = 0;      // edges from pending nodes, and pins
  int32_t position = -1;  // on the tape
  int64_t count = 0;
  int64_t largest_index = 0;  // once a wait has shown that all values are valid indices
  int64_t id = 0;             // from 1, and never reused
  TransposeOrigin transpose_origin;
  Small<Node*, 3> inputs;
  union {
    Element constant;
    void* data;
    const Fault* fault;
    Lines lines;
  };
  std::unique_ptr<Detail> detail;
  std::shared_ptr<Doubt> doubt;

  Node* next = nullptr;  // in the free list, or in a bucket of equal hashes
  Node** bucket = nullptr;

  // Notes of the planner and the lowering, valid while the serial number is theirs.
  int64_t last_reader = -1;
  int64_t lowered_in = -1;
  int32_t lowered_at = 0;
  int32_t released = 0;
  ir::Id lowered_as = 0;

  size_t bytes() const { return size_t(count) * size_of(type); }
  template <class T>
  T& as() const {
    return std::get<T>(*detail);
  }
  bool is_nonnegative() const;
  bool is_loadable() const { return kind == Kind::Stored || assumed_stored; }
  // Whether it has the same value at every element.
  bool is_uniform() const { return count == 1 || kind == Kind::Constant; }
};

Node* new_node(Kind kind, DType type, int64_t count);
void destroy(Node* node) noexcept;
// Makes `node` the owner of `data`, its value.
void set_stored(Node* node, void* data) noexcept;
// Frees every node's memory. Any later use of them is an error.
void invalidate_all_nodes() noexcept;

inline void drop_user(Node* node) noexcept {
  if (--node->users == 0 && node->handles == 0) destroy(node);
}

// A handle from outside the graph. A node that has one is stored when the tape runs.
class Ref {
 public:
  Ref() = default;
  explicit Ref(Node* node) : node_(node) { ++node->handles; }
  Ref(const Ref& other) : node_(other.node_) {
    if (node_) ++node_->handles;
  }
  Ref(Ref&& other) noexcept : node_(std::exchange(other.node_, nullptr)) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(node_, other.node_);
    return *this;
  }
  ~Ref() {
    if (node_ && --node_->handles == 0 && node_->users == 0) destroy(node_);
  }

  Node* get() const { return node_; }
  Node* operator->() const { return node_; }
  explicit operator bool() const { return node_ != nullptr; }

 private:
  Node* node_ = nullptr;
};

}  // namespace gpulab::fusion
