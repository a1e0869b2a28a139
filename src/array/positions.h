#pragma once

// Work with positions: I64 arrays that count from 0.

#include "array/math.h"
#include "array/reductions.h"
#include "array/views.h"

namespace gpulab {

inline Array position(int64_t value) {
  return Array::filled(DType::I64, {1, 1}, Element::of(value));
}
inline Array offset(const Array& positions, const Array& by) {
  return apply(Op::WrappingAdd, positions, by);
}
inline Array offset(const Array& positions, int64_t by) { return offset(positions, position(by)); }
inline Array strided(const Array& positions, int64_t stride) {
  return stride == 1 ? positions : apply(Op::WrappingMultiply, positions, position(stride));
}
inline Array clamped(const Array& a, const Array& low, const Array& high) {
  return max(min(a, high), low);
}

// Elements of `a`, in the shape of `positions`, which are in range.
inline Array take(const Array& a, const Array& positions) {
  return {fusion::gather(a.node(), positions.node()), positions.shape()};
}
// Rows of a matrix.
inline Array take_rows(const Array& a, const Array& rows) {
  return take_along(a, as_column(rows), 0);
}
// The inverse of take, for a permutation.
inline Array put(const Array& values, const Array& permutation) {
  const Array blank = Array::filled(values.type(), values.shape(), 0.0);
  return {fusion::scatter(blank.node(), permutation.node(), values.node()), values.shape()};
}
// A column of `size` totals, as fusion::accumulate makes them.
inline Array joined_at(Op op, std::initializer_list<fusion::IndexedValue> terms, int64_t size) {
  return {fusion::accumulate(op, fusion::constant(DType::I64, {}, size), terms), {size, 1}};
}
inline Array joined_at(Op op, const Array& positions, const Array& values, int64_t size) {
  return joined_at(op, {{positions.node(), values.node()}}, size);
}

// values(mask) as a column or a row, for arrays of one size. It waits only once its size is needed.
inline Array kept(const Array& values, const Array& mask, bool as_a_row = false) {
  if (mask.count() > 0) return Array::selection(values, mask.node(), as_a_row);
  return as_a_row ? as_row(values) : as_column(values);
}
inline Array positions_of(const Array& mask) { return kept(Array::numbered(mask.shape()), mask); }

// Each element's neighbour `distance` places before it along `dim`, wrapping round.
inline Array rotated(const Array& a, int64_t dim, int64_t distance) {
  Small<int64_t> shifts(size_t(std::min<int64_t>(dim, a.shape().rank())), 0);
  shifts.push_back(distance);
  return circshift(a, span_of(shifts));
}
// The same, but with zeros where there is no neighbour, and `length` elements along `dim`.
inline Array delayed(const Array& a, int64_t dim, int64_t distance, int64_t length) {
  Small<int64_t> shifts(size_t(dim), 0);
  shifts.push_back(-distance);
  return window(a, a.shape().with(dim, length), span_of(shifts));
}
// Swaps the first two dimensions.
inline Array page_transpose(const Array& a) {
  Small<int64_t> order = {1, 0};
  for (int dim = 2; dim < a.shape().rank(); ++dim) order.push_back(dim);
  return permute(a, span_of(order));
}
inline Array is_at(const Shape& shape, int64_t dim, int64_t coordinate) {
  return coordinates(shape, dim) == position(coordinate);
}

}  // namespace gpulab
