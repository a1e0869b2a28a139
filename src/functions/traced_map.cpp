#include "functions/traced_map.h"

#include <algorithm>

#include "array/views.h"

namespace gpulab {
namespace {

constexpr std::string_view kElementwise =
    " abs acos acosd acosh and asin asind asinh atan atan2 atan2d atand atanh bitand bitcmp bitor "
    "bitshift bitxor cast "
    "cbrt ceil complex conj cos cosd cosh deg2rad double eps eq erf erfc erfcinv erfcx erfinv exp "
    "expm1 fix floor gamma "
    "gammaln hypot idivide imag int16 int32 int64 int8 isfinite isfloat isinf isinteger islogical "
    "isnan isnumeric ldivide lgamma "
    "log1p logical minus mod ne not nthroot or plus pow2 rad2deg rdivide real reallog realpow "
    "realsqrt rem round "
    "sign sin sind single sinh tan tand tanh times uint16 uint32 uint64 uint8 uminus uplus xor ";
// For complex values these depend on whether the whole array has zero imaginary parts.
constexpr std::string_view kElementwiseIfReal =
    " angle arg ge gt iscomplex isreal le log log10 log2 lt power sqrt ";

bool is_listed(std::string_view list, std::string_view name) {
  return list.contains(fmt::format(" {} ", name));
}

bool has_complex_array(const Call& call) {
  return std::ranges::any_of(call.arguments(), [](const Value& value) {
    return value.on_device() && is_complex(value.type());
  });
}

}  // namespace

Array traced_element(fusion::Trace& trace, const Array& input, const Shape& shape) {
  return {trace.element_of(broadcast_to(input, shape).node()), {1, 1}};
}

std::vector<Array> traced_results(fusion::Trace& trace, std::vector<fusion::Ref> scalars,
                                  const Shape& shape, const volatile int32_t& interrupted) {
  if (shape.count() > 0) scalars = trace.run(scalars, interrupted);
  std::vector<Array> arrays;
  for (const fusion::Ref& node : scalars) {
    arrays.push_back(shape.count() == 0 ? Array::filled(node->type, shape, 0.0)
                     : node->count == 1 ? broadcast_to({node, {1, 1}}, shape)
                                        : Array(node, shape));
  }
  return arrays;
}

bool are_conformant(const Shape& a, const Shape& b) {
  for (int dim = 0; dim < std::max(a.rank(), b.rank()); ++dim) {
    if (a[dim] != b[dim] && a[dim] != 1 && b[dim] != 1) return false;
  }
  return true;
}

bool is_engine_failure(std::string_view id) {
  return id.starts_with("parallel:gpu:") ||
         is_listed(
             " gpulab:compile gpulab:cuda gpulab:internal gpulab:interrupted MATLAB:nomem "
             "Octave:bad-alloc Octave:out-of-memory ",
             id);
}

std::string describe_trace_error(std::string_view id, std::string_view message) {
  if (id == "gpulab:unsupported") return std::string(message);
  return fmt::format("tracing the function raised the error \"{}\"", message);
}

ColumnTracker::ColumnTracker(const Shape& a, const Shape& b)
    : passes_whole_arrays_(a == b || a.count() < 2 || b.count() < 2) {
  current_ = this;
}

bool ColumnTracker::is_column(const Value& value) {
  return has_columns() && value.on_device() &&
         current_->columns_.contains(value.array().node().get());
}

void ColumnTracker::add_input(const Array& element, const Shape& input_shape) {
  if (current_ && (current_->passes_whole_arrays_ ? input_shape.count() : input_shape[0]) != 1)
    current_->columns_.emplace(element.node().get(), element.node());
}

void ColumnTracker::check_call(const Call& call) {
  const auto column_count = std::ranges::count_if(call.arguments(), is_column);
  if (column_count == 0) return;
  const std::string_view name = call.name();
  const bool is_extreme = (name == "max" || name == "min") && call.size() == 2;
  const bool is_scaling =
      column_count == 1 && (name == "mtimes" || (name == "mrdivide" && is_column(call[0])) ||
                            (name == "mldivide" && !is_column(call[0])));
  if (is_scaling || is_listed(kElementwise, name)) return;
  if (!is_extreme && !is_listed(kElementwiseIfReal, name))
    unsupported("the function applies {}, which is not element-wise, to a column", name);
  if (has_complex_array(call)) unsupported("the function applies {} to a complex column", name);
}

void ColumnTracker::add_results(const Call& call, const Values& results) {
  if (std::ranges::none_of(call.arguments(), is_column)) return;
  for (const Value& result : results) {
    if (const Array* array = result.get<Array>())
      current_->columns_.emplace(array->node().get(), array->node());
  }
}

void ColumnTracker::check_subscript(const Value& subscript) {
  if (is_column(subscript)) unsupported("the function indexes a column, or indexes with one");
}

void ColumnTracker::check_branch() {
  if (has_columns()) unsupported("the function takes columns and has a branch or a long loop");
}

void ColumnTracker::check_result(const Value& result) {
  if (has_columns() && !is_column(result))
    unsupported("the function's result does not have the size of its arguments");
}

Values call_checked(const Function& function, Call& call) {
  if (!fusion::Trace::current()) return function.body(call);
  if (is_listed(" iscomplex isreal ", call.name()) && has_complex_array(call))
    unsupported("{} differs between the elements of a complex array", call.name());
  ColumnTracker::check_call(call);
  const Call original = call;
  Values results = function.body(call);
  ColumnTracker::add_results(original, results);
  return results;
}

}  // namespace gpulab
