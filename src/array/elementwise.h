#pragma once

// Element-wise building blocks: implicit expansion, but none of Octave's class rules.

#include "array/array.h"

namespace gpulab {

using fusion::Fault;

// The operands must have the types that `op` takes. `operation` is for the error about shapes.
Array apply(Op op, const Array& a);
Array apply(Op op, const Array& a, const Array& b, const char* operation = "operator");
Array apply(Op op, const Array& a, const Array& b, const Array& c, const char* operation);
// The two choices have one type, and the condition is Bool.
Array where(const Array& condition, const Array& if_true, const Array& if_false);

// Rounds and saturates. Complex to real drops the imaginary part; to Bool, NaN is true.
Array cast(const Array& a, DType type);

// `value`, with `fault` and NaN, or 0 for an integer type, where `bad` is true. `fault` must be
// static.
Array require(const Array& value, const Array& bad, const Fault& fault);
// A lasting Fault for a message that is built at run time. Use for a bounded set of messages.
const Fault& fault_saying(const char* id, const std::string& message);

// A scalar of the same type as `a`.
inline Array like(const Array& a, double value) { return Array::scalar(a.type(), value); }

}  // namespace gpulab
