// What Octave's iterative solvers need beyond products and norms.

#include "array/products.h"
#include "array/reductions.h"
#include "functions/table.h"

namespace gpulab {
namespace {

// [y, h] = mgorth(x, v): modified Gram-Schmidt.
Values mgorth(Call& call) {
  call.expect(2);
  const Array basis = call.array(1);
  Array x = call.array(0);
  if (!is_float(x.type()) || !is_float(basis.type()) || !x.shape().is_column() ||
      basis.shape().rank() > 2 || basis.shape()[0] != x.count() || basis.count() == 0) {
    unsupported("mgorth: V is not a nonempty floating-point matrix with the rows of the column X");
  }
  std::vector<Array> weights;
  for (int64_t k = 0; k < basis.shape()[1]; ++k) {
    const Array direction = slice(basis, 1, k, 1);
    x = x - weights.emplace_back(reduce_all(Op::Add, conj(direction) * x)) * direction;
  }
  Call norm("norm", {x}, 1);
  const Array length = weights.emplace_back(function_table().find("norm")->body(norm)[0].array());
  return {x / where(length > 0, length, like(length, 1)), concatenate(1, weights)};
}

}  // namespace

void add_krylov_functions(Table& table) { table.method("mgorth", mgorth); }

}  // namespace gpulab
