#pragma once

// Where a function comes from: Octave itself, an installed package, or the user.

#include <octave/oct.h>

#include "functions/call.h"

namespace gpulab::binding {

enum class Origin { Core, Package, User };

// A package whose DESCRIPTION mentions gpulab is written for device arrays, and counts as user
// code.
Origin get_origin(const std::string& directory);
Origin get_origin(const octave_function& function);

// Records that a package has a function with the same name as one in the function table.
void register_replacement(const std::string& name);
// Throws Unsupported if such a function is on the load path and may give another result than the
// device version for this call.
void reject_if_replaced(const Call& call);

}  // namespace gpulab::binding
