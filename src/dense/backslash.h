#pragma once

#include <string>

#include "dense/solver.h"

namespace gpulab::dense {

// What Octave would warn of after solving with a square matrix.
struct Conditioning {
  bool singular = false;           // to machine precision
  double rcond = 0;                // known if singular, or asked for
  bool is_finite = true;           // whether the norm of the matrix is
  bool is_rank_deficient = false;  // whether backslash gave the solution of least norm

  static Conditioning of(DType type, double rcond);
  const char* warning_id() const;
  std::string warning() const;
};

// x = a \ b, as in Octave: substitution for a triangular matrix, Cholesky for a positive definite
// one, LU for another square one, and the least-squares solution of least norm for one that is not
// square or has a zero pivot. All three have the same type, and `a` and `b` are not changed. Waits
// for the device.
Conditioning backslash(Solver& solver, MatrixView a, MatrixView b, MatrixView x);

enum class Estimate { IfInDoubt, Always };

// x = inv(a), as in Octave: all Inf if it is singular. `x` may have no columns, to get only the
// conditioning. `a` is square and not empty.
Conditioning invert(Solver& solver, MatrixView a, MatrixView x, Estimate estimate);

// The last of backslash's ways, for a finite matrix that is not empty. Returns its rank.
int64_t least_squares(Solver& solver, MatrixView a, MatrixView b, MatrixView x);

}  // namespace gpulab::dense
