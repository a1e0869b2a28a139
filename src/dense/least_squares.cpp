#include <algorithm>
#include <cmath>
#include <complex>
#include <vector>

#include "dense/backslash.h"
#include "dense/condition.h"
#include "dense/lane.h"
#include "dense/matrix.h"

namespace gpulab::dense {
namespace {

// A Matrix's elements, with its stride.
template <class T>
std::vector<T> download_matrix(Lane& lane, const Matrix& a) {
  std::vector<T> host(a.stride * a.columns);
  lane.queue().download(host.data(), a.data, host.size() * sizeof(T));
  return host;
}

// The number of singular values of op(r) to keep. Octave keeps those above eps / 2 times the
// largest. Up to 2 * eps, one may be the rounding error of a zero, which would swamp the solution.
// QR perturbs each column relative to its own norm, so such a value counts only if it is far above
// the error in the columns that its singular vector combines.
template <class Real, class T>
int64_t find_numerical_rank(Solver& solver, MatrixView r, Transpose op, const Matrix& values,
                            const Matrix& u, const Matrix& v_adjoint) {
  constexpr double kErrorMargin = 64;
  Lane& lane = solver.main();
  const int64_t n = r.rows;
  const std::vector<Real> sigma = download_matrix<Real>(lane, values);
  const double eps = epsilon(r.type);
  const auto is_above = [&](int64_t k, double ratio) {
    return k < n && sigma[k] > ratio * sigma[0];
  };
  int64_t rank = 0;
  while (is_above(rank, 2 * eps)) ++rank;
  if (!is_above(rank, eps / 2)) return rank;

  const Matrix work(solver.device(), r.type, n, n);
  lane.kernels().extract(r, Part::Upper, false, work);
  const std::vector<T> triangle = download_matrix<T>(lane, work);
  lane.kernels().extract(op == Transpose::No ? v_adjoint : u, Part::All, op == Transpose::No, work);
  const std::vector<T> vectors = download_matrix<T>(lane, work);
  std::vector<double> column_norms(n);
  for (int64_t j = 0; j < n; ++j) {
    for (int64_t i = 0; i <= j; ++i)
      column_norms[j] = std::hypot(column_norms[j], std::abs(triangle[i + j * work.stride]));
  }
  for (; is_above(rank, eps / 2); ++rank) {
    double error_scale = 0;
    for (int64_t j = 0; j < n; ++j)
      error_scale =
          std::hypot(error_scale, column_norms[j] * std::abs(vectors[j + rank * work.stride]));
    if (sigma[rank] <= kErrorMargin * eps * error_scale) break;
  }
  return rank;
}

template <class Real>
auto select_rank_finder(DType type) {
  return is_complex(type) ? find_numerical_rank<Real, std::complex<Real>>
                          : find_numerical_rank<Real, Real>;
}

// b = pinv(op(r)) * b, for an upper triangle. Returns its rank.
int64_t solve_deficient(Solver& solver, MatrixView r, Transpose op, MatrixView b) {
  Device& device = solver.device();
  Lane& lane = solver.main();
  const int64_t n = r.rows;
  const Matrix work(device, r.type, n, n);
  const Matrix u(device, r.type, n, n);
  const Matrix v_adjoint(device, r.type, n, n);
  const Matrix values(device, real_type(r.type), n, 1);
  lane.kernels().extract(r, Part::Upper, op != Transpose::No, work);
  lane.lapack().svd(work, values.data, u, v_adjoint);
  const auto find_rank =
      is_single(r.type) ? select_rank_finder<float>(r.type) : select_rank_finder<double>(r.type);
  const int64_t rank = find_rank(solver, r, op, values, u, v_adjoint);
  // Substitution, unlike the SVD, is insensitive to the scaling of the columns.
  if (rank == n) lane.solve_triangle(r, Part::Upper, op, b);
  if (rank == 0) lane.kernels().fill(b, 0, 0);
  if (rank == n || rank == 0) return rank;

  const MatrixView sigma = work.block(0, 0, rank, rank);
  const size_t real_size = size_of(values.type);
  lane.kernels().fill(sigma, 0, 0);
  lane.queue().copy_2d(sigma.data, sigma.diagonal().stride_bytes(), values.data, real_size,
                       real_size, rank);
  const Matrix y(device, r.type, rank, b.columns);
  lane.multiply(1, Transpose::Conjugate, u.column_range(0, rank), b, 0, y);
  lane.solve_triangle(sigma, Part::Upper, Transpose::No, y);
  lane.multiply(1, Transpose::Conjugate, v_adjoint.row_range(0, rank), y, 0, b);
  return rank;
}

// The same, by substitution unless the triangle may be short of full rank.
int64_t solve_reduced(Solver& solver, MatrixView r, Transpose op, MatrixView b) {
  const double norm1 = solver.main().kernels().summarize(r, Part::Upper).norm1;
  if (reciprocal_condition(solver, r, Factors::Upper, norm1) > 16 * epsilon(r.type)) {
    solver.main().solve_triangle(r, Part::Upper, op, b);
    return r.rows;
  }
  return solve_deficient(solver, r, op, b);
}

}  // namespace

// QR of the matrix, or of its adjoint if it is wide, leaves a square problem of the smaller size.
int64_t least_squares(Solver& solver, MatrixView a, MatrixView b, MatrixView x) {
  Lane& lane = solver.main();
  const bool wide = a.rows < a.columns;
  const auto [smaller, larger] = std::minmax(a.rows, a.columns);
  const Matrix qr(solver.device(), a.type, larger, smaller);
  const Matrix tau(solver.device(), a.type, smaller, 1);
  lane.kernels().extract(a, Part::All, wide, qr);
  lane.lapack().geqrf(qr, tau.data);
  const MatrixView r = qr.row_range(0, smaller);

  if (wide) {
    lane.kernels().fill(x, 0, 0);
    lane.copy(b, x.row_range(0, smaller));
    const int64_t rank = solve_reduced(solver, r, Transpose::Conjugate, x.row_range(0, smaller));
    lane.lapack().apply_q(false, qr, tau.data, x);
    return rank;
  }
  const Matrix rotated(solver.device(), b.type, b.rows, b.columns);
  lane.copy(b, rotated);
  lane.lapack().apply_q(true, qr, tau.data, rotated);
  lane.copy(rotated.row_range(0, smaller), x);
  return solve_reduced(solver, r, Transpose::No, x);
}

}  // namespace gpulab::dense
