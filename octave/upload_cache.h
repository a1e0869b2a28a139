#pragma once

// Device copies of the host matrices that operators have used, so that `A * g` in a loop uploads A
// once. An entry holds a reference to its host value, so Octave copies that before any change to
// it.

#include <octave/oct.h>
#include <octave/ov-typeinfo.h>

namespace gpulab::binding {

// The device copy of `operand`, if it is a host matrix that outlives the running expression.
// Otherwise `operand` itself.
octave_value get_cached_upload(const octave_base_value& operand);

// Drops the entries whose host value nothing else holds, and those that have long been unused.
// Operators and functions call it, which is also the clock for the latter.
void evict_stale_uploads();

// Adds the operators for A' * g and g * A', which Octave would otherwise give a new transpose each
// time. Also evicts when the device is out of memory, and while Octave waits at its prompt.
void install_upload_cache(octave::type_info& types);

}  // namespace gpulab::binding
