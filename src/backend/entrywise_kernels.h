#pragma once

#include <cmath>

#include "backend/matrix_kernels.h"

// The matrix kernels that treat each entry by itself, written once for the CPU and for CUDA.
namespace gpulab::entrywise {

template <class Real>
struct Complex {
  Real real;
  Real imaginary;
};

template <class Real>
GPULAB_HOST_DEVICE Real conjugate(Real x) {
  return x;
}
template <class Real>
GPULAB_HOST_DEVICE Complex<Real> conjugate(Complex<Real> x) {
  return {x.real, -x.imaginary};
}
template <class Real>
GPULAB_HOST_DEVICE double magnitude(Real x) {
  return fabs(static_cast<double>(x));
}
template <class Real>
GPULAB_HOST_DEVICE double magnitude(Complex<Real> x) {
  return fabs(hypot(static_cast<double>(x.real), static_cast<double>(x.imaginary)));
}
template <class Real>
GPULAB_HOST_DEVICE double get_real_part(Real x) {
  return x;
}
template <class Real>
GPULAB_HOST_DEVICE double get_real_part(Complex<Real> x) {
  return x.real;
}
template <class Real>
GPULAB_HOST_DEVICE bool is_conjugate_pair(Real x, Real y) {
  return x == y;
}
template <class Real>
GPULAB_HOST_DEVICE bool is_conjugate_pair(Complex<Real> x, Complex<Real> y) {
  return x.real == y.real && x.imaginary == -y.imaginary;
}
template <class Real>
GPULAB_HOST_DEVICE void assign(Real& to, double value) {
  to = static_cast<Real>(value);
}
template <class Real>
GPULAB_HOST_DEVICE void assign(Complex<Real>& to, double value) {
  to = {static_cast<Real>(value), 0};
}

template <class T>
struct Entries {
  T* data;
  int64_t stride;

  explicit Entries(MatrixView view) : data(view.as<T>()), stride(view.stride) {}
  GPULAB_HOST_DEVICE T& operator()(int64_t i, int64_t j) const { return data[i + j * stride]; }
};

// Call `body` with a value of the C++ type that holds an element.
template <class Body>
void with_real_type(DType type, const Body& body) {
  is_single(type) ? body(float{}) : body(double{});
}
template <class Body>
void with_type(DType type, const Body& body) {
  if (!is_complex(type)) return with_real_type(type, body);
  is_single(type) ? body(Complex<float>{}) : body(Complex<double>{});
}

template <class T>
GPULAB_HOST_DEVICE T entry_of_part(const Entries<T>& a, Part part, int64_t i, int64_t j) {
  const bool stored =
      part == Part::All || (part == Part::Upper ? i <= j : i > j - (part == Part::Lower ? 1 : 0));
  if (stored) return a(i, j);
  T constant;
  assign(constant, i == j ? 1 : 0);
  return constant;
}

// Whether the rows first, first + step, ... of column j, up to the diagonal, meet the conditions of
// MatrixSummary::may_be_positive_definite. Most other matrices fail at the first row.
template <class T>
GPULAB_HOST_DEVICE bool fits_positive_definite(const Entries<T>& a, int64_t j, int64_t first,
                                               int64_t step) {
  const double diagonal = get_real_part(a(j, j));
  if (!(diagonal > 0)) return false;
  for (int64_t i = first; i <= j; i += step) {
    if (!is_conjugate_pair(a(i, j), a(j, i))) return false;
    const double size = magnitude(a(i, j));
    if (i < j && !(size * size < get_real_part(a(i, i)) * diagonal)) return false;
  }
  return true;
}

template <class T>
struct MirrorUpper {
  Entries<T> a;
  bool is_hermitian;
  GPULAB_HOST_DEVICE void operator()(int64_t i, int64_t j) const {
    if (i > j) a(i, j) = is_hermitian ? conjugate(a(j, i)) : a(j, i);
    if (i == j && is_hermitian) assign(a(i, j), get_real_part(a(i, j)));
  }
};

template <class T>
struct Extract {
  Entries<T> from;
  Entries<T> to;
  Part part;
  bool adjoint;
  GPULAB_HOST_DEVICE void operator()(int64_t i, int64_t j) const {
    to(i, j) =
        adjoint ? conjugate(entry_of_part(from, part, j, i)) : entry_of_part(from, part, i, j);
  }
};

template <class T>
struct Fill {
  Entries<T> to;
  double value;
  double other;
  GPULAB_HOST_DEVICE void operator()(int64_t i, int64_t j) const {
    assign(to(i, j), i == j ? value : other);
  }
};

template <class T>
struct MoveRows {
  Entries<T> from;
  Entries<T> to;
  const int32_t* rows;
  bool gather;
  GPULAB_HOST_DEVICE void operator()(int64_t i, int64_t j) const {
    to(gather ? i : rows[i], j) = from(gather ? rows[i] : i, j);
  }
};

struct Round {
  Entries<double> from;
  Entries<float> to;
  GPULAB_HOST_DEVICE void operator()(int64_t i, int64_t j) const { assign(to(i, j), from(i, j)); }
};

struct Offset {
  int32_t* values;
  int32_t offset;
  GPULAB_HOST_DEVICE void operator()(int64_t i, int64_t) const { values[i] += offset; }
};

// `Loop` has run(rows, columns, body), which calls body(i, j) for every entry.
template <class Loop>
class Kernels : public MatrixKernels {
 public:
  explicit Kernels(Loop loop) : loop_(loop) {}

  void offset_pivots(int32_t* pivots, int64_t count, int64_t offset) override {
    loop_.run(count, 1, Offset{pivots, static_cast<int32_t>(offset)});
  }
  void gather_rows(MatrixView from, const int32_t* rows, MatrixView to) override {
    move_rows(from, to, rows, true);
  }
  void scatter_rows(MatrixView from, const int32_t* rows, MatrixView to) override {
    move_rows(from, to, rows, false);
  }
  void round_to_single(MatrixView from, MatrixView to) override {
    loop_.run(to.rows, to.columns, Round{Entries<double>(from), Entries<float>(to)});
  }
  void extract(MatrixView from, Part part, bool adjoint, MatrixView to) override {
    with_type(to.type, [&](auto zero) {
      using T = decltype(zero);
      loop_.run(to.rows, to.columns, Extract<T>{Entries<T>(from), Entries<T>(to), part, adjoint});
    });
  }
  void fill(MatrixView a, double value, double other) override {
    with_type(a.type, [&](auto zero) {
      using T = decltype(zero);
      loop_.run(a.rows, a.columns, Fill<T>{Entries<T>(a), value, other});
    });
  }
  void mirror_upper(MatrixView a, bool conjugate) override {
    with_type(a.type, [&](auto zero) {
      using T = decltype(zero);
      loop_.run(a.rows, a.columns, MirrorUpper<T>{Entries<T>(a), conjugate});
    });
  }

 protected:
  const Loop& loop() const { return loop_; }

 private:
  void move_rows(MatrixView from, MatrixView to, const int32_t* rows, bool gather) {
    with_real_type(to.type, [&](auto zero) {
      using T = decltype(zero);
      loop_.run(gather ? to.rows : from.rows, to.columns,
                MoveRows<T>{Entries<T>(from), Entries<T>(to), rows, gather});
    });
  }

  Loop loop_;
};

}  // namespace gpulab::entrywise
