// A loop's body is traced until it is known which variables it changes, and to what types.

#include <octave/pt-all.h>

#include <limits>

#include "array/math.h"
#include "conversion.h"
#include "gpu_value.h"
#include "tracer.h"

namespace gpulab::binding {
namespace {

using namespace octave;

constexpr int kMostAttempts = 16;
// Code without loops fuses with its neighbours, so short ones are written out.
constexpr int64_t kMostUnrolled = 8;

// How many values first:step:limit has, with Octave's tolerance for rounding.
gpulab::Array range_length(const gpulab::Array& first, const gpulab::Array& step,
                           const gpulab::Array& limit, DType type) {
  const double tolerance = 3 * (type == DType::F32 ? std::numeric_limits<float>::epsilon()
                                                   : std::numeric_limits<double>::epsilon());
  const gpulab::Array steps = (limit - first) / step;
  const gpulab::Array length = floor(steps + min((steps + 1) * tolerance, 0.5)) + 1;
  return where((steps >= 0) & (step != 0), length, 0);
}

}  // namespace

void Tracer::as_one_statement(const Action& loop) {
  const Mask whole = path_.mask;
  const int exits = exits_;
  ++loop_depth_;
  loop();
  --loop_depth_;
  path_.mask = whole;
  exits_ = exits;
  branch(to_array(path_.variables.at(kReturned)), [&] { leave_function(); }, [] {});
}

void Tracer::run_body(const Action& body, LoopExits& exits) {
  const Mask active = path_.mask;
  const size_t breaks = exits.breaks.size();
  LoopExits* outer = std::exchange(loop_, &exits);
  body();
  loop_ = outer;
  for (const Path& path : std::exchange(exits.continues, {})) path_ = joined(path, path_);
  if (exits.breaks.size() == breaks) path_.mask = active;
}

// Returns where another pass follows. The variables are right only where `active` is true.
Mask Tracer::run_pass(const Mask& active, const Action& body, const Test& again) {
  path_.mask = active;
  LoopExits exits;
  run_body(body, exits);
  Mask next = is_never(path_.mask) ? path_.mask : both(path_.mask, again());
  for (const Path& path : exits.breaks) path_ = joined(path, path_);
  return next;
}

// Traces the loop with `carried` as its variables. If they prove wrong it takes the loop back, and
// leaves a better guess and first values for it.
Tracer::Attempt Tracer::try_loop(const Mask& active, const Action& body, const Test& again,
                                 Carried& carried) {
  const size_t mark = trace_.size();
  Variables first = path_.variables;
  const auto carry = [&](const gpulab::Array& initial) {
    return gpulab::Array(trace_.carry(initial.node()), {1, 1});
  };
  for (const auto& [name, type] : carried)
    path_.variables[name] = wrap(carry(cast(to_array(first[name]), type)));
  const Mask running = carry(active);
  const Variables start = path_.variables;
  trace_.begin_loop(running.node());
  const Mask next = run_pass(running, body, again);

  Attempt attempt = Attempt::Done;
  std::vector<std::pair<gpulab::Array, gpulab::Array>> updates = {{running, next}};
  for (const auto& [name, value] : path_.variables) {
    if (!start.contains(name)) {
      first[name] = is_unset_flag(name)        ? octave_value(true)
                    : is_scalar_number(value)  ? wrap(like(to_array(value), 0))
                    : find_alternatives(value) ? octave_value()
                                               : value;
      if (is_scalar_number(value)) carried[name] = to_array(value).type();
      attempt = std::max(attempt, Attempt::Again);
      continue;
    }
    const octave_value& before = start.at(name);
    if (before.is_undefined() || is_same_value(before, value)) continue;
    if (carried.contains(name) && joined_type(before, value) == carried[name]) {
      const gpulab::Array variable = to_array(before);
      updates.emplace_back(variable,
                           where(running, cast(to_array(value), carried[name]), variable));
      continue;
    }
    const std::optional<DType> type = joined_type(first[name], value);
    const bool same_class = type && real_type(*type) == real_type(to_array(before).type());
    attempt = std::max(attempt, same_class ? Attempt::Again : Attempt::ClassChanges);
    if (type) {
      carried[name] = *type;
    } else {
      carried.erase(name);
      first[name] = octave_value();
    }
  }
  if (attempt == Attempt::Done) {
    for (const auto& [variable, value] : updates) trace_.update(variable.node(), value.node());
    trace_.end_loop();
  } else {
    trace_.truncate(mark);
  }
  path_.variables = attempt == Attempt::Done ? start : first;
  return attempt;
}

void Tracer::run_loop(Mask active, const Action& body, const Test& again) {
  const Path entry = path_;
  Carried carried;
  bool peeled = false;
  std::optional<Mask> entered;  // where the peeled pass ran, unless that is everywhere
  for (int tries = 0; !is_never(active); ++tries) {
    if (tries == kMostAttempts) unsupported("the classes of a loop's variables keep changing");
    const Attempt attempt = try_loop(active, body, again, carried);
    if (attempt == Attempt::Done) break;
    if (attempt == Attempt::Again || std::exchange(peeled, true)) continue;
    // As in s = 0 and then s = s + single(x): the first pass has classes of its own.
    path_ = entry;
    carried.clear();
    const Mask next = run_pass(active, body, again);
    if (active.node().get() != entry.mask.node().get() && !is_always(active)) entered = active;
    active = next;
  }
  if (entered) path_ = joined({*entered, path_.variables}, entry);
}

void Tracer::run_for(tree_simple_for_command& command) {
  octave_value length;
  std::function<octave_value(const octave_value&)> value_at;  // counting from 1
  auto* range = dynamic_cast<tree_colon_expression*>(command.control_expr());
  if (range) {
    const octave_value first = evaluate(range->base()), limit = evaluate(range->limit());
    const octave_value step = range->increment() ? evaluate(range->increment()) : 1.0;
    const octave_value model = apply("plus", ovl(apply("plus", ovl(first, step)), limit));
    if (!is_scalar_number(model) || model.iscomplex())
      unsupported("the range of a for loop does not have real scalar limits of one class");
    const DType type = to_array(model).type();
    if (is_integer(type) && size_of(type) == 8)
      unsupported("the range of a for loop has 64-bit integers");
    const auto wide = [](const octave_value& x) { return cast(to_array(x), DType::F64); };
    const gpulab::Array from = wide(first), by = wide(step), to = wide(limit);
    const bool known = !GpuValue::in(model) && std::isfinite(*to.known_number());
    length = known ? double(apply("colon", ovl(first, step, limit)).numel())
                   : wrap(range_length(from, by, to, type));
    value_at = [=, this](const octave_value& k) {
      const DType arithmetic = type == DType::F32 ? type : DType::F64;
      const auto in = [&](DType to_type, const octave_value& x) {
        return apply(class_name(to_type), ovl(x));
      };
      octave_value value = in(arithmetic, apply("minus", ovl(k, 1.0)));
      if (by.known_number() != 1) value = apply("times", ovl(value, in(arithmetic, step)));
      value = apply("plus", ovl(in(arithmetic, first), value));
      // Rounding must not take the last value past the limit.
      const octave_value end = in(arithmetic, limit);
      const bool whole = by.known_number() == 1 && from.known_number() == 1;
      if (whole) return in(type, k);
      if (by.known_number())
        return in(type, apply(*by.known_number() > 0 ? "min" : "max", ovl(value, end)));
      const gpulab::Array x = to_array(value), y = to_array(end);
      return in(type, wrap(where(by > 0, min(x, y), max(x, y))));
    };
  } else {
    const octave_value values = evaluate(command.control_expr());
    if (values.rows() != 1 || values.ndims() != 2)
      unsupported("a for loop runs over the columns of a matrix");
    length = double(values.numel());
    value_at = [=, this](const octave_value& k) { return element(values, ovl(k)); };
  }
  const auto body_at = [&](const octave_value& k) {
    assign(command.left_hand_side(), value_at(k));
    run(command.body());
  };

  if (!GpuValue::in(length) && length.double_value() * double(unrolled_) <= kMostUnrolled) {
    const int passes = length.int_value();
    const int64_t outer = std::exchange(unrolled_, unrolled_ * passes);
    LoopExits exits;
    for (int k = 1; k <= passes && !is_never(path_.mask); ++k)
      run_body([&] { body_at(double(k)); }, exits);
    for (const Path& path : exits.breaks) path_ = joined(path, path_);
    unrolled_ = outer;
    return;
  }
  const std::string counter = fmt::format("@passes{}", loop_depth_);
  path_.variables[counter] = 0.0;
  const Test again = [&] { return truth(apply("lt", ovl(path_.variables.at(counter), length))); };
  const Action body = [&] {
    const octave_value k = apply("plus", ovl(path_.variables.at(counter), 1.0));
    path_.variables[counter] = k;
    body_at(k);
  };
  run_loop(both(path_.mask, again()), body, again);
  path_.variables.erase(counter);
}

}  // namespace gpulab::binding
