#pragma once

#include <array>
#include <memory>

#include "backend/cuda/cuda_event.h"
#include "backend/cuda/staging.h"
#include "backend/device.h"

struct cublasContext;

namespace gpulab {

class CudaDevice;
class Cublas;

// A CUDA stream. Every queue of a CudaDevice is one of these.
class CudaQueue final : public Queue {
 public:
  // The device must be active.
  CudaQueue(CudaDevice& device, Priority priority);
  ~CudaQueue() override;

  CudaDevice& device() const { return device_; }
  cudaStream_t stream() const { return stream_.get(); }
  // A cublasHandle_t on this stream, made at first use.
  cublasContext* cublas_handle();

  void upload_2d(void* device, size_t device_pitch, const void* host, size_t host_pitch,
                 size_t width, size_t columns) override;
  void download_2d(void* host, size_t host_pitch, const void* device, size_t device_pitch,
                   size_t width, size_t columns) override;
  void download_during(void* host, const void* device, size_t bytes,
                       const std::function<void()>& meanwhile) override;
  void copy_2d(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
               size_t columns) override;
  void fill_zero(void* device, size_t bytes) override;
  void record(Event& event) override;
  void wait(Event& event) override;
  void wait_for(Queue& other) override;
  void synchronize() override;
  void limit_backlog() override {
    if (++work_in_batch_ >= batch_size_) end_batch();
  }
  Blas& blas() override;

 private:
  Cublas& cublas();
  void end_batch();

  CudaDevice& device_;
  std::shared_ptr<CUstream_st> stream_;
  Staging staging_;
  CudaEvent other_queue_;
  std::unique_ptr<Cublas> cublas_;
  std::unique_ptr<Blas> blas_;

  std::array<CudaEvent, 4> batch_ends_;
  size_t batches_ = 0;
  int batch_size_ = 8;
  int work_in_batch_ = 0;
};

}  // namespace gpulab
