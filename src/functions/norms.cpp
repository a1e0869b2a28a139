// Norms of vectors and matrices.

#include <cmath>

#include "array/decompositions.h"
#include "array/positions.h"
#include "functions/host_compatibility.h"
#include "functions/reduction.h"
#include "functions/table.h"

namespace gpulab {
namespace {

// The p-norm of each line. Squares are summed at three scales in one pass, so none overflows.
Array vector_norm(const Array& a, double p, int64_t dim) {
  const auto sum = [&](const Array& terms) { return reduce(Op::Add, terms, dim); };
  if (p == 2) {
    if (is_single(a.type()))
      return cast(apply(Op::Sqrt,
                        sum(squared_size(cast(a, is_complex(a.type()) ? DType::C64 : DType::F64)))),
                  DType::F32);
    const Array plain = sum(squared_size(a)), large = sum(squared_size(a * 0x1p-600)),
                small = sum(squared_size(a * 0x1p600));
    const Array too_large = plain > 0x1p800, too_small = plain < 0x1p-800;
    return apply(Op::Sqrt, where(too_large, large, where(too_small, small, plain))) *
           where(too_large, 0x1p600, where(too_small, 0x1p-600, 1.0));
  }
  const Array size = abs(a);
  if (p == 1) return sum(size);
  if (p == 0) return cast(sum(floating(size != 0)), size.type());
  const Array edge = reduce(p > 0 ? Op::Maximum : Op::Minimum, size, dim);
  if (std::isinf(p)) return where(reduce(Op::Or, isnan(size), dim), like(size, NAN), edge);
  const Array unit = where(isfinite(edge) & (edge > 0), edge, like(size, 1));
  return power(sum(power(size / unit, p)), 1 / p) * unit;
}

Values norm(Call& call) {
  const bool by_rows = call.take_flag("rows"),
             by_columns = call.take_flag("columns") || call.take_flag("cols");
  const bool frobenius = call.take_flag("fro");
  const double named = call.take_flag("inf") ? INFINITY : call.take_flag("-inf") ? -INFINITY : 2;
  call.expect(1, 2);
  const Array a = call.array(0);
  const double p = call.size() == 2 ? call[1].number() : named;
  if (!is_float(a.type()) || a.shape().rank() > 2 || std::isnan(p))
    unsupported("norm: X is not a floating-point matrix or vector, or P is NaN");
  if (a.count() == 0 && !by_rows && !by_columns) return {Array::scalar(real_type(a.type()), 0)};
  if (by_rows || by_columns) return {vector_norm(a, p, by_rows)};
  if (frobenius || a.shape().is_vector()) return {vector_norm(as_column(a), p, 0)};
  if (p == 2) return {spectral_norm(a)};
  if (p != 1 && p != INFINITY) unsupported("norm: P ({}) is not 1, 2, Inf or 'fro'", p);
  return {vector_norm(as_column(vector_norm(a, 1, p != 1)), INFINITY, 0)};
}

Values vecnorm(Call& call) {
  const auto [a, dim] = along_dimension(call, 2);
  const double p = call.has(1) ? call[1].number() : 2;
  if (!is_float(a.type()) || !(p > 0) || a.count() == 0)
    unsupported("vecnorm: A is empty or not floating-point, or P ({}) is not positive", p);
  // Unlike norm, it passes over NaN before Octave 11.
  if (p == INFINITY && get_host().version < 11) return {reduce(Op::Maximum, abs(a), dim)};
  // Octave raises to the other powers in P's class.
  const DType power_type = p == 1 || p == 2 ? DType::F64 : call[1].type();
  if (!is_float(power_type)) unsupported("vecnorm: P is of an integer class");
  return {cast(vector_norm(a, p, dim), real_type(common_type(a.type(), power_type)))};
}

}  // namespace

void add_norms_functions(Table& table) {
  table.method("norm", norm);
  table.method("vecnorm", vecnorm);
}

}  // namespace gpulab
