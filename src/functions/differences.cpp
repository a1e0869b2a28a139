// Differences between neighbours, and the trapezoidal rule.

#include <cmath>
#include <numbers>

#include "array/positions.h"
#include "functions/table.h"

namespace gpulab {
namespace {

// All elements along `dim` but the last, and all but the first.
std::pair<Array, Array> neighbours(const Array& a, int64_t dim) {
  const int64_t pairs = std::max<int64_t>(a.shape()[dim] - 1, 0);
  return {slice(a, dim, 0, pairs), slice(a, dim, 1, pairs)};
}

Array difference(const Array& a, int64_t dim) {
  const auto [early, late] = neighbours(a, dim);
  return late - early;
}

int64_t existing_dimension(const Call& call, size_t k, const Shape& shape, int64_t otherwise) {
  const int64_t dim = call.dimension(k, otherwise);
  if (dim >= shape.rank()) fail("", "{}: DIM must be a valid dimension", call.name());
  return dim;
}

Values diff(Call& call) {
  call.expect(1, 3);
  Array a = numeric(call.array(0));
  const int64_t order = call.has(1) ? call[1].integer() : 1,
                dim = existing_dimension(call, 2, a.shape(), a.shape().first_non_singleton());
  if (order < 0) fail("", "diff: order K must be non-negative");
  if (call.size() < 3 && order >= a.shape()[dim] && order > 0) {
    if (a.count() == 1 || a.shape() == Shape(0, 1)) return {Array::filled(a.type(), {}, 0.0)};
    if (a.shape().is_zero_by_zero() || (a.count() == 0 && a.shape().is_vector())) return {a};
    unsupported("diff: the order K is not less than the length of the dimension");
  }
  for (int64_t k = 0; k < order && a.shape()[dim] > 0; ++k) a = difference(a, dim);
  return {a};
}

// From the element before to the one after, or at an end, from or to the element itself.
Array central_difference(const Array& a, int64_t dim) {
  const Shape& shape = a.shape();
  return where(is_at(shape, dim, shape[dim] - 1), a, rotated(a, dim, -1)) -
         where(is_at(shape, dim, 0), a, rotated(a, dim, 1));
}

Array slope(const Array& a, int64_t dim, const Array& spacing) {
  const int64_t n = a.shape()[dim];
  if (n < 2) return Array::filled(a.type(), a.shape(), 0.0);
  if (spacing.count() != 1 && spacing.count() != n)
    unsupported("gradient: the spacing has {} elements, not 1 or {}", spacing.count(), n);
  if (!is_float(spacing.type())) unsupported("gradient: the spacing is not floating-point");
  const Array is_last = is_at(a.shape(), dim, n - 1), at_end = is_at(a.shape(), dim, 0) | is_last,
              rise = central_difference(a, dim);
  if (spacing.type() == DType::F64 && spacing.known_number() == 1)
    return rise * where(at_end, 1, 0.5);
  const Array gaps = spacing.count() == n ? difference(along(spacing, dim), dim) : spacing;
  const Array run = spacing.count() == n ? delayed(gaps, dim, 1, n) + delayed(gaps, dim, 0, n)
                                         : where(at_end, spacing, spacing * 2);
  // At the last element Octave divides before it subtracts, which tells for integers and a gap of
  // 0.
  const Array last_gap = slice(gaps, dim, gaps.count() - 1, 1);
  return where(is_last, difference(slice(a, dim, n - 2, 2) / last_gap, dim), rise / run);
}

Values gradient(Call& call) {
  const Array a = call.array(0);
  const int rank = a.shape().rank(), wanted = std::max(call.results(), 1);
  const bool is_vector = a.shape().is_vector();
  if (a.type() == DType::Bool || a.count() == 0 || wanted > (is_vector ? 1 : rank) ||
      (call.size() > 2 && int(call.size()) != rank + 1)) {
    unsupported(
        "gradient: M is logical or empty, or the outputs or spacings do not match ndims (M)");
  }
  Values slopes;
  for (int k = 0; k < wanted; ++k) {
    const int64_t dim = is_vector ? a.shape().is_row() : k < 2 ? 1 - k : k;
    const Array spacing = call.size() == 1 ? 1 : call.array(call.size() == 2 ? 1 : k + 1);
    if (call.size() == 2 && k > 0 && spacing.count() != 1)
      unsupported("gradient: one coordinate vector is given for several dimensions");
    const Array result = slope(a, dim, spacing);
    slopes.push_back(is_complex(spacing.type()) ? result : cast(result, a.type()));
  }
  return slopes;
}

// Half the second derivative along `dim`, carried on in a straight line to both ends.
Array half_curvature(const Array& a, int64_t dim, const Array& spacing) {
  const int64_t n = a.shape()[dim];
  const auto inner = [&](int64_t first, int64_t count) {
    const Array middle = slice(a, dim, first, count);
    const Array slopes = (slice(a, dim, first - 1, count) - middle) / spacing +
                         (slice(a, dim, first + 1, count) - middle) / spacing;
    return cast(slopes / (spacing + spacing), is_complex(a.type()) ? DType::C64 : DType::F64);
  };
  if (n == 3) return broadcast_to(inner(1, 1), a.shape());
  const Array start = 2 * inner(1, 1) - inner(2, 1), end = 2 * inner(n - 2, 1) - inner(n - 3, 1);
  return where(is_at(a.shape(), dim, 0), start,
               where(is_at(a.shape(), dim, n - 1), end, delayed(inner(1, n - 2), dim, 1, n)));
}

Values del2(Call& call) {
  const Array a = call.array(0);
  const int rank = a.shape().rank();
  if (!is_float(a.type()) || a.count() == 0 || int(call.size()) > rank + 1)
    unsupported(
        "del2: M is empty or not floating-point, or there are more spacings than dimensions");
  std::optional<Array> total;
  for (int dim = 0; dim < rank; ++dim) {
    const size_t given = call.size() == 2 ? 1 : size_t(dim < 2 ? 2 - dim : dim + 1);
    const Array spacing = given < call.size() ? call.array(given) : 1;
    if (spacing.count() != 1 || spacing.type() != DType::F64)
      unsupported("del2: a spacing is not a double scalar");
    if (a.shape()[dim] < 3) continue;
    const Array term = half_curvature(a, dim, spacing);
    total = total ? *total + term : term;
  }
  return {total ? *total / double(rank) : Array::filled(DType::F64, a.shape(), 0.0)};
}

Function::Body trapezoids(bool running) {
  return [=](Call& call) -> Values {
    call.expect(1, 3);
    const bool has_x =
        call.size() == 3 ||
        (call.size() == 2 && (!call[1].shape().is_scalar() || call[0].shape().is_scalar()));
    const Array y = call.array(has_x);
    const int64_t dim =
        existing_dimension(call, 1 + has_x, y.shape(), first_long_dimension(y.shape()));
    const auto [early, late] = neighbours(y, dim);
    Array terms = early + late, factor = 0.5;
    if (const Array x = has_x ? call.array(0) : 1; x.count() == 1) {
      factor = x * 0.5;
    } else {
      const bool shared = x.shape().is_vector();
      if (shared ? x.count() != y.shape()[dim] : x.shape() != y.shape())
        fail("", "{}: X and Y must have the same length along DIM", call.name());
      terms = difference(shared ? along(x, dim) : x, dim) * terms;
    }
    terms = floating(terms);
    if (running) {
      const int64_t length = terms.shape()[dim] + 1;
      return {factor * scan(Op::Add, delayed(terms, dim, 1, length), dim)};
    }
    const bool nothing = terms.shape().is_zero_by_zero();
    return {factor * reduce(Op::Add, nothing ? as_column(terms) : terms, dim)};
  };
}

Values unwrap(Call& call) {
  constexpr double kTurn = 2 * std::numbers::pi;
  call.expect(1, 3);
  const Array x = call.array(0);
  if (x.type() == DType::Bool || x.count() == 0) unsupported("unwrap: X is logical or empty");
  const double limit = call.has(1) ? std::abs(call[1].number()) : std::numbers::pi;
  const int64_t dim = existing_dimension(call, 2, x.shape(), first_long_dimension(x.shape()));
  if (x.shape()[dim] == 1) return {x};
  const Array drop = where(is_at(x.shape(), dim, 0), x, rotated(x, dim, 1)) - x;
  const Array jumps =
      rounded(Op::Round, abs(drop) / kTurn) * kTurn * ((drop > limit) - (drop < -limit));
  return {x + scan(Op::Add, floating(jumps), dim)};
}

}  // namespace

void add_differences_functions(Table& table) {
  table.method("del2", del2);
  table.method("diff", diff);
  table.method("gradient", gradient);
  table.method("trapz", trapezoids(false));
  table.method("cumtrapz", trapezoids(true));
  table.method("unwrap", unwrap);
}

}  // namespace gpulab
