#include "backend/idle_timer.h"

#include <gtest/gtest.h>

#include <semaphore>

namespace gpulab {
namespace {

using namespace std::chrono_literals;

TEST(IdleTimer, FiresAfterActivityUntilTheCallbackSucceeds) {
  std::counting_semaphore calls(0);
  int call_count = 0;
  IdleTimer timer(1ms, [&] {
    calls.release();
    return ++call_count != 1;
  });
  EXPECT_FALSE(calls.try_acquire_for(30ms));
  for (const int expected_count : {2, 1}) {
    timer.record_activity();
    for (int i = 0; i < expected_count; ++i) EXPECT_TRUE(calls.try_acquire_for(20s));
    EXPECT_FALSE(calls.try_acquire_for(30ms));
  }
}

TEST(IdleTimer, StopsWithoutWaitingForThePeriod) {
  const auto start = std::chrono::steady_clock::now();
  IdleTimer(60s, [] { return true; }).record_activity();
  EXPECT_LT(std::chrono::steady_clock::now() - start, 30s);
}

}  // namespace
}  // namespace gpulab
