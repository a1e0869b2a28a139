#include <algorithm>

#include "array/indexing.h"
#include "array/math.h"
#include "array/reductions.h"
#include "array/scatter.h"
#include "array/structure.h"
#include "array/views.h"

namespace gpulab {
namespace {

// The array keeps its class, unless that cannot hold a complex value.
DType type_after_assignment(DType array, DType value) {
  if (!is_complex(value)) return array == DType::Bool && value == DType::F32 ? DType::F64 : array;
  return is_integer(array) ? value : complex_type(array);
}

Small<int64_t> without_ones(Small<int64_t> extents) {
  extents.erase(std::remove(extents.begin(), extents.end(), 1), extents.end());
  return extents;
}

// a(mask) = value and a(:, mask) = scalar as a choice at each element, with no wait for a count.
std::optional<Array> assign_by_choice(const Array& a, const Subscripts& subscripts,
                                      const Array& value) {
  const auto is_narrow = [](const Subscript& subscript) { return !subscript.is_colon(); };
  const auto found = std::ranges::find_if(subscripts, is_narrow);
  if (std::ranges::count_if(subscripts, is_narrow) != 1 || !found->mask() || a.count() == 0)
    return std::nullopt;
  const Array& mask = *found->mask();
  const Shape folded(a.shape().folded(int(subscripts.size())));
  const int64_t dim = found - subscripts.begin();
  const bool same_selection =
      subscripts.size() == 1 && value.pending_mask().get() == mask.node().get();
  if (mask.count() != folded[dim] || !(same_selection || value.is_known_scalar()))
    return std::nullopt;
  const Array values = same_selection ? as_column(value.unselected()) : value;
  return reshape(where(along(mask, dim), values, reshape(a, folded)), a.shape());
}

Shape grown_linearly(const Shape& shape, int64_t count) {
  if (shape.rank() == 2 && shape[0] <= 1) return {1, count};
  if (shape.is_column()) return {count, 1};
  fail("Octave:invalid-resize", "A(I) = X: unable to resize a {} array by a linear index",
       shape.text());
}

// Whether `grown` adds at most a quarter to `shape`, all of it after the last element in memory.
bool is_small_extension(const Shape& shape, const Shape& grown) {
  const int64_t added_count = grown.count() - shape.count();
  if (added_count <= 0 || added_count > shape.count() / 4) return false;
  int dim = 0;
  while (shape[dim] == grown[dim]) ++dim;
  return shape.lines(dim).outer == 1;
}

// In an array with all extents 0, colons take their extents from the value.
void fit_colons(Subscripts& subscripts, const Shape& value) {
  const auto is_wide = [](const Subscript& subscript) {
    return subscript.is_colon() || !subscript.is_range() || subscript.count() != 1;
  };
  const auto wide = std::ranges::count_if(subscripts, is_wide);
  const bool in_step =
      wide == value.rank() || std::ranges::all_of(subscripts, &Subscript::is_colon);
  const Small<int64_t> extents = in_step ? value.extents() : without_ones(value.extents());
  size_t next = 0;
  for (Subscript& subscript : subscripts) {
    if (!is_wide(subscript)) continue;
    if (subscript.is_colon())
      subscript = Subscript::range(0, next < extents.size() ? extents[next] : 1);
    ++next;
  }
}

// A box that covers most of the array is an expression, which fuses with its neighbours and may
// read the old values anywhere. Anything smaller is written in place.
fusion::Ref assign_ranges(const Array& a, const Subscripts& subscripts,
                          const Small<int64_t>& extents, const Array& value) {
  const fusion::Mapping region = mapping_of(subscripts, extents);
  const int64_t count = region.count();
  if (count == a.count() && region.is_contiguous())
    return value.count() == count ? value.node() : broadcast_to(value, a.shape()).node();
  const bool is_box = std::ranges::all_of(
      subscripts, [](const Subscript& subscript) { return subscript.step() == 1; });
  if (!is_box || count <= a.count() / 2) return fusion::assign(a.node(), region, value.node());
  fusion::Window window;
  for (size_t k = 0; k < subscripts.size(); ++k)
    window.push_back({extents[k], subscripts[k].count(), -subscripts[k].first()});
  return fusion::overlay(a.node(), value.node(), window);
}

fusion::Ref assign_lists(const Array& a, const Subscripts& subscripts,
                         const Small<int64_t>& extents, const Array& value) {
  const bool any_order =
      value.node()->is_uniform() || std::ranges::all_of(subscripts, &Subscript::is_unique);
  const Array positions = element_numbers(subscripts, extents);
  return any_order ? fusion::scatter(a.node(), positions.node(), value.node())
                   : scatter_in_order(a, positions, value);
}

}  // namespace

Array assign(const Array& array, Subscripts subscripts, const Array& assigned) {
  if (subscripts.empty()) fail("", "invalid empty index in indexed assignment");
  if (is_structured(array)) {
    if (std::optional<Array> result = assign_structured(array, subscripts, assigned))
      return *result;
    return assign(make_full(array), std::move(subscripts), assigned);
  }
  // The class of the result depends on whether the host narrows the value.
  if (is_integer(array.type()) && is_complex(assigned.type()) && is_true(is_really_real(assigned)))
    return assign(array, std::move(subscripts), real(assigned));
  const DType type = type_after_assignment(array.type(), assigned.type());
  Array a = cast(array, type);
  Array value = type == DType::Bool ? logical(assigned) : cast(assigned, type);
  // The host narrows a scalar, so an imaginary part of -0 is stored as 0.
  if (is_complex(assigned.type()) && value.is_known_scalar())
    value = complex(real(value), imag(value) + 0);
  if (std::optional<Array> chosen = assign_by_choice(a, subscripts, value)) return *chosen;

  const int count = int(subscripts.size());
  const Shape shape = a.shape();
  const bool all_zero = std::ranges::count(shape.extents(), 0) == shape.rank();
  if (count > 1 && all_zero) fit_colons(subscripts, value.shape());
  const Small<int64_t> old_extents = all_zero ? Small<int64_t>(count, 0) : shape.folded(count);
  Small<int64_t> extents, counts;
  for (int k = 0; k < count; ++k) {
    subscripts[k].resolve(old_extents[k]);
    extents.push_back(subscripts[k].needed_extent(old_extents[k]));
    counts.push_back(subscripts[k].count());
  }
  const Shape named(counts);
  if (value.count() != 1 &&
      (count == 1 ? value.count() != named.count()
                  : without_ones(counts) != without_ones(value.shape().extents()))) {
    if (value.count() == 0 && named.count() == 0) {
      if (count > 2) unsupported("the two sides of the assignment are empty and differ in size");
      return a;
    }
    fail_nonconformant("=", named, value.shape());
  }

  const bool has_only_ranges = std::ranges::all_of(subscripts, [](const Subscript& subscript) {
    return subscript.is_range() && subscript.is_unique();
  });
  if (extents != old_extents) {
    if (count > 1 && count < shape.rank())
      fail("Octave:invalid-resize",
           "A(I,J,...) = X: unable to resize a {} array with {} subscripts", shape.text(), count);
    const Shape grown = count == 1 ? grown_linearly(shape, extents[0]) : Shape(extents);
    check_fits(type, grown);
    if (is_small_extension(shape, grown)) {
      const auto tail = fusion::Mapping{a.count(), {}}.add(grown.count() - a.count(), 1);
      const bool fills_tail = has_only_ranges && mapping_of(subscripts, extents) == tail;
      a = {fusion::extend(a.node(), grown.count(), (fills_tail ? value : like(a, 0)).node()),
           grown};
      if (fills_tail) return a;
    } else {
      a = window(a, grown, {});
    }
  }
  if (named.count() == 0) return a;
  const auto write = has_only_ranges ? assign_ranges : assign_lists;
  return {write(a, subscripts, extents, value), a.shape()};
}

}  // namespace gpulab
