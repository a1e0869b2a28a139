// Questions about a whole array. Each waits for its answer, which is a host value.

#include "array/positions.h"
#include "array/structure.h"
#include "functions/table.h"

namespace gpulab {
namespace {

// The test's temporaries are gone before the wait, so none of them is stored.
template <class Test>
bool holds_everywhere(Test test) {
  const Array everywhere = reduce_all(Op::And, test());
  return everywhere.number() != 0;
}

Function::Body equality(bool nan_equals_nan) {
  return [=](Call& call) -> Values {
    call.expect(2, SIZE_MAX);
    const Array first = call.array(0);
    for (size_t k = 1; k < call.size(); ++k) {
      if (call[k].shape() != first.shape()) return {false};
      const auto matches = [&] {
        const Array other = call.array(k), same = first == other;
        return nan_equals_nan ? same | (isnan(first) & isnan(other)) : same;
      };
      if (!holds_everywhere(matches)) return {false};
    }
    return {true};
  };
}

Values issorted(Call& call) {
  const bool either = call.take_flag("either"), descending = !either && call.take_flag("descend");
  if (!either && !descending) call.take_flag("ascend");
  call.expect(1);
  const Array a = call.array(0);
  if (a.count() < 2) return {true};
  if (!a.shape().is_vector()) fail("", "issorted: needs a vector");
  const Array x = as_column(a), early = slice(x, 0, 0, a.count() - 1),
              late = slice(x, 0, 1, a.count() - 1);
  const auto ascends = [](const Array& from, const Array& to) {
    return holds_everywhere([&] { return (from <= to) | isnan(to); });
  };
  return {(!descending && ascends(early, late)) ||
          ((descending || either) && ascends(late, early))};
}

Function::Body symmetry(bool conjugate) {
  return [=](Call& call) -> Values {
    const bool skew = call.take_flag("skew");
    if (!skew) call.take_flag("nonskew");
    call.expect(1, 2);
    const double tolerance = call.size() == 2 ? call[1].number() : 0;
    const Array a = numeric(call.array(0));
    if (!(tolerance >= 0) || (tolerance > 0 && !is_float(a.type())))
      unsupported("{}: TOL ({}) is negative, or A is not floating-point", call.name(), tolerance);
    if (a.shape() != Shape(a.shape()[0], a.shape()[0])) return {false};
    return {holds_everywhere([&] {
      const Array turned = conjugate ? conj(transpose(a)) : transpose(a),
                  mirror = skew ? -turned : turned;
      if (tolerance == 0 || a.count() == 0) return a == mirror;
      const auto row_sums = [](const Array& x) { return reduce(Op::Add, abs(x), 1); };
      const Array size = reduce(Op::Maximum, row_sums(a), 0);
      return (size == 0) | (row_sums(a - mirror) / size <= tolerance);
    })};
  };
}

Values isdiag(Call& call) {
  call.expect(1);
  const Array a = call.array(0);
  if (is_diagonal(a) || a.shape().rank() > 2) return {is_diagonal(a)};
  return {holds_everywhere(
      [&] { return (a == 0) | (coordinates(a.shape(), 0) == coordinates(a.shape(), 1)); })};
}

}  // namespace

void add_predicates_functions(Table& table) {
  table.method("isdiag", isdiag);
  table.method("isequal", equality(false));
  table.method("isequaln", equality(true));
  table.method("issorted", issorted);
  table.method("issymmetric", symmetry(false));
  table.method("ishermitian", symmetry(true));
}

}  // namespace gpulab
