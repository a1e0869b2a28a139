// Sums, products, extremes and tests along a dimension.

#include "functions/reduction.h"

#include <cmath>

#include "array/math.h"
#include "array/reductions.h"
#include "array/views.h"
#include "functions/accurate_totals.h"
#include "functions/host_compatibility.h"
#include "functions/table.h"

namespace gpulab {
namespace {

// As along_dimension, but [] counts as 0 x 1, so that sum([]) is 0.
Along along_for_totals(Call& call) {
  Along along = along_dimension(call);
  if (along.array.shape().is_zero_by_zero()) along.array = as_column(along.array);
  return along;
}

// The total of f(x). That of x(mask) is a scalar whatever the mask, so it needs no wait.
template <class Terms>
Array total(Call& call, Op op, Terms terms) {
  if (call.size() == 1 && call[0].on_device() && call.array(0).pending_mask())
    return reduce_all(op, terms(call.array(0)));
  const auto [a, dim] = along_for_totals(call);
  return reduce(op, terms(a), dim);
}

// sum(..., "extra"). Octave compensates the sum of doubles, and sums other classes in double.
Array sum_extra(Call& call) {
  const auto [a, dim] = along_for_totals(call);
  const Array terms = cast(a, is_complex(a.type()) ? DType::C64 : DType::F64);
  if (terms.type() != a.type()) return reduce(Op::Add, terms, dim);
  Array sums = sum_with_extra_precision(terms, dim);
  // Whether an Inf gives Inf or NaN depends on the version of Octave.
  if (sums.count() > 0 && !is_true(isfinite(sums)))
    unsupported("sum: the 'extra' sum is not finite");
  return sums;
}

Function::Body sum_or_product(Op op) {
  return [=](Call& call) -> Values {
    if (op == Op::Add && call.take_flag("extra")) return {sum_extra(call)};
    const bool stays_logical =
        call[0].type() == DType::Bool && call[call.size() - 1].is_text("native");
    const auto terms = take_total_options(call, op);
    if (op == Op::Multiply && call[0].type() != DType::Bool) {
      const auto [a, dim] = along_for_totals(call);
      return {reduce_product(terms(a), dim)};
    }
    return {total(call, !stays_logical ? op : op == Op::Add ? Op::Or : Op::And, terms)};
  };
}

// Octave's any ignores NaN, and its all counts it as true.
Array counts_for_any(const Array& a) {
  return is_float(a.type()) ? cast(a, DType::Bool) & !isnan(a) : cast(a, DType::Bool);
}
Array counts_for_all(const Array& a) { return cast(a, DType::Bool); }

// Among equal magnitudes, Octave 11 takes the angle of -1 - 0i as -pi, and earlier ones as pi.
Extreme find_extreme_by_signed_angle(Op op, const Array& a, int64_t dim) {
  const Array size = abs(a);
  const Array angles = where(size == reduce(op, size, dim), apply(Op::Arg, a), like(size, NAN));
  const Array position = find_extreme(op, where(is_really_real(a), real(a), angles), dim).position;
  return {take_along(a, position, dim), position};
}

// Of two values of equal magnitude, Octave 11 chooses by angle, and earlier ones take the first.
Array choose_extreme(Op op, const Array& a, const Array& b) {
  const Array best = extreme(op, a, b);
  if (!is_complex(best.type()) || get_host().version < 11) return best;
  const Array x = cast(a, best.type()), y = cast(b, best.type());
  const Array x_angle = apply(Op::Arg, x), y_angle = apply(Op::Arg, y);
  const Array is_tie = (abs(x) == abs(y)) & !(is_really_real(x) & is_really_real(y));
  const Array by_angle = where(op == Op::Maximum ? y_angle > x_angle : y_angle < x_angle, y, x);
  return where(isnan(x) | isnan(y), where(isnan(x), y, x), where(is_tie, by_angle, best));
}

Function::Body min_or_max(Op op) {
  return [=](Call& call) -> Values {
    const size_t given = call.size();
    call.take_flag("omitnan");
    const bool keep_nan = call.take_flag("includenan"), linear = call.take_flag("linear");
    // In max(x, [], 'omitnan') the [] only keeps a place.
    if (given > 2 && call.size() == 2 && call[1].is_placeholder()) call.pop();
    if (call.size() == 2 && call.results() <= 1) {
      const Array a = call.array(0), b = call.array(1), best = choose_extreme(op, a, b);
      if (!keep_nan || !is_float(best.type())) return {best};
      return {where(isnan(a) | isnan(b), like(best, NAN), best)};
    }
    const bool merges = call.size() > 2 && !call[2].is_text() && call[2].shape().count() > 1;
    if (merges && call.results() > 1)
      unsupported("{}: indices are requested and DIM is a vector", call.name());
    if (call.size() == 2 || call.has(1))
      unsupported("{}: Y is given together with DIM or a second output", call.name());
    const auto [a, dim] = along_dimension(call, 2);
    if (a.shape()[dim] == 0) return {a, Array::filled(DType::F64, a.shape(), 0.0)};
    if (call.results() <= 1 && !is_complex(a.type()) && !keep_nan) return {reduce(op, a, dim)};
    Extreme found = is_complex(a.type()) && get_host().version >= 11
                        ? find_extreme_by_signed_angle(op, a, dim)
                        : find_extreme(op, a, dim);
    if (keep_nan && is_float(a.type())) {
      const Extreme nan = find_extreme(Op::Maximum, isnan(a), dim);
      found = {where(nan.value, like(a, NAN), found.value),
               where(nan.value, nan.position, found.position)};
    }
    if (!linear) return {found.value, to_indices(found.position, a.shape()[dim])};
    return {found.value,
            to_indices(take_along(Array::numbered(a.shape()), found.position, dim), a.count())};
  };
}

Values dot(Call& call) {
  call.expect(2, 3);
  Array x = call.array(0), y = call.array(1);
  if (x.type() == DType::Bool || y.type() == DType::Bool) unsupported("dot: X or Y is logical");
  if (call.size() == 2 && x.shape().is_vector() && y.shape().is_vector()) {
    x = as_column(x);
    y = as_column(y);
  }
  if (x.shape() != y.shape()) fail("", "dot: sizes of X and Y must match");
  return {
      reduce(Op::Add, floating(conj(x) * y), call.dimension(2, x.shape().first_non_singleton()))};
}

Array nnz(const Array& a) { return reduce_all(Op::Add, floating(cast(a, DType::Bool))); }

}  // namespace

Array squared_size(const Array& a) {
  const Array x = floating(a);
  return is_complex(x.type()) ? apply(Op::SquaredAbs, x) : x * x;
}

std::function<Array(const Array&)> take_total_options(Call& call, Op op) {
  const bool native = call.take_flag("native"), in_double = call.take_flag("double");
  const bool omit_nan = call.take_flag("omitnan");
  call.take_flag("includenan");
  return [=](const Array& a) {
    const Array x = native      ? a
                    : in_double ? cast(a, is_complex(a.type()) ? DType::C64 : DType::F64)
                                : floating(a);
    return omit_nan && is_float(x.type()) ? where(isnan(x), like(x, op == Op::Multiply), x) : x;
  };
}

void add_reduction_functions(Table& table) {
  table.method("sum", sum_or_product(Op::Add));
  table.method("prod", sum_or_product(Op::Multiply));
  table.method("sumsq", [](Call& call) -> Values { return {total(call, Op::Add, squared_size)}; });
  table.method("any", [](Call& call) -> Values { return {total(call, Op::Or, counts_for_any)}; });
  table.method("all", [](Call& call) -> Values { return {total(call, Op::And, counts_for_all)}; });
  table.method("min", min_or_max(Op::Minimum));
  table.method("max", min_or_max(Op::Maximum));
  table.method("dot", dot);
  table.unary("nnz", nnz);
}

}  // namespace gpulab
