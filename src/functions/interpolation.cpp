// Nearest and linear interpolation on grids.

#include <bit>
#include <cmath>

#include "array/positions.h"
#include "array/transforms.h"
#include "functions/sorted_table.h"
#include "functions/table.h"

namespace gpulab {
namespace {

// Octave's NA, the NaN that marks a missing value.
Array missing(DType type) {
  const Array part = Array::filled(real_type(type), {1, 1},
                                   is_single(type) ? Element::of(uint32_t(0x7fc207a2))
                                                   : Element::of(uint64_t(0x7ff840f440000000)));
  return is_complex(type) ? complex(part, part) : part;
}

// One dimension of a table of values, and the points asked for along it.
struct Axis {
  SortedTable grid;
  Array points;
  int64_t stride;

  // The offset into the values of an entry of the grid.
  Array offset_of(const Array& entry) const {
    return grid.was_reversed() ? offset(strided(entry, -stride), (grid.size() - 1) * stride)
                               : strided(entry, stride);
  }
  Array is_outside() const { return (points < grid.front()) | !(points <= grid.back()); }
};

Array nearest(const Array& values, std::span<const Axis> axes, Array place, bool ties_go_down) {
  for (const Axis& axis : axes) {
    const Array cell = axis.grid.interval_of(axis.points), next = offset(cell, 1);
    const Array behind = axis.points - axis.grid.at(cell), ahead = axis.grid.at(next) - axis.points;
    place = offset(
        place, axis.offset_of(where(ties_go_down ? behind > ahead : behind >= ahead, next, cell)));
  }
  return take(values, place);
}

struct Cell {
  Array share;
  int64_t step;
};

Array blend(const Array& values, const Array& corner, std::span<const Cell> cells) {
  if (cells.empty()) return take(values, corner);
  const Array near = blend(values, corner, cells.subspan(1)),
              far = blend(values, offset(corner, cells[0].step), cells.subspan(1));
  return near + (far - near) * cells[0].share;
}

// By the slope, as in Octave, which keeps samples of a line with whole coefficients exact.
Array interpolate_by_slope(const Array& values, const Axis& axis, const Array& series_start) {
  const Array cell = axis.grid.interval_of(axis.points), start = axis.grid.at(cell);
  const Array index = offset(series_start, axis.offset_of(cell)), near = take(values, index);
  const Array far =
      take(values, offset(index, axis.grid.was_reversed() ? -axis.stride : axis.stride));
  return (far - near) / (axis.grid.at(offset(cell, 1)) - start) * (axis.points - start) + near;
}

Array linear(const Array& values, std::span<const Axis> axes, Array corner) {
  if (axes.size() == 1 && !axes[0].grid.counts_by_one())
    return interpolate_by_slope(values, axes[0], corner);
  std::vector<Cell> cells;
  for (const Axis& axis : axes) {
    const Array cell = axis.grid.interval_of(axis.points), start = axis.grid.at(cell);
    corner = offset(corner, axis.offset_of(cell));
    const Array share = axis.grid.counts_by_one()
                            ? axis.points - start
                            : (axis.points - start) / (axis.grid.at(offset(cell, 1)) - start);
    cells.push_back({share, axis.grid.was_reversed() ? -axis.stride : axis.stride});
  }
  return blend(values, corner, cells);
}

struct Method {
  bool is_nearest = false, extrapolates = false, ties_go_down = false;
  std::optional<Array> fill;

  // Removes the method's name and what follows it.
  explicit Method(Call& call) {
    const size_t count = call.size();
    if (count > 2 && call[count - 2].is_text() && !call[count - 1].is_text())
      fill = call.pop().array();
    is_nearest = call.take_flag("nearest");
    if (!is_nearest) call.take_flag("linear");
    if (fill && fill->count() != 1) unsupported("{}: EXTRAP is not a scalar", call.name());
  }

  Array apply(const Array& values, std::span<const Axis> axes, const Array& start) const {
    if (!is_float(values.type()))
      unsupported("the interpolated values are {}, not floating-point", class_name(values.type()));
    Array result =
        is_nearest ? nearest(values, axes, start, ties_go_down) : linear(values, axes, start);
    if (extrapolates) return result;
    if (fill && is_complex(fill->type())) result = complex(result);
    Array outside = axes[0].is_outside();
    for (const Axis& axis : axes.subspan(1)) outside = outside | axis.is_outside();
    return where(outside, fill ? cast(*fill, result.type()) : missing(result.type()), result);
  }
};

Value counting_to(int64_t n) { return Range{1, 1, double(n), n}; }

Axis axis_of(std::optional<SortedTable> grid, const Array& points, const Shape& shape,
             int64_t dim) {
  if (!grid || grid->has_repeats() || grid->size() != shape[dim] || grid->size() < 2 ||
      !is_float(grid->front().type()) || !is_float(points.type()) || is_complex(points.type())) {
    unsupported(
        "the grid is not strictly monotonic with one point for each value, or the grid or the "
        "query points are not real floating-point");
  }
  return {std::move(*grid), points, shape.lines(dim).inner};
}

Values interp1(Call& call) {
  Method method(call);
  method.extrapolates = call.take_flag("extrap");
  if (call.size() == 4) method.fill = call.pop().number();
  call.expect(2, 3);
  const Array given = call.array(call.size() - 2), points = call.array(call.size() - 1);
  const bool one_series = given.shape().is_vector();
  Array values = one_series ? as_column(given) : reshape(given, Shape(given.shape().folded(2)));
  const Shape shape = values.shape();
  const Value x = call.size() == 3 ? call[0] : counting_to(shape[0]);
  std::optional<SortedTable> grid = SortedTable::of(x);
  if (!grid && x.shape().count() == shape[0]) {
    const Sorted sorted = sort(as_column(x.array()), 0);
    grid = SortedTable::of(sorted.values);
    values = take_rows(values, sorted.positions);
  }
  const Axis axes[] = {axis_of(grid, as_column(points), shape, 0)};
  method.ties_go_down = axes[0].grid.was_reversed();
  const Array result = method.apply(values, axes, slice(Array::numbered(shape), 0, 0, 1));
  if (one_series) return {reshape(result, points.shape())};
  Small<int64_t> extents =
      points.shape().is_vector() ? Small<int64_t>{points.count()} : points.shape().extents();
  extents.insert(extents.end(), given.shape().extents().begin() + 1, given.shape().extents().end());
  return {reshape(result, Shape(extents))};
}

// The coordinates along `dim`, from a vector or from meshgrid's array.
Value grid_vector(const Value& grid, const Shape& shape, int64_t dim) {
  if (grid.shape().is_vector()) return grid;
  if (grid.shape() != shape) unsupported("the grid does not have the size of the values");
  return slice(as_column(grid.array()), 0, 0, shape[dim], shape.lines(dim).inner);
}

// interp2 and interp3: (V), (V, times), (V, Xq, Yq, ...) and (X, Y, ..., V, Xq, Yq, ...).
Function::Body on_mesh(size_t rank) {
  return [=](Call& call) -> Values {
    const Method method(call);
    const bool has_grid = call.size() == 2 * rank + 1, refines = call.size() <= 2;
    if (!has_grid && !refines) call.expect(rank + 1);
    const Array values = call.array(has_grid ? rank : 0);
    const Shape& shape = values.shape();
    const int64_t halvings = call.size() == 2 ? call[1].integer() : 1;
    if (shape.rank() != int(rank) || halvings < 0 || halvings > 30)
      unsupported(
          "{}: the values have the wrong number of dimensions, or the refinement is not from 0 to "
          "30",
          call.name());
    const size_t first_point = call.size() - rank;
    bool alike = !refines, vectors = true;
    for (size_t k = 0; k < rank && !refines; ++k) {
      alike &= call[first_point + k].shape() == call[first_point].shape();
      vectors &= call[first_point + k].shape().is_vector();
    }
    const bool crossed =
        vectors &&
        (refines || rank > 2 ||
         call[first_point].shape().is_row() != call[first_point + 1].shape().is_row() ||
         call[first_point].shape().is_scalar() || call[first_point + 1].shape().is_scalar());
    if (!alike && !crossed) unsupported("{}: the query points differ in size", call.name());
    std::vector<Axis> axes;
    for (size_t k = 0; k < rank; ++k) {
      const auto dim = int64_t(k < 2 ? 1 - k : k);
      const Array points =
          refines ? steps(1, std::ldexp(1, -int(halvings)), ((shape[dim] - 1) << halvings) + 1)
                  : call.array(first_point + k);
      const Value grid = has_grid ? grid_vector(call[k], shape, dim) : counting_to(shape[dim]);
      axes.push_back(
          axis_of(SortedTable::of(grid), alike ? points : along(points, dim), shape, dim));
    }
    return {method.apply(values, axes, position(0))};
  };
}

}  // namespace

void add_interpolation_functions(Table& table) {
  table.method("interp1", interp1);
  table.method("interp2", on_mesh(2));
  table.method("interp3", on_mesh(3));
}

}  // namespace gpulab
