// accumarray.

#include <cmath>

#include "array/positions.h"
#include "array/subscript.h"
#include "array/transforms.h"
#include "functions/bins.h"
#include "functions/serial.h"
#include "functions/table.h"

namespace gpulab {
namespace {

constexpr int64_t kLeastToCheckOnce = 1 << 22;

const Fault kBadSubscript = {"", "accumarray: a subscript is not a whole number within the size"};
// Octave checks several columns of subscripts as sub2ind does.
const Fault kBadSubscriptInRow = {"Octave:index-out-of-bounds", kBadSubscript.message};

// The given size, or else the least that holds the subscripts, which waits for it.
Shape result_shape(const Call& call, const Array& subscripts) {
  const int64_t rank = subscripts.shape()[1];
  if (call.has(2)) {
    const Small<int64_t> extents = call[2].integers();
    if (rank > 1 ? int64_t(extents.size()) != rank : extents.size() < 2)
      fail("", "accumarray: dimensions mismatch");
    return Shape(extents);
  }
  if (subscripts.count() == 0) return {0, 1};
  if (rank == 1) return {learn_index_bound(subscripts, kBadSubscript), 1};
  return Shape(Value(reduce(Op::Maximum, subscripts, 0)).integers());
}

// The greatest or least value in each bin that is not NaN. Bins without one get `blank`.
Array extreme_by_bin(Op op, const Array& bins, const Array& values, int64_t count,
                     const Array& blank) {
  if (bins.count() == 0) return broadcast_to(blank, {count, 1});
  const Sorted sorted = sort(values, 0, op == Op::Minimum);
  const Array last =
      last_by_bin(where(isnan(sorted.values), position(-1), take(bins, sorted.positions)), count);
  return where(last < position(0), blank, take(sorted.values, max(last, position(0))));
}

// In Octave, floating-point bins with no value hold NaN, unless 0 is the fill and beats no value.
Array blank_for(Op op, const Array& values, double fill) {
  if (!is_float(values.type())) return like(values, fill);
  const Array zero_loses = reduce_all(Op::And, op == Op::Maximum ? values >= 0 : values <= 0);
  return where(zero_loses, like(values, fill == 0 ? 0 : NAN), like(values, NAN));
}

std::string reducer_name(const Call& call) {
  if (!call.has(3)) return "sum";
  const auto* handle = call[3].get<std::shared_ptr<Foreign>>();
  return handle ? (*handle)->function_name() : "";
}

Values accumarray(Call& call) {
  call.expect(2, 5);
  const Array subscripts = call.array(0), given = call.array(1);
  const std::string reducer = reducer_name(call);
  const double fill = call.has(4) ? call[4].number() : 0;
  const int64_t n = subscripts.shape()[0], rank = subscripts.shape()[1];
  if (subscripts.shape().rank() > 2 || rank == 0 || subscripts.type() == DType::Bool ||
      is_complex(subscripts.type()) || (given.count() != 1 && given.count() != n)) {
    unsupported("accumarray: SUBS is not a real matrix with a row for each element of VALS");
  }
  const Shape shape = result_shape(call, subscripts);
  const int64_t count = shape.count();
  check_fits(DType::I64, shape);
  if (count == 0 && n > 0) throw Error(kBadSubscript.id, kBadSubscript.message);
  // For many subscripts, a wait costs less than checking them in each pass and each call.
  if (rank == 1 && (n >= kLeastToCheckOnce || suits_serial_loop(subscripts)))
    learn_index_bound(subscripts, kBadSubscript);
  Array bins = position(0);
  for (int64_t k = 0; k < rank; ++k) {
    const Array part = checked_positions(slice(subscripts, 1, k, 1), rank == 1 ? count : shape[k],
                                         rank == 1 ? kBadSubscript : kBadSubscriptInRow);
    bins = offset(bins, strided(part, shape.lines(k).inner));
  }
  const Array values = broadcast_to(as_column(given), {n, 1});
  if ((reducer == "max" || reducer == "min") && !is_complex(values.type())) {
    const Op op = reducer == "max" ? Op::Maximum : Op::Minimum;
    return {reshape(extreme_by_bin(op, bins, values, count, blank_for(op, values, fill)), shape)};
  }
  const Array members = count_by_bin(bins, count);
  const auto sums = [&] {
    if (given.count() == 1) return members * floating(given);
    if (!suits_serial_loop(values)) return sum_by_bin(bins, floating(values), count);
    const bool as_given = rank == 1 && subscripts.index_bound() <= count;
    return serial_sum_by_bin(cast(as_given ? subscripts : offset(bins, 1), DType::F64),
                             floating(values), count);
  };
  Array totals;
  if (reducer == "sum") {
    totals = sums();
    if (fill == 0 && given.count() != 1) return {reshape(totals, shape)};
  } else if (reducer == "mean" && fill == 0) {
    totals = sums() / members;
  } else if (reducer == "numel" || reducer == "length") {
    totals = members;
  } else {
    unsupported("accumarray: FUNC has no device version");
  }
  return {reshape(where(members == 0, like(totals, fill), totals), shape)};
}

}  // namespace

void add_accumulation_functions(Table& table) { table.method("accumarray", accumarray); }

}  // namespace gpulab
