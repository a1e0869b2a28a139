#pragma once

#include <cuda_runtime_api.h>

#include "backend/convolution.h"
#include "base/dtype.h"

namespace gpulab::cuda {

cudaError_t launch_convolution(DType type, DType weight_type, const Convolution& shape,
                               const void* source, const void* weights, void* out,
                               cudaStream_t stream);

}  // namespace gpulab::cuda
