#include "array/solving.h"

#include <cmath>
#include <numbers>

#include "array/dense_call.h"
#include "array/domain.h"
#include "array/products.h"
#include "array/reductions.h"
#include "array/scaling.h"
#include "array/structure.h"
#include "array/views.h"
#include "dense/backslash.h"
#include "fusion/runtime.h"

namespace gpulab {
namespace {

void warn_of(const dense::Conditioning& conditioning) {
  const auto warn = fusion::settings().warn;
  if (conditioning.singular && warn) warn(conditioning.warning_id(), conditioning.warning());
}

// The answer for such a matrix differs between hosts, and between versions of Octave.
void reject_nonfinite(const dense::Conditioning& conditioning) {
  if (!conditioning.is_finite) unsupported("the matrix has Inf or NaN, or its norm overflows");
}

Array solve(const Array& a, const Array& b, RankDeficiency policy) {
  const DType type = common_type(a.type(), b.type());
  const int64_t rows = a.shape()[1], columns = b.shape()[1];
  if (a.count() == 0 || b.count() == 0) return Array::filled(type, {rows, columns}, 0.0);
  dense::Conditioning conditioning;
  const auto x = dense_call("mldivide", {cast(a, type), cast(b, type)}, {{type, rows, columns}},
                            [&](dense::Solver& solver, auto views) {
                              conditioning = dense::backslash(solver, views[0], views[1], views[2]);
                            });
  reject_nonfinite(conditioning);
  if (conditioning.is_rank_deficient && policy == RankDeficiency::Reject)
    unsupported("the matrix is rank deficient");
  warn_of(conditioning);
  return x[0];
}

Array invert(const Array& a, dense::Estimate estimate, dense::Conditioning& conditioning) {
  const int64_t n = a.shape()[0];
  const auto results =
      dense_call("inv", {a}, {{a.type(), n, n}}, [&](dense::Solver& solver, auto views) {
        conditioning = dense::invert(solver, views[0], views[1], estimate);
      });
  reject_nonfinite(conditioning);
  return results[0];
}

Array whole_power(Array base, uint64_t exponent) {
  std::optional<Array> product;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) product = product ? mtimes(*product, base) : base;
    if (exponent > 1) base = mtimes(base, base);
  }
  return product.value_or(make_identity(base.type(), base.shape()));
}

// The [13/13] Pade approximant, as in Higham (SIAM J. Matrix Anal. Appl. 26, 2005).
constexpr int kPadeDegree = 13;
// It is accurate up to a norm of 5.37, but its numerator cancels by a factor of exp(norm).
constexpr double kPadeReach = 2;

Array pade_exponential(const Array& a) {
  double c[kPadeDegree + 1] = {1};
  for (int k = 1; k <= kPadeDegree; ++k) {
    c[k] = c[k - 1] * (kPadeDegree - k + 1) / (k * (2 * kPadeDegree - k + 1));
  }
  const Array a2 = mtimes(a, a), a4 = mtimes(a2, a2), a6 = mtimes(a4, a2);
  const Array one = make_identity(a.type(), a.shape());
  const auto three_terms = [&](int k) { return a2 * c[k] + a4 * c[k + 2] + a6 * c[k + 4]; };
  const auto every_other = [&](int k) {
    return mtimes(a6, three_terms(k + 8)) + three_terms(k + 2) + one * c[k];
  };
  const Array even = every_other(0), odd = mtimes(a, every_other(1));
  return solve(even - odd, even + odd, RankDeficiency::LeastNorm);
}

// The exponents e for which a(i, j) * 2^(e(j) - e(i)) has nearly equal row and column norms. This
// is Osborne's iteration with all indices updated at once, by half steps so that it cannot
// oscillate.
Array find_balancing_exponents(const Array& a) {
  constexpr int kMaxSweeps = 200;
  constexpr double kBalancedLog2Ratio = 0.5;
  const Array sizes = cast(abs(a), DType::F64);
  Array exponents = Array::filled(DType::F64, {a.shape()[0], 1}, 0.0);
  for (int sweep = 0; sweep < kMaxSweeps; ++sweep) {
    const Array scales = apply(Op::Exp, exponents * std::numbers::ln2);
    const Array scaled = sizes / scales * transpose(scales);
    const Array log_ratios = apply(Op::Log2, reduce(Op::Add, scaled, 1)) -
                             apply(Op::Log2, transpose(reduce(Op::Add, scaled, 0)));
    // A row or column of zeros cannot be balanced.
    const Array imbalance = where(isfinite(log_ratios), log_ratios, 0.0);
    if (is_true(abs(imbalance) < kBalancedLog2Ratio)) return rounded(Op::Round, exponents);
    exponents = exponents + imbalance / 4;
  }
  unsupported("expm: balancing A does not converge in {} sweeps", kMaxSweeps);
}

Array exponentiate_by_squaring(const Array& a, double norm1) {
  const int squarings = norm1 > kPadeReach ? int(std::ceil(std::log2(norm1 / kPadeReach))) : 0;
  Array result = pade_exponential(a * std::ldexp(1.0, -squarings));
  for (int k = 0; k < squarings; ++k) result = mtimes(result, result);
  return result;
}

// Each squaring doubles the error, so the norm is first reduced by a diagonal similarity.
Array exponentiate_balanced(const Array& a) {
  const double norm1 = summarize(a).norm1;
  if (!std::isfinite(norm1)) unsupported("expm: the norm of A is {}", norm1);
  if (norm1 <= kPadeReach) return exponentiate_by_squaring(a, norm1);
  const Array exponents = find_balancing_exponents(a), shifts = transpose(exponents) - exponents;
  const Array balanced = scale_by_power_of_two(a, shifts);
  const double balanced_norm1 = summarize(balanced).norm1;
  if (!(balanced_norm1 < norm1)) return exponentiate_by_squaring(a, norm1);
  return scale_by_power_of_two(exponentiate_by_squaring(balanced, balanced_norm1), -shifts);
}

// What Octave gives for a singular diagonal matrix depends on its class.
Array invert_structured(const Array& a) {
  if (is_permutation(a)) return transpose_structured(a, false);
  if (!is_true(a.get_generator() != 0)) unsupported("inv: the diagonal matrix A has a zero");
  return make_diagonal(Array(1) / a.get_generator(), a.shape());
}

}  // namespace

Array divide_left(const Array& a, const Array& b, RankDeficiency policy) {
  if (is_structured(a) || is_structured(b)) {
    if (std::optional<Array> quotient = divide_structured(b, a, true)) return *quotient;
  }
  if (a.count() == 1) return b / a;
  const Array left = float_matrix(a, "operator \\"), right = float_matrix(b, "operator \\");
  if (a.shape()[0] != b.shape()[0]) fail_nonconformant("operator \\", a.shape(), b.shape());
  return solve(left, right, policy);
}

Array divide_right(const Array& a, const Array& b, RankDeficiency policy) {
  if (is_structured(a) || is_structured(b)) {
    if (std::optional<Array> quotient = divide_structured(a, b, false)) return *quotient;
  }
  if (b.count() == 1) return a / b;
  const Array left = float_matrix(a, "operator /"), right = float_matrix(b, "operator /");
  if (a.shape()[1] != b.shape()[1]) fail_nonconformant("operator /", a.shape(), b.shape());
  return transpose(solve(transpose(right), transpose(left), policy));
}

Array mpower(const Array& a, const Array& b) {
  if (a.count() == 1 && b.count() == 1) return raise_scalar(a, b);
  if (b.count() != 1 || is_complex(b.type()) || is_integer(b.type())) {
    unsupported("mpower: the exponent is not a real floating-point scalar");
  }
  if (is_diagonal(a) && is_single(a.type()) == is_single(b.type()))
    return make_diagonal(power(square_matrix(a, "mpower").get_generator(), b), a.shape());
  const double exponent = b.number();
  if (exponent != std::trunc(exponent) || std::abs(exponent) > 0x1p31) {
    unsupported("mpower: the exponent ({}) is not a whole number up to 2^31", exponent);
  }
  const Array matrix = square_matrix(a, "mpower");
  const Array base = cast(matrix, common_type(matrix.type(), b.type()));
  return whole_power(exponent < 0 ? inverse(base) : base, uint64_t(std::abs(exponent)));
}

Array expm(const Array& a) {
  if (a.type() == DType::Bool) unsupported("expm: A is logical");
  const Array matrix = square_matrix(a, "expm");
  if (a.count() <= 1) return exp(matrix);
  const Array diagonal = extract_diagonal(matrix);
  const MatrixSummary summary = is_diagonal(matrix) ? MatrixSummary() : summarize(matrix);
  if (!summary.nonzero_above && !summary.nonzero_below)
    return make_diagonal(exp(diagonal), a.shape());
  // Subtracting the mean eigenvalue reduces the norm. A negative one could overflow the rest.
  const Array mean = reduce(Op::Add, diagonal, 0) / double(diagonal.count());
  const Array shift = mean - min(real(mean), 0.0);
  return exponentiate_balanced(matrix - make_identity(matrix.type(), a.shape()) * shift) *
         exp(shift);
}

Array inverse(const Array& a) {
  const Array matrix = square_matrix(a, "inverse");
  if (a.count() <= 1) return Array(1) / matrix;
  if (is_structured(matrix)) return invert_structured(matrix);
  dense::Conditioning conditioning;
  Array result = invert(matrix, dense::Estimate::IfInDoubt, conditioning);
  warn_of(conditioning);
  return result;
}

Inverse inverse_with_condition(const Array& a) {
  if (a.count() <= 1) unsupported("RCOND is requested, and A is a scalar or empty");
  if (is_permutation(a)) return {inverse(a), 1.0};
  if (is_diagonal(a)) {
    const Array sizes = abs(a.get_generator());
    return {inverse(a), reduce(Op::Minimum, sizes, 0) / reduce(Op::Maximum, sizes, 0)};
  }
  dense::Conditioning conditioning;
  const Array result = invert(square_matrix(a, "inverse"), dense::Estimate::Always, conditioning);
  return {result, Array::scalar(real_type(result.type()), conditioning.rcond)};
}

Array rcond(const Array& a) {
  const Array matrix = square_matrix(a, "rcond");
  const DType real = real_type(matrix.type());
  if (a.count() == 0) return Array::scalar(real, INFINITY);
  return dense_call("rcond", {matrix}, {{real, 1, 1}}, [](dense::Solver& solver, auto views) {
    const MatrixView nothing = views[0].column_range(0, 0);
    const double estimate = dense::invert(solver, views[0], nothing, dense::Estimate::Always).rcond;
    solver.main().kernels().fill(views[1], estimate, 0);
  })[0];
}

}  // namespace gpulab
