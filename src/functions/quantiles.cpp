// Statistics that need the values in order.

#include <cmath>
#include <numbers>

#include "array/positions.h"
#include "array/transforms.h"
#include "functions/table.h"
#include "fusion/runtime.h"

namespace gpulab {
namespace {

Array count_of_numbers(const Array& a, int64_t dim) {
  return reduce(Op::Add, floating(!isnan(a)), dim);
}

// The elements of each sorted line that have these ranks, from 1. Ranks below that count as 1.
Array ranked(const Array& sorted, const Array& ranks, int64_t dim) {
  return take_along(sorted, cast(max(ranks - 1, 0), DType::I64), dim);
}

// Of each line in order: the two middle values, which are one if its length is odd, and the last.
using Middles = std::array<Array, 3>;

// From sorted lines of `length` values, of which the first `omitted` and some others are left out.
Middles middles_of(const Array& sorted, int64_t dim, int64_t length, int64_t omitted) {
  const auto at = [&](int64_t k) { return slice(sorted, dim, k, 1); };
  return {at((length - 1) / 2 - omitted), at(length / 2 - omitted), at(sorted.shape()[dim] - 1)};
}

// A sample brackets the middle of a column, so that only what lies between, and NaN, needs sorting.
// Nothing if the sample misled.
std::optional<Middles> middles_by_sample(const Array& x) {
  // The margin is five standard deviations of the median's rank in the sample.
  constexpr int64_t kSamples = 1 << 12, kMargin = 160;
  const int64_t n = x.count();
  // Multiples of the golden ratio fall in step with no period of the data.
  const Array turns = as_column(steps(0, std::numbers::phi, kSamples));
  const Array sample =
      sort(take(x, cast(floor((turns - floor(turns)) * double(n - 1)), DType::I64)), 0).values;
  const Array low = slice(sample, 0, kSamples / 2 - kMargin, 1),
              high = slice(sample, 0, kSamples / 2 + kMargin, 1);
  const Array below = reduce(Op::Add, floating(x < low), 0);
  const Array between = kept(x, !((x < low) | (x > high)));
  const auto omitted = int64_t(below.number());
  if (omitted > (n - 1) / 2 || omitted + between.count() <= n / 2) return std::nullopt;
  return middles_of(sort(between, 0).values, 0, n, omitted);
}

Middles middles(const Array& a, int64_t dim) {
  const int64_t n = a.shape()[dim], least_to_sample = fusion::on_gpu() ? 1 << 22 : 1 << 15;
  if (n == a.count() && n >= least_to_sample && !is_complex(a.type())) {
    if (const std::optional<Middles> found = middles_by_sample(as_column(a))) return *found;
  }
  return middles_of(sort(a, dim).values, dim, n, 0);
}

Values median(Call& call) {
  const bool omit_nan = call.take_flag("omitnan");
  call.take_flag("includenan");
  const auto [a, dim] = along_dimension(call);
  if (a.count() == 0) fail("", "median: X cannot be an empty matrix");
  if (omit_nan && is_float(a.type())) {
    const Array sorted = sort(a, dim).values;
    const Array middle = (count_of_numbers(a, dim) + 1) / 2, below = floor(middle),
                low = ranked(sorted, below, dim);
    return {where(below == middle, low, (low + ranked(sorted, floor(middle + 0.5), dim)) / 2)};
  }
  const auto [low, high, last] = middles(a, dim);
  const Array middle = a.shape()[dim] % 2 == 1 ? low : cast((low + high) / 2, a.type());
  if (!is_float(a.type())) return {middle};
  return {where(isnan(last), like(a, NAN), middle)};
}

Values mode(Call& call) {
  const auto [a, dim] = along_dimension(call);
  if (a.count() == 0 || call.results() > 2)
    unsupported("mode: X is empty, or the third output is requested");
  const Array sorted = sort(a, dim).values, place = coordinates(a.shape(), dim);
  const Array before = rotated(sorted, dim, 1);
  const Array starts = is_float(a.type()) ? sorted - before != 0 : sorted != before;
  const Array run_start = scan(Op::Maximum, where(starts, place, position(0)), dim);
  const Extreme longest = find_extreme(Op::Maximum, offset(place, strided(run_start, -1)), dim);
  return {take_along(sorted, longest.position, dim), cast(longest.value, DType::F64) + 1};
}

// Hyndman and Fan's definitions 1, 2 and 4 to 9, for `p` laid along `dim`.
Array quantiles(const Array& x, const Array& p, int64_t dim, int64_t method) {
  const Array sorted = sort(x, dim).values, m = count_of_numbers(x, dim);
  if (x.shape()[dim] == 1) return broadcast_to(x, x.shape().with(dim, p.count()));
  if (method <= 2) {
    const Array low = ranked(sorted, rounded(Op::Ceil, p * m), dim);
    return method == 1 ? low : (low + ranked(sorted, min(floor(p * m + 1), m), dim)) / 2;
  }
  constexpr std::pair<double, double> kStretchAndShift[] = {
      {0, 0}, {0, 0.5}, {1, 0}, {-1, 1}, {1.0 / 3, 1.0 / 3}, {0.25, 0.375}};
  const auto [stretch, shift] = kStretchAndShift[method - 4];
  const Array rank = p * (m + stretch) + shift, below = clamped(floor(rank), 1, m - 1),
              share = clamped(rank - below, 0, 1);
  return (1 - share) * ranked(sorted, below, dim) + share * ranked(sorted, min(below + 1, m), dim);
}

Function::Body quantile_function(double whole) {
  return [=](Call& call) -> Values {
    const bool all = call.take_flag("all");
    call.expect(1, all ? 2 : whole == 1 ? 4 : 3);
    const Array x = floating(all ? as_column(call.array(0)) : call.array(0));
    const Array given = call.has(1) ? call.array(1) / whole : steps(0, 0.25, 5);
    const int64_t dim = call.dimension(2, first_long_dimension(x.shape())),
                  method = call.size() == 4 ? call[3].integer() : 5;
    if (x.count() == 0 || is_complex(x.type()) || !given.shape().is_vector() || method < 1 ||
        method == 3 || method > 9 || real_type(floating(given).type()) != given.type()) {
      unsupported(
          "{}: X is empty or complex, P is not a floating-point vector, or METHOD is not 1, 2 or 4 "
          "to 9",
          call.name());
    }
    const Array p = along(cast(given, DType::F64), dim);
    const Array inside = where(isnan(p), like(x, NAN), quantiles(x, clamped(p, 0, 1), dim, method));
    const Array q = where(p < 0, like(x, -INFINITY), where(p > 1, like(x, INFINITY), inside));
    return {q.shape().is_vector() && p.count() > 1 ? reshape(q, given.shape()) : q};
  };
}

}  // namespace

void add_quantiles_functions(Table& table) {
  table.method("median", median);
  table.method("mode", mode);
  table.method("quantile", quantile_function(1));
  table.method("prctile", quantile_function(100));
}

}  // namespace gpulab
