#include "fusion/graph.h"

#include <algorithm>
#include <complex>

#include "backend/cuda/fourier_plan.h"
#include "base/error.h"
#include "fusion/executor.h"
#include "fusion/index_space.h"
#include "fusion/profile.h"
#include "fusion/runtime.h"
#include "fusion/tape.h"

namespace gpulab::fusion {
namespace {

// Larger assignments gain nothing from sharing a launch.
constexpr int64_t kMostToBatch = 1 << 16;
// Operations in each slice of an unrolled reduction, and in all.
constexpr int64_t kMostToRepeat = 14, kMostUnrolled = 56;
// A buffer of over twice this many elements has at least this spare capacity.
constexpr int64_t kMinSpareCount = 1024;

Node* pending(Kind kind, DType type, int64_t count, std::initializer_list<Node*> inputs) {
  tape().make_room();
  Node* node = new_node(kind, type, count);
  for (Node* input : inputs) {
    if (input) node->inputs.push_back(input);
  }
  return node;
}

Ref append(Node* node, Detail detail) {
  node->detail = std::make_unique<Detail>(std::move(detail));
  return tape().append(node);
}

Ref along_lines(Kind kind, Op op, DType type, int64_t count, const Ref& source,
                const Lines& lines) {
  Node* node = pending(kind, type, count, {source.get()});
  node->op = op;
  node->lines = lines;
  node->nonnegative = source->nonnegative && op == Op::Add;
  return tape().append(node);
}

// A buffer, and the offset of an array's first element in it.
struct BufferPosition {
  Ref buffer;
  int64_t offset;
};

std::optional<BufferPosition> find_buffer(const Ref& array) {
  if (array->kind != Kind::View) return std::nullopt;
  Node* source = array->inputs[0];
  const Mapping& mapping = array->as<Mapping>();
  if (!source->is_buffer || !mapping.is_contiguous() || array->count < source->count / 2)
    return std::nullopt;
  return BufferPosition{Ref(source), mapping.offset};
}

Ref at_indices(Kind kind, Op op, const Ref& base, std::initializer_list<IndexedValue> terms) {
  if (terms.begin()->index->count == 0 || base->count == 0) return base;
  if (const auto position = find_buffer(base); position && position->offset == 0) {
    const Ref updated = at_indices(kind, op, position->buffer, terms);
    updated->is_buffer = true;
    return view(updated, Mapping().add(base->count, 1));
  }
  Node* node = pending(kind, base->type, base->count, {base.get()});
  for (const auto& [index, value] : terms)
    node->inputs.insert(node->inputs.end(), {value.get(), index.get()});
  node->op = op;
  return tape().append(node);
}

bool gives_nonnegative(Op op, const Ref& a, const Ref& b) {
  switch (op) {
    case Op::Abs:
    case Op::SquaredAbs:
    case Op::Hypot:
      return true;
    case Op::Exp:
      return !is_complex(a->type);
    case Op::Multiply:
      if (a.get() == b.get()) return !is_complex(a->type);
      [[fallthrough]];
    case Op::Add:
    case Op::Divide:
    case Op::Sqrt:
      return a->nonnegative ? !b || b->is_nonnegative()
                            : b && b->nonnegative && a->is_nonnegative();
    default:
      return false;
  }
}

// Whether `node` takes few enough element-wise operations, from memory, to be repeated in a kernel.
bool is_brief(const Node* node, int64_t& budget) {
  if (!is_pending(node->kind) || needs_storing(node->kind)) return true;
  // What is broadcast gets stored, unless it is next to free.
  if (node->kind == Kind::View)
    return node->count > node->inputs[0]->count || is_brief(node->inputs[0], budget);
  return node->kind < Kind::View && --budget >= 0 &&
         std::ranges::all_of(
             node->inputs, [&](const Node* input) { return is_brief(input, budget); });
}

// A reduction as element-wise work on slices, in the order that one thread takes them.
Ref unrolled(Op op, const Ref& source, const Lines& lines) {
  Ref total = constant(source->type, identity_of(op, source->type));
  for (int64_t k = 0; k < lines.length; ++k) {
    Mapping slice = {k * lines.inner, {}};
    total =
        map(op, lines.count(), total,
            view(source, slice.add(lines.inner, 1).add(lines.outer, lines.inner * lines.length)));
  }
  return total;
}

bool misses_all(const Mapping& mapping, const Regions& regions) {
  return std::ranges::all_of(regions.offsets, [&](int64_t offset) {
    return disjoint(mapping, {offset, regions.first.axes});
  });
}

Ref empty(DType type) { return constant(type, {}, 0); }

template <class Real>
bool has_nonzero_imaginary(const void* host, int64_t count) {
  const std::span values(static_cast<const std::complex<Real>*>(host), size_t(count));
  return std::ranges::any_of(values, [](std::complex<Real> z) { return z.imag() != 0; });
}

Imaginary inspect_imaginary(DType type, const void* host, int64_t count) {
  if (!is_complex(type)) return Imaginary::Unknown;
  const bool has_nonzero = is_single(type) ? has_nonzero_imaginary<float>(host, count)
                                           : has_nonzero_imaginary<double>(host, count);
  return has_nonzero ? Imaginary::SomeNonzero : Imaginary::AllZero;
}

Imaginary infer_imaginary(const Node& map) {
  if (map.op == Op::Negate || map.op == Op::Conj) return map.inputs[0]->imaginary;
  const auto is_unknown = [](const Node* input) {
    return is_complex(input->type) && input->imaginary == Imaginary::Unknown;
  };
  return std::ranges::any_of(map.inputs, is_unknown) ? Imaginary::Unknown : Imaginary::Elementwise;
}

Imaginary infer_imaginary(const Node& source, const Mapping& mapping) {
  if (source.imaginary == Imaginary::AllZero) return Imaginary::AllZero;
  const auto wraps = [](const Mapping::Axis& axis) { return axis.term.jump != 0; };
  const bool has_every_element = mapping.count() == source.count * mapping.repeats() &&
                                 std::ranges::none_of(mapping.axes, wraps);
  return has_every_element ? source.imaginary : Imaginary::Unknown;
}

// `known_user_count` users of `base` are expected to be destroyed before the tape runs.
Ref record_assignment(const Ref& base, const Mapping& region, const Ref& value,
                      int known_user_count) {
  Node* node = pending(Kind::Assign, base->type, base->count, {base.get()});
  Regions regions = {region, {}};
  // Small assignments of one shape, such as x(k) = v in a loop, share a launch.
  if (base->kind == Kind::Assign && base->users == known_user_count &&
      region.count() <= kMostToBatch && base.get() != value.get()) {
    const Regions& earlier = base->as<Regions>();
    if (earlier.offsets.size() < kPiecesPerKernel && earlier.first.axes == region.axes &&
        misses_all(region, earlier)) {
      node->inputs = base->inputs;
      regions = earlier;
    }
  }
  node->inputs.push_back(value.get());
  regions.offsets.push_back(region.offset);
  return append(node, std::move(regions));
}

// Writes `value` to `region` of `array`, and returns `count` elements from the array's first.
Ref assign_in_buffer(const Ref& array, const BufferPosition& position, int64_t count,
                     Mapping region, const Ref& value) {
  region.offset += position.offset;
  const bool is_array_unused = array->users == 0 && array.get() != value.get();
  const Ref updated = record_assignment(position.buffer, region, value, is_array_unused ? 1 : 0);
  updated->is_buffer = true;
  return view(updated, Mapping{position.offset, {}}.add(count, 1));
}

}  // namespace

Ref constant(DType type, Element value, int64_t count) {
  Node* node = new_node(Kind::Constant, type, count);
  node->constant = value;
  node->imaginary = inspect_imaginary(type, value.words, std::min<int64_t>(count, 1));
  return Ref(node);
}

Ref iota(int64_t count) {
  return count <= 1 ? constant(DType::I64, {}, count)
                    : Ref(new_node(Kind::Iota, DType::I64, count));
}

Ref upload(DType type, int64_t count, const void* host) {
  const size_t bytes = size_t(count) * size_of(type);
  if (count <= 1) return count == 0 ? empty(type) : constant(type, element_at(host, type, 0));
  tape().before_upload(bytes);
  Ref result = constant(type, {}, count);
  try {
    set_stored(result.get(), runtime().allocate(bytes));
  } catch (const OutOfMemory&) {
    // Pending work may be all that holds some memory.
    tape().store_all();
    set_stored(result.get(), runtime().allocate(bytes));
  }
  Profile::timed(Profile::kTransfers, "to the device", int64_t(bytes),
                 [&] { runtime().device().queue().upload(result->data, host, bytes); });
  stats().bytes_to_device += int64_t(bytes);
  result->imaginary = inspect_imaginary(type, host, count);
  return result;
}

void download(const Ref& value, void* host) {
  if (value->count == 0) return;
  if (value->kind == Kind::Constant) {
    const size_t size = size_of(value->type), bytes = value->bytes();
    auto* out = static_cast<std::byte*>(host);
    std::memcpy(out, value->constant.words, size);
    for (size_t done = size; done < bytes; done *= 2)
      std::memcpy(out + done, out, std::min(done, bytes - done));
    return;
  }
  // A run of stored elements, such as x(k), is read where it lies.
  auto [source, mapping] = peel_view(value);
  if (!mapping.is_contiguous() || !(source->kind == Kind::Stored || needs_storing(source->kind))) {
    source = value;
    mapping.offset = 0;
  }
  const size_t offset = size_t(mapping.offset) * size_of(value->type);
  tape().store(source.get(), [&, node = source.get()](const auto& launch_rest) {
    Queue& queue = runtime().device().queue();
    const std::byte* from = static_cast<const std::byte*>(node->data) + offset;
    // Faults can be settled only while the device is idle.
    const bool in_doubt = node->doubt && !node->doubt->is_cleared();
    if (!in_doubt && !Profile::on)
      return queue.download_during(host, from, value->bytes(), launch_rest);
    Profile::timed(Profile::kTransfers, "to the host", int64_t(value->bytes()),
                   [&] { queue.download(host, from, value->bytes()); });
    runtime().faults().settle();
  });
  stats().bytes_to_host += int64_t(value->bytes());
  if (source->doubt) runtime().faults().raise_unreported(*source->doubt);
}

const void* device_data(const Ref& value) {
  if (value->count == 0) return nullptr;
  tape().store(value.get());
  return value->data;
}

bool is_sound(const Ref& value) {
  return value->kind != Kind::Invalid && (!value->doubt || value->doubt->failures.empty());
}

void finish_all() {
  tape().store_all();
  runtime().synchronize();
}

Ref map(Op op, int64_t count, const Ref& a, const Ref& b, const Ref& c) {
  const OpSignature& takes = signature(op, a->type);
  if (takes.arity != 1 + bool(b) + bool(c) || (b && b->type != takes.operands[1]) ||
      (c && c->type != takes.operands[2])) {
    fail("gpulab:internal", "{} was given operands that it does not take", function_name(op));
  }
  if (count == 0) return empty(takes.result);
  Node* node = pending(Kind::Map, takes.result, count, {a.get(), b.get(), c.get()});
  node->op = op;
  node->nonnegative = gives_nonnegative(op, a, b);
  if (is_complex(node->type)) node->imaginary = infer_imaginary(*node);
  return tape().append(node);
}

Ref cast(const Ref& value, DType type) {
  if (value->type == type) return value;
  if (value->kind == Kind::Constant)
    return constant(type, convert(value->constant, value->type, type), value->count);
  if (is_complex(value->type) && is_integer(type))
    return cast(map(Op::Real, value->count, value), type);
  Node* node = pending(Kind::Cast, type, value->count, {value.get()});
  const bool may_underflow = is_single(type) && value->imaginary == Imaginary::SomeNonzero;
  node->imaginary = !is_complex(value->type) ? Imaginary::AllZero
                    : may_underflow          ? Imaginary::Elementwise
                                             : value->imaginary;
  return tape().append(node);
}

Ref require(const Ref& value, const Ref& bad, const Fault& fault) {
  if (value->count == 0 || bad->count == 0) return value;
  Node* node = pending(Kind::Require, value->type, std::max(value->count, bad->count),
                       {value.get(), bad.get()});
  node->fault = &fault;
  return tape().append(node);
}

Ref view(const Ref& source, const Mapping& mapping) {
  const int64_t count = mapping.count();
  if (count == 0) return empty(source->type);
  if (count == source->count && mapping.is_contiguous()) return source;
  if (source->kind == Kind::Constant) return constant(source->type, source->constant, count);
  if (Mapping both; source->kind == Kind::View && compose(mapping, source->as<Mapping>(), both)) {
    return view(Ref(source->inputs[0]), both);
  }
  // Reading past a pending assignment leaves it free to merge with the next.
  if (source->kind == Kind::Assign && source->users == 0 && count <= kMostToBatch &&
      misses_all(mapping, source->as<Regions>())) {
    return view(Ref(source->inputs[0]), mapping);
  }
  Node* node = pending(Kind::View, source->type, count, {source.get()});
  node->nonnegative = source->nonnegative;
  if (is_complex(node->type)) node->imaginary = infer_imaginary(*source.get(), mapping);
  return append(node, mapping);
}

Ref overlay(const Ref& base, const Ref& top, const Window& window) {
  if (base->count == 0 || top->count == 0) return base;
  return append(pending(Kind::Overlay, base->type, base->count, {base.get(), top.get()}), window);
}

Ref stencil(const Ref& source, const Ref& weights, const StencilShape& shape) {
  int64_t count = 1;
  for (const WindowAxis& axis : shape.window) count *= axis.extent;
  if (count == 0 || source->count == 0 || weights->count == 0)
    return constant(source->type, {}, count);
  return append(pending(Kind::Stencil, source->type, count, {source.get(), weights.get()}), shape);
}

Ref stored_first(Ref value) {
  value->store_first = true;
  return value;
}

Ref gather(const Ref& source, const Ref& index) {
  if (index->count == 0) return empty(source->type);
  if (const auto position = find_buffer(source); position && position->offset == 0)
    return gather(position->buffer, index);
  return tape().append(
      pending(Kind::Gather, source->type, index->count, {source.get(), index.get()}));
}

Ref reduce(Op op, const Ref& source, const Lines& lines) {
  if (lines.points() == 0)
    return constant(source->type, identity_of(op, source->type), lines.count());
  if (lines.length == 1) return source;
  // As over the coordinates of points, where the result can then fuse with its readers.
  if (int64_t budget = std::min<int64_t>(kMostToRepeat, kMostUnrolled / lines.length);
      lines.is_short() && is_brief(source.get(), budget))
    return unrolled(op, source, lines);
  return along_lines(Kind::Reduce, op, source->type, lines.count(), source, lines);
}

Ref scan(Op op, const Ref& source, const Lines& lines) {
  if (lines.points() == 0 || lines.length == 1) return source;
  return along_lines(Kind::Scan, op, source->type, source->count, source, lines);
}

Ref arg_reduce(Op op, const Ref& source, const Lines& lines) {
  if (lines.points() == 0 || lines.length == 1) return constant(DType::I64, {}, lines.count());
  return along_lines(Kind::ArgReduce, op, DType::I64, lines.count(), source, lines);
}

Ref fourier(const Ref& source, const Lines& lines, bool inverse) {
  return along_lines(Kind::Fourier, inverse ? Op::Conj : Op::Multiply, source->type, source->count,
                     source, lines);
}

bool can_fuse_fourier(const Lines& lines) {
  return on_gpu() && cuda::fits_in_a_block(lines.length);
}

Ref assign(const Ref& base, const Mapping& region, const Ref& value) {
  if (region.count() == 0) return base;
  if (const std::optional<BufferPosition> position = find_buffer(base))
    return assign_in_buffer(base, *position, base->count, region, value);
  return record_assignment(base, region, value, 0);
}

Ref extend(const Ref& base, int64_t count, const Ref& value) {
  const int64_t added_count = count - base->count;
  std::optional<BufferPosition> position = find_buffer(base);
  if (!position || position->offset + count > position->buffer->count) {
    const int64_t spare_count =
        std::max(count / 8, std::min(count / 2, std::max(kMinSpareCount, 2 * added_count)));
    const int64_t capacity = count + spare_count;
    position = {overlay(constant(base->type, {}, capacity), base, {{capacity, base->count, 0}}), 0};
  }
  return assign_in_buffer(base, *position, count, Mapping{base->count, {}}.add(added_count, 1),
                          value);
}

Ref scatter(const Ref& base, const Ref& index, const Ref& value) {
  return at_indices(Kind::Scatter, {}, base, {{index, value}});
}

Ref scatter_in_order(const Ref& base, const Ref& index, const Ref& value) {
  return at_indices(Kind::ScatterInOrder, {}, base, {{index, value}});
}

Ref accumulate(Op op, const Ref& base, std::initializer_list<IndexedValue> terms) {
  return at_indices(Kind::Accumulate, op, base, terms);
}

Ref compact(const Ref& values, const Ref& mask) {
  const int64_t total = mask->count, runs = total / ir::kCompactionRun,
                in_runs = runs * ir::kCompactionRun;
  const auto count_of = [&](int64_t first, const Lines& lines) {
    const Ref part = view(mask, Mapping{first, {}}.add(lines.points(), 1));
    return cast(reduce(Op::WrappingAdd, cast(part, DType::U32), lines), DType::I64);
  };
  const Ref up_to = scan(Op::WrappingAdd, count_of(0, {1, ir::kCompactionRun, runs}), {1, runs, 1});
  Ref chosen = count_of(in_runs, {1, total - in_runs, 1});
  if (runs > 0) chosen = map(Op::WrappingAdd, 1, chosen, view(up_to, {runs - 1, {}}));
  int64_t count = 0;
  download(chosen, &count);
  if (count == 0) return empty(values->type);
  return tape().append(pending(Kind::Compact, values->type, count,
                               {values.get(), mask.get(), runs > 0 ? up_to.get() : nullptr}));
}

Ref concat(DType type, const Lines& whole, std::span<const Ref> pieces) {
  if (whole.points() == 0) return empty(type);
  for (const Ref& piece : pieces) {
    if (piece->count == whole.points()) return piece;
  }
  Node* node = pending(Kind::Concat, type, whole.points(), {});
  for (const Ref& piece : pieces) {
    if (piece->count > 0) node->inputs.push_back(piece.get());
  }
  node->lines = whole;
  return tape().append(node);
}

Small<Ref> call(const char* name, std::span<const Ref> inputs, std::span<const ResultType> results,
                Routine routine) {
  tape().make_room();
  const auto state = std::make_shared<CallState>(CallState{name, std::move(routine), {}});
  Small<Ref> refs;
  for (const auto [type, count] : results) {
    Node* node = new_node(Kind::Call, type, count);
    for (const Ref& input : inputs) node->inputs.push_back(input.get());
    state->results.push_back(node);
    refs.push_back(append(node, state));
  }
  if (settings().eager) tape().store(refs[0].get());
  return refs;
}

std::pair<Ref, Mapping> peel_view(const Ref& value) {
  if (value->kind == Kind::View) return {Ref(value->inputs[0]), value->as<Mapping>()};
  return {value, Mapping().add(value->count, 1)};
}

std::optional<Ref> peel(Op op, const Ref& value) {
  if (value->kind != Kind::Map || value->op != op || value->inputs[0]->count != value->count)
    return std::nullopt;
  return Ref(value->inputs[0]);
}

}  // namespace gpulab::fusion
