// Linear systems, factorisations and functions of matrices.

#include "array/decompositions.h"
#include "array/math.h"
#include "array/narrowing.h"
#include "array/solving.h"
#include "array/structure.h"
#include "array/views.h"
#include "functions/host_compatibility.h"
#include "functions/table.h"
#include "fusion/runtime.h"

namespace gpulab {
namespace {

// The one matrix argument, once the options have been taken.
Array matrix_argument(const Call& call, int most_results) {
  call.expect(1);
  if (call.results() > most_results)
    unsupported("{}: the device version does not give {} outputs", call.name(), call.results());
  return call.array(0);
}

struct Economy {
  Array matrix;
  bool asked;
  bool by_zero;  // f(A, 0), not f(A, "econ")
};

Economy economy_arguments(Call& call, int most_results) {
  const bool named = call.take_flag("econ");
  if (named || call.size() != 2) return {matrix_argument(call, most_results), named, false};
  if (call[1].number() != 0 || call.results() > most_results)
    unsupported(
        "{}: the second argument is not 0 or a supported option, or there are too many outputs",
        call.name());
  return {call.array(0), true, true};
}

Values inv_function(Call& call) {
  const Array a = matrix_argument(call, 2);
  if (call.results() < 2) return {inverse(a)};
  const Inverse result = inverse_with_condition(a);
  return {result.matrix, result.rcond};
}

Values lu_function(Call& call) {
  const bool as_vector = call.take_flag("vector");
  const Lu factors = lu(matrix_argument(call, 3));
  if (call.results() < 2) return {factors.both};
  const int64_t m = std::ssize(factors.rows);
  if (call.results() == 2) {
    std::vector<double> places(m);
    for (int64_t i = 0; i < m; ++i) places[factors.rows[i]] = double(i + 1);
    const Subscript rows = Subscript::from_host(DType::F64, {m, 1}, places.data(), 1, 2);
    return {index(factors.lower(), {rows, Subscript::colon()}), factors.upper()};
  }
  const Array rows = Array::upload(DType::I64, {m, 1}, factors.rows.data());
  const Array permutation = as_vector ? floating(rows) + 1.0 : make_permutation(rows);
  return {factors.lower(), factors.upper(), permutation};
}

Values chol_function(Call& call) {
  const bool lower = call.take_flag("lower");
  if (!lower) call.take_flag("upper");
  const Cholesky result = cholesky(matrix_argument(call, 2), lower);
  if (call.results() == 2) return {result.factor, double(result.failed)};
  if (result.failed != 0)
    fail("gpulab:notPositiveDefinite", "chol: input matrix must be positive definite");
  return {result.factor};
}

Values qr_function(Call& call) {
  const Economy economy = economy_arguments(call, 2);
  if (call.results() < 2 && fusion::settings().qr_keeps_reflectors)
    return {qr_with_reflectors(economy.matrix)};
  if (call.results() < 2) return {qr(economy.matrix, Vectors::None, economy.asked).r};
  const Qr result =
      qr(economy.matrix, economy.asked ? Vectors::Economy : Vectors::Full, economy.asked);
  return {result.q, result.r};
}

Values svd_function(Call& call) {
  const auto [a, asked, by_zero] = economy_arguments(call, 3);
  if (call.results() < 2) return {svd(a, Vectors::None).values};
  const bool economy = asked && (!by_zero || a.shape()[0] > a.shape()[1]);
  const auto [u, values, v] = svd(a, economy ? Vectors::Economy : Vectors::Full);
  return {u, make_diagonal(values, {u.shape()[1], v.shape()[1]}), v};
}

Values eig_function(Call& call) {
  const bool as_vector = call.take_flag("vector"), as_matrix = call.take_flag("matrix");
  const bool with_vectors = call.results() >= 2;
  const auto [vectors, values] = eig(matrix_argument(call, 3), with_vectors);
  const Array shown = as_matrix || (with_vectors && !as_vector)
                          ? make_diagonal(values, {values.count(), values.count()})
                          : values;
  if (!with_vectors) return {shown};
  return {vectors, shown, vectors};
}

std::optional<double> tolerance_argument(const Call& call) {
  call.expect(1, 2);
  if (call.size() == 1) return std::nullopt;
  const double tolerance = call[1].number();
  if (!(tolerance > 0)) unsupported("{}: TOL ({}) is not positive", call.name(), tolerance);
  return tolerance;
}

// The complex routines give other signs than the real ones, and turn Inf into NaN.
Function::Body with_narrowed_matrix(Function::Body body) {
  return [body = std::move(body)](Call& call) {
    Values arguments = call.arguments();
    if (const Array* matrix = call[0].get<Array>()) arguments[0] = narrow_if_real(*matrix);
    Call narrowed(call.name(), std::move(arguments), call.results());
    return body(narrowed);
  };
}

// MATLAB gives a basic solution, or Inf.
RankDeficiency get_rank_policy() {
  return get_host().version == Host::kMatlab ? RankDeficiency::Reject : RankDeficiency::LeastNorm;
}

// Division by a scalar is element-wise, and must not wait.
Array divide_narrowed_left(const Array& a, const Array& b) {
  return a.count() == 1 ? mldivide(a, b)
                        : divide_left(narrow_if_real(a), narrow_if_real(b), get_rank_policy());
}

Array divide_narrowed_right(const Array& a, const Array& b) {
  return b.count() == 1 ? mrdivide(a, b)
                        : divide_right(narrow_if_real(a), narrow_if_real(b), get_rank_policy());
}

}  // namespace

void add_linear_algebra_functions(Table& table) {
  table.binary("mldivide", divide_narrowed_left);
  table.binary("mrdivide", divide_narrowed_right);
  table.binary("mpower", mpower);
  table.unary("expm", expm);
  table.unary("det", [](const Array& a) { return det(narrow_if_real(a)); });
  table.unary("rcond", rcond);
  table.method("inv", with_narrowed_matrix(inv_function));
  table.method("inverse", with_narrowed_matrix(inv_function));
  table.method("lu", with_narrowed_matrix(lu_function));
  table.method("chol", with_narrowed_matrix(chol_function));
  table.method("qr", with_narrowed_matrix(qr_function));
  table.method("svd", with_narrowed_matrix(svd_function));
  table.method("eig", with_narrowed_matrix(eig_function));
  table.method(
      "rank", [](Call& call) -> Values { return {rank(call.array(0), tolerance_argument(call))}; });
  table.method(
      "pinv", [](Call& call) -> Values { return {pinv(call.array(0), tolerance_argument(call))}; });
}

}  // namespace gpulab
