#pragma once

// Decides which pending nodes to store, and which of those share a kernel. It affects speed alone:
// the executor gives right results for any plan.

#include <span>

#include "fusion/node.h"

namespace gpulab::fusion {

// Nodes to store together. Either all are computed over `lines`, or there is one, which updates an
// input, compacts, concatenates or calls a library.
struct Task {
  Lines lines;
  Kind schedule = Kind::Map;  // Map, Fourier, Reduce, Scan, or that one node's kind
  Small<Node*, 6> roots;
  int transforms = 0;
  int taps = 0;  // of its stencils, and its large views
  int operations = 0;
};

Task task_for(Node* node);

struct Plan {
  std::span<Task> tasks;
  size_t urgent;  // how many of the first the target needs
};

// Plans tape[0, cut). `target`, if any, is stored; held nodes that are cheaper to recompute than to
// store stay pending, unless they are among the first `too_old`. Valid until the next call.
Plan plan(std::span<Node* const> tape, size_t cut, const Node* target, size_t too_old);

// How many pieces of a concatenation, or small assignments, one kernel writes.
inline constexpr size_t kPiecesPerKernel = 8;

}  // namespace gpulab::fusion
