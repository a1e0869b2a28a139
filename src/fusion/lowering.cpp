#include "fusion/lowering.h"

#include <algorithm>

#include "base/error.h"
#include "fusion/runtime.h"

namespace gpulab::fusion {
namespace {

using ir::Code;
using ir::Id;
using ir::kNone;

// Leaves room for the threads of a last block to count past the end.
constexpr int64_t kNarrowReach = (int64_t(1) << 31) - (1 << 22);

bool repeats_tall_column(const IndexSpace& space, int place) {
  const auto& axes = space[place].axes;
  return space.extents()[0] > ir::kTallColumn && axes.size() > 1 && axes[0].term.stride != 0 &&
         axes[1].term.stride == 0;
}

}  // namespace

void Lowering::begin(const Lines& lines, int transforms) {
  static int64_t serials = 0;
  space_.reset(lines);
  arguments_.lines = lines;
  if (!forecasts_) runtime().faults().make_room();
  serial_ = ++serials;
  blocker_ = nullptr;
  transforms_left_ = transforms;
  kernel_.columns_share_reads = false;
  [](auto&... lists) { (lists.clear(), ...); }(
      kernel_.layouts, kernel_.boxes, kernel_.body, kernel_.outputs, arguments_.terms,
      arguments_.bounds, arguments_.pointers, arguments_.scalars, visited_, accesses_, insides_,
      output_places_, layout_places_, box_places_, suspects_);
}

Id Lowering::emit(ir::Instruction instruction) {
  if (kernel_.body.size() >= kNone) fail("gpulab:internal", "a fused kernel is too long");
  kernel_.body.push_back(instruction);
  return Id(kernel_.body.size() - 1);
}

Id Lowering::scalar(DType type, Element element) {
  arguments_.scalars.push_back(element);
  return emit({.code = Code::Scalar, .type = type, .a = Id(arguments_.scalars.size() - 1)});
}

Id Lowering::map(Op op, Id a, Id b, Id c) {
  return emit({Code::Map, op, signature(op, kernel_.body[a].type).result, 0, a, b, c});
}

Id Lowering::block(Node* node) {
  if (!blocker_) blocker_ = node;
  return scalar(node->type, {});
}

Id Lowering::inside(int place) {
  for (const auto& [other, id] : insides_) {
    if (space_.same_bounds(place, other)) return id;
  }
  return insides_.emplace_back(place, emit({.code = Code::Inside, .type = DType::Bool})).second;
}

Id Lowering::zero_outside(Id id, int place) {
  if (!space_.is_bounded(place)) return id;
  const Id zero = scalar(kernel_.body[id].type, {});
  return map(Op::Select, id, zero, inside(place));
}

Id Lowering::position(int place) {
  arguments_.scalars.push_back(Element::of(space_[place].offset));
  const Id id =
      emit({.code = Code::Position, .type = DType::I64, .a = Id(arguments_.scalars.size() - 1)});
  accesses_.push_back({nullptr, place, id});
  return id;
}

Id Lowering::load(Node* node, int place, Id index) {
  int others = 0;
  for (const Access& access : accesses_) {
    if (access.node != node || place == kGathered) continue;
    if (access.place == place) return access.id;
    ++others;
  }
  kernel_.columns_share_reads |= others >= 2 && node->count >= arguments_.lines.points() / 2;
  const Id id = emit(
      {.code = place == kGathered ? Code::Gather : Code::Load, .type = node->type, .b = index});
  accesses_.push_back({node, place, id});
  if (node->doubt && !node->doubt->is_cleared()) suspects_.push_back({id, {node->doubt}});
  return id;
}

void Lowering::visit(Node* node) {
  if (std::exchange(node->lowered_in, serial_) == serial_) return;
  node->released = 0;
  node->lowered_at = -1;
  visited_.push_back(node);
}

Id Lowering::value(Node* node, int place) {
  // One slot for each use, so that whether two uses share a constant does not change the kernel.
  if (node->kind == Kind::Constant) return scalar(node->type, node->constant);
  if (node->count == 1) place = IndexSpace::kUniform;
  if (node->lowered_in == serial_ && node->lowered_at == place) return node->lowered_as;
  const Id id = compute(node, place);
  visit(node);
  node->lowered_at = place;
  return node->lowered_as = id;
}

Id Lowering::compute(Node* node, int place) {
  const auto input = [&](size_t k) {
    return k < node->inputs.size() ? value(node->inputs[k], place) : kNone;
  };
  if (node->is_loadable()) return load(node, place);
  switch (node->kind) {
    case Kind::Iota:
      return position(place);
    case Kind::Map: {
      const Id a = input(0), b = input(1), c = input(2);
      return emit({Code::Map, node->op, node->type, 0, a, b, c});
    }
    case Kind::Cast:
      return emit({.code = Code::Cast, .type = node->type, .a = input(0)});
    case Kind::Require: {
      const Id checked = input(0), bad = zero_outside(input(1), place);
      return check(checked, bad, {node->fault, node->id});
    }
    case Kind::View: {
      const int source = space_.through(place, node->as<Mapping>());
      return source < 0 ? block(node) : value(node->inputs[0], source);
    }
    case Kind::Overlay:
      return overlay(node, place);
    case Kind::Stencil:
      return stencil(node, place);
    case Kind::Fourier:
      return fourier(node, place);
    case Kind::Gather: {
      Node* source = node->inputs[0];
      if (!source->is_loadable()) return block(source);
      visit(source);
      return load(source, kGathered, zero_outside(input(1), place));
    }
    default:
      return block(node);
  }
}

Id Lowering::check(Id checked, Id bad, const Check& issued) {
  int32_t* flag = forecasts_ ? nullptr : runtime().faults().new_flag();
  const Id pointer = pointer_to(flag, IndexSpace::kUniform, DType::I32);
  const Id id = emit({Code::Check, {}, kernel_.body[checked].type, 0, checked, bad, pointer});
  suspects_.push_back({id, {nullptr, flag, issued}});
  return id;
}

Id Lowering::overlay(Node* node, int place) {
  const int within = space_.through(place, node->as<Window>());
  if (within == IndexSpace::kNotAffine) return block(node);
  if (within == IndexSpace::kOutside) return value(node->inputs[0], place);
  const Id top = value(node->inputs[1], within);
  if (space_.same_bounds(within, place)) return top;
  const Id bottom = value(node->inputs[0], place);
  return map(Op::Select, top, bottom, inside(within));
}

Id Lowering::stencil(Node* node, int place) {
  const StencilShape& shape = node->as<StencilShape>();
  Node *source = node->inputs[0], *weights = node->inputs[1];
  if (!weights->is_loadable()) return block(weights);
  // All places come first, because the source's own views may split the axes that they bound.
  Small<int, 32> places;
  Window window = shape.window;
  for (int64_t tap = 0; tap < shape.taps; ++tap) {
    int64_t rest = shape.first_tap + tap;
    for (size_t k = 0; k < window.size(); rest /= window[k++].taps)
      window[k].shift = shape.window[k].shift - rest % window[k].taps;
    places.push_back(shape.omitted >> tap & 1 ? IndexSpace::kOutside
                                              : space_.through(place, window));
    if (places.back() == IndexSpace::kNotAffine) return block(node);
  }
  const bool scales = is_complex(source->type) && !is_complex(weights->type);
  Id total = scalar(node->type, {});
  for (int64_t tap = 0; tap < shape.taps; ++tap) {
    const int at = places[tap];
    if (at == IndexSpace::kOutside) continue;
    const Id element = value(source, at),
             weight = value(weights, space_.element(shape.first_tap + tap));
    const Id sum = map(Op::Add, total, map(scales ? Op::Scale : Op::Multiply, element, weight));
    Id counts = space_.is_bounded(at) ? inside(at) : kNone;
    if (shape.skips_zeros) {
      const Id nonzero = emit({.code = Code::Cast, .type = DType::Bool, .a = weight});
      counts = counts == kNone ? nonzero : map(Op::And, counts, nonzero);
    }
    total = counts == kNone ? sum : map(Op::Select, sum, total, counts);
  }
  return total;
}

Id Lowering::fourier(Node* node, int place) {
  if (transforms_left_ == 0 || place != IndexSpace::kIdentity || node->lines != arguments_.lines)
    return block(node);
  --transforms_left_;
  const Id source = value(node->inputs[0], place);
  const ir::Instruction* other = kernel_.first_transform();
  if (other && other->type != node->type) return block(node);
  return emit({Code::Fourier, node->op, node->type, 0, source, Id(node->lines.length)});
}

int Lowering::output(ir::Output output, int place, DType type) {
  kernel_.outputs.push_back(output);
  output_places_.emplace_back(place, type);
  return int(kernel_.outputs.size()) - 1;
}

int Lowering::store(Node* node, int place) {
  return output({ir::Sink::Store, {}, value(node, IndexSpace::kIdentity), kNone}, place,
                node->type);
}

void Lowering::store_steps(std::span<const TraceStep> steps, std::span<const Id> results,
                           int32_t* stop) {
  std::vector<Id> ids(steps.size());
  // Loads come first, so that none lies within a loop.
  for (size_t k = 0; k < steps.size(); ++k) {
    if (steps[k].instruction.code == Code::Load)
      ids[k] = value(steps[k].source.get(), IndexSpace::kIdentity);
  }
  for (size_t k = 0; k < steps.size(); ++k) {
    ir::Instruction step = steps[k].instruction;
    if (step.code == Code::Load) continue;
    for (Id* operand : {&step.a, &step.b, &step.c}) {
      if (*operand != kNone) *operand = ids[*operand];
    }
    if (step.code == Code::Repeat) step.c = pointer_to(stop, IndexSpace::kUniform, DType::I32);
    ids[k] = step.code == Code::Gather ? load(steps[k].source.get(), kGathered, step.b)
             : step.code == Code::Check
                 ? check(step.a, step.b, {steps[k].fault, runtime().faults().new_check_id()})
                 : emit(step);
  }
  for (const Id result : results) {
    output({ir::Sink::Store, {}, ids[result], kNone}, IndexSpace::kIdentity,
           steps[result].instruction.type);
  }
}

int Lowering::fold(Node* node) {
  const Id folded = value(node->inputs[0], IndexSpace::kIdentity);
  visit(node);
  if (node->kind == Kind::ArgReduce) {
    return output({ir::Sink::ArgReduce, node->op, folded, kNone, position(space_.along_line())},
                  IndexSpace::kUniform, node->type);
  }
  const ir::Sink sink = node->kind == Kind::Scan ? ir::Sink::Scan : ir::Sink::Reduce;
  return output({sink, node->op, folded, kNone}, IndexSpace::kUniform, node->type);
}

int Lowering::scatter(Node* node, size_t first_input) {
  const Id scattered = value(node->inputs[first_input], IndexSpace::kIdentity);
  const Id index = value(node->inputs[first_input + 1], IndexSpace::kIdentity);
  const ir::Sink sink = node->kind == Kind::Scatter          ? ir::Sink::Scatter
                        : node->kind == Kind::ScatterInOrder ? ir::Sink::ScatterInOrder
                                                             : ir::Sink::Accumulate;
  arguments_.table_size = node->count;
  return output({sink, node->op, scattered, kNone, index}, IndexSpace::kUniform, node->type);
}

int Lowering::compact(Node* node) {
  const Id written = value(node->inputs[0], IndexSpace::kIdentity);
  const Id chosen = value(node->inputs[1], IndexSpace::kIdentity);
  Node* counts = node->inputs.size() > 2 ? node->inputs[2] : nullptr;
  if (counts && !counts->is_loadable()) block(counts);
  const Id pointer = pointer_to(counts ? counts->data : nullptr, IndexSpace::kUniform, DType::I64);
  return output({ir::Sink::Compact, {}, written, kNone, chosen, pointer}, IndexSpace::kUniform,
                node->type);
}

void Lowering::find_dying(std::span<Node* const> results) {
  for (Node* result : results) {
    if (updates_input(result->kind)) visit(result->inputs[0]);
    visit(result);
  }
  for (auto node = visited_.rbegin(); node != visited_.rend(); ++node) {
    if (!dies(*node) && std::ranges::find(results, *node) == results.end()) continue;
    for (Node* input : (*node)->inputs) input->released += input->lowered_in == serial_;
  }
}

bool Lowering::dies(const Node* node) const {
  return node->lowered_in == serial_ && node->handles == 0 && node->released == node->users;
}

bool Lowering::reads(const Node* node) const {
  return std::ranges::find(accesses_, node, &Access::node) != accesses_.end();
}

bool Lowering::may_overwrite(const Node* node, int place) const {
  return std::ranges::all_of(accesses_, [&](const Access& access) {
    return access.node != node ||
           (access.place != kGathered &&
            (space_.same_elements(access.place, place) || space_.disjoint(place, access.place)));
  });
}

// Only a kernel with transforms stores anything before its last load.
bool Lowering::reads_after_storing(const Node* node, const Node* result) const {
  if (!kernel_.first_transform()) return false;
  const std::vector<int> stage = ir::stages(kernel_);
  return result->lowered_at != IndexSpace::kIdentity ||
         std::ranges::any_of(accesses_, [&](const Access& access) {
           return access.node == node && stage[access.id] > stage[result->lowered_as];
         });
}

Node* Lowering::take_donor(const Node* result) {
  for (const Access& access : accesses_) {
    Node* node = access.node;
    if (node && node->count == result->count && size_of(node->type) == size_of(result->type) &&
        dies(node) && may_overwrite(node, IndexSpace::kIdentity) &&
        !reads_after_storing(node, result)) {
      node->released = -1;
      return node;
    }
  }
  return nullptr;
}

Id Lowering::pointer_to(void* data, int place, DType type) {
  // Outside a box the address may lie outside the block, so this is not pointer arithmetic.
  const uintptr_t address =
      reinterpret_cast<uintptr_t>(data) + uintptr_t(space_[place].offset) * size_of(type);
  arguments_.pointers.push_back(reinterpret_cast<void*>(address));
  return Id(arguments_.pointers.size() - 1);
}

Id Lowering::layout_for(int place) {
  for (size_t k = 0; k < layout_places_.size(); ++k) {
    if (space_.same_terms(layout_places_[k], place)) return Id(k);
  }
  int64_t reach = 0;
  for (int axis = 0; axis < space_.rank(); ++axis) {
    const ir::Term& term = space_[place].axes[axis].term;
    const int kind = term.stride == 0 ? ir::kZero : term.stride == 1 ? ir::kUnit : ir::kStrided;
    kernel_.layouts.push_back(uint8_t(kind | (term.jump != 0 ? ir::kWraps : 0)));
    arguments_.terms.push_back(term);
    reach += std::abs(term.stride) * (space_.extents()[axis] - 1) + std::abs(term.jump);
  }
  kernel_.wide |= reach >= kNarrowReach;
  layout_places_.push_back(place);
  return Id(layout_places_.size() - 1);
}

Id Lowering::box_for(int place) {
  for (size_t k = 0; k < box_places_.size(); ++k) {
    if (space_.same_bounds(box_places_[k], place)) return Id(k);
  }
  for (int axis = 0; axis < space_.rank(); ++axis) {
    kernel_.boxes.push_back(space_.bounds_axis(place, axis));
    arguments_.bounds.push_back(space_[place].axes[axis].bounds);
  }
  box_places_.push_back(place);
  return Id(box_places_.size() - 1);
}

void Lowering::finish(std::span<void* const> destinations) {
  kernel_.axes = space_.axes_by_group();
  kernel_.wide = settings().force_wide || arguments_.lines.points() >= kNarrowReach;
  arguments_.extents.assign(space_.extents().begin(), space_.extents().end());
  for (const auto& [node, place, id] : accesses_) {
    ir::Instruction& instruction = kernel_.body[id];
    if (node)
      instruction.a =
          pointer_to(node->data, place == kGathered ? IndexSpace::kUniform : place, node->type);
    if (place == kGathered) continue;
    instruction.b = layout_for(place);
    kernel_.columns_share_reads |= node && repeats_tall_column(space_, place);
    if (node && space_.is_bounded(place)) instruction.c = box_for(place);
  }
  for (const auto& [place, id] : insides_) kernel_.body[id].a = box_for(place);
  for (size_t k = 0; k < kernel_.outputs.size(); ++k) {
    ir::Output& output = kernel_.outputs[k];
    const auto [place, type] = output_places_[k];
    output.pointer = pointer_to(destinations[k], place, type);
    if (output.sink == ir::Sink::Store) output.where = layout_for(place);
  }
}

std::vector<Doubt::Cause> Lowering::all_causes() const {
  std::vector<Doubt::Cause> causes;
  for (const Suspect& suspect : suspects_) causes.push_back(suspect.cause);
  return causes;
}

std::vector<Doubt::Cause> Lowering::causes(int number) {
  std::vector<Doubt::Cause> causes;
  if (suspects_.empty()) return causes;
  const ir::Output& output = kernel_.outputs[number];
  needed_.assign(kernel_.body.size(), false);
  needed_[output.value] = true;
  if (ir::where_is_value(output)) needed_[output.where] = true;
  for (size_t id = kernel_.body.size(); id-- > 0;) {
    if (needed_[id])
      ir::for_each_operand(kernel_.body[id], [&](Id operand) { needed_[operand] = true; });
  }
  for (const Suspect& suspect : suspects_) {
    if (needed_[suspect.id]) causes.push_back(suspect.cause);
  }
  return causes;
}

}  // namespace gpulab::fusion
