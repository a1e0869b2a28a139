// Evenly spaced values.

#include <cmath>
#include <limits>
#include <numbers>

#include "array/positions.h"
#include "functions/table.h"

namespace gpulab {
namespace {

// A limit that the steps miss only by rounding counts as reached.
template <class T>
int64_t range_length(T first, T step, T limit) {
  if (step == 0 || (limit > first && step < 0) || (limit < first && step > 0)) return 0;
  const T spans = (limit - first) / step;
  if (!(spans < T(0x1p53))) unsupported("colon: the range is not finite");
  const T tolerance = 3 * std::numeric_limits<T>::epsilon(), whole = std::floor(spans);
  const auto reaches = [&](T count) {
    const T value = first + count * step;
    return std::abs(value - limit) < tolerance * std::max(std::abs(value), std::abs(limit));
  };
  const bool one_more =
      spans >= 1 - tolerance / 2 && !reaches(whole) &&
      (reaches(whole + 1) || whole + 1 - spans < std::min(tolerance * (whole + 2), T(0.5)));
  return int64_t(whole) + 1 + one_more;
}

Values colon(Call& call) {
  call.take_flag("gpuArray");
  call.expect(2, 3);
  DType type = DType::F64;
  bool whole = true;
  for (const Value& value : call.arguments()) {
    if (is_integer(type) && is_integer(value.type()) && value.type() != type)
      unsupported("colon: the limits are integers of different classes");
    type = common_type(type, value.type());
  }
  const double first = call[0].number(), step = call.size() == 3 ? call[1].number() : 1,
               limit = call[call.size() - 1].number();
  for (const double x : {first, step, limit}) whole &= x == std::round(x) && std::abs(x) < 0x1p52;
  const auto fits = [&](double x) { return Array::scalar(type, x).known_number() == x; };
  if (!std::isfinite(step) || (is_integer(type) && !(whole && fits(first) && fits(limit))))
    unsupported(
        "colon: in {}:{}:{}, the step is not finite or a value does not fit the integer class",
        first, step, limit);
  const bool in_single = type == DType::F32;
  const int64_t count = in_single ? range_length(float(first), float(step), float(limit))
                                  : range_length(first, step, limit);
  check_fits(type, {1, count});
  if (whole && !in_single) {
    const bool indices = std::min(first, limit) >= 1;
    return {cast(steps(first, step, count), type)
                .with_index_bound(indices ? int64_t(std::max(first, limit)) : 0)};
  }
  const Array all = cast(Array::numbered({1, count}), type) * step + first;
  const bool on_whole_numbers = first == std::round(first) && step == std::round(step);
  return {extreme(step > 0 ? Op::Minimum : Op::Maximum, all,
                  on_whole_numbers ? std::round(limit) : limit)};
}

// Each half is counted from its own end, so that both ends are exact and symmetry is kept.
Array evenly_spaced(const Array& from, const Array& to, int64_t count) {
  const DType type = common_type(floating(from).type(), floating(to).type());
  const Array a = as_column(cast(from, type)), b = as_column(cast(to, type));
  if (a.count() != b.count() && a.count() != 1 && b.count() != 1)
    fail("", "linspace: vectors must be of equal length");
  const Shape shape = broadcast_shape(a.shape(), b.shape(), "linspace").with(1, count);
  check_fits(type, shape);
  if (count <= 1) return broadcast_to(b, shape);
  const Array k = steps(0, 1, count), last = double(count - 1), left = last - k;
  const Array step = where(a == b, like(a, 0), (b - a) / last);
  const Array inner = where(k <= left, a + k * step, b - left * step);
  return where(k == 0, a, where(left == 0, b, where((k == left) & (a == -b), like(a, 0), inner)));
}

int64_t point_count(Call& call, double usual) {
  call.take_flag("gpuArray");
  call.expect(2, 3);
  const double count = call.size() == 3 ? call[2].number() : usual;
  if (!(count < 0x1p53) || !call[0].shape().is_vector() || !call[1].shape().is_vector())
    unsupported("{}: START or END is not a vector, or N is not finite", call.name());
  return int64_t(std::max(count, 0.0));
}

Values linspace(Call& call) {
  const int64_t count = point_count(call, 100);
  return {evenly_spaced(call.array(0), call.array(1), count)};
}

Values logspace(Call& call) {
  const int64_t count = point_count(call, 50);
  const Array from = call.array(0), to = floating(call.array(1));
  if (from.count() != 1 || to.count() != 1) fail("", "logspace: arguments must be scalars");
  const Array end = where(to == std::numbers::pi, like(to, std::log10(std::numbers::pi)), to);
  return {power(10, evenly_spaced(from, end, count))};
}

}  // namespace

void add_ranges_functions(Table& table) {
  table.creator("colon", colon);
  table.creator("linspace", linspace);
  table.creator("logspace", logspace);
}

}  // namespace gpulab
