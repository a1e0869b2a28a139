#include "array/array.h"

#include "fusion/runtime.h"

namespace gpulab {

const fusion::Ref Array::kNoMask;

Array::Array() : node_(fusion::constant(DType::F64, {}, 0)) {}
Array::Array(double value)
    : node_(fusion::constant(DType::F64, Element::of(value))), shape_(1, 1) {}
Array::Array(fusion::Ref node, const Shape& shape) : node_(std::move(node)), shape_(shape) {}
Array::Array(const Array&) = default;
Array::Array(Array&&) noexcept = default;
Array& Array::operator=(const Array&) = default;
Array& Array::operator=(Array&&) noexcept = default;
Array::~Array() = default;

Array Array::upload(DType type, const Shape& shape, const void* host) {
  return {fusion::upload(type, shape.count(), host), shape};
}

Array Array::filled(DType type, const Shape& shape, Element value) {
  return {fusion::constant(type, value, shape.count()), shape};
}

Element Array::item() const {
  if (count() != 1) fail("", "expected a scalar, not a {} array", shape().text());
  Element value;
  download(value.words);
  return value;
}

std::optional<double> Array::known_number() const {
  if (!is_known_scalar() || node_->kind != fusion::Kind::Constant || is_complex(type()))
    return std::nullopt;
  return convert(node_->constant, type(), DType::F64).as<double>();
}

Array Array::with_index_bound(int64_t bound) const {
  Array bounded = *this;
  bounded.index_bound_ = bound;
  return bounded;
}

Array Array::known_distinct(bool distinct) const {
  Array known = *this;
  known.is_distinct_ = distinct;
  return known;
}

Array Array::selection(const Array& values, const fusion::Ref& mask, bool as_row) {
  Array selected(fusion::constant(values.type(), {}),
                 as_row ? Shape(1, values.count()) : Shape(values.count(), 1));
  selected.selection_ = std::make_shared<Selection>(Selection{values.node(), mask});
  auto& all = selections();
  if (all.size() == all.capacity()) {
    std::erase_if(all, [](auto& one) { return one.expired(); });
    all.reserve(2 * all.size());
  }
  all.push_back(selected.selection_);
  selected.is_distinct_ = values.is_distinct_;
  selected.index_bound_ = values.index_bound_;
  return selected;
}

void Array::compact() const {
  node_ = selection_->result();
  shape_ = shape_.is_row() ? Shape(1, node_->count) : Shape(node_->count, 1);
  selection_ = nullptr;
}

const fusion::Ref& Array::Selection::result() {
  if (mask) values = fusion::compact(values, mask);
  mask = {};
  return values;
}

std::vector<std::weak_ptr<Array::Selection>>& Array::selections() {
  static std::vector<std::weak_ptr<Selection>> all;
  return all;
}

void Array::finish_all() {
  const fusion::DeferredReports deferred_reports;
  for (const auto& selection : std::exchange(selections(), {})) {
    const std::shared_ptr<Selection> held = selection.lock();
    try {
      if (held) held->result();
    } catch (const Error&) {
      // Only what reads a spoiled selection is told of its fault.
      if (fusion::is_sound(held->mask) && fusion::is_sound(held->values)) throw;
    }
  }
  fusion::finish_all();
}

void check_fits(DType type, const Shape& shape) {
  fusion::Runtime& runtime = fusion::runtime();
  const size_t bytes = size_t(shape.count()) * size_of(type),
               total = runtime.device().info().total_memory;
  if (bytes <= total) return;
  throw OutOfMemory(
      fmt::format("out of memory on the device: {} bytes asked for, {} bytes held, of {} in all",
                  bytes, runtime.held_bytes(), total));
}

}  // namespace gpulab
