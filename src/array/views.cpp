#include "array/views.h"

#include <algorithm>

#include "array/operators.h"

namespace gpulab {
namespace {

using fusion::Mapping;

Array viewed(const Array& a, const Mapping& mapping, const Shape& shape) {
  if (shape.count() == 0) return Array::filled(a.type(), shape, 0.0);
  return Array(fusion::view(a.node(), mapping), shape).with_index_bound(a.index_bound());
}

// Grows `whole` by `piece`, if the two fit along `dim`.
bool join_shapes(Shape& whole, const Shape& piece, int64_t dim, bool lenient) {
  if (whole.with(dim, 1) == piece.with(dim, 1)) {
    whole = whole.with(dim, whole[dim] + piece[dim]);
    return true;
  }
  if (piece.is_zero_by_zero()) return true;
  const auto is_empty_vector = [](const Shape& shape) { return shape[0] + shape[1] == 1; };
  lenient = lenient && whole.rank() == 2 && piece.rank() == 2;
  if (whole.is_zero_by_zero() || (lenient && is_empty_vector(whole))) {
    whole = whole.is_zero_by_zero() || !is_empty_vector(piece) ? piece : Shape();
    return true;
  }
  return lenient && is_empty_vector(piece);
}

}  // namespace

Array reshape(const Array& a, const Shape& shape) {
  if (a.count() != shape.count())
    fail("", "reshape: can't reshape {} array to {} array", a.shape().text(), shape.text());
  return Array(a.node(), shape).with_index_bound(a.index_bound()).known_distinct(a.is_distinct());
}

Array broadcast_to(const Array& a, const Shape& shape) {
  if (a.count() == shape.count()) return reshape(a, shape);
  Mapping mapping;
  int64_t stride = 1;
  for (int dim = 0; dim < shape.rank(); ++dim) {
    if (a.shape()[dim] != 1 && a.shape()[dim] < shape[dim] && shape.count() > 0) {
      unsupported("broadcast_to: a {} array does not expand to {}", a.shape().text(), shape.text());
    }
    mapping.add(shape[dim], a.shape()[dim] == 1 ? 0 : stride);
    stride *= a.shape()[dim];
  }
  return viewed(a, mapping, shape);
}

Array permute(const Array& a, std::span<const int64_t> order) {
  Mapping mapping;
  Small<int64_t> extents;
  const int rank = a.shape().rank();
  const bool has_every_dimension =
      std::ranges::count_if(order, [&](int64_t dim) { return dim < rank; }) == rank;
  for (const int64_t dim : order) {
    if (!has_every_dimension || dim < 0 || std::ranges::count(order, dim) > 1) {
      unsupported("permute: order is not a permutation of the dimensions of a {} array",
                  a.shape().text());
    }
    extents.push_back(a.shape()[dim]);
    mapping.add(extents.back(), a.shape().lines(dim).inner);
  }
  return viewed(a, mapping, Shape(std::move(extents)));
}

Array transpose(const Array& a) {
  if (a.shape().rank() > 2) fail("", "transpose not defined for N-D objects");
  constexpr int64_t kSwapped[] = {1, 0};
  return permute(a, kSwapped);
}

Array repeat(const Array& a, std::span<const int64_t> times) {
  Small<int64_t> factors, extents;
  for (size_t dim = 0; dim < std::max<size_t>(times.size(), a.shape().rank()); ++dim) {
    factors.push_back(a.shape()[int64_t(dim)]);
    factors.push_back(dim < times.size() ? std::max<int64_t>(times[dim], 0) : 1);
  }
  // The shape with every factor apart has checked the products for overflow.
  const Shape apart(factors);
  Mapping mapping;
  int64_t stride = 1;
  for (size_t k = 0; k < factors.size(); k += 2) {
    mapping.add(apart[int64_t(k)], stride).add(factors[k + 1], 0);
    stride *= factors[k];
    extents.push_back(factors[k] * factors[k + 1]);
  }
  return viewed(a, mapping, Shape(std::move(extents)));
}

Array slice(const Array& a, int64_t dim, int64_t first, int64_t count, int64_t step) {
  const auto [inner, length, outer] = a.shape().lines(dim);
  const auto is_in_range = [&](__int128 index) { return index >= 0 && index < length; };
  if (count > 0 && inner * outer > 0 &&
      !(is_in_range(first) && is_in_range(first + static_cast<__int128>(count - 1) * step))) {
    unsupported("slice: first {}, count {} and step {} exceed the extent {}", first, count, step,
                length);
  }
  Mapping mapping = {first * inner, {}};
  return viewed(a, mapping.add(inner, 1).add(count, step * inner).add(outer, inner * length),
                a.shape().with(dim, count));
}

Array flip(const Array& a, int64_t dim) {
  return slice(a, dim, a.shape()[dim] - 1, a.shape()[dim], -1);
}

Array circshift(const Array& a, std::span<const int64_t> shifts) {
  if (a.count() == 0) return a;
  Mapping mapping;
  int64_t stride = 1;
  for (int dim = 0; dim < a.shape().rank(); ++dim) {
    const int64_t extent = a.shape()[dim];
    const int64_t shift =
        size_t(dim) < shifts.size() ? (shifts[dim] % extent + extent) % extent : 0;
    if (shift != 0) mapping.offset += (extent - shift) * stride;
    mapping.add(extent, shift == 0 ? ir::Term{stride} : ir::Term{stride, shift, -extent * stride});
    stride *= extent;
  }
  return viewed(a, mapping, a.shape());
}

Array window(const Array& a, const Shape& shape, std::span<const int64_t> shifts, double fill) {
  fusion::Window axes;
  for (size_t dim = 0;
       dim < std::max<size_t>({size_t(shape.rank()), size_t(a.shape().rank()), shifts.size()});
       ++dim) {
    axes.push_back(
        {shape[int64_t(dim)], a.shape()[int64_t(dim)], dim < shifts.size() ? shifts[dim] : 0});
  }
  return {fusion::overlay(Array::filled(a.type(), shape, fill).node(), a.node(), axes), shape};
}

Array steps(double first, double step, int64_t count) {
  const Array k = cast(Array::numbered({1, count}), DType::F64);
  return (step == 1 ? k : k * step) + first;
}

Array concatenate(int64_t dim, std::span<const Array> pieces, bool lenient) {
  if (pieces.empty()) return {};
  DType type = pieces[0].type();
  bool any_complex = is_complex(type);
  for (const Array& piece : pieces.subspan(1)) {
    type = common_type(type, piece.type());
    any_complex |= is_complex(piece.type());
  }
  // Past the second dimension, leading 0x0 pieces of three or more are ignored, unless all are 0x0.
  auto first = std::ranges::find_if_not(pieces, &Shape::is_zero_by_zero, &Array::shape);
  if (dim < 2 || pieces.size() < 3 || first == pieces.end()) first = pieces.begin();
  Shape shape = first->shape();
  for (const Array& piece : std::span(first + 1, pieces.end())) {
    if (join_shapes(shape, piece.shape(), dim, lenient)) continue;
    if (!lenient) fail("", "cat: dimension mismatch");
    fail("", "{} dimensions mismatch ({} vs {})", dim == 0 ? "vertical" : "horizontal",
         shape.text(), piece.shape().text());
  }
  if (any_complex && is_integer(type))
    unsupported("the concatenation mixes integers with complex values");
  Small<fusion::Ref> nodes;
  for (const Array& piece : pieces) nodes.push_back(cast(piece, type).node());
  return {fusion::concat(type, shape.lines(dim), span_of(nodes)), shape};
}

}  // namespace gpulab
