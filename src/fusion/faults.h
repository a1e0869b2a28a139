#pragma once

// Errors that depend on device data. A kernel only sets a flag; the error is raised once, at the
// first read of a value that depends on the failed check. All other reads succeed.

#include <cstdint>
#include <memory>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "backend/device.h"

namespace gpulab::fusion {

struct Fault {
  const char* id;
  std::string message;
};

// One check that the program issued. Several kernels may evaluate it.
struct Check {
  const Fault* fault = nullptr;
  int64_t id = 0;
  bool operator==(const Check&) const = default;
};

// What a stored value depends on that may have gone wrong. Once settled, only `failures` matters.
struct Doubt {
  struct Cause {
    std::shared_ptr<Doubt> input;  // or else:
    const int32_t* flag = nullptr;
    Check check = {};
  };
  std::vector<Cause> causes;
  std::vector<Check> failures;

  bool is_cleared() const { return causes.empty() && failures.empty(); }
};

class FaultLog {
 public:
  explicit FaultLog(Device& device);

  // Waits for the device if the log is nearly full. Call before lowering a kernel.
  void make_room();
  int32_t* new_flag() { return flags() + used_++; }
  // Where the host tells a running kernel to leave its loops.
  int32_t* stop_flag();
  // Null if there is no cause.
  std::shared_ptr<Doubt> doubt(std::vector<Doubt::Cause> causes);
  // Call when the device has finished all its work.
  void settle();

  // For a check that has no node. These are negative, so they differ from the ids of nodes.
  int64_t new_check_id() { return -++check_count_; }
  bool is_reported(int64_t check_id) const { return reported_.contains(check_id); }
  // Throws the first unreported failure of a settled `doubt`, and marks all of them as reported.
  void raise_unreported(Doubt& doubt);

 private:
  friend class DeferredReports;

  void add_failure(Doubt& doubt, const Check& check) const;
  int32_t* flags() { return static_cast<int32_t*>(memory_.get()); }

  Device& device_;
  std::shared_ptr<void> memory_;
  size_t used_ = 0;
  std::vector<std::shared_ptr<Doubt>> open_;  // each after those that it depends on
  int64_t check_count_ = 0;
  std::unordered_set<int64_t> reported_;
};

// While it lives, a failure is raised at every read, and is not marked as reported. For reads whose
// errors do not reach the user at once.
class DeferredReports {
 public:
  DeferredReports() : outer_(std::exchange(current_, this)) {}
  DeferredReports(const DeferredReports&) = delete;
  DeferredReports& operator=(const DeferredReports&) = delete;
  ~DeferredReports() { current_ = outer_; }

  // Marks the failures that have been raised as reported.
  void commit();

 private:
  friend class FaultLog;

  static inline DeferredReports* current_ = nullptr;
  DeferredReports* outer_;
  std::vector<int64_t> check_ids_;
};

}  // namespace gpulab::fusion
