#include "array/transforms.h"

#include <algorithm>

#include "array/math.h"
#include "array/reductions.h"
#include "array/views.h"
#include "fusion/runtime.h"

namespace gpulab {
namespace {

// By magnitude and then by angle: two stable sorts, the less significant key first.
Sorted sort_complex(const Array& a, int64_t dim, bool descending) {
  const Array major = ordering_size(a), minor = where(isnan(a), like(major, 0), ordering_angle(a));
  const Array first = sort(minor, dim, descending).positions;
  const Array order =
      take_along(first, sort(take_along(major, first, dim), dim, descending).positions, dim);
  return {take_along(a, order, dim), order};
}

// Swaps the first two of three extents.
Array swap_leading(const Array& a, int64_t first, int64_t second, const Shape& shape) {
  constexpr int64_t kOrder[] = {1, 0, 2};
  return reshape(permute(reshape(a, Shape({first, second, a.count() / (first * second)})), kOrder),
                 shape);
}

// One dimension after another. The inverse begins where the forward transform ends, so that the two
// can share a kernel.
fusion::Ref fused_fft(const Array& x, std::span<const Lines> passes, bool inverse) {
  fusion::Ref y = fusion::cast(x.node(), complex_type(x.type()));
  for (size_t k = 0; k < passes.size(); ++k)
    y = fusion::fourier(y, passes[inverse ? passes.size() - 1 - k : k], inverse);
  return y;
}

fusion::Ref library_fft(const Array& x, std::span<const Lines> passes, bool inverse) {
  // The libraries save half the work for real lines only if they are contiguous, and cuFFT takes
  // more passes over long lines if they are not.
  constexpr size_t kMostStridedBytes = 8192;
  if (const Lines lines = passes[0];
      passes.size() == 1 && lines.inner > 1 &&
      (!is_complex(x.type()) ||
       (fusion::on_gpu() && size_t(lines.length) * size_of(x.type()) > kMostStridedBytes))) {
    const Lines turned[] = {{1, lines.length, lines.count()}};
    const Array y(
        library_fft(swap_leading(x, lines.inner, lines.length, x.shape()), turned, inverse),
        x.shape());
    return swap_leading(y, lines.length, lines.inner, x.shape()).node();
  }
  Small<int64_t> extents;
  for (const Lines& lines : passes) extents.push_back(lines.length);
  const fusion::ResultType result[] = {{complex_type(x.type()), x.count()}};
  const auto routine = [extents, inverse, type = x.type(), inner = passes.front().inner,
                        outer = passes.back().outer](auto in, auto out) {
    fusion::runtime().transforms().fft(type, inverse, inner, span_of(extents), outer, in[0],
                                       out[0]);
  };
  return fusion::call("fft", {&x.node(), 1}, result, routine)[0];
}

}  // namespace

Array fft(const Array& a, int64_t first_dim, int rank, bool inverse) {
  const Array x = floating(a);
  const Shape& shape = x.shape();
  const DType type = complex_type(x.type());
  Small<Lines> passes;
  int64_t points = 1;
  for (int64_t dim = first_dim; dim < first_dim + rank; ++dim) {
    if (shape[dim] != 1) passes.push_back(shape.lines(dim));
    points *= shape[dim];
  }
  if (shape.count() == 0 || points == 1) return cast(x, type);
  const bool fuses = std::ranges::all_of(passes, fusion::can_fuse_fourier);
  const Array y((fuses ? fused_fft : library_fft)(x, span_of(passes), inverse), shape);
  if (!inverse) return y;
  // For a power of two the reciprocal is exact, and multiplying is much cheaper.
  return (points & (points - 1)) == 0 ? y * (1.0 / double(points)) : y / double(points);
}

Sorted sort(const Array& a, int64_t dim, bool descending) {
  const Shape& shape = a.shape();
  const Lines lines = shape.lines(dim);
  if (shape.count() == 0 || lines.length == 1) return {a, Array::filled(DType::I64, shape, 0.0)};
  if (is_complex(a.type())) return sort_complex(a, dim, descending);
  const DType type = a.type();
  const Array keys = swap_leading(a, lines.inner, lines.length, shape);
  const fusion::ResultType results[] = {{type, shape.count()}, {DType::I64, shape.count()}};
  const auto routine = [=](auto in, auto out) {
    fusion::runtime().transforms().sort(type, descending, lines.length, lines.count(), in[0],
                                        out[0], static_cast<int64_t*>(out[1]));
  };
  const auto sorted = fusion::call("sort", {&keys.node(), 1}, results, routine);
  const auto restored = [&](size_t k) {
    return swap_leading({sorted[k], shape}, lines.length, lines.inner, shape);
  };
  return {restored(0), restored(1)};
}

}  // namespace gpulab
