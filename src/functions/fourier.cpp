// Fourier transforms.

#include "array/math.h"
#include "array/transforms.h"
#include "array/views.h"
#include "functions/table.h"

namespace gpulab {
namespace {

// Cuts `a`, or pads it with zeros, to the length that argument k gives along `dim`.
Array resized(const Array& a, const Call& call, size_t k, int64_t dim) {
  if (!call.has(k)) return a;
  const int64_t length = call[k].integer();
  if (length < 0) fail("", "{}: number of points must be greater than zero", call.name());
  return length <= a.shape()[dim] ? slice(a, dim, 0, length)
                                  : window(a, a.shape().with(dim, length), {});
}

// With 'symmetric' only the first half is read, and the rest is taken to mirror it.
Array transform(const Array& a, int64_t dim, int rank, bool inverse, bool symmetric) {
  if (!symmetric) return fft(a, dim, rank, inverse);
  int64_t halved = dim;
  while (halved + 1 < dim + rank && a.shape()[halved] == 1) ++halved;
  const Array x = floating(a), k = cast(coordinates(a.shape(), halved), DType::F64),
              middle = double(a.shape()[halved]) / 2;
  const Array half = where(k > middle, like(x, 0), where((k == 0) | (k == middle), x, x + x));
  return real(fft(half, dim, rank, true));
}

bool take_symmetry(Call& call, bool inverse) {
  return inverse && !call.take_flag("nonsymmetric") && call.take_flag("symmetric");
}

Function::Body fft1(bool inverse) {
  return [=](Call& call) -> Values {
    const bool symmetric = take_symmetry(call, inverse);
    call.expect(1, 3);
    const Array a = call.array(0);
    const int64_t dim = call.dimension(2, a.shape().first_non_singleton());
    if (dim >= a.shape().rank())
      fail("", "{}: DIM must be a valid dimension along which to perform FFT", call.name());
    return {transform(resized(a, call, 1, dim), dim, 1, inverse, symmetric)};
  };
}

Function::Body fft2(bool inverse) {
  return [=](Call& call) -> Values {
    const bool symmetric = take_symmetry(call, inverse);
    call.expect(1, 3);
    const Array a = resized(resized(call.array(0), call, 1, 0), call, 2, 1);
    if (call.size() > 1 && (a.count() == 0 || call[0].shape().count() == 0))
      unsupported("{}: M or N is given, and the input or the result is empty", call.name());
    return {transform(a, 0, 2, inverse, symmetric)};
  };
}

Function::Body fftn(bool inverse) {
  return [=](Call& call) -> Values {
    const bool symmetric = take_symmetry(call, inverse);
    call.expect(1, 2);
    Array a = call.array(0);
    if (call.size() == 2) {
      if (call[1].shape().count() != a.shape().rank())
        fail("", "{}: SIZE must be a vector of length dim", call.name());
      a = window(a, call.sizes(1), {});
    }
    return {transform(a, 0, a.shape().rank(), inverse, symmetric)};
  };
}

}  // namespace

void add_fourier_functions(Table& table) {
  table.method("fft", fft1(false));
  table.method("ifft", fft1(true));
  table.method("fft2", fft2(false));
  table.method("ifft2", fft2(true));
  table.method("fftn", fftn(false));
  table.method("ifftn", fftn(true));
}

}  // namespace gpulab
