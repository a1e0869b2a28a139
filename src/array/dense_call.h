#pragma once

// What the linear algebra on arrays is built from.

#include <functional>
#include <initializer_list>
#include <vector>

#include "array/array.h"
#include "dense/lane.h"
#include "dense/solver.h"

namespace gpulab {

struct MatrixType {
  DType type;
  int64_t rows;
  int64_t columns;
};

// `views` are the inputs and then the results.
using DenseRoutine = std::function<void(dense::Solver& solver, std::span<const MatrixView> views)>;

// Runs `routine` now, since warnings and errors that depend on the values belong to the call. No
// input is empty, nor is the first result.
std::vector<Array> dense_call(const char* name, std::initializer_list<Array> inputs,
                              std::initializer_list<MatrixType> results,
                              const DenseRoutine& routine);

// A two-dimensional operand, with logical values as double. Anything else is Unsupported.
Array float_matrix(const Array& a, const char* function);
Array square_matrix(const Array& a, const char* function);
// Waits for the array, which is not empty.
MatrixSummary summarize(const Array& a);

}  // namespace gpulab
