#include "fusion/faults.h"

#include <algorithm>

#include "base/error.h"
#include "fusion/runtime.h"
#include "kernel/ir.h"

namespace gpulab::fusion {
namespace {

constexpr size_t kMostOpen = 8192;
// One kernel has fewer checks than instructions.
constexpr size_t kFlags = kMostOpen + ir::kNone;
// Bounds the memory and time of a loop that fails in every iteration.
constexpr size_t kMaxFailuresPerDoubt = 64;

}  // namespace

FaultLog::FaultLog(Device& device) : device_(device) {}

void FaultLog::make_room() {
  if (!memory_) memory_ = device_.allocate_shared((kFlags + 1) * sizeof(int32_t));
  if (used_ < kMostOpen && open_.size() < kMostOpen) return;
  device_.queue().synchronize();
  settle();
}

int32_t* FaultLog::stop_flag() {
  make_room();
  return flags() + kFlags;
}

std::shared_ptr<Doubt> FaultLog::doubt(std::vector<Doubt::Cause> causes) {
  if (causes.empty()) return nullptr;
  const auto same_input = [&](const Doubt::Cause& cause) { return cause.input == causes[0].input; };
  if (causes[0].input && std::ranges::all_of(causes, same_input)) return causes[0].input;
  return open_.emplace_back(std::make_shared<Doubt>(Doubt{std::move(causes), {}}));
}

void FaultLog::add_failure(Doubt& doubt, const Check& check) const {
  if (is_reported(check.id) || std::ranges::contains(doubt.failures, check)) return;
  if (doubt.failures.size() == kMaxFailuresPerDoubt) doubt.failures.pop_back();
  doubt.failures.push_back(check);
}

void FaultLog::settle() {
  for (const std::shared_ptr<Doubt>& doubt : open_) {
    for (const Doubt::Cause& cause : std::exchange(doubt->causes, {})) {
      if (cause.input) {
        for (const Check& check : cause.input->failures) add_failure(*doubt, check);
      } else if (*cause.flag) {
        add_failure(*doubt, cause.check);
      }
    }
  }
  open_.clear();
  std::fill_n(flags(), std::exchange(used_, 0), 0);
}

void FaultLog::raise_unreported(Doubt& doubt) {
  std::erase_if(doubt.failures, [&](const Check& check) { return is_reported(check.id); });
  if (doubt.failures.empty()) return;
  for (const Check& check : doubt.failures) {
    if (DeferredReports::current_) {
      DeferredReports::current_->check_ids_.push_back(check.id);
    } else {
      reported_.insert(check.id);
    }
  }
  const Fault& fault = *doubt.failures.front().fault;
  throw Error(fault.id, fault.message);
}

void DeferredReports::commit() {
  for (const int64_t id : check_ids_) runtime().faults().reported_.insert(id);
}

}  // namespace gpulab::fusion
