#pragma once

// Sums and products for which a parallel order of operations is not accurate enough.

#include "array/array.h"

namespace gpulab {

// Along `dim`. A partial product of floating-point values overflows or underflows only where it
// does in a serial loop. For complex factors these wait, to learn whether they are really real; for
// a large array they wait to learn whether the plain algorithm has sufficed.
Array reduce_product(const Array& factors, int64_t dim);
Array scan_product(const Array& factors, int64_t dim);

// The sum of real or complex doubles along `dim`, as if computed with at least twice the precision.
Array sum_with_extra_precision(const Array& a, int64_t dim);

}  // namespace gpulab
