#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "backend/convolution.h"
#include "base/dtype.h"

namespace gpulab {

class Device;

// Library routines on dense device arrays, run on the device's main queue without waiting for it.
// Inputs are never changed, and no array is empty.
class Transforms {
 public:
  virtual ~Transforms() = default;

  // The unscaled transform over the dimensions `extents` (any number, fastest first) of an
  // inner x extents... x outer array. `type` is that of `in`, real or complex; `out` is complex.
  // As in Octave, the transform of data whose imaginary parts are all zero is exactly
  // conjugate-symmetric, and the inverse of exactly symmetric data has imaginary parts of zero.
  virtual void fft(DType type, bool inverse, int64_t inner, std::span<const int64_t> extents,
                   int64_t outer, const void* in, void* out) = 0;

  // Sorts `count` contiguous lines of `length` real values, stably. NaN is the largest value and
  // -0 equals 0. `positions` count from 0 in each line. Either output may be null.
  virtual void sort(DType type, bool descending, int64_t length, int64_t count, const void* in,
                    void* sorted, int64_t* positions) = 0;

  // For floating-point types of one precision. Only on a GPU may the source be complex, and only
  // with such a source the weights.
  virtual void convolve(DType type, DType weight_type, const Convolution& shape, const void* source,
                        const void* weights, void* out) = 0;
};

// In the CMake target gpulab_transforms. The result must not outlive the device.
std::unique_ptr<Transforms> make_transforms(Device& device);

}  // namespace gpulab
