#include "functions/value.h"

#include <strings.h>

#include <cmath>

#include "array/operators.h"
#include "array/views.h"
#include "functions/host_fallback.h"

namespace gpulab {
namespace {

[[noreturn]] void not_a(const Value& value, const char* kind) {
  unsupported("an argument ({}) is not {}", describe_value(value), kind);
}

int64_t whole(double number) {
  if (!(std::abs(number) < 0x1p62) || number != std::trunc(number)) not_a(number, "a whole number");
  return int64_t(number);
}

Array expand(const Range& range) {
  const Array all = steps(range.first, range.step, range.count);
  if (range.count < 2 || range.first + double(range.count - 1) * range.step == range.last)
    return all;
  return range.step > 0 ? apply(Op::Minimum, all, range.last) : apply(Op::Maximum, all, range.last);
}

}  // namespace

Value::Value(const Value&) = default;
Value::Value(Value&&) noexcept = default;
Value& Value::operator=(const Value&) = default;
Value& Value::operator=(Value&&) noexcept = default;
Value::~Value() = default;

Record& Record::add(std::string name, Value value) {
  names.push_back(std::move(name));
  values.push_back(std::move(value));
  return *this;
}

Values Foreign::field(const std::string&) const { return {}; }

Value Value::host_row(std::vector<double> numbers) {
  const auto owner = std::make_shared<std::vector<double>>(std::move(numbers));
  return HostArray{DType::F64, {1, int64_t(owner->size())}, owner->data(), owner};
}

Value Value::gathered(const Array& array) {
  const std::shared_ptr<std::byte[]> owner(
      new std::byte[size_t(array.count()) * size_of(array.type())]);
  array.download(owner.get());
  return HostArray{array.type(), array.shape(), owner.get(), owner};
}

bool Value::is_text(std::string_view text) const {
  const std::string* own = get<std::string>();
  return own && own->size() == text.size() &&
         strncasecmp(own->data(), text.data(), text.size()) == 0;
}

bool Value::is_placeholder() const {
  const HostArray* host = get<HostArray>();
  return host && host->shape.is_zero_by_zero();
}

DType Value::type() const {
  if (const Array* array = get<Array>()) return array->type();
  if (const HostArray* host = get<HostArray>()) return host->type;
  if (get<bool>()) return DType::Bool;
  if (!get<double>() && !get<Range>()) not_a(*this, "a numeric or logical array");
  return DType::F64;
}

Shape Value::shape() const {
  if (const Array* array = get<Array>()) return array->shape();
  if (const HostArray* host = get<HostArray>()) return host->shape;
  if (const Range* range = get<Range>()) return {1, range->count};
  if (!get<double>() && !get<bool>()) not_a(*this, "a numeric or logical array");
  return {1, 1};
}

Array Value::array() const {
  if (const Array* array = get<Array>()) return *array;
  if (const double* number = get<double>()) return *number;
  if (const bool* truth = get<bool>()) return Array::scalar(DType::Bool, *truth);
  if (const Range* range = get<Range>()) return range->count == 1 ? range->first : expand(*range);
  const HostArray* host = get<HostArray>();
  if (!host) not_a(*this, "a numeric or logical array");
  return Array::upload(host->type, host->shape, host->data);
}

const std::string& Value::text() const {
  if (!is_text()) not_a(*this, "a string");
  return *get<std::string>();
}

double Value::number() const {
  if (const double* number = get<double>()) return *number;
  if (!shape().is_scalar()) not_a(*this, "a scalar");
  return numbers()[0];
}

int64_t Value::integer() const { return whole(number()); }

std::vector<double> Value::numbers() const {
  if (is_complex(type())) not_a(*this, "real");
  if (const Array* array = get<Array>()) return gathered(*array).numbers();
  if (const double* number = get<double>()) return {*number};
  if (const bool* truth = get<bool>()) return {double(*truth)};
  std::vector<double> numbers(shape().count());
  if (const Range* range = get<Range>()) {
    for (size_t k = 0; k < numbers.size(); ++k) numbers[k] = range->first + double(k) * range->step;
    if (numbers.size() > 1) numbers.back() = range->last;
    return numbers;
  }
  const HostArray& host = *get<HostArray>();
  for (size_t k = 0; k < numbers.size(); ++k) {
    numbers[k] =
        convert(element_at(host.data, host.type, int64_t(k)), host.type, DType::F64).as<double>();
  }
  return numbers;
}

Small<int64_t> Value::integers() const {
  Small<int64_t> integers;
  for (const double number : numbers()) integers.push_back(whole(number));
  return integers;
}

Subscript Value::subscript(int position, int subscripts) const {
  if (const double* number = get<double>())
    return Subscript::from_range(*number, 1, 1, position, subscripts);
  if (const Range* range = get<Range>())
    return Subscript::from_range(range->first, range->step, range->count, position, subscripts);
  if (get<Colon>() || is_text(":")) return Subscript::colon();
  if (const Array* array = get<Array>())
    return Subscript::from_device(*array, position, subscripts);
  if (const bool* truth = get<bool>())
    return Subscript::from_host(DType::Bool, {1, 1}, truth, position, subscripts);
  const HostArray* host = get<HostArray>();
  if (!host) not_a(*this, "a numeric or logical subscript");
  return Subscript::from_host(host->type, host->shape, host->data, position, subscripts);
}

std::optional<DType> type_named(std::string_view name) {
  for (int type = 0; type <= int(DType::F64); ++type) {
    if (name == class_name(DType(type))) return DType(type);
  }
  return std::nullopt;
}

}  // namespace gpulab
