// Flipping, shifting, repeating and padding.

#include <algorithm>
#include <numeric>

#include "array/positions.h"
#include "functions/sorted_table.h"
#include "functions/table.h"

namespace gpulab {
namespace {

Values flip_function(Call& call) {
  call.expect(1, 2);
  const Array a = call.array(0);
  return {flip(a, call.dimension(1, first_long_dimension(a.shape())))};
}

Values rot90(Call& call) {
  call.expect(1, 2);
  const Array a = call.array(0);
  const int64_t turns = (call.size() == 2 ? call[1].integer() : 1) & 3;
  if (turns % 2 == 0) return {turns == 0 ? a : flip(flip(a, 0), 1)};
  return {flip(page_transpose(a), turns == 3)};
}

Function::Body centring(int64_t direction) {
  return [=](Call& call) -> Values {
    call.expect(1, 2);
    const Array a = call.array(0);
    const int64_t only = call.dimension(1, -1);
    if (only >= a.shape().rank())
      unsupported("{}: DIM ({}) is past the last dimension", call.name(), only + 1);
    Small<int64_t> shifts;
    for (int dim = 0; dim < a.shape().rank(); ++dim)
      shifts.push_back(only < 0 || only == dim ? direction * (a.shape()[dim] / 2) : 0);
    return {circshift(a, span_of(shifts))};
  };
}

Values shiftdim(Call& call) {
  constexpr int64_t kMostAddedDimensions = 64;
  call.expect(1, 2);
  const Array a = call.array(0);
  const int rank = a.shape().rank();
  const int64_t n = call.size() == 2 ? call[1].integer() : a.shape().first_non_singleton();
  if (n < 0) {
    const Shape& shape = a.shape();
    if (n < -kMostAddedDimensions)
      unsupported("shiftdim: N ({}) adds more than {} dimensions", n, kMostAddedDimensions);
    Small<int64_t> extents(size_t(-n), 1);
    extents.insert(extents.end(), shape.extents().begin(), shape.extents().end());
    return {reshape(a, Shape(extents)), double(n)};
  }
  Small<int64_t> order;
  for (int dim = 0; dim < rank; ++dim) order.push_back((dim + n) % rank);
  return {permute(a, span_of(order)), double(n % rank)};
}

// a(:, positions, :), with the positions along `dim`.
Array take_slices(const Array& a, const Array& positions, int64_t dim) {
  return take_along(a, along(positions, dim), dim);
}

Array repeat_elements(const Array& a, int64_t dim, const Value& times) {
  static const Fault kBadCount = {"", "repelem: the counts must be whole and not negative"};
  const auto [inner, length, outer] = a.shape().lines(dim);
  if (times.shape().is_scalar()) {
    const int64_t n = times.integer();
    if (n < 0) throw Error(kBadCount.id, kBadCount.message);
    const Array spread = broadcast_to(reshape(a, Shape({inner, 1, length * outer})),
                                      Shape({inner, n, length * outer}));
    return reshape(spread, a.shape().with(dim, n * length));
  }
  if (!times.shape().is_vector() || times.shape().count() != length || length == 0)
    unsupported("repelem: X is empty, or R does not have one count or one for each element");
  const Array counts = as_column(real(times.array())), whole = cast(counts, DType::U64);
  const Array ends = scan(Op::WrappingAdd, require(whole, whole != counts, kBadCount), 0);
  const Shape shape(int64_t(std::min(slice(ends, 0, length - 1, 1).number(), 0x1p62)), 1);
  check_fits(a.type(), a.shape().with(dim, shape[0]));
  const SortedTable table(cast(ends, DType::I64));
  return take_slices(a, table.count_at_most(Array::numbered(shape)), dim);
}

Values repelem(Call& call) {
  call.expect(2, SIZE_MAX);
  Array a = call.array(0);
  if (call.size() == 2) {
    if (!a.shape().is_vector()) fail("", "repelem: a matrix needs a count for each dimension");
    return {repeat_elements(a, a.shape().is_row(), call[1])};
  }
  for (size_t k = 1; k < call.size(); ++k) a = repeat_elements(a, int64_t(k - 1), call[k]);
  return {a};
}

// Where the coordinates `x`, which run past both ends, fall within 0 to n - 1.
using Boundary = Array (*)(const Array& x, double n);

Boundary take_boundary(Call& call) {
  if (call.take_flag("replicate"))
    return [](const Array& x, double n) { return clamped(x, 0, n - 1); };
  if (call.take_flag("circular")) return [](const Array& x, double n) { return mod(x, n); };
  if (!call.take_flag("symmetric")) return nullptr;
  return [](const Array& x, double n) { return min(mod(x, 2 * n), mod(-1 - x, 2 * n)); };
}

Values padarray(Call& call) {
  const bool before = !call.take_flag("post"), after = !call.take_flag("pre");
  call.take_flag("both");
  const Boundary boundary = take_boundary(call);
  call.expect(2, boundary ? 2 : 3);
  const Array a = call.array(0);
  Shape shape = a.shape();
  Small<int64_t> shifts;
  for (const int64_t pad : call[1].integers()) {
    if (pad < 0) fail("", "padarray: PADSIZE must not be negative");
    const auto dim = int64_t(shifts.size());
    shape = shape.with(dim, shape[dim] + pad * (before + after));
    shifts.push_back(before ? -pad : 0);
  }
  check_fits(a.type(), shape);
  if (!boundary || a.count() == 0)
    return {window(a, shape, span_of(shifts), call.size() == 3 ? call[2].number() : 0)};
  Array sources = position(0);
  for (int dim = 0; dim < shape.rank(); ++dim) {
    const Array x = steps(size_t(dim) < shifts.size() ? double(shifts[dim]) : 0, 1, shape[dim]);
    const Array inside = cast(boundary(x, double(a.shape()[dim])), DType::I64);
    sources = offset(sources, along(strided(inside, a.shape().lines(dim).inner), dim));
  }
  return {take(a, sources)};
}

}  // namespace

void add_rearrangement_functions(Table& table) {
  table.method("flip", flip_function);
  table.unary("flipud", [](const Array& a) { return flip(a, 0); });
  table.unary("fliplr", [](const Array& a) { return flip(a, 1); });
  table.method("rot90", rot90);
  table.method("fftshift", centring(1));
  table.method("ifftshift", centring(-1));
  table.method("shiftdim", shiftdim);
  table.method("repelem", repelem);
  table.portable("padarray",
                 "B = padarray (A, PADSIZE)\nB = padarray (A, PADSIZE, VALUE, DIRECTION)\n\nPad A "
                 "by PADSIZE(k) elements in dimension k. VALUE is a number (default 0), "
                 "'replicate', 'circular' or 'symmetric'. DIRECTION is 'both', 'pre' or 'post'.",
                 padarray);
}

}  // namespace gpulab
