#pragma once

#include <octave/symtab.h>

namespace gpulab::binding {

// Gives every function of Octave, and of each package when it is loaded, that has no method yet one
// that runs it on the host, but for those that work on device arrays as they are.
void install_core_fallbacks(octave::symbol_table& symbols);

// Makes save and jsonencode write device values as host arrays.
void install_saving(octave::symbol_table& symbols);

}  // namespace gpulab::binding
