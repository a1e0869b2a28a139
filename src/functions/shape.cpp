// Functions that rearrange elements.

#include <algorithm>
#include <numeric>

#include "array/math.h"
#include "array/reductions.h"
#include "array/views.h"
#include "functions/table.h"

namespace gpulab {
namespace {

Values reshape_function(Call& call) {
  call.expect(2, SIZE_MAX);
  const Array a = call.array(0);
  Small<int64_t> extents;
  std::optional<size_t> open;
  if (call.size() == 2) extents = call[1].integers();
  for (size_t k = 1; k < call.size() && call.size() > 2; ++k) {
    if (!call.has(k) && std::exchange(open, k - 1))
      fail("", "reshape: only a single dimension can be unknown");
    extents.push_back(call.has(k) ? call[k].integer() : 1);
  }
  if (extents.size() < 2) fail("", "reshape: SIZE must have 2 or more dimensions");
  if (std::ranges::min(extents) < 0) fail("", "reshape: SIZE must be non-negative");
  if (const int64_t known = Shape(extents).count(); open) {
    if (known > 0 && a.count() % known != 0)
      fail("", "reshape: SIZE is not divisible by the product of known dimensions (= {})", known);
    extents[*open] = known > 0 ? a.count() / known : 0;
  }
  return {reshape(a, Shape(extents))};
}

Function::Body permutation(bool inverse) {
  return [=](Call& call) -> Values {
    call.expect(2);
    const Array a = call.array(0);
    const Small<int64_t> given = call[1].integers();
    Small<int64_t> order(given.size());
    std::iota(order.begin(), order.end(), 1);
    if (int(given.size()) < a.shape().rank() || !std::ranges::is_permutation(given, order)) {
      fail("", "{}: PERM is not a valid permutation vector", call.name());
    }
    for (size_t k = 0; k < given.size(); ++k)
      inverse ? order[given[k] - 1] = int64_t(k) : order[k] = given[k] - 1;
    return {permute(a, span_of(order))};
  };
}

Array squeeze(const Array& a) {
  if (a.shape().rank() == 2) return a;
  Small<int64_t> extents;
  std::ranges::remove_copy(a.shape().extents(), std::back_inserter(extents), 1);
  return reshape(a, Shape(extents));
}

Values repmat(Call& call) {
  call.expect(2, SIZE_MAX);
  if (!std::ranges::all_of(std::span(call.arguments()).subspan(1),
                           [](const Value& value) { return !value.is_placeholder(); })) {
    unsupported("repmat: a size argument is []");
  }
  const Shape times = call.sizes(1);
  return {repeat(call.array(0), span_of(times.extents()))};
}

Values circshift_function(Call& call) {
  call.expect(2, 3);
  const Array a = call.array(0);
  if (a.count() == 0) return {a};
  Small<int64_t> shifts = call[1].integers();
  if (shifts.size() == 1) {
    const int64_t dim = call.dimension(2, a.shape().first_non_singleton());
    shifts.insert(shifts.begin(), size_t(std::min<int64_t>(dim, a.shape().rank())), 0);
  } else if (call.size() == 3 || !call[1].shape().is_vector()) {
    unsupported("circshift: N is not a vector, or is not a scalar although DIM is given");
  }
  if (int(shifts.size()) > a.shape().rank())
    fail("", "circshift: N must be a vector, no longer than the number of dimensions in X");
  return {circshift(a, span_of(shifts))};
}

Values concatenation(const Call& call, size_t first, int64_t dim, bool lenient) {
  std::vector<Array> pieces;
  for (size_t k = first; k < call.size(); ++k) pieces.push_back(call.array(k));
  return {concatenate(dim, pieces, lenient)};
}

Values sub2ind(Call& call) {
  static const Fault kOutOfRange = {"Octave:index-out-of-bounds", "sub2ind: index out of range"};
  call.expect(2, SIZE_MAX);
  const Shape shape(call[0].integers());
  const Small<int64_t> extents = shape.folded(int(call.size()) - 1);
  Array total = Array::scalar(DType::I64, 0);
  for (size_t k = extents.size(); k-- > 0;) {
    const Array subscripts = call.array(k + 1);
    if (subscripts.shape() != call[1].shape())
      fail("", "sub2ind: all subscripts must be of the same size");
    if (subscripts.type() == DType::Bool || is_complex(subscripts.type()))
      unsupported("sub2ind: a subscript is logical or complex");
    if (k + 1 < extents.size())
      total = apply(Op::WrappingMultiply, total, like(total, double(extents[k])));
    total = apply(Op::WrappingAdd, total, checked_positions(subscripts, extents[k], kOutOfRange));
  }
  return {to_indices(total, shape.count())};
}

Values ind2sub(Call& call) {
  static const Fault kOutOfRange = {"", "ind2sub: index out of range"};
  call.expect(2);
  const Shape shape(call[0].integers());
  const Array indices = call.array(1);
  if (indices.type() == DType::Bool || is_complex(indices.type()) || shape.count() == 0)
    unsupported("ind2sub: IND is logical or complex, or DIMS has a zero");
  const Small<int64_t> extents = shape.folded(std::max(call.results(), 1));
  Array rest = cast(checked_positions(indices, shape.count(), kOutOfRange), DType::F64);
  Values subscripts;
  for (size_t k = 0; k + 1 < extents.size(); ++k) {
    const Array extent = double(extents[k]), above = floor(rest / extent);
    subscripts.push_back(to_indices(rest - above * extent, extents[k]));
    rest = above;
  }
  subscripts.push_back(to_indices(rest, extents.back()));
  return subscripts;
}

}  // namespace

void add_shape_functions(Table& table) {
  table.method("reshape", reshape_function);
  table.method("permute", permutation(false));
  table.method("ipermute", permutation(true));
  table.unary("squeeze", squeeze);
  table.method("repmat", repmat);
  table.method("circshift", circshift_function);
  table.method("vertcat", [](Call& call) { return concatenation(call, 0, 0, true); });
  table.method("horzcat", [](Call& call) { return concatenation(call, 0, 1, true); });
  table.method("cat",
               [](Call& call) { return concatenation(call, 1, call.dimension(0, 0), false); });
  table.method("sub2ind", sub2ind);
  table.method("ind2sub", ind2sub);
}

}  // namespace gpulab
