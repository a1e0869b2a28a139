#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

namespace gpulab {

class Blas;

struct DeviceInfo {
  bool is_gpu = false;
  int index = 0;  // CUDA's, from 0
  std::string name;
  size_t total_memory = 0;
  int processors = 0;  // multiprocessors, or CPU threads
  int capability_major = 0;
  int capability_minor = 0;
  // A GPU accumulates into tables up to this size in shared memory, which is much quicker.
  int64_t largest_near_table = 0;
};

// A place in a queue's work. One that was never recorded counts as reached.
class Event {
 public:
  virtual ~Event() = default;
  virtual bool reached() = 0;
  virtual void synchronize() = 0;
};

enum class Priority { Normal, High };

// Work given to one queue runs in order. A call may return before its work has run; on the CPU
// none does. A queue serves one thread at a time, and different queues may serve different threads.
class Queue {
 public:
  virtual ~Queue() = default;

  // `host` is ordinary memory, and may be changed as soon as this returns.
  void upload(void* device, const void* host, size_t bytes) {
    upload_2d(device, bytes, host, bytes, bytes, 1);
  }
  // Returns once the bytes are in `host`, so all earlier work on this queue has finished.
  void download(void* host, const void* device, size_t bytes) {
    download_2d(host, bytes, device, bytes, bytes, 1);
  }
  // The same, but it may call `meanwhile` before it waits, and does not wait for the work that
  // gives. `meanwhile` may use download(), but not this.
  virtual void download_during(void* host, const void* device, size_t bytes,
                               const std::function<void()>& /*meanwhile*/) {
    download(host, device, bytes);
  }
  void copy(void* to, const void* from, size_t bytes) { copy_2d(to, bytes, from, bytes, bytes, 1); }

  // The same for `columns` runs of `width` bytes, whose starts lie a pitch of bytes apart.
  virtual void upload_2d(void* device, size_t device_pitch, const void* host, size_t host_pitch,
                         size_t width, size_t columns) = 0;
  virtual void download_2d(void* host, size_t host_pitch, const void* device, size_t device_pitch,
                           size_t width, size_t columns) = 0;
  virtual void copy_2d(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                       size_t columns) = 0;
  virtual void fill_zero(void* device, size_t bytes) = 0;

  // Moves `event` to the end of the work given so far.
  virtual void record(Event& event) = 0;
  // Later work waits for the place where `event` is now, or for all that `other` has been given so
  // far. The host does not wait.
  virtual void wait(Event& event) = 0;
  virtual void wait_for(Queue& other) = 0;

  virtual void synchronize() = 0;
  // Called after each piece of work, keeps the host only a moment ahead of the device, so that an
  // interrupt is answered soon.
  virtual void limit_backlog() = 0;
  virtual Blas& blas() = 0;
};

// One GPU, or the CPU. Failures are thrown as Error.
class Device {
 public:
  // Bytes past the end of every allocation that may be read, so that SIMD loops need no tail.
  static constexpr size_t kReadablePadding = 1024;

  virtual ~Device() = default;
  virtual const DeviceInfo& info() const = 0;
  virtual Queue& queue() = 0;
  // Queues and events must not outlive their device.
  virtual std::unique_ptr<Queue> make_queue(Priority priority = Priority::Normal) = 0;
  virtual std::unique_ptr<Event> make_event() = 0;

  // Pooled, aligned to 64 bytes or more, and ordered with queue(): a block may be released while
  // work that uses it is still queued. Another queue must wait for queue() before it first uses a
  // block, and be waited for before the block is released. Thread-safe. Throws OutOfMemory.
  virtual void* allocate(size_t bytes) = 0;
  virtual void release(void* block, size_t bytes) noexcept = 0;
  // What could be allocated now, the pool's idle blocks included.
  virtual size_t available_memory() = 0;
  // Gives idle blocks and cached plans back to the system.
  virtual void trim() = 0;

  // Zeroed host memory that kernels can write at the same address, without a copy.
  virtual std::shared_ptr<void> allocate_shared(size_t bytes) = 0;
};

// A block of device memory that is released at the end of its scope.
class DeviceBlock {
 public:
  DeviceBlock() = default;
  DeviceBlock(Device& device, size_t bytes) : block_(device.allocate(bytes), {&device, bytes}) {}

  template <class T = void>
  T* get() const {
    return static_cast<T*>(block_.get());
  }
  size_t size() const { return block_ ? block_.get_deleter().bytes : 0; }

 private:
  struct Release {
    Device* device;
    size_t bytes;
    void operator()(void* block) const { device->release(block, bytes); }
  };
  std::unique_ptr<void, Release> block_;
};

}  // namespace gpulab
