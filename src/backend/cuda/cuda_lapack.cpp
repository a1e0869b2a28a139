#include <cusolverDn.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "backend/cuda/cuda_device.h"
#include "backend/lapack.h"
#include "backend/routine_table.h"
#include "base/error.h"

namespace gpulab {
namespace {

void check(cusolverStatus_t status, const char* action) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  const auto message = fmt::format("cuSOLVER: {} failed with status {}", action, int{status});
  if (status == CUSOLVER_STATUS_ALLOC_FAILED) throw OutOfMemory(message);
  // Both of cuSOLVER's interfaces report so when a workspace size or an offset passes 32 bits.
  if (status == CUSOLVER_STATUS_INVALID_VALUE)
    fail("gpulab:blasSize", "cuSOLVER's {} rejects a matrix of this size", action);
  throw Error(cuda::kCudaError, message);
}

// cuSOLVER's typed routines take 32-bit sizes.
template <class T>
auto passed(T value) {
  if constexpr (std::is_same_v<T, int64_t>) {
    if (!std::in_range<int>(value)) {
      fail("gpulab:blasSize", "a dimension of {} is too large for cuSOLVER", value);
    }
    return static_cast<int>(value);
  } else {
    return value;
  }
}

class CudaLapack final : public Lapack {
 public:
  explicit CudaLapack(CudaQueue& queue) : queue_(queue), device_(queue.device()) {
    device_.activate();
    const auto create_handle = [&] {
      return GPULAB_CUDA_FUNCTION(Cusolver, cusolverDnCreate)(&handle_);
    };
    check(device_.retry_after_trim(create_handle, CUSOLVER_STATUS_ALLOC_FAILED,
                                   CUSOLVER_STATUS_NOT_INITIALIZED, CUSOLVER_STATUS_INTERNAL_ERROR),
          "starting");
    check(GPULAB_CUDA_FUNCTION(Cusolver, cusolverDnSetStream)(handle_, queue.stream()), "starting");
  }
  CudaLapack(const CudaLapack&) = delete;
  CudaLapack& operator=(const CudaLapack&) = delete;
  ~CudaLapack() override {
    if (cuda::alive()) GPULAB_CUDA_FUNCTION(Cusolver, cusolverDnDestroy)(handle_);
  }

  void getrf(MatrixView a, int32_t* pivots) override {
    const Workspace work = workspace(a.type, "getrf", a.rows, a.columns, a.data, a.stride);
    call(a.type, "getrf", a.rows, a.columns, a.data, a.stride, work.data(), pivots, work.info());
  }

  int64_t potrf(Triangle triangle, MatrixView a) override {
    const auto fill = triangle == Triangle::Upper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER;
    return status(run(a.type, "potrf", fill, a.rows, a.data, a.stride));
  }

  void geqrf(MatrixView a, void* tau) override {
    const Workspace work = workspace(a.type, "geqrf", a.rows, a.columns, a.data, a.stride);
    call(a.type, "geqrf", a.rows, a.columns, a.data, a.stride, tau, work.data(), work.size,
         work.info());
  }

  void apply_q(bool adjoint, MatrixView qr, const void* tau, MatrixView c) override {
    const bool complex = is_complex(c.type);
    const auto op = !adjoint ? CUBLAS_OP_N : complex ? CUBLAS_OP_C : CUBLAS_OP_T;
    run(c.type, complex ? "unmqr" : "ormqr", CUBLAS_SIDE_LEFT, op, c.rows, c.columns,
        std::min(qr.rows, qr.columns), qr.data, qr.stride, tau, c.data, c.stride);
  }

  void svd(MatrixView a, void* values, MatrixView u, MatrixView v_adjoint) override {
    const signed char job = u.empty() ? 'N' : u.columns == a.columns ? 'S' : 'A';
    const Workspace work = workspace(a.type, "gesvd", a.rows, a.columns);
    const DeviceBlock unconverged(device_, a.columns * sizeof(double));
    call(a.type, "gesvd", job, job, a.rows, a.columns, a.data, a.stride, values, u.data,
         std::max(u.stride, a.rows), v_adjoint.data, std::max(v_adjoint.stride, a.columns),
         work.data(), work.size, unconverged.get(), work.info());
    require_convergence("svd", work);
  }

  void hermitian_eigen(MatrixView a, void* values, bool vectors) override {
    const auto job = vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
    require_convergence("eig", run(a.type, is_complex(a.type) ? "heevd" : "syevd", job,
                                   CUBLAS_FILL_MODE_UPPER, a.rows, a.data, a.stride, values));
  }

 private:
  // The routine's status word, then `size` elements.
  struct Workspace {
    static constexpr size_t kOffset = 256;
    std::shared_ptr<DeviceBlock> block;
    int size;
    int* info() const { return block->get<int>(); }
    void* data() const { return block->get<char>() + kOffset; }
  };

  template <class... Args>
  void call(DType type, const std::string& name, Args... args) {
    const auto letter = static_cast<char>(std::toupper(blas_letter(type)));
    const std::string symbol = fmt::format("cusolverDn{}{}", letter, name);
    using Routine = cusolverStatus_t (*)(cusolverDnHandle_t, decltype(passed(args))...);
    const auto routine =
        reinterpret_cast<Routine>(cuda::symbol(cuda::Library::Cusolver, symbol.c_str()));
    device_.activate();
    check(routine(handle_, passed(args)...), name.c_str());
  }

  template <class... Args>
  Workspace workspace(DType type, const std::string& name, Args... args) {
    int size = 0;
    call(type, name + "_bufferSize", args..., &size);
    if (size < 0)
      fail("gpulab:blasSize", "the workspace of cuSOLVER's {} passes 2^31 elements", name);
    const size_t bytes = Workspace::kOffset + size * size_of(type);
    if (&queue_ == &device_.queue()) return {std::make_shared<DeviceBlock>(device_, bytes), size};
    // Allocation is ordered with the main queue, so another keeps its block, and seldom waits.
    if (!kept_ || kept_->size() < bytes) {
      device_.queue().wait_for(queue_);
      kept_ = std::make_shared<DeviceBlock>(device_, bytes);
      queue_.wait_for(device_.queue());
    }
    return {kept_, size};
  }

  // For the routines whose workspace query takes their own arguments.
  template <class... Args>
  Workspace run(DType type, const char* name, Args... args) {
    Workspace work = workspace(type, name, args...);
    call(type, name, args..., work.data(), work.size, work.info());
    return work;
  }

  int status(const Workspace& work) {
    int info = 0;
    queue_.download(&info, work.info(), sizeof info);
    return info;
  }

  void require_convergence(const char* name, const Workspace& work) {
    if (status(work) != 0) fail("gpulab:noConvergence", "{}: failed to converge", name);
  }

  CudaQueue& queue_;
  CudaDevice& device_;
  cusolverDnHandle_t handle_ = nullptr;
  std::shared_ptr<DeviceBlock> kept_;
};

}  // namespace

GPULAB_PLUGIN_EXPORT Lapack* gpulab_cuda_lapack(Queue& queue) {
  return new CudaLapack(static_cast<CudaQueue&>(queue));
}

}  // namespace gpulab
