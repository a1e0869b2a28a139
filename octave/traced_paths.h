#pragma once

// A traced function takes every branch, each under a mask, and joins what they assigned.

#include <octave/oct.h>

#include <map>

#include "array/array.h"

namespace gpulab::binding {

// A Bool scalar: where the code is running. Those known to the host are folded.
using Mask = gpulab::Array;
inline Mask known_mask(bool truth) { return Mask::scalar(DType::Bool, truth); }
inline bool is_always(const Mask& mask) { return mask.known_number() == 1; }
inline bool is_never(const Mask& mask) { return mask.known_number() == 0; }
Mask both(const Mask& a, const Mask& b);
Mask either(const Mask& a, const Mask& b);
Mask opposite(const Mask& a);

// Host values, or gpuArrays that may be traced. An undefined value marks a variable whose values
// on different paths could not be joined.
using Variables = std::map<std::string, octave_value>;
// The name of the hidden Bool that says where a variable has no value yet.
inline std::string unset_flag(const std::string& name) { return name + '?'; }
inline bool is_unset_flag(const std::string& name) { return name.ends_with('?'); }

struct Path {
  Mask mask;
  Variables variables;
};
// The masks must not overlap; that of `b` decides nothing.
Path joined(const Path& a, const Path& b);

// A scalar whose class depends on the path has one alternative for each class. The masks do not
// overlap.
struct Alternative {
  Mask mask;
  octave_value value;
};
using Alternatives = std::vector<Alternative>;
// Null for any other value.
const Alternatives* find_alternatives(const octave_value& value);
// Merges the alternatives of each class. The result is undefined if one is not a scalar number.
octave_value join_alternatives(const Alternatives& alternatives);

bool is_scalar_number(const octave_value& value);
bool is_same_value(const octave_value& a, const octave_value& b);
// The type that holds both scalars, if they are of one class.
std::optional<DType> joined_type(const octave_value& a, const octave_value& b);

}  // namespace gpulab::binding
