// Decides which pending nodes go to memory, and which are computed within their readers.

#include <algorithm>

#include "fusion/plan_notes.h"
#include "fusion/planner.h"

namespace gpulab::fusion {
namespace {

// Expressions of more operations than this are never computed twice.
constexpr int kSmallExpression = 20;
constexpr int kSmallScalarExpression = 8;
constexpr int64_t kLeastToKeepPending = 1024;
constexpr size_t kTooLargeToStoreLightly = size_t(256) << 20;

// Costs are in instructions an element.
float memory_cost(const Node& node) { return 2 + 2 * float(size_of(node.type)); }

int64_t tap_count(const Node& stencil) { return stencil.as<StencilShape>().taps; }

bool is_small(const Work& own) { return own.operations <= kSmallExpression && own.transforms == 0; }
bool expands(const Node& node, const Work& own) {
  return is_small(own) && node.count >= kLeastToKeepPending &&
         own.source_bytes * 8 <= float(node.bytes());
}

class StoreChoice {
 public:
  explicit StoreChoice(Notes& notes) : notes_(notes) {}

  void run(std::span<Node* const> tape, size_t cut, const Node* target, size_t too_old) {
    notes_.reset(cut);
    for (const Node* node : tape.subspan(cut)) {
      if (node) want_inputs_later(*node);
    }
    if (target && target->position >= 0)
      notes_[target].store = notes_[target].wanted_later = notes_[target].urgent = true;
    for (size_t k = 0; k < cut; ++k) {
      if (!tape[k]) continue;
      first_stale_ = k + 1;
      measure(*tape[k], k < too_old);
      for (size_t again = first_stale_; again <= k; ++again) {
        if (tape[again]) measure(*tape[again], again < too_old);
      }
    }
    for (size_t k = cut; k-- > 0;) {
      if (tape[k]) decide(*tape[k]);
    }
  }

 private:
  void want_inputs_later(const Node& node) {
    if (node.parked) return;
    for (const Node* input : node.inputs) {
      if (notes_.has(input)) notes_[input].wanted_later = true;
    }
  }

  void measure(const Node& node, bool too_old) {
    Note& own = notes_[&node];
    static_cast<Work&>(own) = {};
    own.wanted_later |= node.handles > 0 && !node.parked;
    own.tiny =
        node.count <= kTinyKernel && std::ranges::all_of(node.inputs, [&](const Node* input) {
          return notes_.has(input) ? notes_[input].tiny : input->count <= kTinyKernel;
        });
    cut_after_transforms(node);
    if (needs_storing(node.kind)) {
      own.store = true;
      for (size_t k = 0; k < node.inputs.size(); ++k) {
        if (notes_.has(node.inputs[k]) && edge(node, k) == Edge::Stored)
          store_input(*node.inputs[k]);
      }
      return;
    }
    const bool repeats = node.kind == Kind::View && node.as<Mapping>().repeats() > 1;
    for (size_t k = 0; k < node.inputs.size(); ++k) add_input(node, own, k, repeats);
    if (node.kind == Kind::Map) own.cost += signature(node.op, node.inputs[0]->type).cost;
    if (node.kind == Kind::Cast) own.cost += 1;
    if (node.kind == Kind::Fourier) {
      own.last_transform = &node;
      ++own.transforms;
    }
    if (node.kind == Kind::Stencil) {
      own.taps = (own.taps + 1) * int(tap_count(node));
      own.cost = (own.cost + 2) * float(tap_count(node));
      own.operations = (own.operations + 1) * int(tap_count(node));
    }
    own.operations = std::min(own.operations + (node.kind != Kind::View), 1 << 16);
    own.cost = std::min(own.cost, 1e9f);
    own.source_bytes = std::min(own.source_bytes, 1e30f);

    own.stays = !too_old && can_stay(node, own, repeats);
    own.store |= node.store_first || own.taps > kMostTaps || (own.wanted_later && !own.stays);
  }

  // Its earlier readers were measured as if they had to compute it.
  void store_input(const Node& input) {
    if (!std::exchange(notes_[&input].store, true) && input.users > 1 && input.count > 1)
      first_stale_ = std::min(first_stale_, size_t(input.position) + 1);
  }

  // Stores the inputs that cannot share a kernel with `node` because of a transform in either.
  void cut_after_transforms(const Node& node) {
    const bool transforms = node.kind == Kind::Fourier;
    int operations = 0;
    for (const Node* input : node.inputs) {
      if (notes_.has(input) && !notes_[input].store) operations += notes_[input].operations;
    }
    const Node* kept = nullptr;
    for (size_t k = 0; k < node.inputs.size(); ++k) {
      if (!notes_.has(node.inputs[k])) continue;
      Note& other = notes_[node.inputs[k]];
      const Node* last = other.last_transform;
      if (other.store || !(last || transforms)) continue;
      const bool ends_chain = transforms && last &&
                              (last->lines != node.lines || last->type != node.type ||
                               other.transforms == kMostTransforms);
      if (ends_chain || operations > kMostAroundTransforms || needs_storing(node.kind) ||
          edge(node, k) != Edge::Same || (kept && kept != last)) {
        store_input(*node.inputs[k]);
      } else {
        kept = last;
      }
    }
  }

  void add_input(const Node& node, Note& own, size_t k, bool repeats) {
    const Node& input = *node.inputs[k];
    if (input.kind == Kind::Constant || input.kind == Kind::Iota) return;
    const Edge how = edge(node, k);
    if (notes_.has(&input)) {
      Note& other = notes_[&input];
      const bool rereads = repeats || node.kind == Kind::Stencil;
      if (how == Edge::Stored || (how == Edge::Uniform ? other.operations > kSmallScalarExpression
                                                       : rereads && !is_cheap(input, other))) {
        store_input(input);
      }
      if (!other.store) {
        own.cost += how == Edge::Uniform ? 0 : repeats ? other.cost / 4 : other.cost;
        own.source_bytes += other.source_bytes;
        own.operations += other.operations;
        own.taps += other.taps;
        if (other.last_transform)
          std::tie(own.transforms, own.last_transform) = {other.transforms, other.last_transform};
        return;
      }
    }
    // What is read many times over comes from the cache.
    own.cost += how == Edge::Uniform ? 0 : repeats ? 2 : memory_cost(input);
    own.source_bytes += float(input.bytes());
  }

  bool can_stay(const Node& node, const Note& own, bool repeats) {
    // One operation on stored scalars is not worth a launch.
    if (node.count == 1 && node.kind != Kind::View)
      return own.operations == 1 && own.source_bytes > 0;
    if (node.kind != Kind::View || repeats) return expands(node, own) || repeats;
    // A view of stored data costs nothing, unless it alone keeps a much larger array alive.
    const Node& source = *node.inputs[0];
    if (source.handles == 0 && node.count < source.count / 2) return false;
    return !notes_.has(&source) || notes_[&source].store;
  }

  // Runs after all of the node's readers have been decided.
  void decide(Node& node) {
    Note& own = notes_[&node];
    if (!own.wanted_later && own.evaluations == 0) {
      own.store = false;
      return;
    }
    own.store |= (own.wanted_later && !own.stays) ||
                 (own.evaluations > 0 && is_recomputed_too_much(node, own));
    if (own.store) {
      own.evaluations = double(node.count);
      own.context = nullptr;
    } else {
      if (own.wanted_later) want_inputs_later(node);
      if (own.several_contexts) own.context = &node;
      node.computed_before |= own.evaluations >= double(node.count);
    }
    if (own.evaluations == 0) return;
    for (size_t k = 0; k < node.inputs.size(); ++k) {
      if (notes_.has(node.inputs[k])) count_reader(node, own, k);
    }
  }

  // Storing the source of a large view serves its other views too.
  static bool defers_to_source(const Node& node) {
    return node.kind == Kind::View && node.count <= node.inputs[0]->count &&
           node.count > node.inputs[0]->count / 2;
  }

  static bool is_recomputed_too_much(const Node& node, const Note& own) {
    if (node.count == 1 || defers_to_source(node)) return false;
    if (own.several_contexts && !is_small(own)) return true;
    const double uses = own.evaluations / double(node.count);
    if (node.computed_before && uses >= 1 && !is_cheap(node, own)) return true;
    return (uses - 1) * own.cost > (uses + 1) * memory_cost(node);
  }

  void count_reader(const Node& reader, const Note& readers, size_t k) {
    const Node& input = *reader.inputs[k];
    Note& own = notes_[&input];
    own.urgent |= readers.urgent;
    const void* context = readers.context;
    double evaluations = readers.evaluations / double(reader.count) * double(input.count);
    if (edge(reader, k) == Edge::Moved) {
      const bool apart = reader.kind == Kind::Concat &&
                         (k >= kPiecesPerKernel || input.count != reader.inputs[0]->count);
      context = apart ? static_cast<const void*>(&reader.inputs[k]) : &reader;
      if (reader.kind == Kind::View) evaluations = readers.evaluations;
      own.several_contexts |=
          readers.several_contexts && !readers.store && defers_to_source(reader);
      if (reader.kind == Kind::Stencil) {
        evaluations = readers.evaluations * double(tap_count(reader));
        own.several_contexts = true;
      }
    }
    if (own.evaluations == 0) {
      own.context = context;
    } else if (context == own.context || context == own.latest_context) {
      return;
    } else {
      own.several_contexts = true;
    }
    own.latest_context = context;
    own.evaluations += evaluations;
  }

  Notes& notes_;
  size_t first_stale_ = 0;
};

}  // namespace

bool is_cheap(const Node& node, const Work& own) {
  return (is_small(own) && own.cost <= 1.25f * memory_cost(node)) ||
         (node.bytes() >= kTooLargeToStoreLightly && expands(node, own));
}

void choose_stores(Notes& notes, std::span<Node* const> tape, size_t cut, const Node* target,
                   size_t too_old) {
  StoreChoice(notes).run(tape, cut, target, too_old);
}

}  // namespace gpulab::fusion
