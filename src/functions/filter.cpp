// Recursive filters, without a serial loop. The denominator is split into first-order factors,
// which unlike its powers are well conditioned, and each is undone in a few parallel passes.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "array/positions.h"
#include "array/products.h"
#include "base/integers.h"
#include "functions/serial.h"
#include "functions/table.h"
#include "fusion/runtime.h"

namespace gpulab {
namespace {

using Number = std::complex<long double>;
using Polynomial = std::vector<Number>;  // highest power first

constexpr int kTapsPerPass = 8;
constexpr size_t kMostPoles = 32;
// Of a pole's response over the signal. A zero of B or of the signal can cancel that response
// exactly in a serial loop, but not the rounding errors of the parallel passes.
constexpr long double kMaxGrowth = 1024;

// Laguerre's method from 0, so that small roots come first and deflation is stable.
Number some_root(const Polynomial& p) {
  // Iteration finds a repeated root only roughly, and those of cascaded sums must be exact.
  for (const Number unit : {1.0L, -1.0L}) {
    const auto add_term = [&](Number value, Number coefficient) {
      return value * unit + coefficient;
    };
    if (std::accumulate(p.begin(), p.end(), Number(), add_term) == Number()) return unit;
  }
  const auto degree = static_cast<long double>(p.size() - 1);
  // The smallest root is no further out than this.
  const long double radius = std::pow(std::abs(p.back()), 1 / degree);
  Number z = 0;
  for (int step = 1; step <= 400; ++step) {
    Number value = 0, slope = 0, curve = 0;
    long double size = 0;
    for (const Number& coefficient : p) {
      curve = curve * z + slope;
      slope = slope * z + value;
      value = value * z + coefficient;
      size = size * std::abs(z) + std::abs(value);
    }
    if (std::abs(value) <= size * std::numeric_limits<long double>::epsilon()) break;
    const Number g = slope / value, h = g * g - 2.0L * curve / value;
    const Number spread = std::sqrt((degree - 1) * (degree * h - g * g));
    const Number larger = std::abs(g + spread) > std::abs(g - spread) ? g + spread : g - spread;
    const Number move = degree / larger;
    // A shortened step now and then breaks a cycle.
    z -= step % 16 == 0 ? move * 0.6L : move;
    if (!(std::abs(z) <= 2 * radius)) z = std::polar(radius, 1.0L * step);
  }
  return z;
}

// The roots of a monic polynomial. What deflation leaves over shows how well they reproduce it.
Polynomial roots_of(Polynomial p) {
  long double size = 0;
  for (const Number& coefficient : p) size += std::abs(coefficient);
  Polynomial roots;
  while (p.size() > 1) {
    const Number root = roots.emplace_back(some_root(p));
    for (size_t k = 1; k < p.size(); ++k) p[k] += p[k - 1] * root;
    if (!(std::abs(p.back()) <= size * 1e-16L))
      unsupported("filter: the roots of A cannot be found accurately");
    p.pop_back();
  }
  return roots;
}

Array constant(Number z) {
  const std::complex<double> value(z);
  return value.imag() == 0 ? value.real() : Array::filled(DType::C64, {1, 1}, Element::of(value));
}

// y(k) = x(k) + pole * y(k - lag). Each pass multiplies the reach of the sums by kTapsPerPass.
Array feed_back_in_passes(Array x, Number pole, int64_t lag, int64_t dim) {
  const int64_t n = x.shape()[dim];
  for (; lag < n && std::abs(pole) > 1e-320L; lag *= kTapsPerPass) {
    const Array source = x;
    Number weight = pole;
    for (int tap = 1; tap < kTapsPerPass; ++tap, weight *= pole) {
      if (tap * lag < n) x = x + constant(weight) * delayed(source, dim, tap * lag, n);
    }
    pole = weight;
  }
  return x;
}

// A row of kTapsPerPass values, from `first` on, each `pole` times the last.
Array powers_of(Number pole, Number first) {
  std::complex<double> powers[kTapsPerPass];
  for (std::complex<double>& power : powers) power = std::exchange(first, first * pole);
  const Array row = Array::upload(DType::C64, {1, kTapsPerPass}, powers);
  return pole.imag() == 0 ? real(row) : row;
}

// Undoes each pole. A large array is cut into runs, whose last values obey a shorter recursion.
Array feed_back(Array x, const Polynomial& poles, int64_t lag, int64_t dim) {
  const auto [inner, n, outer] = x.shape().lines(dim);
  const int64_t runs = divide_up(n, lag * kTapsPerPass), padded = runs * lag * kTapsPerPass;
  // The CPU takes this way for small arrays, which keeps it tested without a GPU.
  if (x.count() < (fusion::on_gpu() ? 1 << 21 : 1 << 10) || runs < kTapsPerPass) {
    for (const Number& pole : poles) x = feed_back_in_passes(x, pole, lag, dim);
    return x;
  }
  // No kernel can both cut an array into runs and pad, trim or shift it.
  const auto stored = [](const Array& a) {
    return Array(fusion::stored_first(a.node()), a.shape());
  };
  if (padded > n)
    return slice(stored(feed_back(stored(delayed(x, dim, 0, padded)), poles, lag, dim)), dim, 0, n);
  Array y = reshape(x, Shape({inner * lag, kTapsPerPass, runs, outer}));
  for (const Number& pole : poles) {
    Number across_run = 1;
    for (int k = 0; k < kTapsPerPass; ++k) across_run *= pole;
    const Array own_ends = reduce(Op::Add, y * flip(powers_of(pole, 1), 1), 1);
    const Array ends = stored(feed_back(own_ends, {across_run}, 1, 2));
    y = feed_back_in_passes(y, pole, 1, 1) + powers_of(pole, pole) * delayed(ends, 2, 1, runs);
  }
  return reshape(y, x.shape());
}

// The denominator is the product of 1 - pole * z^-lag over the poles.
struct Factorization {
  Polynomial poles;
  int64_t lag = 0;
};

// Throws Unsupported where only the host's order of operations gives the host's answer.
Factorization factor_denominator(const std::vector<double>& denominator, int64_t sample_count) {
  // A comb is a short filter with a long lag.
  size_t lag = 0;
  for (size_t k = 1; k < denominator.size(); ++k)
    lag = denominator[k] == 0 ? lag : std::gcd(lag, k);
  Polynomial teeth;
  for (size_t k = 0; k < denominator.size(); k += lag) teeth.emplace_back(denominator[k]);
  if (teeth.size() > kMostPoles + 1) unsupported("filter: A has more than {} poles", kMostPoles);
  const Polynomial poles = roots_of(teeth);
  const bool is_integral =
      std::ranges::all_of(denominator, [](double c) { return c == std::trunc(c); });
  for (const Number& pole : poles) {
    if (is_integral && pole != 1.0L && pole != -1.0L)
      unsupported("filter: A is an integer recurrence, which only a serial loop keeps exact");
    if (std::pow(std::abs(pole), sample_count / int64_t(lag)) > kMaxGrowth)
      unsupported("filter: A has a pole of magnitude {:.6g}, which amplifies rounding errors",
                  double(std::abs(pole)));
  }
  return {poles, int64_t(lag)};
}

Array solve_recurrence(const Array& x, const std::vector<double>& denominator, int64_t dim) {
  if (denominator.size() == 1) return x;
  const auto [poles, lag] = factor_denominator(denominator, x.shape()[dim]);
  return suits_serial_loop(x) ? serial_recursion(x, denominator, dim)
                              : cast(feed_back(x, poles, lag, dim), x.type());
}

Array divided_by(const Array& x, const std::vector<double>& denominator, int64_t dim) {
  const Array y = solve_recurrence(x, denominator, dim);
  // A value that is not finite spoils all that follow, however fast the response dies away.
  const Array place = coordinates(x.shape(), dim);
  const Array first_bad =
      reduce(Op::Minimum, where(isfinite(x), position(x.shape()[dim]), place), dim);
  return where(place > first_bad, like(y, NAN), y);
}

// The coefficients as Octave uses them: rounded to the class of the result, and over a(1).
std::vector<double> denominator_of(const Value& a, DType type) {
  const auto in_class = [&](double c) { return is_single(type) ? float(c) : c; };
  std::vector<double> p = a.numbers();
  if (p.empty()) unsupported("filter: A is empty");
  const double lead = in_class(p[0]);
  if (lead == 0) fail("", "filter: the first element of A must be nonzero");
  for (double& c : p) c = in_class(in_class(c) / lead);
  while (p.back() == 0) p.pop_back();
  return p;
}

// States have the filter's delays first, and then the signal's other dimensions.
Array reordered(const Array& states, int64_t dim, bool back) {
  Small<int64_t> order(size_t(std::max<int64_t>(states.shape().rank(), dim + 1)));
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin(), order.begin() + (back ? 1 : dim), order.begin() + dim + 1);
  return permute(states, span_of(order));
}

Values filter(Call& call) {
  call.expect(3, 5);
  DType type = DType::F64;
  for (size_t k = 0; k < std::min<size_t>(call.size(), 4); ++k)
    type = common_type(type, is_float(call[k].type()) ? call[k].type() : DType::F64);
  const Shape shape = call[2].shape();
  const int64_t dim = call.dimension(4, shape.first_non_singleton()), n = shape[dim];
  if (dim >= shape.rank()) fail("", "filter: DIM must be a valid dimension");
  if (call[0].shape().count() == 0) unsupported("filter: B is empty");
  const int64_t delays = std::max(call[0].shape().count(), call[1].shape().count()) - 1;
  const bool recursive = call[1].shape().count() != 1;
  const std::vector<double> denominator =
      recursive ? denominator_of(call[1], type) : std::vector{1.0};
  const DType wide = denominator.size() == 1 ? type : is_complex(type) ? DType::C64 : DType::F64;
  const Array a =
      along(cast(call.array(1), is_complex(call[1].type()) ? type : real_type(type)), dim);
  const Array lead = slice(a, dim, 0, 1), b = along(floating(call.array(0)), dim) / lead;
  const auto response = [&](const Array& taps, const Array& x, int64_t first, int64_t count) {
    // Single taps would make the result single.
    const Array weights = cast(taps, is_complex(taps.type()) ? wide : real_type(wide));
    if (first == 0 && count == n) return convolve(cast(x, wide), weights, ConvolutionPart::Leading);
    return delayed(convolve(cast(x, wide), weights, ConvolutionPart::Full), dim, -first, count);
  };
  const Shape states = shape.with(dim, delays);
  const Shape stored = reordered(Array::numbered(states), dim, false).shape();
  std::optional<Array> initial;
  if (call.has(3)) {
    const bool one_line = shape.is_vector() && call[3].shape().is_vector() &&
                          call[3].shape().count() == states.count();
    if (!one_line && call[3].shape() != stored)
      unsupported("filter: the size of SI does not match the filter and X");
    initial = reordered(reshape(cast(call.array(3), wide), stored), dim, true);
  }
  const auto driven = [&](int64_t first, int64_t count) {
    const Array forced = response(b, call.array(2), first, count);
    return initial ? forced + delayed(*initial, dim, -first, count) : forced;
  };
  const Array forced = driven(0, n);
  const Array y = recursive ? divided_by(forced, denominator, dim) : forced;
  // With a scalar B, Octave's padding of B with zeros turns the output after an Inf into NaN.
  // Otherwise the signs of the coefficients decide between Inf and NaN.
  const bool may_propagate_inf = call[0].shape().count() > 1 || initial || call.results() > 1;
  if (recursive && may_propagate_inf && n > 0 && is_true(reduce_all(Op::Or, isinf(forced))))
    unsupported("filter: X or SI has an Inf");
  if (call.results() <= 1) return {cast(y, type)};
  const Array rest =
      recursive ? driven(n, delays) - response(a / lead, y, n, delays) : driven(n, delays);
  return {cast(y, type), cast(reordered(rest, dim, false), type)};
}

}  // namespace

void add_filter_functions(Table& table) { table.method("filter", filter); }

}  // namespace gpulab
