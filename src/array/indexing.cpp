#include "array/indexing.h"

#include <algorithm>

#include "array/elementwise.h"
#include "array/reductions.h"
#include "array/structure.h"
#include "array/views.h"

namespace gpulab {
namespace {

Shape shape_of_linear(const Shape& source, const Subscript& subscript) {
  const Shape& own = subscript.shape();
  const bool both_vectors = source.has_one_long_dimension() && own.has_one_long_dimension();
  return both_vectors && !subscript.is_colon() ? vector_like(source, own.count()) : own;
}

Array keeping_all_but(const Subscript& erased, int64_t extent) {
  return assign(Array::filled(DType::Bool, {extent, 1}, 1.0), {erased},
                Array::scalar(DType::Bool, 0));
}

// Erases along one of `count` subscripts' dimensions.
Array erase_along(const Array& a, int dim, int count, const Subscript& erased) {
  const int64_t extent = a.shape().folded(count)[dim];
  const Array keep = keeping_all_but(erased, extent);
  if (keep.count() > extent)
    fail("Octave:index-out-of-bounds", "out of bound; value {} out of bound {}", keep.count(),
         extent);
  Subscripts subscripts(count, Subscript::colon());
  if (erased.is_range() && erased.step() == 1 && !erased.is_colon()) {
    const Array whole = reshape(a, Shape(a.shape().folded(count)));
    const int64_t after = erased.first() + erased.count();
    const Array parts[] = {slice(whole, dim, 0, erased.first()),
                           slice(whole, dim, after, extent - after)};
    const fusion::Ref nodes[] = {parts[0].node(), parts[1].node()};
    const Shape shape = whole.shape().with(dim, extent - erased.count());
    return {fusion::concat(a.type(), shape.lines(dim), nodes), shape};
  }
  subscripts[dim] = Subscript::from_device(keep, dim, count);
  return index(a, subscripts);
}

}  // namespace

fusion::Mapping mapping_of(const Subscripts& subscripts, const Small<int64_t>& extents) {
  fusion::Mapping mapping;
  int64_t stride = 1;
  for (size_t k = 0; k < subscripts.size(); ++k) {
    mapping.offset += subscripts[k].first() * stride;
    mapping.add(subscripts[k].count(), subscripts[k].term(stride));
    stride *= extents[k];
  }
  return mapping;
}

Array element_numbers(const Subscripts& subscripts, const Small<int64_t>& extents) {
  // The ranges together are one view of a count, and each list adds to that.
  Subscripts ranges = subscripts;
  Small<int64_t> range_extents;
  for (Subscript& subscript : ranges) {
    if (!subscript.is_affine()) subscript = Subscript::range(0, 1);
    range_extents.push_back(subscript.count());
  }
  const fusion::Mapping mapping = mapping_of(ranges, extents);
  std::optional<Array> total;
  if (mapping.offset != 0 || !mapping.axes.empty()) {
    total =
        Array(fusion::view(fusion::iota(Shape(extents).count()), mapping), Shape(range_extents));
  }
  int64_t stride = 1;
  for (size_t k = 0; k < subscripts.size(); stride *= extents[k++]) {
    if (subscripts[k].is_affine()) continue;
    Array part = along(subscripts[k].positions(extents[k]), int64_t(k));
    if (stride != 1) part = apply(Op::WrappingMultiply, part, like(part, double(stride)));
    total = total ? apply(Op::WrappingAdd, *total, part) : part;
  }
  return total.value_or(Array::scalar(DType::I64, 0));
}

Array index(const Array& a, Subscripts subscripts) {
  if (subscripts.empty()) return a;
  if (is_structured(a)) {
    if (std::optional<Array> part = index_structured(a, subscripts)) return *part;
    return index(make_full(a), std::move(subscripts));
  }
  const Shape& shape = a.shape();
  const int count = int(subscripts.size());
  if (const Array* mask = subscripts[0].mask();
      mask && count == 1 && mask->shape() == shape && shape.count() > 1 &&
      (shape.is_vector() || !shape.has_one_long_dimension())) {
    return Array::selection(a, mask->node(), shape.is_row());
  }
  const Small<int64_t> extents = shape.folded(count);
  Small<int64_t> counts;
  for (int k = 0; k < count; ++k) {
    subscripts[k].resolve(extents[k]);
    subscripts[k].check(extents[k], k, count, shape);
    counts.push_back(subscripts[k].count());
  }
  const Shape result = count == 1 ? shape_of_linear(shape, subscripts[0]) : Shape(counts);
  if (result.count() == 0) {
    // No element could carry the fault of a bad index on the device.
    for (int k = 0; k < count; ++k) {
      const int64_t needed = subscripts[k].needed_extent(extents[k]);
      if (needed > extents[k]) throw IndexError(double(needed), k, count, extents[k], shape);
    }
    return Array::filled(a.type(), result, 0.0);
  }
  fusion::Ref node = std::ranges::all_of(subscripts, &Subscript::is_affine)
                         ? fusion::view(a.node(), mapping_of(subscripts, extents))
                         : fusion::gather(a.node(), element_numbers(subscripts, extents).node());
  const bool distinct = a.is_distinct() && std::ranges::all_of(subscripts, &Subscript::is_unique);
  // An element that fails its check is not a valid index.
  int64_t index_bound = a.index_bound();
  for (int k = 0; k < count; ++k) {
    if (!subscripts[k].needs_check(extents[k])) continue;
    node = subscripts[k].check_elements({node, Shape(counts)}, k, extents[k]).node();
    index_bound = 0;
  }
  return Array(std::move(node), result).with_index_bound(index_bound).known_distinct(distinct);
}

Array erase(const Array& a, Subscripts subscripts) {
  const Shape& shape = a.shape();
  const int count = int(subscripts.size());
  if (count == 1) {
    if (subscripts[0].is_colon()) return Array::filled(a.type(), {}, 0.0);
    const Array rest = erase_along(as_column(a), 0, 2, subscripts[0]);
    if (rest.count() == a.count()) return a;
    const Array* mask = subscripts[0].mask();
    const auto is_prefix = [&] {
      return is_true(slice(as_column(*mask), 0, 0, a.count() - rest.count()));
    };
    const bool as_a_row =
        shape.is_row() || (!shape.is_column() && (mask ? is_prefix() : subscripts[0].is_run()));
    return as_a_row ? as_row(rest) : reshape(rest, vector_like(shape, rest.count()));
  }
  if (count < shape.rank())
    unsupported("the deletion has fewer subscripts than the array has dimensions");
  Small<int> narrow;
  for (int k = 0; k < count; ++k) {
    if (!subscripts[k].is_colon()) narrow.push_back(k);
  }
  if (narrow.empty()) return Array::filled(a.type(), shape.with(0, 0), 0.0);
  if (narrow.size() > 1 || narrow[0] >= shape.rank())
    unsupported("a null assignment can only have one non-colon index");
  return erase_along(a, narrow[0], count, subscripts[narrow[0]]);
}

}  // namespace gpulab
