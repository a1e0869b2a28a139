#include "functions/call.h"

#include <algorithm>

#include "array/views.h"
#include "functions/host_fallback.h"

namespace gpulab {

const Value& Call::operator[](size_t k) const {
  if (k >= size()) unsupported("Invalid call to {}: argument {} is missing", name_, k + 1);
  return arguments_[k];
}

void Call::expect(size_t fewest, size_t most) const {
  if (size() < fewest) unsupported("Invalid call to {}: argument {} is missing", name_, size() + 1);
  if (size() > most) {
    unsupported("Invalid call to {}: the device version does not take the argument {}", name_,
                describe_value(arguments_[most]));
  }
}

bool Call::take_flag(std::string_view flag) {
  return std::erase_if(arguments_, [&](const Value& value) { return value.is_text(flag); }) > 0;
}

std::optional<Value> Call::take_option(std::string_view name) {
  const auto found =
      std::ranges::find_if(arguments_, [&](const Value& value) { return value.is_text(name); });
  if (arguments_.end() - found < 2) return std::nullopt;
  Value value = found[1];
  arguments_.erase(found, found + 2);
  return value;
}

std::optional<DType> Call::take_class() {
  if (arguments_.empty() || !arguments_.back().is_text()) return std::nullopt;
  const std::optional<DType> type = type_named(arguments_.back().text());
  if (type) arguments_.pop_back();
  return type;
}

DType Call::take_created_type(DType otherwise) {
  take_flag("gpuArray");
  const std::optional<Value> model = take_option("like");
  return model ? model->type() : take_class().value_or(otherwise);
}

Value Call::pop() {
  Value last = (*this)[size() - 1];
  arguments_.pop_back();
  return last;
}

int64_t Call::dimension(size_t k, int64_t otherwise) const {
  if (k >= size()) return otherwise;
  const int64_t dim = arguments_[k].integer();
  if (dim < 1) fail("", "{}: DIM must be a valid dimension", name_);
  return dim - 1;
}

Shape Call::sizes(size_t first) const {
  if (first + 1 == size()) {
    const Small<int64_t> extents = arguments_[first].integers();
    if (extents.empty() || !arguments_[first].shape().is_vector())
      unsupported("{}: the size argument ({}) is not a scalar or a vector", name_,
                  describe_value(arguments_[first]));
    return extents.size() == 1 ? Shape(extents[0], extents[0]) : Shape(extents);
  }
  Small<int64_t> extents;
  for (size_t k = first; k < size(); ++k) extents.push_back(has(k) ? arguments_[k].integer() : 0);
  return Shape(extents);
}

Along along_one_dimension(const Call& call, size_t dim_at) {
  call.expect(1, dim_at + 1);
  const Array array = call.array(0);
  return {array, call.dimension(dim_at, array.shape().first_non_singleton())};
}

Along along_dimension(Call& call, size_t dim_at) {
  if (call.take_flag("all")) {
    call.expect(1, dim_at);
    return {as_column(call.array(0)), 0};
  }
  if (call.size() != dim_at + 1 || call[dim_at].shape().count() < 2)
    return along_one_dimension(call, dim_at);
  Small<int64_t> merged = call[dim_at].integers();
  std::ranges::sort(merged);
  // MATLAB refuses these, and Octave goes by the first element.
  if (merged[0] < 1 || std::ranges::adjacent_find(merged) != merged.end() ||
      !call[dim_at].shape().is_vector())
    unsupported("{}: DIM is not a vector of different valid dimensions", call.name());
  const Array array = call.array(0);
  const int64_t first = merged[0] - 1;
  Shape shape = array.shape().with(first, 1);
  Small<int64_t> order;
  for (int64_t dim = 0; dim < array.shape().rank(); ++dim) {
    if (!std::ranges::binary_search(merged, dim + 1)) order.push_back(dim);
    if (dim != first) continue;
    int64_t length = 1;
    for (const int64_t each : merged) {
      order.push_back(each - 1);
      length *= array.shape()[each - 1];
      shape = shape.with(each - 1, 1);
    }
    shape = shape.with(first, length);
  }
  return {reshape(permute(array, span_of(order)), shape), first};
}

int64_t first_long_dimension(const Shape& shape) {
  const auto& extents = shape.extents();
  return (std::ranges::find_if(extents, [](int64_t n) { return n > 1; }) - extents.begin()) %
         shape.rank();
}

}  // namespace gpulab
