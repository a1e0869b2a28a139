#include "backend/cuda/tuning.h"

#include <algorithm>
#include <span>

namespace gpulab::cuda {
namespace {

using ir::Code;
using ir::Sink;

// Costs are in instructions a point. Past the last, costly functions are called and not inlined,
// which keeps NVRTC quick.
constexpr int kShortBody = 24, kModestBody = 120, kMostUnrolledCost = 480, kInlineBudget = 600;
// From this many reads with tests of their own, a second path without them pays.
constexpr int kLoadsForInterior = 4;
// Loaded values that fit beside all else in 64 registers, or beside a transform's in 128.
constexpr int kFewRegisters = 32;

Schedule schedule_for(const ir::Kernel& kernel) {
  if (kernel.reduces()) return Schedule::Reduce;
  if (kernel.has(Sink::Scan)) return Schedule::Scan;
  if (kernel.has(Sink::Accumulate)) return Schedule::Accumulate;
  if (kernel.has(Sink::Compact)) return Schedule::Compact;
  return kernel.first_transform() ? Schedule::Fourier : Schedule::Elementwise;
}

// What one point takes.
struct Needs {
  int cost = 0;
  int registers = 0;  // for the loads of any one stage
  int guarded_loads = 0;
  size_t widest_load = 1;
};

Needs needs_of(const ir::Kernel& kernel) {
  Needs needs;
  const std::vector<int> stages = ir::stages(kernel);
  std::vector<int> registers(size_t(std::ranges::max(stages)) + 1);
  for (size_t id = 0; id < kernel.body.size(); ++id) {
    const ir::Instruction& step = kernel.body[id];
    needs.cost += step.code == Code::Map ? signature(step.op, kernel.body[step.a].type).cost : 1;
    if (step.code != Code::Load && step.code != Code::Gather) continue;
    needs.widest_load = std::max(needs.widest_load, size_of(step.type));
    if (step.code == Code::Gather || kernel.is_uniform(step.b)) continue;
    registers[stages[id]] += int(size_of(step.type) + 3) / 4;
    needs.guarded_loads += step.c != ir::kNone;
  }
  needs.registers = std::ranges::max(registers);
  return needs;
}

// Unrolls until enough bytes are in flight to fill the memory system, if registers allow.
int unroll_for(const Needs& needs) {
  const int most_registers = needs.guarded_loads >= kLoadsForInterior ? 80 : 40;
  int unroll = needs.widest_load <= 4 && needs.registers <= 2 && needs.cost <= kShortBody ? 8 : 4;
  while (unroll > 1 &&
         (unroll * needs.registers > most_registers || unroll * needs.guarded_loads > 64 ||
          unroll * needs.cost > kMostUnrolledCost)) {
    unroll /= 2;
  }
  return unroll;
}

void tune_elementwise(const ir::Kernel& kernel, const Needs& needs, Tuning& tuning) {
  tuning.transposed_axis = kernel.transposed_axis();
  tuning.may_go_by_columns =
      kernel.columns_share_reads && kernel.rank() > 1 && tuning.transposed_axis == 0;
  // Left to itself, the compiler holds back loads or spills values to stay well under 64 registers.
  if (needs.widest_load == 8 && tuning.unroll * needs.registers <= kFewRegisters &&
      needs.cost <= kModestBody)
    tuning.resident_blocks = 4;
  // A tile waits for all its reads, so it takes many blocks to keep the memory busy.
  if (tuning.transposed_axis > 0 && needs.widest_load <= 4 && needs.registers <= 2 &&
      tuning.is_short)
    tuning.resident_blocks = 6;
  if (std::ranges::count(kernel.body, Code::Loop, &ir::Instruction::code) > 0) tuning.unroll = 1;
}

void tune_transforms(const ir::Kernel& kernel, const Needs& needs, Tuning& tuning) {
  const ir::Instruction& transform = *kernel.first_transform();
  const FourierPlan& plan = tuning.fourier =
      plan_fourier(transform.type, transform.b, kernel.axes[0] > 0, needs.cost > kShortBody / 2);
  tuning.threads = plan.threads;
  tuning.resident_blocks = plan.resident_blocks;
  tuning.unroll = plan.batch;
  while (tuning.unroll > 1 && tuning.unroll * needs.registers > kFewRegisters) tuning.unroll /= 2;
  tuning.inlines_everything = needs.cost * (plan.held / 4) <= kInlineBudget;
}

}  // namespace

Tuning tune(const ir::Kernel& kernel) {
  const Needs needs = needs_of(kernel);
  Tuning tuning = {.schedule = schedule_for(kernel),
                   .unroll = unroll_for(needs),
                   .is_short = needs.cost <= kShortBody,
                   .has_interior = needs.guarded_loads >= kLoadsForInterior,
                   .inlines_everything = needs.cost <= kInlineBudget};
  if (tuning.schedule == Schedule::Elementwise) tune_elementwise(kernel, needs, tuning);
  if (tuning.schedule == Schedule::Fourier) tune_transforms(kernel, needs, tuning);
  return tuning;
}

}  // namespace gpulab::cuda
