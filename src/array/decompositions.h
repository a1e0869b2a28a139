#pragma once

// Matrix factorisations and what follows from them. Unless it says otherwise, each treats an empty
// matrix as Unsupported.

#include "array/array.h"

namespace gpulab {

struct Lu {
  Array both;                 // L below the diagonal, U on and above it
  std::vector<int64_t> rows;  // of the matrix, from 0, in the order that L * U has them
  bool odd = false;           // whether that took an odd number of exchanges

  Array lower() const;
  Array upper() const;
};
Lu lu(const Array& a);
// Also of an empty matrix.
Array det(const Array& a);

struct Cholesky {
  Array factor;        // of the leading block that is positive definite
  int64_t failed = 0;  // the order of the first leading block that is not, or 0
};
Cholesky cholesky(const Array& a, bool lower);

struct Qr {
  Array q;
  Array r;
};
enum class Vectors { None, Economy, Full };
Qr qr(const Array& a, Vectors vectors, bool economy_r);
// R, and below its diagonal each Householder vector times its scalar factor.
Array qr_with_reflectors(const Array& a);

struct Svd {
  Array u;
  Array values;
  Array v;
};
Svd svd(const Array& a, Vectors vectors);
Array spectral_norm(const Array& a);
// Singular values count if they exceed `tolerance`, by default a multiple of eps.
Array rank(const Array& a, std::optional<double> tolerance);
Array pinv(const Array& a, std::optional<double> tolerance);

struct Eigen {
  Array vectors;
  Array values;
};
// Only of a Hermitian matrix.
Eigen eig(const Array& a, bool vectors);

}  // namespace gpulab
