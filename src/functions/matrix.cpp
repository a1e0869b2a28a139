// Diagonals, triangles, and the Kronecker and cross products.

#include <algorithm>

#include "array/positions.h"
#include "array/structure.h"
#include "functions/table.h"

namespace gpulab {
namespace {

// Compares each element's diagonal, counted upward from the main one, with k.
Array diagonal_test(Op op, const Shape& shape, int64_t k) {
  // Counting from `first` costs nothing, unlike an addition.
  const auto counted_from = [&](int64_t first, int64_t dim) {
    first = std::clamp<int64_t>(first, 0, shape[0] + shape[1]);
    return along(slice(Array::numbered({first + shape[dim], 1}), 0, first, shape[dim]), dim);
  };
  return apply(op, counted_from(k, 0), counted_from(-k, 1));
}

Array matrix_argument(const Call& call, size_t k) {
  Array a = call.array(k);
  if (a.shape().rank() > 2)
    unsupported("{}: an argument has more than two dimensions", call.name());
  return a;
}

Array check_if_full(const Array& a) {
  if (!is_structured(a)) check_fits(a.type(), a.shape());
  return a;
}

Values eye(Call& call) {
  const DType type = call.take_created_type(DType::F64);
  call.expect(0, 2);
  if (call.size() == 1 && call[0].shape().count() > 2)
    unsupported("eye: the size vector has more than two elements");
  return {check_if_full(make_identity(type, call.sizes()))};
}

Array diagonal_of(const Array& a, int64_t k) {
  if (k == 0) return extract_diagonal(a);
  const int64_t rows = a.shape()[0], row = std::max<int64_t>(-k, 0),
                column = std::max<int64_t>(k, 0);
  const int64_t count = std::max<int64_t>(std::min(rows - row, a.shape()[1] - column), 0);
  return slice(as_column(a), 0, count > 0 ? row + column * rows : 0, count, rows + 1);
}

Values diag(Call& call) {
  call.expect(1, 2);
  const Array a = matrix_argument(call, 0);
  const int64_t k = call.size() == 2 ? call[1].integer() : 0;
  if (a.shape().is_zero_by_zero()) return {a};
  if (!a.shape().is_vector()) return {diagonal_of(a, k)};
  const int64_t n = a.count() + std::abs(k);
  if (k == 0 && n > 0) return {check_if_full(make_diagonal(a, {n, n}))};
  check_fits(a.type(), {n, n});
  const Array line = delayed(along(a, k < 0), k < 0, 0, n);
  return {where(diagonal_test(Op::Equal, {n, n}, k), line, like(a, 0))};
}

Function::Body triangle(bool upper) {
  return [=](Call& call) -> Values {
    call.expect(1, 2);
    const Array a = matrix_argument(call, 0), zero = like(a, 0);
    const int64_t k = call.size() == 2 ? call[1].integer() : 0;
    const Array above = diagonal_test(upper ? Op::LessEqual : Op::Less, a.shape(), k);
    return {upper ? where(above, a, zero) : where(above, zero, a)};
  };
}

Values trace(Call& call) {
  call.expect(1);
  const Array a = matrix_argument(call, 0);
  if (a.count() == 0) return {Array(0.0)};
  const Array line = diagonal_of(a, 0);
  return {a.shape().is_vector() ? line : reduce(Op::Add, floating(line), 0)};
}

bool is_square_diagonal(const Array& a) { return is_diagonal(a) && a.shape()[0] == a.shape()[1]; }

Values kron(Call& call) {
  call.expect(2, SIZE_MAX);
  Array product = floating(matrix_argument(call, 0));
  for (size_t k = 1; k < call.size(); ++k) {
    const Array b = floating(matrix_argument(call, k));
    if (is_square_diagonal(product) && is_square_diagonal(b)) {
      const Array diagonal = as_row(product.get_generator()) * b.get_generator();
      product = make_diagonal(diagonal, {diagonal.count(), diagonal.count()});
      continue;
    }
    const Shape outer({1, product.shape()[0], 1, product.shape()[1]}),
        inner({b.shape()[0], 1, b.shape()[1], 1});
    const Array pairs = reshape(product, outer) * reshape(b, inner);
    check_fits(pairs.type(), pairs.shape());
    product = reshape(pairs, {outer[1] * inner[0], outer[3] * inner[2]});
  }
  return {product};
}

Values cross(Call& call) {
  call.expect(2, 3);
  const Array x = call.array(0), y = call.array(1);
  const auto& extents = x.shape().extents();
  const int64_t dim = call.dimension(2, std::ranges::find(extents, 3) - extents.begin());
  if (x.shape() != y.shape() || x.shape()[dim] != 3)
    unsupported("cross: X and Y differ in size, or do not have 3 elements along DIM");
  return {rotated(x, dim, 2) * rotated(y, dim, 1) - rotated(x, dim, 1) * rotated(y, dim, 2)};
}

}  // namespace

void add_matrix_functions(Table& table) {
  table.creator("eye", eye);
  table.method("diag", diag);
  table.method("tril", triangle(false));
  table.method("triu", triangle(true));
  table.method("trace", trace);
  table.method("kron", kron);
  table.method("cross", cross);
}

}  // namespace gpulab
