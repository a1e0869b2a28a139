// Means, variances and covariances.

#include <algorithm>
#include <cmath>

#include "array/positions.h"
#include "array/products.h"
#include "array/structure.h"
#include "functions/reduction.h"
#include "functions/table.h"

namespace gpulab {
namespace {

Array average(const Array& a, int64_t dim) {
  return reduce(Op::Add, floating(a), dim) / double(a.shape()[dim]);
}

double degrees_of_freedom(int64_t n, double population) {
  return std::max(1.0, double(n) - 1 + population);
}

Array mean_square(const Array& centred, int64_t dim, double population) {
  return reduce(Op::Add, squared_size(centred), dim) /
         degrees_of_freedom(centred.shape()[dim], population);
}

// The sum of squared deviations from the mean. An array too large for the cache is read once, about
// the mean of its first part; cancellation then costs at most a factor of kParts in precision.
Array squared_deviations(const Array& x, int64_t dim) {
  constexpr int64_t kParts = 16, kLeastLength = 1024, kCachedBytes = 64 << 20;
  const int64_t n = x.shape()[dim];
  if (n < kLeastLength || x.count() < kCachedBytes / int64_t(size_of(x.type())))
    return reduce(Op::Add, squared_size(x - average(x, dim)), dim);
  const Array shifted = x - average(slice(x, dim, 0, n / kParts), dim);
  const Array squares = reduce(Op::Add, squared_size(shifted), dim),
              bias = reduce(Op::Add, shifted, dim) / std::sqrt(double(n));
  const Array total = squares - squared_size(bias);
  return where(isinf(squares) & isfinite(bias), squares, where(total < 0, like(total, 0), total));
}

double population_flag(const Call& call, size_t k) {
  const double population = call.has(k) ? call[k].number() : 0;
  if (population != 0 && population != 1)
    unsupported("{}: OPT ({}) is not 0 or 1", call.name(), population);
  return population;
}

Values mean(Call& call) {
  const bool omit_nan = call.take_flag("omitnan"), native = call.take_flag("native"),
             in_double = call.take_flag("double");
  call.take_flag("default");
  call.take_flag("includenan");
  const size_t given = call.size();
  auto [a, dim] = along_dimension(call);
  // Without DIM, Octave takes the first dimension longer than 1.
  if (given == 1) dim = first_long_dimension(a.shape());
  if (a.shape().is_zero_by_zero()) a = as_column(a);
  const Array x = floating(a), missing = isnan(x);
  const Array result = !omit_nan ? average(x, dim)
                                 : reduce(Op::Add, where(missing, like(x, 0), x), dim) /
                                       reduce(Op::Add, floating(!missing), dim);
  if (in_double) return {cast(result, is_complex(result.type()) ? DType::C64 : DType::F64)};
  return {native && is_integer(a.type()) ? cast(result, a.type()) : result};
}

Array variance(Call& call) {
  const bool omit_nan = call.take_flag("omitnan");
  call.take_flag("includenan");
  const auto [a, dim] = along_dimension(call, 2);
  const double population = population_flag(call, 1);
  const Array x = floating(a);
  if (x.count() == 0) {
    const bool whole = x.shape().is_zero_by_zero() && call.size() < 3;
    return Array::filled(DType::F64, whole ? Shape(1, 1) : x.shape().with(dim, 1), NAN);
  }
  if (!omit_nan) return squared_deviations(x, dim) / degrees_of_freedom(x.shape()[dim], population);
  const Array missing = isnan(x), zero = like(x, 0),
              count = reduce(Op::Add, floating(!missing), dim);
  const Array centred =
      where(missing, zero, x - reduce(Op::Add, where(missing, zero, x), dim) / count);
  return reduce(Op::Add, squared_size(centred), dim) / max(count - 1 + population, min(count, 1));
}

Values rms(Call& call) {
  Values arguments = call.arguments();
  const Array squares = squared_size(call.array(0));
  arguments[0] = squares;
  Call of_squares(call.name(), std::move(arguments), 1);
  return {apply(Op::Sqrt, mean(of_squares)[0].array())};
}

Values zscore(Call& call) {
  const auto [a, dim] = along_one_dimension(call, 2);
  if (a.count() == 0 || dim >= a.shape().rank())
    unsupported("zscore: X is empty, or DIM ({}) exceeds ndims (X)", dim + 1);
  const Array mu = average(a, dim), centred = floating(a) - mu;
  const Array sigma = apply(Op::Sqrt, mean_square(centred, dim, population_flag(call, 1)));
  return {centred / where(sigma == 0, like(sigma, 1), sigma), mu, sigma};
}

// Argument k's observations, one a row, less their mean.
Array centred_columns(const Call& call, size_t k) {
  const Array a = floating(call.array(k));
  if (a.shape().rank() > 2 || a.count() == 0)
    unsupported("{}: argument {} is empty or has more than two dimensions", call.name(), k + 1);
  const Array x = a.shape().is_row() ? as_column(a) : a;
  return x - average(x, 0);
}

// As in Octave 7, two matrices give the covariances of the one's columns with the other's.
Array covariance(const Array& x, const Array& y, double population) {
  if (x.shape()[0] != y.shape()[0])
    fail("", "cov: X and Y must have the same number of observations");
  return mtimes(ctranspose(x), y) / (double(x.shape()[0]) - 1 + population);
}

Values cov(Call& call) {
  call.expect(1, 3);
  const bool paired = call.size() > 1 && !call[1].shape().is_scalar();
  const double population = population_flag(call, paired ? 2 : call.size() == 2 ? 1 : 2);
  const Array x = centred_columns(call, 0);
  if (x.count() == 1) return {Array::scalar(real_type(x.type()), 0)};
  return {covariance(x, paired ? centred_columns(call, 1) : x, population)};
}

Values corr(Call& call) {
  call.expect(1, 2);
  const Array x = centred_columns(call, 0), y = call.size() == 2 ? centred_columns(call, 1) : x;
  if (x.count() == 1) return {Array::scalar(real_type(x.type()), 1)};
  if (call.size() == 1) {
    const Array covariances = covariance(x, x, 0);
    const Array deviations = apply(Op::Sqrt, real(extract_diagonal(covariances)));
    return {covariances / (deviations * transpose(deviations))};
  }
  const auto deviations = [](const Array& a) { return apply(Op::Sqrt, mean_square(a, 0, 0)); };
  return {covariance(x, y, 0) / (transpose(deviations(x)) * deviations(y))};
}

}  // namespace

void add_moments_functions(Table& table) {
  table.method("mean", mean);
  table.method("var", [](Call& call) -> Values { return {variance(call)}; });
  table.method("std", [](Call& call) -> Values { return {apply(Op::Sqrt, variance(call))}; });
  table.method("zscore", zscore);
  table.method("cov", cov);
  table.method("corr", corr);
  table.portable("rms",
                 "Y = rms (X)\nY = rms (X, DIM)\nY = rms (X, 'all')\nY = rms (..., "
                 "'omitnan')\n\nThe root mean square of X along a dimension.",
                 rms);
}

}  // namespace gpulab
