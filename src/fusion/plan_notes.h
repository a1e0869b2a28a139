#pragma once

// What the two halves of the planner share: choosing the nodes to store, and grouping them.

#include <span>
#include <vector>

#include "fusion/node.h"

namespace gpulab::fusion {

// A stencil is one node but many instructions, so the tape's length does not bound its kernel.
inline constexpr int kMostTaps = 64;
// A thread repeats the work around a transform for each of its many points, all in registers.
inline constexpr int kMostTransforms = 2, kMostAroundTransforms = 48;
inline constexpr int64_t kTinyKernel = 1 << 16;

enum class Edge {
  Same,     // each element reads the same element of the input
  Uniform,  // all read its one element
  Moved,
  Stored,
};

inline Edge edge(const Node& node, size_t k) {
  if (node.kind <= Kind::Require)
    return node.inputs[k]->count == 1 && node.count > 1 ? Edge::Uniform : Edge::Same;
  const bool updates = updates_input(node.kind);
  if (node.kind == Kind::Call || (node.kind == Kind::Stencil && k == 1) ||
      (node.kind == Kind::Compact && k == 2) ||
      ((updates || node.kind == Kind::Gather) && k == 0)) {
    return Edge::Stored;
  }
  const bool moves = updates || node.kind == Kind::View || node.kind == Kind::Stencil ||
                     node.kind == Kind::Compact || node.kind == Kind::Concat ||
                     (node.kind == Kind::Overlay && k == 1);
  if (node.inputs[k]->count == 1 && (moves || node.count > 1)) return Edge::Uniform;
  return moves ? Edge::Moved : Edge::Same;
}

// What computing a node from stored values takes.
struct Work {
  float cost = 0;
  float source_bytes = 0;
  int operations = 0;
  int taps = 0;
  int transforms = 0;
  const Node* last_transform = nullptr;
};

// What the planner knows of one pending node.
struct Note : Work {
  bool wanted_later = false;  // by a handle, or by a node that stays pending
  bool stays = false;         // pending, even if wanted later
  bool store = false;
  bool urgent = false;  // the target needs it
  bool tiny = false;    // as is all that it depends on

  // Its readers in this run. Those behind the same view share the elements they compute.
  double evaluations = 0;
  const void* context = nullptr;
  const void* latest_context = nullptr;
  bool several_contexts = false;

  int task = -1;  // that computes it at each point's own element
  int walked_for[2] = {-1, -1};
};

// A note for each node before the cut.
class Notes {
 public:
  void reset(size_t cut) { notes_.assign(cut, {}); }
  bool has(const Node* node) const { return size_t(node->position) < notes_.size(); }
  Note& operator[](const Node* node) { return notes_[node->position]; }

 private:
  std::vector<Note> notes_;
};

// Whether a second kernel should compute the node again rather than read it.
bool is_cheap(const Node& node, const Work& work);

// Fills in the notes, apart from the tasks. The arguments are those of plan().
void choose_stores(Notes& notes, std::span<Node* const> tape, size_t cut, const Node* target,
                   size_t too_old);

}  // namespace gpulab::fusion
