#pragma once

// A fused kernel: what both back ends run. It visits every point of a domain of inner x length x
// outer points. Each of those three is split further into axes, fastest first, and memory is
// reached through affine functions of the axes' coordinates.

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "base/dtype.h"
#include "kernel/ops.h"
#include "kernel/value.h"

namespace gpulab {

// An array seen as inner x length x outer: inner * outer lines along the middle dimension.
struct Lines {
  static constexpr int64_t kLongestShort = 9;

  int64_t inner = 1;
  int64_t length = 1;
  int64_t outer = 1;

  int64_t count() const { return inner * outer; }
  int64_t points() const { return inner * length * outer; }
  // Whether a reduction takes the values of each line one after another.
  bool is_short() const { return length <= (inner < 32 ? 4 : kLongestShort); }
  bool operator==(const Lines&) const = default;
};

namespace ir {

using Id = uint16_t;
inline constexpr Id kNone = 0xffff;

enum class Code : uint8_t {
  Scalar,    // scalars[a]
  Load,      // pointers[a] at layout b; 0 outside box c, if there is one
  Gather,    // pointers[a] at value b, which is in range
  Position,  // scalars[a] + layout b, as I64
  Inside,    // whether the point is in box a
  Map,       // op(a, b, c)
  Cast,      // value a as `type`
  Check,     // value a; if value b is true, NaN or 0, and sets the 32-bit flag at pointers[c]
  Fourier,   // complex value a transformed along its line of b points; inversely with Op::Conj

  // Loops. Points may share passes, so a pass must change nothing where its condition is false.
  Carry,   // a variable, at first value a
  Loop,    // while the variable a is true, runs the instructions up to its Repeat
  Update,  // sets the variable a to value b
  Repeat,  // ends the Loop a; gives up on the point once the 32 bits at pointers[c] are positive
};

struct Instruction {
  Code code;
  Op op = {};
  DType type;  // of the result
  uint8_t unused = 0;
  Id a = kNone, b = kNone, c = kNone;
  bool operator==(const Instruction&) const = default;
};

enum class Sink : uint8_t {
  Store,           // to layout `where`
  Scatter,         // to the element that value `where` names, unless that is negative
  ScatterInOrder,  // as Scatter, and the last of equal indices wins; for the CPU only
  Accumulate,      // as Scatter, but joins I64 values atomically: Maximum or WrappingAdd
  Compact,         // to the next free element, if value `where` is true
  Reduce,          // with op along each line, to the line's number
  ArgReduce,       // the value `where` of the line's first Minimum or Maximum
  Scan,            // with op along each line, to the point's number
};

inline constexpr int kCompactionRun = 512;

struct Output {
  Sink sink;
  Op op = {};
  Id value;
  Id pointer;
  Id where = kNone;
  // For Compact, a pointer to I64: how many values are written up to the end of each whole run.
  Id counts = kNone;
  bool operator==(const Output&) const = default;
};

// How code must treat one axis of a layout. Strides themselves are arguments.
enum TermClass : uint8_t { kZero = 0, kUnit = 1, kStrided = 2, kWraps = 4 };

// A column that is taller does not stay in a cache.
inline constexpr int64_t kTallColumn = 1 << 20;

// The structure alone: kernels that compare equal run the same code.
struct Kernel {
  std::array<uint8_t, 3> axes = {};  // how many split inner, length and outer
  bool wide = false;                 // whether offsets need 64 bits
  bool columns_share_reads = false;  // as in a stencil, or with a tall column that is repeated
  std::vector<uint8_t> layouts;      // rank() TermClasses for each layout
  std::vector<uint8_t> boxes;        // rank() flags for each box: whether it bounds that axis
  std::vector<Instruction> body;     // each uses only earlier ones
  std::vector<Output> outputs;

  int rank() const { return axes[0] + axes[1] + axes[2]; }
  bool has(Sink sink) const {
    for (const Output& output : outputs) {
      if (output.sink == sink) return true;
    }
    return false;
  }
  // Whether every point has the same offset in this layout.
  bool is_uniform(Id layout) const {
    const auto first = layouts.begin() + layout * rank();
    return std::all_of(first, first + rank(), [](uint8_t kind) { return kind == kZero; });
  }
  bool reduces() const { return has(Sink::Reduce) || has(Sink::ArgReduce); }
  // Null if there is none. All of a kernel's transforms have one length and type. For GPUs only.
  const Instruction* first_transform() const {
    for (const Instruction& instruction : body) {
      if (instruction.code == Code::Fourier) return &instruction;
    }
    return nullptr;
  }
  // An axis along which some load is contiguous though not along axis 0; otherwise 0.
  int transposed_axis() const {
    int found = 0;
    for (const Instruction& load : body) {
      if (load.code != Code::Load || layouts[load.b * rank()] != kStrided) continue;
      for (int axis = 1; axis < rank(); ++axis) {
        if (layouts[load.b * rank() + axis] == kUnit) found = axis;
      }
    }
    return found;
  }
  bool operator==(const Kernel&) const = default;
};

// One axis's share of an offset: stride * x, plus `jump` from coordinate `wrap` on.
struct Term {
  int64_t stride = 0;
  int64_t wrap = 0;
  int64_t jump = 0;

  int64_t at(int64_t x) const { return stride * x + (x >= wrap ? jump : 0); }
  bool operator==(const Term&) const = default;
};

struct Interval {
  int64_t begin = 0;
  int64_t end = 0;
  bool operator==(const Interval&) const = default;
};

// The values of one launch. A store may share memory with loads that have its pointer and layout.
struct Arguments {
  Lines lines;                   // not empty
  int64_t table_size = 0;        // the elements that an Accumulate may reach
  std::vector<int64_t> extents;  // for each axis; there is at least one
  std::vector<Term> terms;       // parallel to Kernel::layouts
  std::vector<Interval> bounds;  // parallel to Kernel::boxes
  std::vector<void*> pointers;
  std::vector<Element> scalars;
};

// Calls visit(id) for each earlier value that `instruction` uses.
template <class Visitor>
void for_each_operand(const Instruction& instruction, Visitor visit) {
  const Code code = instruction.code;
  if (code >= Code::Map) visit(instruction.a);
  if (code == Code::Gather || code == Code::Check || code == Code::Update) visit(instruction.b);
  if (code != Code::Map) return;
  if (instruction.b != kNone) visit(instruction.b);
  if (instruction.c != kNone) visit(instruction.c);
}

// For each instruction, how many of the kernel's transforms run before it. Each runs as late as it
// can, so that few values have to be kept through a transform.
inline std::vector<int> stages(const Kernel& kernel) {
  const std::vector<Instruction>& body = kernel.body;
  int transforms = int(std::ranges::count(body, Code::Fourier, &Instruction::code));
  std::vector<int> stage(body.size(), transforms);
  for (size_t id = body.size(); id-- > 0;) {
    const bool transforms_here = body[id].code == Code::Fourier;
    if (transforms_here) stage[id] = transforms--;
    for_each_operand(body[id], [&](Id operand) {
      stage[operand] = std::min(stage[operand], stage[id] - transforms_here);
    });
  }
  return stage;
}

// Whether Output::where names a value and not a layout.
inline bool where_is_value(const Output& output) {
  return output.sink != Sink::Store && output.sink != Sink::Reduce && output.sink != Sink::Scan;
}

}  // namespace ir
}  // namespace gpulab
