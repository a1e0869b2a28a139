#include "fusion/planner.h"

#include <algorithm>

#include "fusion/plan_notes.h"

namespace gpulab::fusion {
namespace {

constexpr size_t kMostRoots = 16;
// A block passes its threads' totals through shared memory.
constexpr size_t kMostTotalsBytes = 160;

// Groups the nodes to store into tasks.
class Planner {
 public:
  Plan run(std::span<Node* const> tape, size_t cut, const Node* target, size_t too_old) {
    choose_stores(notes_, tape, cut, target, too_old);
    first_serial_ += int64_t(tasks_.size());
    tasks_.clear();
    urgent_tasks_ = 0;
    if (target) place_all(tape.first(cut), true);
    urgent_tasks_ = tasks_.size();
    place_all(tape.first(cut), false);
    return {tasks_, urgent_tasks_};
  }

 private:
  // Tiny work goes first, so that it does not come between large nodes that could share a kernel.
  void place_all(std::span<Node* const> nodes, bool urgent) {
    for (const bool tiny : {true, false}) {
      for (Node* node : nodes) {
        if (!node) continue;
        const Note& own = notes_[node];
        if (own.store && own.task < 0 && own.urgent == urgent && own.tiny == tiny) place(*node);
      }
    }
  }

  // Puts `root` in the latest task that it shares data with, if that may hold it; else in a new
  // one.
  void place(Node& root) {
    Task own = task_for(&root);
    own.taps = notes_[&root].taps;
    walk_.root = root.position;
    walk_.points = own.lines.points();
    walk_.earliest = 0;
    walk_.related = -1;
    walk_.views = 0;
    walk_.shares_moved = !needs_storing(root.kind) && own.taps == 0;
    walk_.fresh.clear();
    walk_.shared.clear();
    walk_.sources.clear();
    walk_inputs(root, true);
    own.operations = int(walk_.fresh.size());
    own.taps += walk_.views;
    for (const Node* node : walk_.fresh) {
      if (node->kind != Kind::Fourier) continue;
      std::tie(own.lines, own.schedule) = std::tie(node->lines, node->kind);
      ++own.transforms;
    }

    int chosen = walk_.related;
    if (chosen >= walk_.earliest && can_join(tasks_[chosen], own)) {
      Task& task = tasks_[chosen];
      task.roots.push_back(&root);
      task.taps += own.taps;
      task.transforms += own.transforms;
      task.operations += own.operations + 1;
      if (own.schedule != Kind::Map)
        std::tie(task.lines, task.schedule) = std::tie(own.lines, own.schedule);
    } else {
      chosen = int(tasks_.size());
      tasks_.push_back(std::move(own));
    }
    notes_[&root].task = chosen;
    for (const Node* node : walk_.fresh) notes_[node].task = chosen;
    for (Node* node : walk_.sources)
      node->last_reader = std::max(node->last_reader, first_serial_ + chosen);
    for (Node* node : walk_.shared) {
      if (notes_[node].task == chosen) continue;
      notes_[node].store = true;
      tasks_[notes_[node].task].roots.push_back(node);
    }
  }

  static bool can_join(const Task& task, const Task& other) {
    if (task.schedule > Kind::Scan || other.schedule > Kind::Scan ||
        task.lines.points() != other.lines.points() || task.roots.size() >= kMostRoots ||
        (other.taps > 0 && task.taps + other.taps > kMostTaps)) {
      return false;
    }
    const int transforms = task.transforms + other.transforms;
    if (transforms > 0 && task.operations + other.operations > kMostAroundTransforms) return false;
    if (task.schedule == Kind::Map || other.schedule == Kind::Map) return true;
    if (task.schedule != other.schedule || task.lines != other.lines) return false;
    if (task.schedule == Kind::Fourier) return transforms <= kMostTransforms;
    return task.schedule == Kind::Reduce && totals_fit(task, other);
  }

  static bool totals_fit(const Task& task, const Task& other) {
    size_t totals = 0, widest = 0;
    for (const Task* part : {&task, &other}) {
      for (const Node* root : part->roots) {
        if (!works_on_lines(root->kind)) continue;
        totals += root->kind == Kind::ArgReduce ? 2 : 1;
        widest = std::max({widest, size_of(root->type), size_of(root->inputs[0]->type)});
      }
    }
    return totals * widest <= kMostTotalsBytes;
  }

  void walk_inputs(const Node& node, bool same_element) {
    for (size_t k = 0; k < node.inputs.size(); ++k) {
      if (node.inputs[k]->kind != Kind::Constant)
        walk(*node.inputs[k], same_element && edge(node, k) == Edge::Same);
    }
  }

  void walk(Node& node, bool same_element) {
    if (!notes_.has(&node)) {
      if (node.kind == Kind::Stored) share_source(node, same_element);
      return;
    }
    Note& own = notes_[&node];
    if (std::exchange(own.walked_for[same_element], walk_.root) == walk_.root) return;
    if (own.store) {
      const bool in_registers = same_element && !needs_storing(node.kind);
      walk_.earliest = std::max(walk_.earliest, own.task + !in_registers);
      if (in_registers) walk_.related = std::max(walk_.related, own.task);
      share_source(node, same_element);
      return;
    }
    if (same_element && own.task >= 0) {
      walk_.related = std::max(walk_.related, own.task);
      if (!is_cheap(node, own)) {
        walk_.earliest = std::max(walk_.earliest, own.task);
        walk_.shared.push_back(&node);
        return;
      }
    }
    if (same_element) walk_.fresh.push_back(&node);
    walk_.views += node.kind == Kind::View && node.count > kTinyKernel;
    walk_inputs(node, same_element);
  }

  // Shifted slices of one array, as in a finite-difference update or a short sum, meet in the
  // cache.
  void share_source(Node& node, bool same_element) {
    const bool few_slices =
        node.count >= walk_.points && node.count <= Lines::kLongestShort * walk_.points;
    if (!same_element && node.count != 1 && !(few_slices && walk_.shares_moved)) return;
    const int64_t reader = node.last_reader - first_serial_;
    // Sharing a mere scalar is no reason to delay the target.
    if (node.count == 1 && walk_.points > kTinyKernel && reader < int64_t(urgent_tasks_)) return;
    if (reader > walk_.related && tasks_[reader].lines.points() == walk_.points)
      walk_.related = int(reader);
    walk_.sources.push_back(&node);
  }

  Notes notes_;
  std::vector<Task> tasks_;
  size_t urgent_tasks_ = 0;
  int64_t first_serial_ = 0;
  struct {
    int root, earliest, related, views;
    int64_t points;
    bool shares_moved;
    std::vector<Node*> fresh, shared, sources;
  } walk_ = {};
};

}  // namespace

Task task_for(Node* node) {
  if (node->kind == Kind::Fourier) return {node->lines, Kind::Fourier, {node}, 1};
  if (node->kind == Kind::Compact) return {{1, node->inputs[1]->count, 1}, Kind::Compact, {node}};
  if (works_on_lines(node->kind)) {
    return {node->lines, node->kind == Kind::Scan ? Kind::Scan : Kind::Reduce, {node}};
  }
  return {{1, node->count, 1}, needs_storing(node->kind) ? node->kind : Kind::Map, {node}};
}

Plan plan(std::span<Node* const> tape, size_t cut, const Node* target, size_t too_old) {
  static Planner planner;
  return planner.run(tape, cut, target, too_old);
}

}  // namespace gpulab::fusion
