#include "backend/cuda/cuda_queue.h"

#include <algorithm>
#include <chrono>

#include "backend/cuda/cuda_blas.h"
#include "backend/cuda/cuda_device.h"
#include "backend/cuda/peek.h"
#include "backend/sliced_blas.h"

namespace gpulab {
namespace {

std::shared_ptr<CUstream_st> make_stream(Priority priority) {
  int normal = 0;
  int high = 0;
  cuda::check(cudaDeviceGetStreamPriorityRange(&normal, &high), "reading stream priorities");
  cudaStream_t stream = nullptr;
  cuda::check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking,
                                           priority == Priority::High ? high : normal),
              "making a stream");
  return {stream, [](cudaStream_t ended) {
            if (cuda::alive()) cudaStreamDestroy(ended);
          }};
}

}  // namespace

CudaQueue::CudaQueue(CudaDevice& device, Priority priority)
    : device_(device), stream_(make_stream(priority)), staging_(stream()) {}

CudaQueue::~CudaQueue() {
  if (cuda::alive()) cudaStreamSynchronize(stream());
}

void CudaQueue::upload_2d(void* device, size_t device_pitch, const void* host, size_t host_pitch,
                          size_t width, size_t columns) {
  if (width == 0 || columns == 0) return;
  device_.activate();
  staging_.upload(static_cast<char*>(device), device_pitch, static_cast<const char*>(host),
                  host_pitch, width, columns);
}

void CudaQueue::download_2d(void* host, size_t host_pitch, const void* device, size_t device_pitch,
                            size_t width, size_t columns) {
  if (width == 0 || columns == 0) return synchronize();
  device_.activate();
  staging_.download(static_cast<char*>(host), host_pitch, static_cast<const char*>(device),
                    device_pitch, width, columns);
}

void CudaQueue::download_during(void* host, const void* device, size_t bytes,
                                const std::function<void()>& meanwhile) {
  if (bytes == 0 || bytes > cuda::Mailbox::kCapacity) return download(host, device, bytes);
  device_.activate();
  staging_.peek(static_cast<char*>(host), static_cast<const char*>(device), bytes, meanwhile);
}

void CudaQueue::copy_2d(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                        size_t width, size_t columns) {
  if (width == 0 || columns == 0) return;
  device_.activate();
  copy_async(to, to_pitch, from, from_pitch, width, columns, stream());
}

void CudaQueue::fill_zero(void* device, size_t bytes) {
  device_.activate();
  cuda::check(cudaMemsetAsync(device, 0, bytes, stream()), "filling with zeros");
}

void CudaQueue::record(Event& event) {
  device_.activate();
  static_cast<CudaEvent&>(event).record(stream());
}

void CudaQueue::wait(Event& event) {
  device_.activate();
  static_cast<CudaEvent&>(event).hold_back(stream());
}

void CudaQueue::wait_for(Queue& other) {
  other.record(other_queue_);
  wait(other_queue_);
}

void CudaQueue::synchronize() {
  device_.activate();
  cuda::check(cudaStreamSynchronize(stream()), "work on the GPU");
}

// Only a few batches are in flight. They grow while work is short, so that their events cost
// next to nothing, and shrink when it is long.
void CudaQueue::end_batch() {
  using namespace std::chrono_literals;
  constexpr int kLargestBatch = 64;
  work_in_batch_ = 0;
  CudaEvent& oldest = batch_ends_[batches_++ % batch_ends_.size()];
  device_.activate();
  const auto start = std::chrono::steady_clock::now();
  oldest.synchronize();
  const auto waited = std::chrono::steady_clock::now() - start;
  oldest.record(stream());
  if (waited > 40ms) batch_size_ = std::max(1, batch_size_ / 4);
  if (waited < 10ms) batch_size_ = std::min(kLargestBatch, batch_size_ + 1);
}

Cublas& CudaQueue::cublas() {
  if (!cublas_) cublas_ = std::make_unique<Cublas>(device_, stream());
  return *cublas_;
}

cublasContext* CudaQueue::cublas_handle() { return cublas().handle(); }

Blas& CudaQueue::blas() {
  if (blas_) return *blas_;
  blas_ = make_cuda_blas(cublas());
  if (device_.get_traits().has_kernel_timeout) {
    blas_ = make_sliced_blas(std::move(blas_), [this](DType type) {
      return compute_multiply_add_limit(device_.info(), device_.get_traits(), type);
    });
  }
  return *blas_;
}

}  // namespace gpulab
