#pragma once

// Turns a kernel into CUDA source. Needs no GPU and no CUDA header.

#include <string>
#include <vector>

#include "backend/cuda/tuning.h"

namespace gpulab::cuda {

inline constexpr const char* kKernelEntry = "fused";
inline constexpr size_t kMaxParameterBytes = 4096;

// Where one 64-bit word of a kernel's parameter comes from in ir::Arguments.
struct Word {
  enum Source : uint8_t {
    Pointer,
    ScalarLow,
    ScalarHigh,
    Stride,
    Wrap,
    Jump,
    Begin,
    Size,
    InteriorBegin,
    InteriorSize
  };
  Source source;
  uint32_t index;
  bool operator==(const Word&) const = default;
};

// The kernel's parameter is a Geometry, a Divisor for each of `divided_axes`, then `words`. If that
// passes kMaxParameterBytes, the parameter is a pointer to it.
struct GeneratedKernel : Tuning {
  std::string source;
  std::vector<int> divided_axes;
  std::vector<Word> words;
  int tile_height = kTileSide;
  DType transformed = {};  // the type of its transforms
  bool wide = false;
  bool in_order = false;    // for a scan, whether its operation is not associative
  size_t totals_bytes = 0;  // exact for one total, otherwise an upper bound

  size_t parameter_bytes() const {
    return sizeof(Geometry) + divided_axes.size() * sizeof(Divisor) + words.size() * 8;
  }
};

GeneratedKernel generate(const ir::Kernel& kernel);

}  // namespace gpulab::cuda
