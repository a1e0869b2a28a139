#include "functions/sorting.h"

#include <numeric>

#include "array/positions.h"
#include "functions/table.h"

namespace gpulab {
namespace {

// `keys` is the shape that was sorted along `dim`. Indices repeat only between its lines.
Values with_indices(const Call& call, const Sorted& sorted, const Shape& keys, int64_t dim) {
  if (call.results() <= 1) return {sorted.values};
  const bool one_line = keys.count() == keys[dim];
  return {sorted.values, to_indices(sorted.positions, keys[dim]).known_distinct(one_line)};
}

Values sort_function(Call& call) {
  const bool descending = call.take_flag("descend");
  if (!descending) call.take_flag("ascend");
  const auto [a, dim] = along_one_dimension(call);
  // The host's version decides whether this is an error.
  if (dim >= a.shape().rank() && a.count() != 1 && call.results() > 1)
    unsupported("sort: indices are requested and DIM ({}) exceeds ndims (X)", dim + 1);
  return with_indices(call, sort(a, dim, descending), a.shape(), dim);
}

Values sortrows(Call& call) {
  call.expect(1, 2);
  const Array a = call.array(0);
  if (a.shape().rank() > 2) unsupported("sortrows: A has more than two dimensions");
  const Small<int64_t> columns = call.size() == 2 ? call[1].integers() : Small<int64_t>();
  if (call.size() == 2 && (columns.empty() || !call[1].shape().is_vector()))
    unsupported("sortrows: C is empty or not a vector");
  for (const int64_t column : columns) {
    if (column == 0 || std::abs(column) > a.shape()[1])
      fail("", "sortrows: all elements of C must be in the range [1, columns (A)]");
  }
  return with_indices(call, sort_rows(a, columns), {a.shape()[0], 1}, 0);
}

// NaN comes last for both, so the largest are the least in an order that is turned round.
Sorted largest_first(const Array& a, int64_t dim) {
  const Sorted all = sort(a, dim, true);
  if (!is_float(a.type()) || a.count() == 0) return all;
  const Array missing = reduce(Op::WrappingAdd, cast(isnan(a), DType::I64), dim);
  const Array ahead = offset(coordinates(a.shape(), dim), missing);
  const int64_t n = a.shape()[dim];
  const Array places = where(ahead < position(n), ahead, offset(ahead, -n));
  return {take_along(all.values, places, dim), take_along(all.positions, places, dim)};
}

Function::Body extremes(bool largest) {
  return [=](Call& call) -> Values {
    call.expect(2, 3);
    const auto [a, dim] = along_one_dimension(call, 2);
    const int64_t count = std::min(call[1].integer(), a.shape()[dim]);
    if (count < 0) fail("", "{}: K must not be negative", call.name());
    const Sorted all = largest ? largest_first(a, dim) : sort(a, dim);
    return with_indices(call,
                        {slice(all.values, dim, 0, count), slice(all.positions, dim, 0, count)},
                        a.shape(), dim);
  };
}

}  // namespace

Sorted sort_rows(const Array& a, Small<int64_t> columns) {
  if (columns.empty()) {
    columns.resize(a.shape()[1]);
    std::iota(columns.begin(), columns.end(), 1);
  }
  if (a.shape()[1] == 1) return sort(a, 0, columns[0] < 0);
  // Stable sorts, by the least significant key first.
  Array order = Array::numbered({a.shape()[0], 1});
  for (size_t k = columns.size(); k-- > 0;) {
    const Array key = take(a, offset(order, (std::abs(columns[k]) - 1) * a.shape()[0]));
    order = take(order, sort(key, 0, columns[k] < 0).positions);
  }
  return {take_rows(a, order), order};
}

void add_sorting_functions(Table& table) {
  table.method("sort", sort_function);
  table.method("sortrows", sortrows);
  table.portable("maxk",
                 "[B, I] = maxk (A, K)\n[B, I] = maxk (A, K, DIM)\n\nThe K largest elements along "
                 "a dimension, largest first and NaN last, and their indices.",
                 extremes(true));
  table.portable("mink",
                 "[B, I] = mink (A, K)\n[B, I] = mink (A, K, DIM)\n\nThe K smallest elements along "
                 "a dimension, smallest first and NaN last, and their indices.",
                 extremes(false));
}

}  // namespace gpulab
