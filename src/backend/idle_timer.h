#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <thread>

namespace gpulab {

// Calls `on_idle` on a thread of its own, between one and two periods after the last
// record_activity(). If it returns false, it is called again a period later.
class IdleTimer {
 public:
  IdleTimer(std::chrono::milliseconds period, std::function<bool()> on_idle);

  void record_activity() noexcept { was_active_.store(true, std::memory_order_relaxed); }

 private:
  std::atomic<bool> was_active_ = false;
  std::jthread thread_;
};

}  // namespace gpulab
