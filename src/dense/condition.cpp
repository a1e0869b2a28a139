#include "dense/condition.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <vector>

#include "dense/lane.h"
#include "dense/matrix.h"

namespace gpulab::dense {
namespace {

// Hager's method as Higham refined it (ACM TOMS 14, 1988): climbs towards the column of the inverse
// with the largest norm.
template <class T>
class InverseNorm {
 public:
  InverseNorm(Solver& solver, MatrixView factors, Factors kind)
      : lane_(solver.main()),
        factors_(factors),
        kind_(kind),
        column_(solver.device(), factors.type, factors.rows, 1),
        x_(factors.rows) {}

  double estimate() {
    constexpr int kSteps = 4;
    const auto n = static_cast<double>(x_.size());
    std::ranges::fill(x_, T(1 / n));
    double best = solve(Transpose::No);
    if (x_.size() == 1) return best;

    size_t previous = x_.size();
    for (int step = 0; step < kSteps && std::isfinite(best); ++step) {
      for (T& value : x_) value = value == T(0) ? T(1) : value / std::abs(value);
      solve(Transpose::Conjugate);
      const size_t steepest =
          std::ranges::max_element(x_, {}, [](T value) { return std::abs(value); }) - x_.begin();
      if (step > 0 && std::abs(x_[previous]) == std::abs(x_[steepest])) break;
      previous = steepest;
      std::ranges::fill(x_, T(0));
      x_[steepest] = 1;
      const double norm = solve(Transpose::No);
      if (norm <= best) break;
      best = norm;
    }
    // A vector that catches the matrices on which the climb stalls.
    for (size_t i = 0; i < x_.size(); ++i) x_[i] = T((i % 2 == 0 ? 1 : -1) * (1 + i / (n - 1)));
    return std::max(best, 2 * solve(Transpose::No) / (3 * n));
  }

 private:
  // x = inv(op(A)) * x, leaving out the pivots, which do not change the norm. Returns norm(x, 1).
  double solve(Transpose op) {
    const auto step = [&](Part part) { lane_.solve_triangle(factors_, part, op, column_); };
    lane_.queue().upload(column_.data, x_.data(), column_.column_bytes());
    if (kind_ == Factors::Cholesky) {
      for (const Transpose half : {Transpose::No, Transpose::Conjugate})
        lane_.solve_triangle(factors_, Part::Lower, half, column_);
    } else {
      if (kind_ == Factors::Lu && op == Transpose::No) step(Part::UnitLower);
      step(kind_ == Factors::Lower ? Part::Lower : Part::Upper);
      if (kind_ == Factors::Lu && op != Transpose::No) step(Part::UnitLower);
    }
    lane_.queue().download(x_.data(), column_.data, column_.column_bytes());
    double norm = 0;
    for (T value : x_) norm += std::abs(value);
    return norm;
  }

  Lane& lane_;
  MatrixView factors_;
  Factors kind_;
  Matrix column_;
  std::vector<T> x_;
};

template <class Real>
double inverse_norm(Solver& solver, MatrixView factors, Factors kind) {
  return is_complex(factors.type)
             ? InverseNorm<std::complex<Real>>(solver, factors, kind).estimate()
             : InverseNorm<Real>(solver, factors, kind).estimate();
}

}  // namespace

Factors choose_factors(const MatrixSummary& summary) {
  if (summary.first_zero_on_diagonal >= 0) return Factors::Lu;
  if (!summary.nonzero_below) return Factors::Upper;
  if (!summary.nonzero_above) return Factors::Lower;
  return summary.may_be_positive_definite && std::isfinite(summary.norm1) ? Factors::Cholesky
                                                                          : Factors::Lu;
}

double reciprocal_condition(Solver& solver, MatrixView factors, Factors kind, double norm1) {
  const double inverse = is_single(factors.type) ? inverse_norm<float>(solver, factors, kind)
                                                 : inverse_norm<double>(solver, factors, kind);
  const double rcond = 1 / inverse / norm1;
  return std::isfinite(rcond) ? rcond : 0;
}

void fill_probes(Solver& solver, MatrixView probes) {
  const int64_t parts = is_complex(probes.type) ? 2 : 1;
  const MatrixView reals = {real_type(probes.type), probes.data, probes.rows * parts,
                            probes.columns, probes.stride * parts};
  // Far into the sequence, so that the probes are no columns of a matrix made from its start.
  constexpr int kSkipped = 1 << 30;
  solver.main().kernels().generate({reals.rows, Cyclic{}, Cyclic{1, kSkipped + 1, kSkipped}},
                                   reals);
}

// For a probe v that is uniform in [-1/2, 1/2], norm(inv(A) * v, 1) falls below t * norm(inv(A), 1)
// with a chance of 2t at most. So all four miss by the margin less than once in 10^11.
bool probes_rule_out_singularity(Solver& solver, MatrixView solved_probes, double norm1) {
  constexpr double kMargin = 2048;
  const double largest = solver.main().kernels().summarize(solved_probes, Part::All).norm1;
  return kMargin * largest * norm1 * epsilon(solved_probes.type) < 1;
}

}  // namespace gpulab::dense
