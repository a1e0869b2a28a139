#include "backend/cpu/interpreter_block.h"

#include <algorithm>
#include <atomic>
#include <cstring>

namespace gpulab::cpu {

using ir::Code;

// Kept between launches, so that small kernels allocate nothing.
struct BlockRunner::Workspace {
  struct alignas(64) Line {
    std::byte bytes[64];
  };
  std::vector<Line> scratch;
  std::vector<Operand> operands;
  std::vector<Patch> patches;
  std::vector<int64_t> corners;

  std::byte* at(size_t offset) { return scratch.data()->bytes + offset; }

  static Workspace& of_this_thread() {
    thread_local Workspace workspace;
    return workspace;
  }
};

BlockRunner::BlockRunner(const Program& program, const ir::Arguments& arguments)
    : program_(program),
      arguments_(arguments),
      rank_(program.kernel.rank()),
      workspace_(Workspace::of_this_thread()) {
  const size_t lines = program.scratch_bytes / sizeof(Workspace::Line) + 1;
  if (workspace_.scratch.size() < lines) workspace_.scratch.resize(lines);
  workspace_.operands.resize(program.kernel.body.size());
  find_patches(0, 1);
  for (const Program::Step& step : program.uniform_steps) {
    std::byte* out = workspace_.at(step.scratch);
    run_step(step, out);
    Operand& operand = workspace_.operands[step.id];
    program.loops.copy[size_t(step.instruction.type)](out, {1, 0}, operand.data, {0, 0}, kChunk, 1);
    operand = {out, 0};
  }
}

void BlockRunner::find_patches(int64_t start, int64_t n) {
  n_ = n;
  across_ = 1;
  workspace_.patches.clear();
  workspace_.corners.clear();
  const std::vector<int64_t>& extents = arguments_.extents;
  while (n > 0) {
    const size_t corner = workspace_.corners.size();
    int64_t rest = start;
    for (int axis = 0; axis + 1 < rank_; ++axis) {
      workspace_.corners.push_back(rest % extents[axis]);
      rest /= extents[axis];
    }
    workspace_.corners.push_back(rest);
    const int64_t* at = &workspace_.corners[corner];
    const int64_t height = std::min(n, extents[0] - at[0]);
    const bool whole_columns = rank_ > 1 && height == extents[0];
    const int64_t width = whole_columns ? std::min(n / height, extents[1] - at[1]) : 1;
    workspace_.patches.push_back({height, width, corner});
    start += height * width;
    n -= height * width;
  }
}

// Cuts the block into rectangles within which `layout` is affine, and calls
// inside(point, point strides, offset, offset strides, height, width) for those in `box` and
// outside(point, point strides, height, width) for the rest.
template <class Inside, class Outside>
void BlockRunner::walk(ir::Id layout, ir::Id box, Inside inside, Outside outside) const {
  static constexpr ir::Term kStill;
  static constexpr ir::Interval kAll = {0, INT64_MAX};
  const auto term = [&](int axis) -> const ir::Term& {
    return layout == ir::kNone || axis >= rank_ ? kStill : arguments_.terms[layout * rank_ + axis];
  };
  const auto bound = [&](int axis) -> const ir::Interval& {
    return box == ir::kNone || axis >= rank_ ? kAll : arguments_.bounds[box * rank_ + axis];
  };
  const auto contains = [&](int axis, int64_t x) {
    return x >= bound(axis).begin && x < bound(axis).end;
  };
  const auto next_edge = [&](int axis, int64_t x, int64_t end) {
    for (const int64_t edge : {bound(axis).begin, bound(axis).end, term(axis).wrap}) {
      if (edge > x && edge < end) end = edge;
    }
    return end;
  };

  int64_t first_point = 0;
  for (const Patch& patch : workspace_.patches) {
    const int64_t* at = &workspace_.corners[patch.corner];
    int64_t base = 0;
    bool within = true;
    for (int axis = 1; axis < rank_; ++axis) {
      if (axis == across_) continue;
      base += term(axis).at(at[axis]);
      within = within && contains(axis, at[axis]);
    }
    const int64_t top = at[0], left = rank_ > 1 ? at[across_] : 0;
    const Strides points = {1, patch.height}, offsets = {term(0).stride, term(across_).stride};
    for (int64_t y = left, y_end; y < left + patch.width; y = y_end) {
      y_end = next_edge(across_, y, left + patch.width);
      for (int64_t x = top, x_end; x < top + patch.height; x = x_end) {
        x_end = next_edge(0, x, top + patch.height);
        const int64_t point = first_point + (x - top) + (y - left) * patch.height;
        if (within && contains(0, x) && contains(across_, y)) {
          inside(point, points, base + term(0).at(x) + term(across_).at(y), offsets, x_end - x,
                 y_end - y);
        } else {
          outside(point, points, x_end - x, y_end - y);
        }
      }
    }
    first_point += patch.height * patch.width;
  }
}

bool BlockRunner::is_contiguous(ir::Id layout, ir::Id box, int64_t& offset) const {
  if (rank_ == 1 && box == ir::kNone && program_.kernel.layouts[layout] == ir::kUnit) {
    offset = workspace_.corners[0];
    return true;
  }
  if (const Patch& patch = workspace_.patches[0]; box == ir::kNone && patch.height == n_) {
    const ir::Term* terms = &arguments_.terms[layout * rank_];
    offset = 0;
    for (int axis = 0; axis < rank_; ++axis) offset += terms[axis].at(workspace_.corners[axis]);
    return terms[0].at(workspace_.corners[0] + n_ - 1) - terms[0].at(workspace_.corners[0]) ==
               n_ - 1 &&
           (n_ == 1 || terms[0].stride == 1);
  }
  bool contiguous = true;
  walk(
      layout, box,
      [&](int64_t point, Strides points, int64_t at, Strides strides, int64_t height,
          int64_t width) {
        if (point == 0) offset = at;
        contiguous = contiguous && at == offset + point && (height == 1 || strides.along == 1) &&
                     (width == 1 || strides.across == points.across);
      },
      [&](auto...) { contiguous = false; });
  return contiguous;
}

bool BlockRunner::is_overwritten(const ir::Instruction& load) const {
  return std::ranges::any_of(program_.kernel.outputs, [&](const ir::Output& output) {
    return arguments_.pointers[output.pointer] == arguments_.pointers[load.a];
  });
}

void BlockRunner::run_step(const Program::Step& step, std::byte* out) {
  static constexpr Element kZero, kTrue = {{1, 0}};
  const ir::Instruction& instruction = step.instruction;
  Operand* operands = workspace_.operands.data();
  Operand& result = operands[step.id];
  result = {out, kChunk};
  if (step.loop) {
    const auto operand = [&](ir::Id id) { return id == ir::kNone ? nullptr : operands + id; };
    const Operand* inputs[] = {operand(instruction.a), operand(instruction.b),
                               operand(instruction.c)};
    step.loop(out, inputs, (n_ + kChunk - 1) / kChunk);
    return;
  }

  const size_t type = size_t(instruction.type);
  const int64_t size = int64_t(size_of(instruction.type));
  const Loops::Copy copy = program_.loops.copy[type];
  const auto filler = [&](const Element& value) {
    return [&](int64_t point, Strides points, int64_t height, int64_t width) {
      copy(out + point * size, points, reinterpret_cast<const std::byte*>(&value), {}, height,
           width);
    };
  };
  const auto pointer = [&](ir::Id id) { return static_cast<std::byte*>(arguments_.pointers[id]); };
  switch (instruction.code) {
    case Code::Scalar:
      result.data = reinterpret_cast<const std::byte*>(&arguments_.scalars[instruction.a]);
      break;
    case Code::Load:
      // Loops read whole chunks, and another thread may be writing what follows a part of one.
      if (int64_t offset = 0;
          !((step.read_late || n_ % kChunk != 0) && is_overwritten(instruction)) &&
          is_contiguous(instruction.b, instruction.c, offset)) {
        result.data = pointer(instruction.a) + offset * size;
        break;
      }
      walk(
          instruction.b, instruction.c,
          [&](int64_t point, Strides points, int64_t at, Strides strides, int64_t height,
              int64_t width) {
            copy(out + point * size, points, pointer(instruction.a) + at * size, strides, height,
                 width);
          },
          filler(kZero));
      break;
    case Code::Position:
      walk(
          instruction.b, ir::kNone,
          [&](int64_t point, Strides points, int64_t at, Strides strides, int64_t height,
              int64_t width) {
            at += arguments_.scalars[instruction.a].as<int64_t>();
            for (int64_t y = 0; y < width; ++y) {
              program_.loops.ramp(reinterpret_cast<int64_t*>(out) + point + y * points.across,
                                  at + y * strides.across, strides.along, height);
            }
          },
          [](auto...) {});
      break;
    case Code::Inside:
      walk(
          ir::kNone, instruction.a,
          [&](int64_t point, Strides points, int64_t, Strides, int64_t height, int64_t width) {
            filler(kTrue)(point, points, height, width);
          },
          filler(kZero));
      break;
    case Code::Gather:
      // A uniform index makes the gather uniform too, and then n_ is 1.
      program_.loops.gather[type](out, pointer(instruction.a),
                                  reinterpret_cast<const int64_t*>(operands[instruction.b].data),
                                  n_);
      break;
    case Code::Check: {
      const Operand& bad = operands[instruction.b];
      const Operand& checked = operands[instruction.a];
      const bool has_failure = std::memchr(bad.data, 1, bad.step ? n_ : 1) != nullptr;
      if (!has_failure && checked.step) {
        result = checked;
        break;
      }
      if (checked.data != out) copy(out, {1, 0}, checked.data, {checked.step ? 1 : 0, 0}, n_, 1);
      if (!has_failure) break;
      std::atomic_ref(*reinterpret_cast<int32_t*>(pointer(instruction.c))).store(1);
      const Element failure = get_failure_value(instruction.type);
      for (int64_t k = 0; k < n_; ++k) {
        if (bad.data[bad.step ? k : 0] != std::byte{}) filler(failure)(k, {1, 0}, 1, 1);
      }
      break;
    }
    case Code::Carry:
    case Code::Update: {
      const bool first = instruction.code == Code::Carry;
      const Operand& from = operands[first ? instruction.a : instruction.b];
      copy(first ? out : const_cast<std::byte*>(operands[instruction.a].data), {1, 0}, from.data,
           {from.step ? 1 : 0, 0}, n_, 1);
      break;
    }
    case Code::Loop:
    case Code::Repeat:
    case Code::Map:
    case Code::Cast:
    case Code::Fourier:
      break;
  }
}

const std::byte* BlockRunner::values(ir::Id id) {
  Operand& operand = workspace_.operands[id];
  if (operand.step == 0) {
    // Uniform values that outputs need have room for a whole block.
    auto* data = const_cast<std::byte*>(operand.data);
    program_.loops.copy[size_t(program_.kernel.body[id].type)](
        data, {1, 0}, data, {}, std::min(program_.block_size, arguments_.lines.points()), 1);
    operand.step = kChunk;
  }
  return operand.data;
}

void BlockRunner::emit(const ir::Output& output) {
  const DType type = program_.kernel.body[output.value].type;
  const int64_t size = int64_t(size_of(type));
  auto* to = static_cast<std::byte*>(arguments_.pointers[output.pointer]);
  if (output.sink == ir::Sink::Store) {
    const std::byte* from = values(output.value);
    walk(
        output.where, ir::kNone,
        [&](int64_t point, Strides points, int64_t at, Strides strides, int64_t height,
            int64_t width) {
          program_.loops.copy[size_t(type)](to + at * size, strides, from + point * size, points,
                                            height, width);
        },
        [](auto...) {});
  } else if (output.sink == ir::Sink::Scatter || output.sink == ir::Sink::ScatterInOrder) {
    program_.loops.scatter[size_t(type)](
        to, values(output.value), reinterpret_cast<const int64_t*>(values(output.where)), n_);
  } else if (output.sink == ir::Sink::Accumulate) {
    const auto* from = reinterpret_cast<const int64_t*>(values(output.value));
    const auto* index = reinterpret_cast<const int64_t*>(values(output.where));
    // Kernels that accumulate run on one thread, which beats contended atomics.
    for (int64_t k = 0; k < n_; ++k) {
      if (index[k] < 0) continue;
      int64_t& total = reinterpret_cast<int64_t*>(to)[index[k]];
      total = output.op == Op::Maximum ? std::max(total, from[k]) : total + from[k];
    }
  }
}

size_t BlockRunner::follow(size_t k) const {
  const Program::Step& step = program_.steps[k];
  const ir::Instruction& instruction = step.instruction;
  if (instruction.code == Code::Loop)
    return (std::memchr(workspace_.operands[instruction.a].data, 1, n_) ? k : step.partner) + 1;
  const bool stops = *static_cast<volatile int32_t*>(arguments_.pointers[instruction.c]) > 0;
  return stops ? k + 1 : step.partner;
}

void BlockRunner::run(int64_t start, int64_t n) {
  find_patches(start, n);
  run_patches();
}

void BlockRunner::run_tile(int64_t start, int64_t height, int axis, int64_t width) {
  find_patches(start, height);
  workspace_.patches[0].width = width;
  n_ *= width;
  across_ = axis;
  run_patches();
}

void BlockRunner::run_patches() {
  const std::vector<ir::Output>& outputs = program_.kernel.outputs;
  const ir::Output* direct = nullptr;
  std::byte* direct_to = nullptr;
  int64_t offset = 0;
  if (program_.direct_output >= 0 && (n_ % kChunk == 0 || !program_.steps.back().loop) &&
      is_contiguous(outputs[program_.direct_output].where, ir::kNone, offset)) {
    direct = &outputs[program_.direct_output];
  }
  for (size_t k = 0; k < program_.steps.size();) {
    const Program::Step& step = program_.steps[k];
    const Code code = step.instruction.code;
    k = code == Code::Loop || code == Code::Repeat ? follow(k) : k + 1;
    std::byte* out = workspace_.at(step.scratch);
    if (direct && step.id == direct->value) {
      out = direct_to = static_cast<std::byte*>(arguments_.pointers[direct->pointer]) +
                        offset * int64_t(size_of(step.instruction.type));
    }
    run_step(step, out);
  }
  for (const ir::Output& output : outputs) {
    // A load that needed no copy has left its value at its source.
    if (&output != direct || workspace_.operands[output.value].data != direct_to) emit(output);
  }
}

}  // namespace gpulab::cpu
