#pragma once

#include "array/array.h"

namespace gpulab {

// `base` with values(k) at each positions(k), which are I64 from 0. Of repeats, the last wins.
fusion::Ref scatter_in_order(const Array& base, const Array& positions, const Array& values);

}  // namespace gpulab
