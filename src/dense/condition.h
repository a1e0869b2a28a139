#pragma once

#include "backend/matrix_kernels.h"
#include "dense/solver.h"

namespace gpulab::dense {

// The matrix whose factors or triangle a square array holds.
enum class Factors { Lu, Upper, Lower, Cholesky };  // Cholesky's factor is the lower triangle

// The factorisation that Octave tries first for a square matrix.
Factors choose_factors(const MatrixSummary& summary);

// LAPACK's estimate of 1 / (norm(A, 1) * norm(inv(A), 1)), given the first norm. It is 0 for a
// singular matrix. Takes about ten solves, and waits for each.
double reciprocal_condition(Solver& solver, MatrixView factors, Factors kind, double norm1);

// A few fixed random right-hand sides, solved along with the real ones, nearly always show that a
// matrix is far from singular, at no cost worth measuring.
inline constexpr int64_t kProbes = 4;
void fill_probes(Solver& solver, MatrixView probes);
bool probes_rule_out_singularity(Solver& solver, MatrixView solved_probes, double norm1);

}  // namespace gpulab::dense
