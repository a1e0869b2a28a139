#pragma once

// Octave's diagonal and permutation matrices, to and from the device in O(n).

#include <octave/oct.h>
#include <octave/symtab.h>

#include "array/array.h"

namespace gpulab::binding {

inline bool is_host_structured(const octave_value& value) {
  return (value.is_diag_matrix() || value.is_perm_matrix()) && value.numel() > 1;
}
gpulab::Array upload_structured(const octave_value& value);
octave_value download_structured(const gpulab::Array& array);

// Makes the device's functions, gpuArray among them, follow Octave's rules for these types.
void install_structured_matrices(octave::symbol_table& symbols);

}  // namespace gpulab::binding
