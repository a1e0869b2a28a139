#include "array/decompositions.h"

#include <cmath>
#include <complex>
#include <numeric>

#include "array/dense_call.h"
#include "array/math.h"
#include "array/products.h"
#include "array/reductions.h"
#include "array/structure.h"
#include "array/views.h"
#include "dense/condition.h"
#include "dense/matrix.h"

namespace gpulab {
namespace {

Array operand(const Array& a, const char* function) {
  if (a.count() == 0) unsupported("{}: A is empty", function);
  return float_matrix(a, function);
}

// The host has the right answer or the right error for the rest.
Array finite_operand(const Array& a, const char* function) {
  Array matrix = operand(a, function);
  if (!std::isfinite(summarize(matrix).norm1)) unsupported("{}: A has an Inf or a NaN", function);
  return matrix;
}

// The first rows x columns of a triangle of `a`.
Array triangle(const Array& a, Part part, int64_t rows, int64_t columns) {
  return dense_call("triangle", {a}, {{a.type(), rows, columns}},
                    [part](dense::Solver& solver, auto views) {
                      solver.main().kernels().extract(views[0], part, false, views[1]);
                    })[0];
}

int64_t smaller_side(const Array& a) { return std::min(a.shape()[0], a.shape()[1]); }

Array default_tolerance(const Array& a, const Array& singular_values) {
  const double size = double(std::max(a.shape()[0], a.shape()[1]));
  return slice(singular_values, 0, 0, 1) * (size * dense::epsilon(singular_values.type()));
}

// A determinant is the product of `values`, negated if `is_negated`.
struct Pivots {
  Array values;
  bool is_negated = false;
};

bool is_odd_permutation(const Array& permutation) {
  std::vector<int64_t> indices(permutation.shape()[0]);
  permutation.get_generator().download(indices.data());
  bool is_odd = false;
  for (int64_t k = 0; k < std::ssize(indices); ++k) {
    for (; indices[k] != k; is_odd = !is_odd) std::swap(indices[k], indices[indices[k]]);
  }
  return is_odd;
}

// Row exchanges would lose the exact determinant of a lower triangular matrix, and the accuracy of
// a graded positive definite one.
Pivots find_pivots(const Array& matrix) {
  if (is_diagonal(matrix)) return {matrix.get_generator()};
  if (is_permutation(matrix)) return {1.0, is_odd_permutation(matrix)};
  const MatrixSummary summary = summarize(matrix);
  if (!std::isfinite(summary.norm1)) unsupported("det: A has Inf or NaN, or its norm overflows");
  const dense::Factors kind = dense::choose_factors(summary);
  if (kind == dense::Factors::Upper || kind == dense::Factors::Lower)
    return {extract_diagonal(matrix)};
  if (kind == dense::Factors::Cholesky) {
    if (const auto [factor, failed] = cholesky(matrix, true); failed == 0)
      return {extract_diagonal(factor) * extract_diagonal(factor)};
  }
  const Lu factors = lu(matrix);
  return {extract_diagonal(factors.both), factors.odd};
}

}  // namespace

Array Lu::lower() const {
  return triangle(both, Part::UnitLower, both.shape()[0], smaller_side(both));
}

Array Lu::upper() const { return triangle(both, Part::Upper, smaller_side(both), both.shape()[1]); }

Lu lu(const Array& a) {
  const Array matrix = operand(a, "lu");
  const int64_t m = a.shape()[0], n = a.shape()[1];
  const auto results =
      dense_call("lu", {matrix}, {{matrix.type(), m, n}, {DType::I32, smaller_side(a), 1}},
                 [](dense::Solver& solver, std::span<const MatrixView> views) {
                   solver.main().copy(views[0], views[1]);
                   solver.factor_lu(views[1], views[2].as<int32_t>());
                 });
  std::vector<int32_t> pivots(smaller_side(a));
  results[1].download(pivots.data());
  Lu factors = {results[0], std::vector<int64_t>(m)};
  std::iota(factors.rows.begin(), factors.rows.end(), 0);
  for (int32_t i = 0; i < std::ssize(pivots); ++i) {
    std::swap(factors.rows[i], factors.rows[pivots[i] - 1]);
    factors.odd ^= pivots[i] - 1 != i;
  }
  return factors;
}

Array det(const Array& a) {
  const Array matrix = square_matrix(a, "det");
  if (a.count() <= 1) return a.count() == 0 ? Array(1) : matrix;
  const Pivots pivots = find_pivots(matrix);
  std::vector<std::complex<double>> diagonal(pivots.values.count());
  cast(pivots.values, DType::C64).download(diagonal.data());

  // The exponent is kept apart, so that only the result itself can overflow.
  const bool complex = is_complex(a.type());
  std::complex<double> fraction = pivots.is_negated ? -1 : 1;
  int exponent = 0;
  const auto scaled = [&](int by) {
    return std::complex(std::ldexp(fraction.real(), by), std::ldexp(fraction.imag(), by));
  };
  for (const std::complex<double>& pivot : diagonal) {
    fraction = complex ? fraction * pivot : fraction.real() * pivot.real();
    int shift = 0;
    if (std::isfinite(std::abs(fraction))) std::frexp(std::abs(fraction), &shift);
    fraction = scaled(-shift);
    exponent += shift;
  }
  const std::complex<double> value = scaled(exponent) + 0.0;
  return cast(Array::upload(DType::C64, {1, 1}, &value), matrix.type());
}

Cholesky cholesky(const Array& a, bool lower) {
  const Array matrix = square_matrix(operand(a, "chol"), "chol");
  const int64_t n = a.shape()[0];
  int64_t failed = 0;
  const auto factor =
      dense_call("chol", {matrix}, {{matrix.type(), n, n}}, [&](dense::Solver& solver, auto views) {
        MatrixKernels& kernels = solver.main().kernels();
        const Part part = lower ? Part::Lower : Part::Upper;
        kernels.extract(views[0], part, false, views[1]);
        failed = solver.factor_cholesky(lower ? Triangle::Lower : Triangle::Upper, views[1]);
        // cuSOLVER may use the other triangle as scratch space.
        kernels.extract(views[1], part, false, views[1]);
      });
  if (failed == 0) return {factor[0]};
  // A failed factorisation promises nothing about what it leaves.
  const Array leading = slice(slice(matrix, 0, 0, failed - 1), 1, 0, failed - 1);
  return {failed == 1 ? leading : cholesky(leading, lower).factor, failed};
}

Qr qr(const Array& a, Vectors vectors, bool economy_r) {
  const Array matrix = operand(a, "qr");
  const DType type = matrix.type();
  const int64_t m = a.shape()[0], n = a.shape()[1], k = smaller_side(a);
  const int64_t q_columns = vectors == Vectors::None ? 0 : vectors == Vectors::Economy ? k : m;
  const auto results =
      dense_call("qr", {matrix}, {{type, economy_r ? k : m, n}, {type, m, q_columns}},
                 [&](dense::Solver& solver, auto views) {
                   dense::Lane& lane = solver.main();
                   const dense::Matrix work(solver.device(), type, m, n);
                   const dense::Matrix tau(solver.device(), type, k, 1);
                   lane.copy(views[0], work);
                   lane.lapack().geqrf(work, tau.data);
                   lane.kernels().extract(work, Part::Upper, false, views[1]);
                   if (q_columns == 0) return;
                   lane.kernels().fill(views[2], 1, 0);
                   lane.lapack().apply_q(false, work, tau.data, views[2]);
                 });
  return {results[1], results[0]};
}

Array qr_with_reflectors(const Array& a) {
  const Array matrix = operand(a, "qr");
  const Shape& shape = a.shape();
  const auto results = dense_call(
      "qr", {matrix}, {{matrix.type(), shape[0], shape[1]}, {matrix.type(), 1, smaller_side(a)}},
      [](dense::Solver& solver, auto views) {
        solver.main().copy(views[0], views[1]);
        solver.main().lapack().geqrf(views[1], views[2].data);
      });
  const Array tau = window(results[1], {1, shape[1]}, {});
  return where(coordinates(shape, 0) > coordinates(shape, 1), results[0] * tau, results[0]);
}

Svd svd(const Array& a, Vectors vectors) {
  const Array matrix = finite_operand(a, "svd");
  const DType type = matrix.type();
  // The libraries take no wide matrix.
  const bool wide = a.shape()[0] < a.shape()[1];
  const int64_t m = a.shape()[wide], n = a.shape()[!wide];
  const int64_t u_columns = vectors == Vectors::None ? 0 : vectors == Vectors::Economy ? n : m;
  const auto results =
      dense_call("svd", {matrix},
                 {{real_type(type), n, 1}, {type, m, u_columns}, {type, n, u_columns ? n : 0}},
                 [&](dense::Solver& solver, auto views) {
                   const dense::Matrix work(solver.device(), type, m, n);
                   solver.main().kernels().extract(views[0], Part::All, wide, work);
                   solver.main().lapack().svd(work, views[1].data, views[2], views[3]);
                 });
  const Array v = ctranspose(results[2]);
  return wide ? Svd{v, results[0], results[1]} : Svd{results[1], results[0], v};
}

// The largest eigenvalue of A' * A is as accurate, and takes a fraction of the time.
Array spectral_norm(const Array& a) {
  const Array matrix = operand(a, "norm");
  const DType real = real_type(matrix.type());
  const double norm1 = summarize(matrix).norm1;
  if (norm1 == 0) return Array::scalar(real, 0);
  if (!std::isnormal(norm1) || std::abs(std::ilogb(norm1)) > (is_single(real) ? 120 : 1000)) {
    unsupported("norm: the 1-norm of A ({}) is not finite, or is close to underflow or overflow",
                norm1);
  }
  const double unit = std::ldexp(1.0, std::ilogb(norm1));
  const Array scaled = matrix * (1 / unit);
  const Array gram = a.shape()[0] < a.shape()[1] ? mtimes(scaled, ctranspose(scaled))
                                                 : mtimes(ctranspose(scaled), scaled);
  const Array values = eig(gram, false).values;
  return sqrt(slice(values, 0, values.count() - 1, 1)) * unit;
}

Array rank(const Array& a, std::optional<double> tolerance) {
  if (a.count() == 0) return 0;
  const Array values = svd(a, Vectors::None).values;
  const Array limit = tolerance ? Array(*tolerance) : default_tolerance(a, values);
  return reduce_all(Op::Add, numeric(values > limit));
}

Array pinv(const Array& a, std::optional<double> tolerance) {
  if (is_permutation(a)) return transpose_structured(a, false);
  if (is_diagonal(a)) {
    const Array diagonal = a.get_generator();
    const Array is_dropped = (abs(diagonal) < tolerance.value_or(0)) | (diagonal == 0);
    return make_diagonal(where(is_dropped, like(diagonal, 0), Array(1) / diagonal),
                         {a.shape()[1], a.shape()[0]});
  }
  const auto [u, values, v] = svd(a, Vectors::Economy);
  const Array limit = tolerance ? Array(*tolerance) : default_tolerance(a, values);
  const Array kept = (values >= limit) & (values > 0.0);
  return mtimes(v * as_row(where(kept, Array(1) / values, like(values, 0))), ctranspose(u));
}

Eigen eig(const Array& a, bool vectors) {
  const Array matrix = finite_operand(square_matrix(a, "eig"), "eig");
  if (!is_true(matrix == ctranspose(matrix))) unsupported("eig: A is not Hermitian");
  const DType type = matrix.type();
  const int64_t n = a.shape()[0];
  const auto results = dense_call("eig", {matrix}, {{type, n, n}, {real_type(type), n, 1}},
                                  [vectors](dense::Solver& solver, auto views) {
                                    dense::Lane& lane = solver.main();
                                    lane.copy(views[0], views[1]);
                                    lane.lapack().hermitian_eigen(views[1], views[2].data, vectors);
                                  });
  return {vectors ? results[0] : Array(), results[1]};
}

}  // namespace gpulab
