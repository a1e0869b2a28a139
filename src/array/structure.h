#pragma once

// Diagonal and permutation matrices, by Octave's rules. A function that returns an optional gives
// nothing where Octave converts its operands to full matrices.

#include "array/indexing.h"

namespace gpulab {

inline bool is_diagonal(const Array& a) { return a.structure() == Structure::Diagonal; }
inline bool is_permutation(const Array& a) { return a.structure() == Structure::Permutation; }
inline bool is_structured(const Array& a) { return a.structure() != Structure::Full; }

// These three are Full unless Settings::has_structured_matrices is set.
// `diagonal` has min(rows, columns) elements, at least one.
Array make_diagonal(const Array& diagonal, const Shape& shape);
Array make_identity(DType type, const Shape& shape);
// Row i has its 1 in column column_indices(i), which are I64 from 0.
Array make_permutation(const Array& column_indices);

// Leaves `a` itself unexpanded.
Array make_full(Array a);
// The main diagonal of any matrix, as a column.
Array extract_diagonal(const Array& a);
// `function` of the diagonal if `a` is a diagonal matrix, and otherwise of `a`.
Array map_diagonal(Array (*function)(const Array&), const Array& a);

// At least one operand of each of the following is structured.
Array transpose_structured(const Array& a, bool conjugate);
std::optional<Array> add_structured(const Array& a, const Array& b, bool subtract);
std::optional<Array> multiply_structured(const Array& a, const Array& b);
// divisor \ dividend, or dividend / divisor. A zero on the diagonal gives zeros.
std::optional<Array> divide_structured(const Array& dividend, const Array& divisor,
                                       bool is_left_division);
std::optional<Array> index_structured(const Array& a, Subscripts subscripts);
std::optional<Array> assign_structured(const Array& a, const Subscripts& subscripts,
                                       const Array& value);

}  // namespace gpulab
