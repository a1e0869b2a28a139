#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/hpl_random.h"
#include "backend/matrix_view.h"

namespace gpulab {

// The part of a matrix that a routine reads. A unit triangle's diagonal is taken to be ones.
enum class Part { All, Upper, Lower, UnitLower };

enum class Order { Forward, Backward };

struct MatrixSummary {
  double norm1 = 0;  // NaN if any entry is
  bool nonzero_above = false;
  bool nonzero_below = false;
  int64_t first_zero_on_diagonal = -1;
  // Whether it is square and Hermitian, with positive principal minors of orders 1 and 2.
  bool may_be_positive_definite = false;
};

// What src/dense needs of a back end besides BLAS and LAPACK, on one queue. Matrices are never
// empty, and F32 or F64 unless said otherwise. Pivots are LAPACK's: row i was exchanged with row
// pivots[i] - 1. They and lists of rows lie in device memory.
class MatrixKernels {
 public:
  virtual ~MatrixKernels() = default;

  // The most columns that factor_panel takes with this many rows; 0 if it cannot hold them.
  virtual int64_t panel_limit(DType type, int64_t rows) const = 0;
  // LU with partial pivoting of the columns begin..end of `a`, from row `first` down; they have at
  // least as many rows. Sets the pivots from pivots[first] on, and exchanges whole rows of `a`.
  virtual void factor_panel(MatrixView a, int64_t begin, int64_t end, int64_t first,
                            int32_t* pivots) = 0;
  // Makes the exchanges pivots[first..end]. Any floating-point type.
  virtual void swap_rows(MatrixView a, const int32_t* pivots, int64_t first, int64_t end,
                         Order order) = 0;
  virtual void offset_pivots(int32_t* pivots, int64_t count, int64_t offset) = 0;

  // The order of the pieces in which solve_triangle takes a system; 0 if the BLAS is better.
  virtual int64_t triangle_limit(int64_t sides) const = 0;
  // b = inv(t) * b, or inv(t') * b, by substitution.
  virtual void solve_triangle(MatrixView t, Part part, bool transposed, MatrixView b) = 0;

  // to(i, :) = from(rows[i], :), and to(rows[i], :) = from(i, :).
  virtual void gather_rows(MatrixView from, const int32_t* rows, MatrixView to) = 0;
  virtual void scatter_rows(MatrixView from, const int32_t* rows, MatrixView to) = 0;

  // Bytes of workspace for subtract_split_product; 0 if there are no tensor cores to run it.
  virtual size_t split_workspace(int64_t m, int64_t n, int64_t k) const = 0;
  // c -= l * u in F32, from three products of half-precision parts. Needs |l| <= 1; an entry of u
  // beyond kSplitLimit gives NaN.
  virtual void subtract_split_product(MatrixView l, MatrixView u, MatrixView c,
                                      void* workspace) = 0;
  static constexpr double kSplitLimit = 16376;

  virtual void generate(const HplMatrix& matrix, MatrixView to) = 0;
  virtual void round_to_single(MatrixView from, MatrixView to) = 0;
  // Sums of the magnitudes in each row, or each column, of an F64 matrix.
  virtual void sum_rows(MatrixView a, double* sums) = 0;
  virtual void sum_columns(MatrixView a, double* sums) = 0;

  // The rest take any floating-point type.

  // Waits for the queue, which must be the device's main one.
  virtual MatrixSummary summarize(MatrixView a, Part part) = 0;
  // Fills `to` with a part of `from`, or of its conjugate transpose, and zeros elsewhere.
  virtual void extract(MatrixView from, Part part, bool adjoint, MatrixView to) = 0;
  // Fills `a` with `value` on its diagonal and `other` elsewhere.
  virtual void fill(MatrixView a, double value, double other) = 0;
  // Copies the upper triangle of a square matrix to the lower one. With `conjugate` the result is
  // Hermitian, so its diagonal becomes real.
  virtual void mirror_upper(MatrixView a, bool conjugate) = 0;
};

}  // namespace gpulab
