#include "backend/idle_timer.h"

#include <condition_variable>
#include <mutex>
#include <utility>

namespace gpulab {

IdleTimer::IdleTimer(std::chrono::milliseconds period, std::function<bool()> on_idle)
    : thread_([this, period, on_idle = std::move(on_idle)](const std::stop_token& stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any stopped;
        bool is_due = false;
        while (!stopped.wait_for(lock, stop, period, [&] { return stop.stop_requested(); })) {
          is_due = was_active_.exchange(false) || (is_due && !on_idle());
        }
      }) {}

}  // namespace gpulab
