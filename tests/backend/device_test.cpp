#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <numeric>

#include "backend/test_device.h"
#include "base/error.h"

namespace gpulab::testing {
namespace {

std::vector<uint32_t> counting(size_t count, uint32_t first = 1) {
  std::vector<uint32_t> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

TEST(Transfers, RoundTripAtEverySize) {
  for (size_t count : {0, 1, 2, 63, 257, 70'000, 300'001, 2'100'000, 11'000'003}) {
    const std::vector<uint32_t> values = counting(count);
    const DeviceBlock original = to_device(values);
    DeviceBlock copy(device(), original.size());
    device().queue().copy(copy.get(), original.get(), copy.size());
    EXPECT_TRUE(to_host<uint32_t>(copy) == values) << count;
  }
}

TEST(Transfers, ReadsAFewBytesAtAnyOffset) {
  const std::vector<uint32_t> values = counting(400);
  const DeviceBlock block = to_device(values);
  for (size_t bytes : {1, 3, 8, 16, 100, 1024, 1025}) {
    std::vector<char> read(bytes);
    device().queue().download(read.data(), block.get<char>() + 5, bytes);
    EXPECT_EQ(std::memcmp(read.data(), reinterpret_cast<const char*>(values.data()) + 5, bytes), 0);
  }
}

TEST(Transfers, WorkDuringAReadDoesNotDisturbIt) {
  const std::vector<uint32_t> values = counting(400);
  const DeviceBlock block = to_device(values);
  Queue& queue = device().queue();
  for (size_t k = 0; k < 100; ++k) {
    const uint32_t* from = block.get<uint32_t>() + k;
    uint32_t outer = 0, inner = 0;
    try {
      queue.download_during(&outer, from + 200, 4, [] { throw std::runtime_error("interrupted"); });
    } catch (const std::runtime_error&) {
      outer = 0;
    }
    queue.download_during(&outer, from, 4, [&] {
      if (k % 2 == 0) return;
      queue.download(&inner, from + 100, 4);
      EXPECT_EQ(inner, values[k + 100]);
    });
    EXPECT_EQ(outer, values[k]);
  }
}

TEST(Transfers, HostMemoryMayChangeAfterAnUpload) {
  constexpr size_t kPieces = 600;
  constexpr size_t kCount = 20'000;
  DeviceBlock block(device(), 4 * kPieces * kCount);
  for (size_t piece = 0; piece < kPieces; ++piece) {
    device().queue().upload(block.get<uint32_t>() + piece * kCount,
                            counting(kCount, piece * kCount + 1).data(), 4 * kCount);
  }
  EXPECT_TRUE(to_host<uint32_t>(block) == counting(kPieces * kCount));
}

TEST(Transfers, PitchedCopiesLeaveTheGapsAlone) {
  using Shape = std::pair<size_t, size_t>;
  for (auto [rows, columns] : {Shape{1, 1}, {3, 70'000}, {1000, 3000}, {2'200'000, 2}}) {
    const std::vector<uint32_t> source = counting((rows + 1) * columns);
    DeviceBlock first(device(), 4 * (rows + 2) * columns);
    DeviceBlock second(device(), 4 * (rows + 3) * columns);
    std::vector<uint32_t> result((rows + 1) * columns, 0);
    Queue& queue = device().queue();
    queue.upload_2d(first.get(), 4 * (rows + 2), source.data(), 4 * (rows + 1), 4 * rows, columns);
    queue.copy_2d(second.get(), 4 * (rows + 3), first.get(), 4 * (rows + 2), 4 * rows, columns);
    queue.download_2d(result.data(), 4 * (rows + 1), second.get(), 4 * (rows + 3), 4 * rows,
                      columns);
    std::vector<uint32_t> expected = source;
    for (size_t column = 0; column < columns; ++column) expected[column * (rows + 1) + rows] = 0;
    EXPECT_TRUE(result == expected) << rows << " x " << columns;
  }
}

TEST(Queues, WaitForEachOther) {
  std::vector<uint32_t> values = counting(4'000'000);
  const DeviceBlock source = to_device(values);
  DeviceBlock target(device(), source.size());
  const auto other = device().make_queue(Priority::High);
  const auto copied = device().make_event();
  EXPECT_TRUE(copied->reached());

  other->wait_for(device().queue());
  other->copy(target.get(), source.get(), source.size());
  other->record(*copied);
  device().queue().wait(*copied);
  device().queue().fill_zero(target.get(), 8);

  values[0] = values[1] = 0;
  EXPECT_TRUE(to_host<uint32_t>(target) == values);
  EXPECT_TRUE(copied->reached());
}

TEST(Memory, BlocksAreAlignedPaddedAndReused) {
  for (size_t bytes : {0, 1, 512, 4097, 2 << 20, 9'000'000}) {
    void* block = device().allocate(bytes);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(block) % 64, 0);
    std::vector<char> all(bytes + Device::kReadablePadding);
    device().queue().download(all.data(), block, all.size());
    device().release(block, bytes);
    EXPECT_EQ(DeviceBlock(device(), bytes).get(), block);
  }
}

TEST(Memory, RefusesWhatCannotFitAndGoesOn) {
  const DeviceBlock earlier = to_device(counting(1000));
  for (size_t bytes : {device().info().total_memory, SIZE_MAX}) {
    try {
      device().allocate(bytes);
      ADD_FAILURE() << "allocated " << bytes;
    } catch (const OutOfMemory& error) {
      EXPECT_NE(std::strstr(error.what(), std::to_string(bytes).c_str()), nullptr) << error.what();
    }
  }
  EXPECT_EQ(to_host<uint32_t>(earlier), counting(1000));
}

TEST(Memory, CountsBlocksThatAreNotYetWritten) {
  const size_t most = device().available_memory() / 10 * 7;
  {
    const DeviceBlock first(device(), most);
    EXPECT_THROW(DeviceBlock(device(), most), OutOfMemory);
  }
  device().trim();
  EXPECT_GT(device().available_memory(), most);
}

TEST(Memory, SharedMemoryIsZeroedAndWritableByTheDevice) {
  const std::shared_ptr<void> shared = device().allocate_shared(8);
  const auto* words = static_cast<const uint32_t*>(shared.get());
  device().queue().copy(shared.get(), to_device(counting(1, 7)).get(), 4);
  device().queue().synchronize();
  EXPECT_EQ(words[0], 7);
  EXPECT_EQ(words[1], 0);
}

TEST(Process, AForkedChildExitsCleanlyAndTheParentGoesOn) {
  const std::vector<uint32_t> values = counting(3'000'000);
  const DeviceBlock block = to_device(values);
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    try {
      std::exit(to_host<uint32_t>(block) == values ? 0 : 1);
    } catch (const Error&) {
      std::exit(device().info().is_gpu ? 0 : 1);
    }
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_TRUE(to_host<uint32_t>(block) == values);
}

}  // namespace
}  // namespace gpulab::testing
