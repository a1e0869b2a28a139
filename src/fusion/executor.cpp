#include "fusion/executor.h"

#include <algorithm>

#include "fusion/cache_retry.h"
#include "fusion/profile.h"
#include "fusion/runtime.h"
#include "fusion/tape.h"
#include "fusion/task_kernels.h"

namespace gpulab::fusion {
namespace {

// Below this, allocating is quicker than looking for memory to reuse.
constexpr size_t kLeastToReuse = 32 << 10;

using Causes = std::vector<Doubt::Cause>;

Lowering& shared_lowering() {
  static Lowering lowering;
  return lowering;
}

// The running task and those after it, until their kernels have been compiled.
std::span<const Task> unforecast;

void launch(Lowering& lowering, std::span<void* const> destinations) {
  lowering.finish(destinations);
  while (!runtime().launch(lowering.kernel(), lowering.arguments())) {
    std::vector<ir::Kernel> kernels = forecast(std::exchange(unforecast, {}));
    kernels.push_back(lowering.kernel());
    runtime().compile(kernels);
  }
}

// Memory for results. It goes back to the pool unless they get stored.
class Results {
 public:
  ~Results() {
    for (const Entry& entry : entries_) {
      if (!entry.donor) runtime().release(entry.data, entry.node->bytes());
    }
  }

  void* add(Node* node, Node* donor = nullptr) {
    void* data = donor ? donor->data : runtime().allocate(node->bytes());
    entries_.push_back({node, donor, data, nullptr});
    return data;
  }
  void suspect(size_t k, Causes causes) {
    entries_[k].doubt = runtime().faults().doubt(std::move(causes));
  }

  void commit() noexcept {
    for (const Entry& entry : entries_) {
      if (entry.donor) entry.donor->data = nullptr;
    }
    for (Entry& entry : entries_) {
      set_stored(entry.node, entry.data);
      entry.node->doubt = std::move(entry.doubt);
    }
    entries_.clear();
  }

 private:
  struct Entry {
    Node *node, *donor;
    void* data;
    std::shared_ptr<Doubt> doubt;
  };
  Small<Entry, 6> entries_;
};

void add_cause(Causes& causes, const Node* stored) {
  if (stored->doubt && !stored->doubt->is_cleared()) causes.push_back({stored->doubt});
}

// Each of these returns a node that must be stored first, or null once it has run.

Node* try_fused(const Task& task) {
  Lowering& lowering = shared_lowering();
  lower_fused(lowering, task);
  if (lowering.blocker()) return lowering.blocker();

  const std::span<Node* const> roots(task.roots.data(), task.roots.size());
  const auto reuses = [](const Node* root) {
    return root->bytes() >= kLeastToReuse && !needs_storing(root->kind);
  };
  if (std::ranges::any_of(roots, reuses)) lowering.find_dying(roots);
  Results results;
  Small<void*, 8> destinations;
  for (Node* root : roots)
    destinations.push_back(results.add(root, reuses(root) ? lowering.take_donor(root) : nullptr));
  for (size_t k = 0; k < roots.size(); ++k) results.suspect(k, lowering.causes(int(k)));
  launch(lowering, span_of(destinations));
  results.commit();
  return nullptr;
}

// A small pending reader of `base`, if such readers are all that keep it from being overwritten.
Node* small_reader(const Node* base, const Node* update, const Lowering& lowering) {
  if (base->handles > 0) return nullptr;
  Node* found = nullptr;
  for (Node* node : tape().nodes()) {
    if (!node || node == update || lowering.dies(node) ||
        std::ranges::find(node->inputs, base) == node->inputs.end())
      continue;
    // A later node could depend on the update itself.
    const bool independent = node->kind == Kind::View || node->position < update->position;
    if (!independent || node->count > base->count / 2) return nullptr;
    if (!found) found = node;
  }
  return found;
}

Node* try_update(Node* node) {
  Node* base = node->inputs[0];
  if (base->kind != Kind::Stored) return base;
  const bool assigns = node->kind == Kind::Assign;
  Lowering& lowering = shared_lowering();
  const Places places = lower_update(lowering, node);
  if (lowering.blocker()) return lowering.blocker();

  lowering.find_dying({&node, 1});
  bool in_place = lowering.dies(base);
  if (!in_place && base->bytes() >= kLeastToReuse) {
    if (Node* reader = small_reader(base, node, lowering)) return reader;
  }
  const auto is_safe = [&](int place) { return lowering.may_overwrite(base, place); };
  if (in_place && (assigns ? !std::ranges::all_of(places, is_safe) : lowering.reads(base))) {
    for (Node* operand : std::span(node->inputs.data(), node->inputs.size()).subspan(1)) {
      if (is_pending(operand->kind)) return operand;
    }
    in_place = false;
  }

  Results results;
  void* destination = results.add(node, in_place ? base : nullptr);
  if (!in_place) runtime().device().queue().copy(destination, base->data, base->bytes());
  Causes causes = lowering.all_causes();
  add_cause(causes, base);
  results.suspect(0, std::move(causes));
  const Small<void*, kPiecesPerKernel> destinations(lowering.kernel().outputs.size(), destination);
  launch(lowering, span_of(destinations));
  results.commit();
  return nullptr;
}

void run_concat(Node* node) {
  Results results;
  void* destination = results.add(node);
  Lowering& lowering = shared_lowering();
  Causes causes;
  for (PieceWalk walk(node); !walk.done();) {
    const size_t pieces = walk.lower(lowering);
    if (lowering.blocker()) {
      store_now(lowering.blocker());
      continue;
    }

    // A doubt of its own, since flags are reused once the log has settled.
    if (auto doubt = runtime().faults().doubt(lowering.all_causes()))
      causes.push_back({std::move(doubt)});
    const Small<void*, kPiecesPerKernel> destinations(pieces, destination);
    launch(lowering, span_of(destinations));
    walk.advance(pieces);
  }
  results.suspect(0, std::move(causes));
  results.commit();
}

Node* try_call(Node* node) {
  Small<const void*> inputs;
  Causes causes;
  for (Node* input : node->inputs) {
    if (input->kind != Kind::Stored) return input;
    inputs.push_back(input->data);
    add_cause(causes, input);
  }
  const std::shared_ptr<CallState> call = node->as<std::shared_ptr<CallState>>();
  runtime().faults().make_room();
  Results results;
  Small<void*> destinations;
  size_t wanted = 0;
  for (Node* result : call->results) {
    destinations.push_back(result ? results.add(result) : nullptr);
    if (result) results.suspect(wanted++, causes);
  }
  Profile::timed(Profile::kKernels, call->name, node->count, [&] {
    retry_without_caches([&] { call->routine(span_of(inputs), span_of(destinations)); });
  });
  ++stats().kernels;
  runtime().device().queue().limit_backlog();
  results.commit();
  return nullptr;
}

Node* try_task(Task& task) {
  const auto done = [](const Node* root) { return root->kind == Kind::Stored; };
  if (std::ranges::all_of(task.roots, done)) return nullptr;
  if (task.schedule == Kind::Call) return try_call(task.roots[0]);
  if (updates_input(task.schedule)) return try_update(task.roots[0]);
  if (task.schedule == Kind::Concat) {
    run_concat(task.roots[0]);
    return nullptr;
  }
  if (std::ranges::none_of(task.roots, done)) return try_fused(task);
  Task rest = {task.lines, task.schedule, {}, task.transforms};
  std::ranges::remove_copy_if(task.roots, std::back_inserter(rest.roots), done);
  if (rest.transforms == 0 && std::ranges::none_of(rest.roots, works_on_lines, &Node::kind))
    rest.lines = {1, task.lines.points(), 1};
  return try_fused(rest);
}

void run_task(Task& task) {
  while (Node* blocker = try_task(task)) store_now(blocker);
}

}  // namespace

void store_now(Node* node) {
  Task task = task_for(node);
  const Ref keep_alive(node);
  run_task(task);
}

Execution::Execution(std::span<Task> tasks) : tasks_(tasks) {
  for (const Task& task : tasks) {
    for (Node* root : task.roots) ++root->users;
  }
  unforecast = tasks;
}

Execution::~Execution() {
  while (!tasks_.empty()) pass();
}

void Execution::pass() {
  std::ranges::for_each(tasks_[0].roots, drop_user);
  tasks_ = tasks_.subspan(1);
  if (!unforecast.empty()) unforecast = tasks_;
}

void Execution::run(size_t count) {
  for (; count > 0 && !tasks_.empty(); --count, pass()) {
    if (settings().poll_interrupt) settings().poll_interrupt();
    if (Profile::on) Profile::note_stores(tasks_[0]);
    try {
      run_task(tasks_[0]);
    } catch (const OutOfMemory& error) {
      for (Node* root : tasks_[0].roots) root->parked = true;
      if (!failure_) failure_ = error;
    }
  }
}

std::vector<Ref> run_steps(std::span<const TraceStep> steps, std::span<const ir::Id> wanted,
                           int64_t count, int32_t* stop) {
  Lowering& lowering = shared_lowering();
  lowering.begin({1, count, 1});
  lowering.store_steps(steps, wanted, stop);
  if (Node* blocker = lowering.blocker()) {
    tape().store(blocker);
    return run_steps(steps, wanted, count, stop);
  }
  std::vector<Ref> arrays;
  Results results;
  Small<void*> destinations;
  for (const ir::Id id : wanted) {
    arrays.emplace_back(new_node(Kind::Invalid, steps[id].instruction.type, count));
    destinations.push_back(results.add(arrays.back().get()));
    results.suspect(arrays.size() - 1, lowering.all_causes());
  }
  launch(lowering, span_of(destinations));
  results.commit();
  return arrays;
}

void fail_invalid_data() {
  fail("parallel:gpu:array:InvalidData",
       "the data no longer exists on the device, which has been reset");
}

}  // namespace gpulab::fusion
