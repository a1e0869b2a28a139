#include "backend/cuda/staging.h"

#include <algorithm>
#include <atomic>
#include <climits>
#include <cstring>

#include "backend/cuda/peek.h"
#include "backend/host_copy.h"
#include "base/integers.h"

namespace gpulab {
namespace {

constexpr size_t kBufferBytes = 8 << 20;
// The bus reads at half speed what still lies in a core's own cache, so uploads are staged with
// streaming stores. In a run this long the buffers wait their turn until they have moved to the
// shared cache, which is better still.
constexpr size_t kLongRunBytes = 256 << 20;
constexpr size_t kAlignment = 256;

// Cuts a pitched block into chunks that fit a buffer: several columns, or a part of one.
class Chunks {
 public:
  struct Chunk {
    size_t first_column, columns, offset, width;
    size_t start(size_t pitch) const { return first_column * pitch + offset; }
  };

  Chunks(size_t width, size_t columns)
      : width_(width),
        columns_(columns),
        chunk_width_(std::min(width, kBufferBytes)),
        chunk_columns_(kBufferBytes / chunk_width_),
        parts_(divide_up(width, chunk_width_)) {}

  size_t size() const { return parts_ * divide_up(columns_, chunk_columns_); }

  Chunk operator[](size_t index) const {
    const size_t column = index / parts_ * chunk_columns_;
    const size_t offset = index % parts_ * chunk_width_;
    return {column, std::min(chunk_columns_, columns_ - column), offset,
            std::min(chunk_width_, width_ - offset)};
  }

 private:
  size_t width_, columns_, chunk_width_, chunk_columns_, parts_;
};

}  // namespace

std::shared_ptr<void> allocate_pinned(size_t bytes) {
  void* memory = nullptr;
  cuda::check(cudaHostAlloc(&memory, bytes, cudaHostAllocMapped | cudaHostAllocPortable),
              "page-locking host memory");
  return {memory, [](void* block) {
            if (cuda::alive()) cudaFreeHost(block);
          }};
}

void copy_async(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                size_t columns, cudaStream_t stream) {
  if (columns == 1 || (to_pitch == width && from_pitch == width)) {
    cuda::check(cudaMemcpyAsync(to, from, width * columns, cudaMemcpyDefault, stream), "a copy");
  } else if (std::max(to_pitch, from_pitch) <= INT_MAX) {
    cuda::check(cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, columns, cudaMemcpyDefault,
                                  stream),
                "a pitched copy");
  } else {
    for (size_t column = 0; column < columns; ++column) {
      copy_async(static_cast<char*>(to) + column * to_pitch, width,
                 static_cast<const char*>(from) + column * from_pitch, width, width, 1, stream);
    }
  }
}

char* Staging::Buffer::data() {
  if (!memory) memory = allocate_pinned(kBufferBytes);
  return static_cast<char*>(memory.get());
}

char* Staging::reserve(size_t bytes) {
  if (used_bytes_ + bytes > kBufferBytes) {
    buffers_[current_].copied.record(stream_);
    current_ = (current_ + 1) % buffers_.size();
    used_bytes_ = 0;
    buffers_[current_].copied.synchronize();
  }
  char* space = buffers_[current_].data() + used_bytes_;
  used_bytes_ += divide_up(bytes, kAlignment) * kAlignment;
  return space;
}

void Staging::upload(char* device, size_t device_pitch, const char* host, size_t host_pitch,
                     size_t width, size_t columns) {
  const Chunks chunks(width, columns);
  for (size_t index = 0; index < chunks.size(); ++index) {
    const Chunks::Chunk chunk = chunks[index];
    char* staged = reserve(chunk.width * chunk.columns);
    host_copy(staged, chunk.width, host + chunk.start(host_pitch), host_pitch, chunk.width,
              chunk.columns, width < kLongRunBytes ? Stores::Streaming : Stores::Cached);
    copy_async(device + chunk.start(device_pitch), device_pitch, staged, chunk.width, chunk.width,
               chunk.columns, stream_);
  }
}

// A kernel that writes to host memory answers sooner than the copy engine and a wait for the
// stream.
void Staging::peek(char* host, const char* device, size_t bytes,
                   const std::function<void()>& meanwhile) {
  constexpr unsigned kSpinsPerQuery = 1 << 16;
  if (!mailboxes_) {
    mailboxes_ = allocate_pinned(2 * sizeof(cuda::Mailbox));
    std::memset(mailboxes_.get(), 0, 2 * sizeof(cuda::Mailbox));
  }
  // `meanwhile` may peek too. If it throws, the ticket tells this late answer from the next.
  auto* mailbox = static_cast<cuda::Mailbox*>(mailboxes_.get()) + bool(meanwhile);
  const std::atomic_ref answered(mailbox->ticket);
  const uint64_t ticket = ++tickets_;
  cuda::check(cuda::launch_peek(mailbox, ticket, device, bytes, stream_), "reading from the GPU");
  if (meanwhile) meanwhile();
  for (unsigned spins = 1; answered.load(std::memory_order_acquire) != ticket; ++spins) {
    if (spins % kSpinsPerQuery != 0) continue;
    const cudaError_t status = cudaStreamQuery(stream_);
    if (status != cudaErrorNotReady) cuda::check(status, "work on the GPU");
  }
  std::memcpy(host, mailbox->bytes, bytes);
}

// The stream's order keeps these copies from overwriting what earlier uploads have staged.
void Staging::download(char* host, size_t host_pitch, const char* device, size_t device_pitch,
                       size_t width, size_t columns) {
  if (columns == 1 && width <= cuda::Mailbox::kCapacity) return peek(host, device, width);
  const Chunks chunks(width, columns);
  for (size_t done = 0, started = 0; done < chunks.size(); ++done) {
    for (; started < std::min(chunks.size(), done + buffers_.size()); ++started) {
      const Chunks::Chunk chunk = chunks[started];
      Buffer& buffer = buffers_[started % buffers_.size()];
      copy_async(buffer.data(), chunk.width, device + chunk.start(device_pitch), device_pitch,
                 chunk.width, chunk.columns, stream_);
      buffer.copied.record(stream_);
    }
    const Chunks::Chunk chunk = chunks[done];
    Buffer& buffer = buffers_[done % buffers_.size()];
    buffer.copied.synchronize();
    host_copy(host + chunk.start(host_pitch), host_pitch, buffer.data(), chunk.width, chunk.width,
              chunk.columns);
  }
  current_ = 0;
  used_bytes_ = 0;
}

}  // namespace gpulab
