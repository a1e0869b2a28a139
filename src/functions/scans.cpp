// Running sums, products and extremes.

#include "array/positions.h"
#include "functions/accurate_totals.h"
#include "functions/reduction.h"
#include "functions/table.h"

namespace gpulab {
namespace {

Function::Body running(Op op) {
  return [=](Call& call) -> Values {
    const bool reverse = call.take_flag("reverse");
    const auto terms = take_total_options(call, op);
    const auto [a, dim] = along_one_dimension(call);
    const Array x = terms(a);
    if (x.type() == DType::Bool) unsupported("{}: X is logical and 'native' is given", call.name());
    const auto scan_lines = [&](const Array& lines) {
      return op == Op::Multiply ? scan_product(lines, dim) : scan(op, lines, dim);
    };
    return {reverse ? flip(scan_lines(flip(x, dim)), dim) : scan_lines(x)};
  };
}

Function::Body running_extreme(Op op) {
  return [=](Call& call) -> Values {
    const bool reverse = call.take_flag("reverse");
    call.take_flag("omitnan");
    const Along given = along_one_dimension(call);
    const int64_t dim = given.dim;
    const auto ordered = [&](const Array& a) { return reverse ? flip(a, dim) : a; };
    const Array x = ordered(given.array);
    if (is_complex(x.type())) unsupported("{}: X is complex", call.name());
    const Array best = scan(op, x, dim), place = coordinates(x.shape(), dim);
    if (call.results() <= 1) return {ordered(best)};
    const Array improves = (best != rotated(best, dim, 1)) & !isnan(best);
    const Array source = scan(Op::Maximum, where(improves, place, position(0)), dim);
    return {ordered(best),
            to_indices(ordered(reverse ? take(flip(place, dim), source) : source), x.shape()[dim])};
  };
}

}  // namespace

void add_scans_functions(Table& table) {
  table.method("cumsum", running(Op::Add));
  table.method("cumprod", running(Op::Multiply));
  table.method("cummin", running_extreme(Op::Minimum));
  table.method("cummax", running_extreme(Op::Maximum));
}

}  // namespace gpulab
