#pragma once

// The engine's primitives. They check nothing but their own invariants: meaning, shapes and
// conversions belong to the array layer. Results with no elements are constants.

#include <optional>

#include "fusion/node.h"

namespace gpulab::fusion {

Ref constant(DType type, Element value, int64_t count = 1);
Ref iota(int64_t count);
Ref upload(DType type, int64_t count, const void* host);
// Runs what the value needs, and raises a fault that spoiled it, unless that has been reported.
void download(const Ref& value, void* host);
// The value's memory on the device. Later work on the main queue sees it complete.
const void* device_data(const Ref& value);
// False if a fault is known to have spoiled the value, or the device has been reset.
bool is_sound(const Ref& value);
// Runs all that is pending and held, and waits for it.
void finish_all();

// Operands have `count` elements, or are uniform.
Ref map(Op op, int64_t count, const Ref& a, const Ref& b = {}, const Ref& c = {});
Ref cast(const Ref& value, DType type);
// Elements where `bad` is true become NaN, or 0 for an integer type. `fault` must outlive the
// result.
Ref require(const Ref& value, const Ref& bad, const Fault& fault);

Ref view(const Ref& source, const Mapping& mapping);
Ref overlay(const Ref& base, const Ref& top, const Window& window);
Ref stencil(const Ref& source, const Ref& weights, const StencilShape& shape);
// The same value, with the advice not to compute it within its readers.
Ref stored_first(Ref value);
// `index` is I64, from 0, and in range.
Ref gather(const Ref& source, const Ref& index);

// With Add, Multiply, Minimum, Maximum, And, Or or WrappingAdd.
Ref reduce(Op op, const Ref& source, const Lines& lines);
Ref scan(Op op, const Ref& source, const Lines& lines);
// The position in each line, from 0, of its first Minimum or Maximum. Lines are not empty.
// Complex values are ordered by magnitude and then by angle.
Ref arg_reduce(Op op, const Ref& source, const Lines& lines);
// The unscaled Fourier transform of complex lines, for which can_fuse_fourier must hold. As in
// Octave, real data gives an exactly conjugate-symmetric result, whose inverse is exactly real.
Ref fourier(const Ref& source, const Lines& lines, bool inverse);
bool can_fuse_fourier(const Lines& lines);

// `region` has no wraps and no repeats.
Ref assign(const Ref& base, const Mapping& region, const Ref& value);
// `base` followed by `value`, `count` elements in all. The result has spare capacity, so that
// repeated calls take amortized time in proportion to the appended elements.
Ref extend(const Ref& base, int64_t count, const Ref& value);
// Negative indices are skipped. Of different values for one index, any may win.
Ref scatter(const Ref& base, const Ref& index, const Ref& value);
// The same, but the last value for an index wins. For the CPU only.
Ref scatter_in_order(const Ref& base, const Ref& index, const Ref& value);
// For I64, with Maximum (of values from 0 up) or WrappingAdd. The indices are all of one size.
struct IndexedValue {
  Ref index, value;
};
Ref accumulate(Op op, const Ref& base, std::initializer_list<IndexedValue> terms);
// The values at which the mask is true. This waits to learn how many they are.
Ref compact(const Ref& values, const Ref& mask);
// `whole` describes the result; each piece is inner x something x outer.
Ref concat(DType type, const Lines& whole, std::span<const Ref> pieces);

struct ResultType {
  DType type;
  int64_t count;
};
// Neither inputs nor results may be empty.
Small<Ref> call(const char* name, std::span<const Ref> inputs, std::span<const ResultType> results,
                Routine routine);

// If `value` is a pending view: its source and mapping. Otherwise itself, contiguous.
std::pair<Ref, Mapping> peel_view(const Ref& value);
// The operand, if `value` is that unary operation, still pending.
std::optional<Ref> peel(Op op, const Ref& value);

}  // namespace gpulab::fusion
