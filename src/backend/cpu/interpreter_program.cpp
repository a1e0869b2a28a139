#include <algorithm>

#include "backend/cpu/interpreter_block.h"

namespace gpulab::cpu {
namespace {

using ir::Code;

// Several live values of this size fit in the first-level cache.
constexpr int64_t kValueBytes = 4096;
// Keeps values from sharing cache sets.
constexpr size_t kStagger = 64;
// A guess, high enough that threads share out loops finely.
constexpr int kLoopCost = 1000;

std::vector<bool> find_uniform(const ir::Kernel& kernel) {
  std::vector<bool> uniform;
  for (const ir::Instruction& instruction : kernel.body) {
    bool same = instruction.code != Code::Inside && instruction.code < Code::Carry;
    if (instruction.code == Code::Load || instruction.code == Code::Position)
      same = instruction.c == ir::kNone && kernel.is_uniform(instruction.b);
    ir::for_each_operand(instruction, [&](ir::Id id) { same = same && uniform[id]; });
    uniform.push_back(same);
  }
  return uniform;
}

// The last instruction that needs each value; body.size() for those that outputs need.
std::vector<size_t> find_last_uses(const ir::Kernel& kernel) {
  std::vector<size_t> last(kernel.body.size());
  for (size_t k = 0; k < kernel.body.size(); ++k) {
    last[k] = k;
    ir::for_each_operand(kernel.body[k], [&](ir::Id id) { last[id] = k; });
  }
  for (const ir::Output& output : kernel.outputs) {
    last[output.value] = kernel.body.size();
    if (ir::where_is_value(output)) last[output.where] = kernel.body.size();
  }
  // What a loop reads from outside is needed again in its next pass.
  for (size_t end = 0; end < kernel.body.size(); ++end) {
    if (kernel.body[end].code != Code::Repeat) continue;
    const size_t begin = kernel.body[end].a;
    for (size_t id = 0; id < begin; ++id) {
      if (last[id] >= begin) last[id] = std::max(last[id], end);
    }
  }
  // A check hands on its operand's memory.
  for (size_t k = kernel.body.size(); k-- > 0;) {
    const ir::Instruction& instruction = kernel.body[k];
    if (instruction.code == Code::Check)
      last[instruction.a] = std::max(last[instruction.a], last[k]);
  }
  return last;
}

}  // namespace

Program::Program(const ir::Kernel& source)
    : kernel(source), loops(best_loops()), transposed_axis(kernel.transposed_axis()) {
  const std::vector<bool> uniform = find_uniform(kernel);
  const std::vector<size_t> last_use = find_last_uses(kernel);
  size_t widest = 4;
  for (const ir::Instruction& instruction : kernel.body) {
    widest = std::max(widest, size_of(instruction.type));
  }
  block_size = kernel.reduces() ? kFoldBlock : kValueBytes / int64_t(widest);

  std::vector<size_t> free_slots;
  std::vector<std::vector<size_t>> freed_after(kernel.body.size() + 1);
  const auto reserve = [&](size_t bytes) {
    return std::exchange(scratch_bytes, scratch_bytes + bytes);
  };
  for (size_t k = 0; k < kernel.body.size(); ++k) {
    const ir::Instruction& instruction = kernel.body[k];
    Step step = {instruction, ir::Id(k)};
    int step_cost = 1;
    if (instruction.code == Code::Map) {
      const DType type = kernel.body[instruction.a].type;
      step.loop = loops.map[size_t(instruction.op)][size_t(type)];
      step_cost = signature(instruction.op, type).cost;
    } else if (instruction.code == Code::Cast) {
      step.loop = loops.cast[size_t(kernel.body[instruction.a].type)][size_t(instruction.type)];
    }
    if (instruction.code == Code::Repeat) {
      const auto begin = std::ranges::find(steps, instruction.a, &Step::id);
      begin->partner = steps.size();
      step.partner = size_t(begin - steps.begin());
      step_cost = kLoopCost;
    }
    const bool is_output = last_use[k] == kernel.body.size();
    step.read_late = is_output && kernel.outputs.size() > 1;
    if (uniform[k]) {
      step.scratch = reserve((is_output ? block_size : kChunk) * size_of(instruction.type));
      uniform_steps.push_back(step);
    } else {
      if (free_slots.empty()) free_slots.push_back(reserve(block_size * widest + kStagger));
      step.scratch = free_slots.back();
      free_slots.pop_back();
      freed_after[last_use[k]].push_back(step.scratch);
      steps.push_back(step);
      cost += step_cost + 1;
    }
    free_slots.insert(free_slots.end(), freed_after[k].begin(), freed_after[k].end());
  }
  cost += 2 * int64_t(kernel.outputs.size());

  for (size_t k = 0; k < kernel.outputs.size(); ++k) {
    const ir::Output& output = kernel.outputs[k];
    if (output.sink == ir::Sink::Store && !steps.empty() && steps.back().id == output.value) {
      direct_output = int(k);
    }
  }
}

}  // namespace gpulab::cpu
