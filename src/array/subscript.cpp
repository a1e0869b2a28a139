#include "array/subscript.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "array/math.h"
#include "array/reductions.h"
#include "array/views.h"

namespace gpulab {
namespace {

// Shorter lists are left alone, so that whether one happens to fit makes no new kernel.
constexpr size_t kShortestJumping = 8;
// A longer mask is quicker to upload than to turn into a list.
constexpr int64_t kLongestHostMask = 4096;
constexpr double kLargestIndex = 0x1p62;

const Fault kBadDeviceIndex = {
    "Octave:index-out-of-bounds",
    "index out of bound; a subscript on the device is past the end or is not a positive integer"};

std::string describe(double value, int position, int subscripts, int64_t extent,
                     const Shape& shape) {
  std::string list;
  for (int k = 0; k < subscripts; ++k)
    list += (k ? "," : "") + (k == position ? fmt::format("{}", value) : "_");
  return extent < 0
             ? fmt::format("index ({}): subscripts must be positive integers or logicals", list)
             : fmt::format("index ({}): out of bound {} (dimensions are {})", list, extent,
                           shape.text());
}

int64_t position_of(double index, int position, int subscripts) {
  if (!(index >= 1 && index <= kLargestIndex) || index != double(int64_t(index))) {
    throw IndexError(index, position, subscripts, -1, {});
  }
  return int64_t(index) - 1;
}

Shape shape_of_mask(const Shape& mask, int64_t count) {
  return mask.is_scalar() ? Shape(count, count) : vector_like(mask, count);
}

// How many of the first indices lie `step` apart.
size_t run_length(std::span<const double> indices, double step) {
  const auto last =
      std::ranges::adjacent_find(indices, [=](double a, double b) { return b - a != step; });
  return std::min(size_t(last - indices.begin()) + 1, indices.size());
}

bool has_no_repeats(const std::vector<int64_t>& positions, int64_t reach) {
  if (size_t(reach) > 64 * positions.size())
    return std::ranges::adjacent_find(positions, std::greater_equal()) == positions.end();
  std::vector<bool> seen(reach);
  return std::ranges::none_of(positions, [&](int64_t at) {
    const bool repeated = seen[at];
    seen[at] = true;
    return repeated;
  });
}

bool is_within_extent(const Array& indices, int64_t extent) {
  return indices.index_bound() > 0 && indices.index_bound() <= extent;
}

// As I64, from 1 to `extent`.
Array clamp_indices(const Array& indices, int64_t extent) {
  if (is_within_extent(indices, extent))
    return is_float(indices.type()) ? apply(Op::WholePart, indices) : cast(indices, DType::I64);
  const Array whole = cast(indices, DType::I64);
  return min(max(whole, like(whole, 1)), Array::filled(DType::I64, {1, 1}, Element::of(extent)));
}

Array find_bad_indices(const Array& indices, const Array& clamped) {
  return is_float(indices.type()) ? cast(clamped, indices.type()) != indices
                                  : clamped != cast(indices, DType::I64);
}

Array count_from_zero(const Array& indices) {
  return apply(Op::WrappingAdd, indices, like(indices, -1));
}

}  // namespace

IndexError::IndexError(double value, int position, int subscripts, int64_t extent,
                       const Shape& shape)
    : Error(extent < 0 ? "Octave:invalid-index" : "Octave:index-out-of-bounds",
            describe(value, position, subscripts, extent, shape)),
      value(value),
      position(position),
      subscripts(subscripts),
      extent(extent),
      shape(shape) {}

Shape vector_like(const Shape& shape, int64_t count) {
  return shape.has_one_long_dimension() ? shape.with(shape.first_non_singleton(), count)
                                        : Shape(count, 1);
}

Subscript Subscript::range(int64_t first, int64_t count, int64_t step) {
  Subscript range;
  range.kind_ = Kind::Range;
  range.first_ = count > 0 ? first : 0;
  range.step_ = count > 1 ? step : 1;
  range.shape_ = {1, count};
  range.is_run_ = range.step_ == 1;
  range.unique_ = range.step_ != 0;
  range.reach_ = count > 0 ? std::max(first, first + (count - 1) * step) + 1 : 0;
  return range;
}

Subscript Subscript::from_range(double first, double step, int64_t count, int position,
                                int subscripts) {
  if (count == 0) return range(0, 0);
  const auto at = [&](int64_t k) {
    return position_of(first + double(k) * step, position, subscripts);
  };
  const int64_t start = at(0), second = at(count > 1);
  at(count - 1);
  return range(start, count, second - start);
}

Subscript Subscript::from_host(DType type, const Shape& shape, const void* data, int position,
                               int subscripts) {
  const int64_t count = shape.count();
  if (is_complex(type)) unsupported("subscripts must be real");
  if (type == DType::Bool && count > kLongestHostMask)
    return from_device(Array::upload(type, shape, data), position, subscripts);

  if (type == DType::F64)
    return from_numbers({static_cast<const double*>(data), size_t(count)}, shape, position,
                        subscripts);

  std::vector<double> indices;
  for (int64_t k = 0; k < count; ++k) {
    const double index = convert(element_at(data, type, k), type, DType::F64).as<double>();
    if (type != DType::Bool || index != 0)
      indices.push_back(type == DType::Bool ? double(k + 1) : index);
  }
  if (type != DType::Bool) return from_numbers(indices, shape, position, subscripts);
  Subscript result =
      from_numbers(indices, shape_of_mask(shape, int64_t(indices.size())), position, subscripts);
  result.is_run_ = result.is_range() && result.step_ == 1 && result.first_ == 0;
  return result;
}

Subscript Subscript::from_numbers(std::span<const double> indices, const Shape& shape, int position,
                                  int subscripts) {
  const size_t n = indices.size();
  const auto at = [&](size_t k) { return position_of(indices[k], position, subscripts); };
  const auto step_at = [&](size_t k) { return indices[k + 1] - indices[k]; };
  const size_t regular = n >= kShortestJumping && step_at(0) != step_at(1) ? 2 : 0;
  const double step = n > 1 ? step_at(regular) : 1;
  const size_t wrap = run_length(indices, step);
  Subscript result = range(n > 0 ? at(0) : 0, int64_t(wrap), wrap > 1 ? at(1) - at(0) : 1);
  result.shape_ = shape;
  result.is_run_ = n == 1;
  if (n > 0) at(wrap - 1);
  if (wrap == n) return result;

  if (n >= kShortestJumping && step != 0 && step == std::round(step) &&
      run_length(indices.subspan(wrap), step) == n - wrap) {
    result.kind_ = Kind::Jumping;
    result.step_ = int64_t(step);
    result.wrap_ = int64_t(wrap);
    result.jump_ = at(wrap) - at(wrap - 1) - result.step_;
    const auto [low, high] = std::minmax({at(wrap), at(n - 1)});
    result.unique_ = low >= result.reach_ || high < std::min(at(0), at(wrap - 1));
    result.reach_ = std::max(result.reach_, high + 1);
    return result;
  }
  std::vector<int64_t> positions(n);
  for (size_t k = 0; k < n; ++k) positions[k] = at(k);
  result.kind_ = Kind::List;
  result.reach_ = std::ranges::max(positions) + 1;
  result.unique_ = has_no_repeats(positions, result.reach_);
  result.values_ = Array::upload(DType::I64, shape, positions.data());
  return result;
}

Subscript Subscript::from_device(const Array& values, int position, int subscripts) {
  if (const std::optional<double> known = values.known_number();
      known && values.type() != DType::Bool) {
    return from_range(*known, 1, 1, position, subscripts);
  }
  Subscript result;
  result.kind_ = values.type() == DType::Bool ? Kind::Mask : Kind::DeviceList;
  result.values_ = real_argument(values, "subscript");
  result.shape_ = values.shape();
  result.unique_ = result.kind_ == Kind::Mask || values.is_distinct() || values.count() <= 1;
  return result;
}

bool Subscript::covers(int64_t extent) const {
  return is_colon() || (kind_ == Kind::Range && first_ == 0 && step_ == 1 && count() == extent);
}

void Subscript::resolve(int64_t extent) {
  if (kind_ == Kind::Colon) {
    shape_ = {extent, 1};
    reach_ = extent;
  } else if (kind_ == Kind::Mask) {
    const Array mask = *values_;
    const Array found = mask.count() == 0
                            ? Array::numbered({})
                            : Array::selection(Array::numbered(mask.shape()), mask.node(), false);
    shape_ = shape_of_mask(mask.shape(), found.count());
    values_ = reshape(found, shape_);
    kind_ = Kind::List;
    if (mask.count() > extent && count() > 0)
      reach_ = int64_t(slice(found, 0, count() - 1, 1).number()) + 1;
  }
}

int64_t Subscript::needed_extent(int64_t extent) const {
  if (kind_ != Kind::DeviceList) return std::max(extent, reach_);
  const int64_t bound = values_->index_bound();
  if (count() == 0 || (bound > 0 && bound <= extent)) return extent;
  // The wait is needed anyway, so a bad index is reported now and spoils nothing.
  return std::max(extent, learn_index_bound(*values_, kBadDeviceIndex));
}

void Subscript::check(int64_t extent, int position, int subscripts, const Shape& whole) const {
  if (reach_ > extent) throw IndexError(double(reach_), position, subscripts, extent, whole);
  if (extent == 0 && count() > 0) throw Error(kBadDeviceIndex.id, kBadDeviceIndex.message);
}

Array Subscript::positions(int64_t extent) const {
  if (kind_ == Kind::List) return *values_;
  if (kind_ == Kind::DeviceList) return count_from_zero(clamp_indices(*values_, extent));
  return {fusion::view(fusion::iota(reach_), fusion::Mapping{first_, {}}.add(count(), term(1))),
          shape_};
}

bool Subscript::needs_check(int64_t extent) const {
  return kind_ == Kind::DeviceList && !is_within_extent(*values_, extent);
}

Array Subscript::check_elements(const Array& elements, int64_t dim, int64_t extent) const {
  const Array is_bad = find_bad_indices(*values_, clamp_indices(*values_, extent));
  return require(elements, along(is_bad, dim), kBadDeviceIndex);
}

int64_t learn_index_bound(const Array& indices, const Fault& fault) {
  int64_t& largest = indices.node()->largest_index;
  if (largest == 0) {
    const Array last =
        reduce_all(Op::Maximum, checked_positions(indices, int64_t(kLargestIndex), fault));
    largest = last.item().as<int64_t>() + 1;
  }
  return largest;
}

Array checked_positions(const Array& indices, int64_t extent, const Fault& fault) {
  const Array clamped = clamp_indices(indices, extent), positions = count_from_zero(clamped);
  if (is_within_extent(indices, extent)) return positions;
  return require(positions, find_bad_indices(indices, clamped), fault);
}

}  // namespace gpulab
