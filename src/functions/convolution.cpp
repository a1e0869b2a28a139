// Convolution, and evaluating polynomials.

#include <algorithm>
#include <cmath>

#include "array/math.h"
#include "array/products.h"
#include "array/reductions.h"
#include "array/views.h"
#include "functions/table.h"

namespace gpulab {
namespace {

ConvolutionPart take_part(Call& call, ConvolutionPart usual = ConvolutionPart::Full) {
  if (call.take_flag("same")) return ConvolutionPart::Same;
  if (call.take_flag("valid")) return ConvolutionPart::Valid;
  return call.take_flag("full") ? ConvolutionPart::Full : usual;
}

// Zeros that the host can place need no test on the device, nor a read.
SkippedWeights zeros_of(const Value& weights, bool reversed = false) {
  const HostArray* host = weights.get<HostArray>();
  if (!host || is_complex(host->type)) return {true};
  SkippedWeights zeros;
  const int64_t count = host->shape.count();
  for (int64_t k = 0; k < count; ++k) {
    const double weight =
        convert(element_at(host->data, host->type, k), host->type, DType::F64).as<double>();
    if (float(weight) != 0) continue;
    // Whether a tiny weight is zero depends on the class of the result.
    if (weight != 0 || count > 32) return {true};
    zeros = {true, zeros.known | 1u << (reversed ? count - 1 - k : k)};
  }
  return zeros;
}

// Octave gives [] for empty arguments.
Array convolved(const Array& a, const Array& kernel, ConvolutionPart part, SkippedWeights skipped) {
  const Array y = convolve(a, kernel, part, skipped);
  return kernel.count() == 0 || a.count() == 0 ? Array::filled(y.type(), {}, 0.0) : y;
}

Values convn(Call& call) {
  const ConvolutionPart part = take_part(call);
  call.expect(2);
  return {convolved(call.array(0), call.array(1), part, zeros_of(call[1]))};
}

Values conv2(Call& call) {
  const ConvolutionPart part = take_part(call);
  call.expect(2, 3);
  for (const Value& value : call.arguments()) {
    if (value.shape().rank() > 2) fail("", "conv2: A and B must be 1-D vectors or 2-D matrices");
  }
  if (call.size() == 2) return {convolved(call.array(0), call.array(1), part, zeros_of(call[1]))};
  if (!call[0].shape().is_vector() || !call[1].shape().is_vector())
    fail("", "conv2: both E and F must be vectors");
  const Array down = convolve(call.array(2), as_column(call.array(0)), part, zeros_of(call[0]));
  return {convolved(down, as_row(call.array(1)), part, zeros_of(call[1]))};
}

// Waits for a device value.
bool is_all_finite(const Value& value) {
  if (value.on_device() || is_complex(value.type())) return is_true(isfinite(value.array()));
  return std::ranges::all_of(value.numbers(), [](double x) { return std::isfinite(x); });
}

Values conv(Call& call) {
  const ConvolutionPart part = take_part(call);
  call.expect(2);
  const Shape a = call[0].shape(), b = call[1].shape();
  if (!a.is_vector() || !b.is_vector()) fail("", "conv: both arguments A and B must be vectors");
  // The full product is symmetric, so a much shorter A can be the kernel, unless it has an Inf or
  // NaN for the zeros of B to hide.
  const bool is_b_longer = part == ConvolutionPart::Full && a.count() <= b.count();
  const size_t signal = is_b_longer && b.count() > 2 * a.count() && is_all_finite(call[0]),
               kernel = 1 - signal;
  const Array y = convolved(as_column(call.array(signal)), as_column(call.array(kernel)), part,
                            signal == 0 ? zeros_of(call[kernel]) : SkippedWeights());
  return {(is_b_longer ? b : a).is_row() ? transpose(y) : y};
}

Values filter2(Call& call) {
  const ConvolutionPart part = take_part(call, ConvolutionPart::Same);
  call.expect(2);
  if (call[0].shape().rank() > 2 || call[1].shape().rank() > 2)
    unsupported("filter2: B or X has more than two dimensions");
  return {convolved(call.array(1), flip(flip(call.array(0), 0), 1), part, zeros_of(call[0], true))};
}

Values polyval(Call& call) {
  call.expect(2, 4);
  const Shape given = call[0].shape();
  const DType own = call[0].type();
  Array x = call.array(1);
  if (call.results() > 1 || !is_float(own) || !is_float(x.type()) ||
      (!given.is_vector() && given.count() > 0)) {
    unsupported("polyval: DY is requested, P is not a vector, or P or X is not floating-point");
  }
  const DType type = common_type(real_type(own), real_type(x.type()));
  if (given.count() == 0) return {Array::filled(type, x.shape(), 0.0)};
  if (call.size() == 4) {
    const Array mu = as_column(call.array(3));
    if (mu.count() < 2) fail("", "polyval: MU must have two elements");
    x = (x - slice(mu, 0, 0, 1)) / slice(mu, 0, 1, 1);
  }
  // Coefficients from the host become the kernel's arguments, with nothing to upload.
  const HostArray* host = call[0].get<HostArray>();
  const Array p = host ? Array() : as_column(call.array(0));
  const auto coefficient = [&](int64_t k) {
    return host ? Array::filled(own, {1, 1}, element_at(host->data, own, k)) : slice(p, 0, k, 1);
  };
  Array y = coefficient(0);
  for (int64_t k = 1; k < given.count(); ++k) y = y * x + coefficient(k);
  return {broadcast_to(cast(y, common_type(y.type(), type)), x.shape())};
}

}  // namespace

void add_convolution_functions(Table& table) {
  table.method("conv", conv);
  table.method("conv2", conv2);
  table.method("convn", convn);
  table.method("filter2", filter2);
  table.method("polyval", polyval);
}

}  // namespace gpulab
