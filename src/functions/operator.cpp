// The functions behind the operators.

#include "array/math.h"
#include "array/products.h"
#include "array/structure.h"
#include "array/views.h"
#include "functions/table.h"

namespace gpulab {
namespace {

using A = const Array&;

template <bool Subtracts>
Array add_matrices(A a, A b) {
  if (is_diagonal(a)) {
    if (std::optional<Array> sum = add_structured(a, b, Subtracts)) return *sum;
  }
  return Subtracts ? a - b : a + b;
}

}  // namespace

void add_operator_functions(Table& table) {
  table.chained("plus", add_matrices<false>);
  table.binary("minus", add_matrices<true>);
  table.chained("times", [](A a, A b) { return a * b; });
  table.binary("rdivide", [](A a, A b) { return a / b; });
  table.binary("ldivide", [](A a, A b) { return b / a; });
  table.binary("power", power);
  table.chained("mtimes", mtimes);
  table.binary("eq", [](A a, A b) { return a == b; });
  table.binary("ne", [](A a, A b) { return a != b; });
  table.binary("lt", [](A a, A b) { return a < b; });
  table.binary("le", [](A a, A b) { return a <= b; });
  table.binary("gt", [](A a, A b) { return a > b; });
  table.binary("ge", [](A a, A b) { return a >= b; });
  table.chained("and", [](A a, A b) { return a & b; });
  table.chained("or", [](A a, A b) { return a | b; });
  table.chained("xor", [](A a, A b) { return a ^ b; });
  table.unary("not", [](A a) { return !a; });
  table.unary("uminus", [](A a) { return map_diagonal([](A x) { return -x; }, a); });
  table.unary("uplus", numeric);
  table.unary("transpose", [](A a) { return transpose_matrix(a, false); });
  table.unary("ctranspose", ctranspose);
}

}  // namespace gpulab
