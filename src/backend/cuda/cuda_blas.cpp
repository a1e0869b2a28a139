#include "backend/cuda/cuda_blas.h"

#include <cctype>
#include <cstdlib>

#include "backend/cuda/cuda_device.h"
#include "backend/library_blas.h"
#include "base/error.h"

namespace gpulab {
namespace {

void* find_routine(DType type, std::string_view name) {
  const auto letter = static_cast<char>(std::toupper(blas_letter(type)));
  const char* version = name.ends_with("Batched") ? "" : "_v2";
  return cuda::symbol(cuda::Library::Cublas,
                      fmt::format("cublas{}{}{}_64", letter, name, version).c_str());
}

// These variables override cuBLAS's default mode, but not its pedantic one, which is slower.
bool environment_lowers_precision() {
  for (const char* name : {"NVIDIA_TF32_OVERRIDE", "CUBLAS_EMULATE_SINGLE_PRECISION",
                           "CUBLAS_EMULATE_DOUBLE_PRECISION"}) {
    const char* value = std::getenv(name);
    if (value && std::string_view(value) != "0") return true;
  }
  return false;
}

class CudaBlas final : public LibraryBlas<Cublas> {
 public:
  using LibraryBlas::LibraryBlas;

  void gemm_batched(DType type, Transpose op_a, Transpose op_b, int64_t m, int64_t n, int64_t k,
                    Scalar alpha, const void* a, int64_t lda, int64_t stride_a, const void* b,
                    int64_t ldb, int64_t stride_b, Scalar beta, void* c, int64_t ldc,
                    int64_t stride_c, int64_t count) override {
    library().call(type, "gemmStridedBatched", op_a, op_b, m, n, k, alpha, a, lda, stride_a, b, ldb,
                   stride_b, beta, c, ldc, stride_c, count);
  }

  // cuBLAS's trmm has an output of its own, which may be its input.
  void trmm(DType type, Side side, Triangle triangle, Transpose op, Diagonal diagonal, int64_t m,
            int64_t n, Scalar alpha, const void* a, int64_t lda, void* b, int64_t ldb) override {
    library().call(type, "trmm", side, triangle, op, diagonal, m, n, alpha, a, lda, b, ldb, b, ldb);
  }
};

}  // namespace

void cuda::check(cublasStatus_t status, const char* action) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  const std::string message = fmt::format(
      "cuBLAS: {} failed: {}", action, GPULAB_CUDA_FUNCTION(Cublas, cublasGetStatusString)(status));
  if (status == CUBLAS_STATUS_ALLOC_FAILED) throw OutOfMemory(message);
  throw Error(kCudaError, message);
}

Cublas::Cublas(CudaDevice& device, cudaStream_t stream) : device_(device), routines_(find_routine) {
  run("starting", [&] { return GPULAB_CUDA_FUNCTION(Cublas, cublasCreate)(&handle_); });
  cuda::check(GPULAB_CUDA_FUNCTION(Cublas, cublasSetStream)(handle_, stream), "setting the stream");
  const cublasMath_t mode =
      environment_lowers_precision() ? CUBLAS_PEDANTIC_MATH : CUBLAS_DEFAULT_MATH;
  cuda::check(GPULAB_CUDA_FUNCTION(Cublas, cublasSetMathMode)(handle_, mode), "setting precision");
}

Cublas::~Cublas() {
  if (cuda::alive()) GPULAB_CUDA_FUNCTION(Cublas, cublasDestroy)(handle_);
}

void Cublas::run(const char* action, const std::function<cublasStatus_t()>& step) {
  device_.activate();
  cuda::check(
      device_.retry_after_trim(step, CUBLAS_STATUS_ALLOC_FAILED, CUBLAS_STATUS_NOT_INITIALIZED),
      action);
}

std::unique_ptr<Blas> make_cuda_blas(Cublas& library) {
  return std::make_unique<CudaBlas>(library);
}

}  // namespace gpulab
