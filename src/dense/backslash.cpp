#include "dense/backslash.h"

#include <fmt/core.h>

#include <cmath>

#include "dense/condition.h"
#include "dense/lane.h"
#include "dense/matrix.h"

namespace gpulab::dense {
namespace {

// Returns the rank.
int64_t solve_rectangular(Solver& solver, MatrixView a, double norm1, MatrixView b, MatrixView x) {
  if (std::isfinite(norm1)) return least_squares(solver, a, b, x);
  const double everywhere = std::isnan(norm1) ? norm1 : 0;
  solver.main().kernels().fill(x, everywhere, everywhere);
  return 0;
}

enum class Goal { Solution, Inverse };

struct Solved {
  Conditioning conditioning;
  bool zero_pivot = false;
};

// For Goal::Inverse, `b` is the identity, and may be `x`.
Solved solve_square(Solver& solver, MatrixView a, const MatrixSummary& summary, MatrixView b,
                    MatrixView x, Goal goal, Estimate estimate) {
  Lane& lane = solver.main();
  Factors kind = choose_factors(summary);
  const int64_t copied = kind == Factors::Lu || kind == Factors::Cholesky ? a.columns : 0;
  const Matrix work(solver.device(), a.type, a.rows, copied + b.columns + kProbes);
  const MatrixView sides = work.column_range(copied, work.columns);
  const MatrixView solution = sides.column_range(0, b.columns);
  const MatrixView probes = sides.column_range(b.columns, sides.columns);
  const MatrixView factors = copied > 0 ? work.column_range(0, copied) : a;
  const DeviceBlock pivots(solver.device(), a.rows * sizeof(int32_t));

  lane.copy(b, solution);
  fill_probes(solver, probes);
  if (kind == Factors::Cholesky) {
    lane.copy(a, factors);
    if (solver.factor_cholesky(Triangle::Lower, factors) != 0) kind = Factors::Lu;
  }
  // inv(L * L') is inv(L)' * inv(L), which unlike two substitutions is exactly Hermitian.
  const bool forms_gram = kind == Factors::Cholesky && goal == Goal::Inverse && !x.empty();
  if (kind == Factors::Lu) {
    lane.copy(a, factors);
    solver.factor_and_solve(work, pivots.get<int32_t>());
  } else if (kind == Factors::Cholesky) {
    lane.solve_triangle(factors, Part::Lower, Transpose::No, sides);
    lane.solve_triangle(factors, Part::Lower, Transpose::Conjugate, forms_gram ? probes : sides);
  } else {
    lane.solve_triangle(a, kind == Factors::Upper ? Part::Upper : Part::Lower, Transpose::No,
                        sides);
  }
  if (forms_gram) {
    lane.queue().blas().syrk(x.type, Symmetry::Hermitian, Triangle::Upper, Transpose::Conjugate,
                             x.rows, x.rows, 1, solution.data, solution.stride, 0, x.data,
                             x.stride);
    lane.kernels().mirror_upper(x, true);
  } else {
    lane.copy(solution, x);
  }

  if (estimate == Estimate::IfInDoubt &&
      probes_rule_out_singularity(solver, probes, summary.norm1)) {
    return {};
  }
  if (kind == Factors::Lu && solver.first_zero_pivot(factors) != 0) {
    return {Conditioning::of(a.type, 0), true};
  }
  if (kind == Factors::Lu) solver.finish_lower(factors, pivots.get<int32_t>());
  const Conditioning conditioning =
      Conditioning::of(a.type, reciprocal_condition(solver, factors, kind, summary.norm1));
  if (kind != Factors::Cholesky || goal == Goal::Inverse || !conditioning.singular)
    return {conditioning};
  // Octave solves a nearly singular system again by LU.
  MatrixSummary unsymmetric = summary;
  unsymmetric.may_be_positive_definite = false;
  return solve_square(solver, a, unsymmetric, b, x, goal, estimate);
}

}  // namespace

Conditioning Conditioning::of(DType type, double rcond) {
  return {rcond <= epsilon(type) / 2, rcond};
}

const char* Conditioning::warning_id() const {
  return rcond == 0 ? "Octave:singular-matrix" : "Octave:nearly-singular-matrix";
}

std::string Conditioning::warning() const {
  const std::string text = "matrix singular to machine precision";
  return rcond == 0 ? text : fmt::format("{}, rcond = {:g}", text, rcond);
}

Conditioning backslash(Solver& solver, MatrixView a, MatrixView b, MatrixView x) {
  if (x.empty()) return {};
  MatrixKernels& kernels = solver.main().kernels();
  if (a.empty()) {
    kernels.fill(x, 0, 0);
    return {};
  }
  const MatrixSummary summary = kernels.summarize(a, Part::All);
  const bool square = a.rows == a.columns;
  Solved solved = square
                      ? solve_square(solver, a, summary, b, x, Goal::Solution, Estimate::IfInDoubt)
                      : Solved{};
  if (!square || solved.zero_pivot)
    solved.conditioning.is_rank_deficient =
        solve_rectangular(solver, a, summary.norm1, b, x) < a.columns || square;
  solved.conditioning.is_finite = std::isfinite(summary.norm1);
  return solved.conditioning;
}

Conditioning invert(Solver& solver, MatrixView a, MatrixView x, Estimate estimate) {
  MatrixKernels& kernels = solver.main().kernels();
  const MatrixSummary summary = kernels.summarize(a, Part::All);
  if (!x.empty()) kernels.fill(x, 1, 0);
  Conditioning conditioning =
      solve_square(solver, a, summary, x, x, Goal::Inverse, estimate).conditioning;
  conditioning.is_finite = std::isfinite(summary.norm1);
  const bool hopeless = conditioning.singular && conditioning.rcond == 0;
  const Factors kind = choose_factors(summary);
  if (hopeless && kind != Factors::Upper && kind != Factors::Lower && !x.empty())
    kernels.fill(x, INFINITY, INFINITY);
  return conditioning;
}

}  // namespace gpulab::dense
