#pragma once

// Plain loops for the CPU back end, where a function's parallel form does many times their work.

#include "array/array.h"

namespace gpulab {

// Small arrays take the parallel form on the CPU too, which keeps it tested without a GPU.
bool suits_serial_loop(const Array& a);

// y(k) = x(k) - denominator[1] * y(k - 1) - denominator[2] * y(k - 2) ... along `dim`, for real or
// complex doubles.
Array serial_recursion(const Array& x, const std::vector<double>& denominator, int64_t dim);
// As sum_by_bin, with `indices` that are doubles from 1 to `count`. Rounding errors of doubles are
// summed too, and added at the end.
Array serial_sum_by_bin(const Array& indices, const Array& values, int64_t count);

}  // namespace gpulab
