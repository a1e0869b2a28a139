#include "fusion/task_kernels.h"

#include <algorithm>

namespace gpulab::fusion {

void lower_fused(Lowering& lowering, const Task& task) {
  lowering.begin(task.lines, task.transforms);
  for (Node* root : task.roots) {
    works_on_lines(root->kind)    ? lowering.fold(root)
    : root->kind == Kind::Compact ? lowering.compact(root)
                                  : lowering.store(root);
  }
  // Its transforms may have been stored since it was planned.
  if (task.transforms > 0 && !lowering.blocker() && !lowering.kernel().first_transform())
    lower_fused(lowering, {{1, task.lines.points(), 1}, Kind::Map, task.roots});
}

Places lower_update(Lowering& lowering, Node* node) {
  Places places;
  if (node->kind != Kind::Assign) {
    lowering.begin({1, node->inputs[2]->count, 1});
    for (size_t k = 1; k < node->inputs.size(); k += 2) lowering.scatter(node, k);
    return places;
  }
  const Regions& regions = node->as<Regions>();
  lowering.begin({1, regions.first.count(), 1});
  for (size_t k = 0; k < regions.offsets.size(); ++k)
    places.push_back(lowering.place_of(regions[k]));
  for (size_t k = 0; k < places.size(); ++k) lowering.store(node->inputs[k + 1], places[k]);
  return places;
}

size_t PieceWalk::lower(Lowering& lowering) const {
  const Lines whole = node_->lines;
  const auto pieces = span_of(node_->inputs).subspan(first_);
  lowering.begin({1, pieces[0]->count, 1});
  Places places;
  for (const Node* piece : pieces) {
    if (places.size() == kPiecesPerKernel || piece->count != pieces[0]->count) break;
    Mapping region = {offset_ + run() * int64_t(places.size()), {}};
    places.push_back(
        lowering.place_of(region.add(run(), 1).add(whole.outer, whole.inner * whole.length)));
  }
  for (size_t k = 0; k < places.size(); ++k) lowering.store(pieces[k], places[k]);
  return places.size();
}

void PieceWalk::advance(size_t pieces) {
  offset_ += run() * int64_t(pieces);
  first_ += pieces;
}

std::vector<ir::Kernel> forecast(std::span<const Task> tasks) {
  struct Assumptions {
    std::vector<Node*> nodes;
    ~Assumptions() {
      for (Node* node : nodes) node->assumed_stored = false;
    }
  } assumptions;
  Lowering lowering(true);
  std::vector<ir::Kernel> kernels;
  const auto keep = [&] {
    if (lowering.blocker()) return;
    lowering.finish(std::vector<void*>(lowering.kernel().outputs.size()));
    kernels.push_back(lowering.kernel());
  };
  for (const Task& task : tasks) {
    Node* first = task.roots[0];
    const bool untouched = std::ranges::all_of(task.roots, is_pending, &Node::kind);
    if (untouched && (task.schedule <= Kind::Scan || task.schedule == Kind::Compact)) {
      lower_fused(lowering, task);
      keep();
    } else if (untouched && updates_input(task.schedule)) {
      lower_update(lowering, first);
      keep();
    } else if (untouched && task.schedule == Kind::Concat) {
      for (PieceWalk walk(first); !walk.done(); keep()) walk.advance(walk.lower(lowering));
    }
    for (Node* root : task.roots) assumptions.nodes.emplace_back(root)->assumed_stored = true;
  }
  return kernels;
}

}  // namespace gpulab::fusion
