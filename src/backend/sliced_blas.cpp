#include "backend/sliced_blas.h"

#include <algorithm>
#include <type_traits>
#include <utility>

namespace gpulab {
namespace {

// Narrower slices would leave part of each of the library's tiles unused.
constexpr int64_t kTileSize = 128;

template <class Void>
Void* add_offset(DType type, Void* data, int64_t element_count) {
  using Byte = std::conditional_t<std::is_const_v<Void>, const char, char>;
  return static_cast<Byte*>(data) + element_count * static_cast<int64_t>(size_of(type));
}

// The element distance between consecutive rows, or columns, of op(A).
int64_t get_row_stride(Transpose op, int64_t lda) { return op == Transpose::No ? 1 : lda; }
int64_t get_column_stride(Transpose op, int64_t lda) { return op == Transpose::No ? lda : 1; }

double multiply_extents(int64_t m, int64_t n, int64_t k) {
  return static_cast<double>(m) * static_cast<double>(n) * static_cast<double>(k);
}

// Slices of an inner dimension after the first add to the result.
Blas::Scalar select_beta(int64_t begin, Blas::Scalar beta) { return begin == 0 ? beta : 1; }

class SlicedBlas final : public Blas {
 public:
  SlicedBlas(std::unique_ptr<Blas> blas, std::function<double(DType)> get_limit)
      : blas_(std::move(blas)), get_limit_(std::move(get_limit)) {}

  // Slices the largest dimension, and then the others if a slice is still over the limit.
  void gemm(DType type, Transpose op_a, Transpose op_b, int64_t m, int64_t n, int64_t k,
            Scalar alpha, const void* a, int64_t lda, const void* b, int64_t ldb, Scalar beta,
            void* c, int64_t ldc) override {
    const int64_t extent = std::max({m, n, k});
    const double work = multiply_extents(m, n, k);
    for_each_slice(type, work, extent, kTileSize, [&](int64_t begin, int64_t count) {
      if (count == extent) {
        blas_->gemm(type, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
      } else if (extent == n) {
        gemm(type, op_a, op_b, m, count, k, alpha, a, lda,
             add_offset(type, b, begin * get_column_stride(op_b, ldb)), ldb, beta,
             add_offset(type, c, begin * ldc), ldc);
      } else if (extent == m) {
        gemm(type, op_a, op_b, count, n, k, alpha,
             add_offset(type, a, begin * get_row_stride(op_a, lda)), lda, b, ldb, beta,
             add_offset(type, c, begin), ldc);
      } else {
        gemm(type, op_a, op_b, m, n, count, alpha,
             add_offset(type, a, begin * get_column_stride(op_a, lda)), lda,
             add_offset(type, b, begin * get_row_stride(op_b, ldb)), ldb, select_beta(begin, beta),
             c, ldc);
      }
    });
  }

  void gemm_batched(DType type, Transpose op_a, Transpose op_b, int64_t m, int64_t n, int64_t k,
                    Scalar alpha, const void* a, int64_t lda, int64_t stride_a, const void* b,
                    int64_t ldb, int64_t stride_b, Scalar beta, void* c, int64_t ldc,
                    int64_t stride_c, int64_t page_count) override {
    const double work = multiply_extents(m, n, k) * static_cast<double>(page_count);
    for_each_slice(type, work, page_count, 1, [&](int64_t begin, int64_t count) {
      const void* a_page = add_offset(type, a, begin * stride_a);
      const void* b_page = add_offset(type, b, begin * stride_b);
      void* c_page = add_offset(type, c, begin * stride_c);
      if (count == 1) {
        gemm(type, op_a, op_b, m, n, k, alpha, a_page, lda, b_page, ldb, beta, c_page, ldc);
      } else {
        blas_->gemm_batched(type, op_a, op_b, m, n, k, alpha, a_page, lda, stride_a, b_page, ldb,
                            stride_b, beta, c_page, ldc, stride_c, count);
      }
    });
  }

  // One pass over the matrix, which is shorter than any watchdog period.
  void gemv(DType type, Transpose op, int64_t m, int64_t n, Scalar alpha, const void* a,
            int64_t lda, const void* x, int64_t incx, Scalar beta, void* y, int64_t incy) override {
    blas_->gemv(type, op, m, n, alpha, a, lda, x, incx, beta, y, incy);
  }

  void trsm(DType type, Side side, Triangle triangle, Transpose op, Diagonal diagonal, int64_t m,
            int64_t n, Scalar alpha, const void* a, int64_t lda, void* b, int64_t ldb) override {
    for_each_block(type, side, m, n, [&](const Block& block) {
      blas_->trsm(type, side, triangle, op, diagonal, block.row_count, block.column_count, alpha, a,
                  lda, add_offset(type, b, block.get_offset(ldb)), ldb);
    });
  }

  void trmm(DType type, Side side, Triangle triangle, Transpose op, Diagonal diagonal, int64_t m,
            int64_t n, Scalar alpha, const void* a, int64_t lda, void* b, int64_t ldb) override {
    for_each_block(type, side, m, n, [&](const Block& block) {
      blas_->trmm(type, side, triangle, op, diagonal, block.row_count, block.column_count, alpha, a,
                  lda, add_offset(type, b, block.get_offset(ldb)), ldb);
    });
  }

  void symm(DType type, Symmetry symmetry, Side side, Triangle triangle, int64_t m, int64_t n,
            Scalar alpha, const void* a, int64_t lda, const void* b, int64_t ldb, Scalar beta,
            void* c, int64_t ldc) override {
    for_each_block(type, side, m, n, [&](const Block& block) {
      blas_->symm(type, symmetry, side, triangle, block.row_count, block.column_count, alpha, a,
                  lda, add_offset(type, b, block.get_offset(ldb)), ldb, beta,
                  add_offset(type, c, block.get_offset(ldc)), ldc);
    });
  }

  void syrk(DType type, Symmetry symmetry, Triangle triangle, Transpose op, int64_t n, int64_t k,
            Scalar alpha, const void* a, int64_t lda, Scalar beta, void* c, int64_t ldc) override {
    const double work = multiply_extents(n, n, k) / 2;
    for_each_slice(type, work, k, kTileSize, [&](int64_t begin, int64_t count) {
      blas_->syrk(type, symmetry, triangle, op, n, count, alpha,
                  add_offset(type, a, begin * get_column_stride(op, lda)), lda,
                  select_beta(begin, beta), c, ldc);
    });
  }

  void syr2k(DType type, Symmetry symmetry, Triangle triangle, Transpose op, int64_t n, int64_t k,
             Scalar alpha, const void* a, int64_t lda, const void* b, int64_t ldb, Scalar beta,
             void* c, int64_t ldc) override {
    const double work = multiply_extents(n, n, k);
    for_each_slice(type, work, k, kTileSize, [&](int64_t begin, int64_t count) {
      blas_->syr2k(type, symmetry, triangle, op, n, count, alpha,
                   add_offset(type, a, begin * get_column_stride(op, lda)), lda,
                   add_offset(type, b, begin * get_column_stride(op, ldb)), ldb,
                   select_beta(begin, beta), c, ldc);
    });
  }

 private:
  struct Block {
    int64_t first_row, first_column, row_count, column_count;
    int64_t get_offset(int64_t stride) const { return first_row + first_column * stride; }
  };

  // Calls visit(begin, count) for slices of `extent` whose share of `work` is within the limit.
  template <class Visit>
  void for_each_slice(DType type, double work, int64_t extent, int64_t unit, Visit visit) const {
    const double limit = get_limit_(type);
    if (work <= limit) return visit(0, extent);
    const auto fitting = static_cast<int64_t>(limit / work * static_cast<double>(extent));
    const int64_t step = std::max(fitting / unit * unit, unit);
    for (int64_t begin = 0; begin < extent; begin += step) {
      visit(begin, std::min(step, extent - begin));
    }
  }

  // Visits the independent blocks of an m x n matrix that a square one multiplies from `side`.
  template <class Visit>
  void for_each_block(DType type, Side side, int64_t m, int64_t n, Visit visit) const {
    const bool is_left = side == Side::Left;
    const double work = multiply_extents(m, n, is_left ? m : n);
    for_each_slice(type, work, is_left ? n : m, kTileSize, [&](int64_t begin, int64_t count) {
      visit(is_left ? Block{0, begin, m, count} : Block{begin, 0, count, n});
    });
  }

  std::unique_ptr<Blas> blas_;
  std::function<double(DType)> get_limit_;
};

}  // namespace

std::unique_ptr<Blas> make_sliced_blas(std::unique_ptr<Blas> blas,
                                       std::function<double(DType)> get_limit) {
  return std::make_unique<SlicedBlas>(std::move(blas), std::move(get_limit));
}

}  // namespace gpulab
