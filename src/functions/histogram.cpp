// Counting values between edges.

#include <algorithm>
#include <cmath>

#include "array/positions.h"
#include "functions/bins.h"
#include "functions/sorted_table.h"
#include "functions/table.h"

namespace gpulab {
namespace {

constexpr double kMostChosenBins = 65536, kMostWholeNumberBins = 50;

// The last edge at or below each value, or -1 for a value outside the edges.
Array edge_below(const SortedTable& edges, const Array& x) {
  return where(x <= edges.back(), offset(edges.count_at_most(x), -1), position(-1));
}

Array from_one(const Array& bins) { return cast(offset(bins, 1), DType::F64); }

Values histc(Call& call) {
  call.expect(2, 3);
  const Array x = real_argument(call.array(0), "histc");
  const std::optional<SortedTable> edges = SortedTable::of(call[1]);
  const int64_t dim = call.dimension(2, first_long_dimension(x.shape()));
  if (!edges || edges->was_reversed() || edges->size() == 0 || dim >= x.shape().rank() ||
      x.type() == DType::Bool)
    unsupported("histc: X is logical, EDGES is empty or not ascending, or DIM exceeds ndims (X)");
  const Shape shape = x.shape().with(dim, edges->size());
  const Array bins = edge_below(*edges, x), line_starts = slice(Array::numbered(shape), dim, 0, 1);
  const Array places =
      where(bins < position(0), bins, offset(strided(bins, shape.lines(dim).inner), line_starts));
  const Array counts = reshape(count_by_bin(places, shape.count()), shape);
  return call.results() <= 1 ? Values{counts} : Values{counts, from_one(bins)};
}

// What the choice of edges needs to know of the finite values.
struct Spread {
  double least, most, count, deviation, whole;
};

Array is_used(const Array& x, const std::vector<double>& limits) {
  return limits.empty() ? isfinite(x) : (x >= limits[0]) & (x <= limits[1]);
}

double interquartile_range(const Array& x, const std::vector<double>& limits) {
  Call call("quantile", {where(is_used(x, limits), x, NAN), Value::host_row({0.25, 0.75})}, 1);
  const std::vector<double> quartiles = function_table().find("quantile")->body(call)[0].numbers();
  return quartiles[1] - quartiles[0];
}

Spread spread_of(const Array& x, const std::vector<double>& limits) {
  const Array used = is_used(x, limits);
  const auto over = [&](Op op, const Array& terms, double neutral) {
    return reduce(op, where(used, terms, neutral), 0);
  };
  const Array count = over(Op::Add, 1, 0), mean = over(Op::Add, x, 0) / count;
  const Array parts[] = {over(Op::Minimum, x, NAN), over(Op::Maximum, x, NAN), count,
                         sqrt(over(Op::Add, power(x - mean, 2), 0) / max(count - 1, 1)),
                         over(Op::Minimum, floating(x == floor(x)), 1)};
  Spread spread;
  concatenate(0, parts).download(&spread);
  if (spread.count == 0) spread = {0.5, 0.5, 0, 0, 0};
  if (!limits.empty()) std::tie(spread.least, spread.most) = std::pair(limits[0], limits[1]);
  return spread;
}

// `bins` bins from `left`, the last stretched if rounding leaves it short of `most`.
Value even_edges(double left, double width, double bins, double most) {
  if (!(bins <= 0x1p31)) fail("", "histcounts: too many bins");
  std::vector<double> edges(size_t(std::max(bins, 1.0)) + 1);
  for (size_t k = 0; k < edges.size(); ++k) edges[k] = left + double(k) * width;
  edges.back() = std::max(edges.back(), most);
  return Value::host_row(std::move(edges));
}

double decade_below(double x) { return std::pow(10, std::floor(std::log10(x))); }
double multiple_below(double x, double width) { return std::min(width * std::floor(x / width), x); }

Value edges_of_width(const Spread& s, double width, bool limited) {
  width = std::max(width, (s.most - s.least) / kMostChosenBins);
  const double left = limited ? s.least : multiple_below(s.least, width);
  std::vector<double> edges =
      even_edges(left, width, std::ceil((s.most - left) / width), s.most).numbers();
  if (limited) edges.back() = s.most;
  return Value::host_row(std::move(edges));
}

// Without limits, the left edge and the width are round numbers.
Value edges_of_count(const Spread& s, double bins, bool limited) {
  const double range = s.most - s.least;
  if (range == 0) {
    const double left = std::floor(2 * s.least - 0.5) / 2, right = std::ceil(2 * s.most + 0.5) / 2;
    return even_edges(left, (right - left) / bins, bins, right);
  }
  if (limited) return even_edges(s.least, range / bins, bins, s.most);
  const double rough = multiple_below(range / bins, decade_below(range / bins));
  const double left = multiple_below(s.least, rough), narrowest = (s.most - left) / bins;
  const double unit = decade_below(narrowest / std::max(bins - 1, 1.0));
  return even_edges(left, bins > 1 ? unit * std::ceil(narrowest / unit) : rough, bins, s.most);
}

// Bins are centred on whole numbers, or on multiples of a power of ten if those are too many.
Value edges_between_integers(const Spread& s, bool limited) {
  const double width =
      std::pow(10, std::ceil(std::log10(std::max((s.most - s.least) / kMostChosenBins, 1.0))));
  const double first = limited ? std::ceil(s.least / width) : std::round(s.least / width);
  const double last = limited ? std::floor(s.most / width) : std::round(s.most / width);
  std::vector<double> edges =
      even_edges((first - 0.5) * width, width, last - first + 1, s.most).numbers();
  if (limited) std::tie(edges.front(), edges.back()) = std::pair(s.least, s.most);
  return Value::host_row(std::move(edges));
}

Value edges_by_rule(const Array& x, const std::vector<double>& limits, const Value& rule) {
  const Spread s = spread_of(x, limits);
  const double range = s.most - s.least;
  const bool automatic = rule.is_text("auto"), limited = !limits.empty();
  if (rule.is_text("integers") || (automatic && s.whole != 0 && range <= kMostWholeNumberBins))
    return edges_between_integers(s, limited);
  double width = 3.5 * s.deviation / std::cbrt(s.count);
  if (rule.is_text("sqrt")) {
    width = range / std::ceil(std::sqrt(s.count));
  } else if (rule.is_text("sturges")) {
    width = range / std::ceil(std::log2(s.count) + 1);
  } else if (rule.is_text("fd")) {
    // The least spread keeps a few outliers from making very many bins.
    if (s.count > 0)
      width = 2 * std::max(interquartile_range(x, limits), range / 10) / std::cbrt(s.count);
  } else if (!automatic && !rule.is_text("scott")) {
    fail("", "histcounts: BinMethod must be auto, scott, fd, integers, sturges or sqrt");
  }
  if (!(width > 0 && std::isfinite(width)) || range == 0) return edges_of_count(s, 1, limited);
  if (limited) return edges_of_count(s, std::ceil(range / width), true);
  const double decade = decade_below(width), lead = width / decade;
  const double round_lead = lead < 1.5 ? 1 : lead < 2.5 ? 2 : lead < 4 ? 3 : lead < 7.5 ? 5 : 10;
  return edges_of_width(s, round_lead * decade, false);
}

Value take_edges(Call& call, const Array& values) {
  std::optional<Value> edges = call.take_option("BinEdges"), bins = call.take_option("NumBins");
  const std::optional<Value> width = call.take_option("BinWidth"),
                             rule = call.take_option("BinMethod"),
                             bounds = call.take_option("BinLimits");
  call.expect(1, 2);
  if (call.size() == 2) (call[1].shape().is_scalar() ? bins : edges) = call[1];
  if (edges) return *edges;
  const std::vector<double> limits = bounds ? bounds->numbers() : std::vector<double>();
  if (bounds &&
      !(limits.size() == 2 && limits[0] <= limits[1] && std::isfinite(limits[1] - limits[0])))
    fail("", "histcounts: BinLimits must be two finite ascending numbers");
  if ((bins && bins->integer() < 1) || (width && !(width->number() > 0)))
    fail("", "histcounts: the number and the width of bins must be positive");
  const bool limited = bounds.has_value();
  const Array x = as_column(cast(values, DType::F64));
  if (!bins && !width) return edges_by_rule(x, limits, rule.value_or(std::string("auto")));
  const Spread spread = limited ? Spread{limits[0], limits[1], 0, 0, 0} : spread_of(x, limits);
  return bins ? edges_of_count(spread, bins->number(), limited)
              : edges_of_width(spread, width->number(), limited);
}

Array normalised(const Array& counts, const Array& edges, double total, const Value& kind) {
  const int64_t n = counts.count();
  const Array x = cast(edges, DType::F64), widths = slice(x, 1, 1, n) - slice(x, 1, 0, n);
  if (kind.is_text("count")) return counts;
  if (kind.is_text("probability")) return counts / total;
  if (kind.is_text("percentage")) return 100 * counts / total;
  if (kind.is_text("countdensity")) return counts / widths;
  if (kind.is_text("pdf")) return counts / total / widths;
  if (kind.is_text("cumcount")) return scan(Op::Add, counts, 1);
  if (kind.is_text("cdf")) return scan(Op::Add, counts, 1) / total;
  fail("", "histcounts: unknown Normalization '{}'", kind.text());
}

Values histcounts(Call& call) {
  const Value kind = call.take_option("Normalization").value_or(std::string("count"));
  const Array x = real_argument(call.array(0), "histcounts");
  const Value given = take_edges(call, x);
  const std::optional<SortedTable> edges = SortedTable::of(given);
  if (!edges || edges->was_reversed() || edges->size() < 2)
    fail("", "histcounts: EDGES must be two or more ascending numbers");
  const int64_t count = edges->size() - 1;
  const Array bins = min(edge_below(*edges, x), position(count - 1)), row = as_row(given.array());
  Values all = {normalised(as_row(count_by_bin(bins, count)), row, double(x.count()), kind), row};
  if (call.results() > 2) all.push_back(from_one(bins));
  return all;
}

}  // namespace

void add_histogram_functions(Table& table) {
  table.method("histc", histc);
  table.portable("histcounts",
                 "[N, EDGES, BIN] = histcounts (X)\n... = histcounts (X, NBINS)\n"
                 "... = histcounts (X, EDGES)\n... = histcounts (..., NAME, VALUE)\n\nCount the "
                 "elements of X in bins. A bin holds its left edge, and the last also its right. "
                 "The names are BinEdges, NumBins, BinWidth, BinLimits, BinMethod and "
                 "Normalization.",
                 histcounts);
}

}  // namespace gpulab
