#include "array/reductions.h"

#include <cmath>

#include "array/math.h"
#include "array/views.h"

namespace gpulab {

Array reduce(Op op, const Array& a, int64_t dim) {
  const Shape& shape = a.shape();
  // Saturation makes the order matter for signed integers, and only a scan keeps it.
  if (is_signed_integer(a.type()) && (op == Op::Add || op == Op::Multiply) && shape[dim] > 0) {
    return slice(scan(op, a, dim), dim, shape[dim] - 1, 1);
  }
  return {fusion::reduce(op, a.node(), shape.lines(dim)), shape.with(dim, 1)};
}

Array reduce_all(Op op, const Array& a) {
  if (!a.pending_mask()) return reduce(op, as_column(a), 0);
  const Array all = a.unselected(),
              neutral = Array::filled(a.type(), {1, 1}, identity_of(op, a.type()));
  return reduce_all(op, where(Array(a.pending_mask(), all.shape()), all, neutral));
}

Array scan(Op op, const Array& a, int64_t dim) {
  return {fusion::scan(op, a.node(), a.shape().lines(dim)), a.shape()};
}

Extreme find_extreme(Op op, const Array& a, int64_t dim) {
  const auto position_of_best = [&](const Array& keys) {
    return Array(fusion::arg_reduce(op, keys.node(), a.shape().lines(dim)), a.shape().with(dim, 1));
  };
  if (!is_complex(a.type())) return {reduce(op, a, dim), position_of_best(a)};
  // Tested line by line, so that one pass does all three.
  const Array im = imag(a),
              really_real = reduce_all(Op::And, reduce(Op::And, im == like(im, 0), dim));
  const Array position = where(really_real, position_of_best(real(a)), position_of_best(a));
  return {take_along(a, position, dim), position};
}

Array take_along(const Array& a, const Array& positions, int64_t dim) {
  const Lines lines = a.shape().lines(dim);
  const Array starts =
      slice(Array::numbered(a.shape()), dim, 0, std::min<int64_t>(lines.length, 1));
  const Array steps = lines.inner == 1 ? positions
                                       : apply(Op::WrappingMultiply, positions,
                                               like(positions, double(lines.inner)));
  const Array index = lines.count() == 1 ? steps : apply(Op::WrappingAdd, steps, starts);
  return {fusion::gather(a.node(), index.node()), index.shape()};
}

Array to_indices(const Array& positions, int64_t bound) {
  return (cast(positions, DType::F64) + 1.0).with_index_bound(bound);
}

bool is_true(const Array& a) {
  return a.count() > 0 && reduce_all(Op::And, logical(a)).number() != 0;
}

}  // namespace gpulab
