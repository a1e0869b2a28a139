#include <algorithm>
#include <functional>
#include <limits>
#include <vector>

#include "backend/cpu/cpu_dense.h"
#include "backend/entrywise_kernels.h"
#include "backend/parallel_ranges.h"
#include "base/error.h"

namespace gpulab {
namespace {

using entrywise::Entries;
using entrywise::magnitude;
using entrywise::with_real_type;
using entrywise::with_type;

// Calls `body` on ranges of 0..count, on several threads if `cost` entries each make that pay.
void share_out(int64_t count, int64_t cost, const std::function<void(int64_t, int64_t)>& body) {
  constexpr int64_t kEntriesPerTask = 1 << 16;
  parallel_ranges(count, kEntriesPerTask / std::max<int64_t>(cost, 1) + 1, body);
}

struct ColumnLoop {
  template <class Body>
  void run(int64_t rows, int64_t columns, const Body& body) const {
    share_out(columns, rows, [&](int64_t begin, int64_t end) {
      for (int64_t j = begin; j < end; ++j) {
        for (int64_t i = 0; i < rows; ++i) body(i, j);
      }
    });
  }
};

// Finds the magnitude first and then its place, so that the long loop runs in SIMD.
template <class T>
int64_t largest(const T* x, int64_t count) {
  T top = 0;
#pragma omp simd reduction(max : top)
  for (int64_t i = 0; i < count; ++i) top = std::abs(x[i]) > top ? std::abs(x[i]) : top;
  const T* found = std::find_if(x, x + count, [top](T value) { return std::abs(value) == top; });
  return found == x + count ? 0 : found - x;
}

template <class T>
void factor_columns(Entries<T> a, int64_t rows, int64_t end, int32_t* pivots, int64_t offset) {
  for (int64_t j = 0; j < end; ++j) {
    T* column = &a(0, j);
    const int64_t pivot_row = j + largest(column + j, rows - j);
    pivots[j] = static_cast<int32_t>(offset + pivot_row + 1);
    for (int64_t k = 0; k < end; ++k) std::swap(a(j, k), a(pivot_row, k));
    const T pivot = column[j];
    if (pivot == 0) continue;
    if (std::abs(pivot) >= std::numeric_limits<T>::min()) {
      const T reciprocal = 1 / pivot;
#pragma omp simd
      for (int64_t i = j + 1; i < rows; ++i) column[i] *= reciprocal;
    } else {
      for (int64_t i = j + 1; i < rows; ++i) column[i] /= pivot;
    }
    for (int64_t k = j + 1; k < end; ++k) {
      T* target = &a(0, k);
      const T factor = target[j];
#pragma omp simd
      for (int64_t i = j + 1; i < rows; ++i) target[i] -= column[i] * factor;
    }
  }
}

template <class T>
MatrixSummary summarize_column(Entries<T> a, Part part, int64_t rows, int64_t j) {
  double sums[3] = {};  // above, on and below the diagonal
  for (int64_t i = 0; i < rows; ++i) {
    sums[(i >= j) + (i > j)] += magnitude(entrywise::entry_of_part(a, part, i, j));
  }
  return {sums[0] + sums[1] + sums[2], sums[0] != 0, sums[2] != 0,
          j < rows && sums[1] == 0 ? j : -1};
}

class CpuMatrixKernels final : public entrywise::Kernels<ColumnLoop> {
 public:
  CpuMatrixKernels() : Kernels({}) {}

  // Wider panels are faster split up, with the BLAS doing their products.
  int64_t panel_limit(DType type, int64_t) const override { return is_complex(type) ? 0 : 4; }

  void factor_panel(MatrixView a, int64_t begin, int64_t end, int64_t first,
                    int32_t* pivots) override {
    const MatrixView panel = a.block(first, begin, a.rows - first, end - begin);
    with_real_type(a.type, [&](auto zero) {
      factor_columns(Entries<decltype(zero)>(panel), panel.rows, panel.columns, pivots + first,
                     first);
    });
    for (const MatrixView& others : {a.column_range(0, begin), a.column_range(end, a.columns)}) {
      swap_rows(others, pivots, first, first + panel.columns, Order::Forward);
    }
  }

  void swap_rows(MatrixView a, const int32_t* pivots, int64_t first, int64_t end,
                 Order order) override {
    with_type(a.type, [&](auto zero) {
      const Entries<decltype(zero)> entries(a);
      loop().run(end - first, a.columns, [&](int64_t step, int64_t j) {
        const int64_t i = order == Order::Forward ? first + step : end - 1 - step;
        // Each exchange misses the cache, so the next column's are fetched meanwhile.
        __builtin_prefetch(&entries(pivots[i] - 1, j + 1), 1, 2);
        std::swap(entries(i, j), entries(pivots[i] - 1, j));
      });
    });
  }

  int64_t triangle_limit(int64_t) const override { return 0; }
  void solve_triangle(MatrixView, Part, bool, MatrixView) override { absent("solve_triangle"); }

  size_t split_workspace(int64_t, int64_t, int64_t) const override { return 0; }
  void subtract_split_product(MatrixView, MatrixView, MatrixView, void*) override {
    absent("subtract_split_product");
  }

  void generate(const HplMatrix& matrix, MatrixView to) override {
    std::vector<HplSteps> steps;
    steps.reserve(to.rows);
    for (int64_t i = 0; i < to.rows; ++i) steps.push_back(matrix.steps_to_row(i));
    with_real_type(to.type, [&](auto zero) {
      const Entries<decltype(zero)> entries(to);
      share_out(to.columns, to.rows, [&](int64_t begin, int64_t end) {
        for (int64_t j = begin; j < end; ++j) {
          const uint64_t state = matrix.column_state(j);
          for (int64_t i = 0; i < to.rows; ++i) {
            entrywise::assign(entries(i, j), HplMatrix::value(steps[i](state)));
          }
        }
      });
    });
  }

  void sum_rows(MatrixView a, double* sums) override {
    const Entries<double> entries(a);
    std::fill_n(sums, a.rows, 0);
    for (int64_t j = 0; j < a.columns; ++j) {
#pragma omp simd
      for (int64_t i = 0; i < a.rows; ++i) sums[i] += std::abs(entries(i, j));
    }
  }

  void sum_columns(MatrixView a, double* sums) override {
    const Entries<double> entries(a);
    std::fill_n(sums, a.columns, 0);
    loop().run(a.rows, a.columns,
               [&](int64_t i, int64_t j) { sums[j] += std::abs(entries(i, j)); });
  }

  MatrixSummary summarize(MatrixView a, Part part) override {
    std::vector<MatrixSummary> columns(a.columns);
    with_type(a.type, [&](auto zero) {
      share_out(a.columns, a.rows, [&](int64_t begin, int64_t end) {
        for (int64_t j = begin; j < end; ++j) {
          const Entries<decltype(zero)> entries(a);
          columns[j] = summarize_column(entries, part, a.rows, j);
          columns[j].may_be_positive_definite = part == Part::All && a.rows == a.columns &&
                                                entrywise::fits_positive_definite(entries, j, 0, 1);
        }
      });
    });
    MatrixSummary all = {.may_be_positive_definite = true};
    for (const MatrixSummary& column : columns) {
      if (column.norm1 > all.norm1 || std::isnan(column.norm1)) all.norm1 = column.norm1;
      all.nonzero_above |= column.nonzero_above;
      all.nonzero_below |= column.nonzero_below;
      all.may_be_positive_definite &= column.may_be_positive_definite;
      if (all.first_zero_on_diagonal < 0)
        all.first_zero_on_diagonal = column.first_zero_on_diagonal;
    }
    return all;
  }

 private:
  [[noreturn]] static void absent(const char* kernel) {
    fail("gpulab:internal", "{} was called past the CPU's limit for it", kernel);
  }
};

}  // namespace

std::unique_ptr<MatrixKernels> make_cpu_matrix_kernels() {
  return std::make_unique<CpuMatrixKernels>();
}

}  // namespace gpulab
