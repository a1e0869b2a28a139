#pragma once

#include "backend/cuda/codegen.h"
#include "backend/device.h"

namespace gpulab::cuda {

// No reduction with several pieces to a line has more blocks than this across its lines.
inline constexpr int64_t kMaxSplitBlocks = 2048;

struct LaunchPlan {
  Geometry geometry = {};
  int64_t blocks = 0;  // for a reduction, times geometry.pieces
  size_t shared_bytes = 0;
};

LaunchPlan plan_launch(const GeneratedKernel& code, const ir::Arguments& arguments,
                       const DeviceInfo& device);

// Fills `parameter` as GeneratedKernel describes.
void pack_parameter(const GeneratedKernel& code, const Geometry& geometry,
                    const ir::Arguments& arguments, std::vector<uint64_t>& parameter);

}  // namespace gpulab::cuda
