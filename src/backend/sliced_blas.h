#pragma once

#include <functional>
#include <memory>

#include "backend/blas.h"

namespace gpulab {

// Divides each level-3 call into calls to `blas` of at most `get_limit(type)` multiply-adds, so
// that no kernel exceeds a display watchdog's timeout. A slice has at least 128 rows or columns.
std::unique_ptr<Blas> make_sliced_blas(std::unique_ptr<Blas> blas,
                                       std::function<double(DType)> get_limit);

}  // namespace gpulab
