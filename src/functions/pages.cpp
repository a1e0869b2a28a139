// Work on each two-dimensional page of an array.

#include <algorithm>

#include "array/positions.h"
#include "array/products.h"
#include "backend/blas.h"
#include "functions/table.h"
#include "fusion/runtime.h"

namespace gpulab {
namespace {

// Products with sums this short are quicker as fused element-wise work than in a library.
constexpr int64_t kLongestFusedSum = 4;

Shape pages_of(const Array& a) { return a.shape().with(0, 1).with(1, 1); }
Shape with_page(const Shape& pages, int64_t rows, int64_t columns) {
  return pages.with(0, rows).with(1, columns);
}
Array on_all_pages(const Array& a, const Shape& pages) {
  return broadcast_to(a, with_page(pages, a.shape()[0], a.shape()[1]));
}

Array transposed(const Array& a, Transpose op) {
  if (op == Transpose::No) return a;
  return page_transpose(op == Transpose::Conjugate && is_complex(a.type()) ? conj(a) : a);
}

Array batched_product(const Array& a, Transpose op_a, const Array& b, Transpose op_b,
                      const Shape& shape) {
  const Shape pages = with_page(shape, 1, 1);
  const auto operand = [&](const Array& x) {
    const bool shared = x.shape().rank() == 2;
    return std::pair(shared ? x.node() : on_all_pages(x, pages).node(),
                     shared ? 0 : x.shape()[0] * x.shape()[1]);
  };
  const auto left = operand(a), right = operand(b);
  const fusion::Ref inputs[] = {left.first, right.first};
  const fusion::ResultType result[] = {{a.type(), shape.count()}};
  const auto routine = [op_a, op_b, type = a.type(), m = shape[0], n = shape[1],
                        k = a.shape()[op_a == Transpose::No], lda = a.shape()[0],
                        ldb = b.shape()[0], stride_a = left.second, stride_b = right.second,
                        count = pages.count()](auto in, auto out) {
    fusion::runtime().device().queue().blas().gemm_batched(type, op_a, op_b, m, n, k, 1, in[0], lda,
                                                           stride_a, in[1], ldb, stride_b, 0,
                                                           out[0], m, m * n, count);
  };
  return {fusion::call("pagemtimes", inputs, result, routine)[0], shape};
}

Array page_product(const Array& x, Transpose op_x, const Array& y, Transpose op_y) {
  if (!is_float(x.type()) || !is_float(y.type()))
    fail("", "pagemtimes: X and Y must be single or double");
  const Array a = transposed(x, op_x), b = transposed(y, op_y);
  const int64_t m = a.shape()[0], k = a.shape()[1], n = b.shape()[1];
  if (m * k == 1 || b.shape()[0] * n == 1) return a * b;
  if (k != b.shape()[0]) fail_nonconformant("pagemtimes", a.shape(), b.shape());
  const Shape shape = with_page(broadcast_shape(pages_of(a), pages_of(b), "pagemtimes"), m, n);
  const DType type = common_type(a.type(), b.type());
  check_fits(type, shape);
  if (k == 0 || shape.count() == 0) return Array::filled(type, shape, 0.0);
  if (k <= kLongestFusedSum) {
    Array total = slice(a, 1, 0, 1) * slice(b, 0, 0, 1);
    for (int64_t j = 1; j < k; ++j) total = total + slice(a, 1, j, 1) * slice(b, 0, j, 1);
    return total;
  }
  if (a.shape().rank() == 2 && op_y == Transpose::No)
    return reshape(mtimes(a, reshape(b, {k, b.count() / k})), shape);
  return batched_product(cast(x, type), op_x, cast(y, type), op_y, shape);
}

Transpose transpose_named(const Value& name) {
  if (name.is_text("transpose")) return Transpose::Yes;
  if (name.is_text("ctranspose")) return Transpose::Conjugate;
  if (!name.is_text("none"))
    fail("", "pagemtimes: an option must be 'none', 'transpose' or 'ctranspose'");
  return Transpose::No;
}

Values pagemtimes(Call& call) {
  if (call.size() == 2)
    return {page_product(call.array(0), Transpose::No, call.array(1), Transpose::No)};
  call.expect(4);
  return {page_product(call.array(0), transpose_named(call[1]), call.array(2),
                       transpose_named(call[3]))};
}

Function::Body page_transposition(Transpose op) {
  return [=](Call& call) -> Values {
    call.expect(1);
    return {transposed(call.array(0), op)};
  };
}

bool treats_pages_apart(const std::string& name) {
  constexpr std::string_view kNames[] = {
      "plus", "minus", "times", "rdivide", "ldivide", "power",  "uminus", "eq",     "ne",
      "lt",   "le",    "gt",    "ge",      "and",     "or",     "xor",    "not",    "abs",
      "sign", "real",  "imag",  "conj",    "angle",   "floor",  "ceil",   "round",  "fix",
      "mod",  "rem",   "hypot", "sqrt",    "exp",     "log",    "sin",    "cos",    "tan",
      "tanh", "atan2", "isnan", "isinf",   "single",  "double", "fliplr", "flipud", "rot90"};
  return std::ranges::count(kNames, name) > 0;
}

Values page_by_page(const Foreign& function, const Values& inputs, int results) {
  Shape pages(1, 1);
  for (const Value& input : inputs)
    pages = broadcast_shape(pages, pages_of(input.array()), "pagefun");
  if (pages.count() == 0) fail("", "pagefun: there are no pages");
  std::vector<Array> stacks;
  for (const Value& input : inputs) {
    const Array all = on_all_pages(input.array(), pages);
    stacks.push_back(reshape(all, Shape(all.shape().folded(3))));
  }
  std::vector<std::vector<Array>> outputs(results);
  for (int64_t page = 0; page < pages.count(); ++page) {
    Values arguments;
    for (const Array& stack : stacks) arguments.push_back(slice(stack, 2, page, 1));
    const Values answers = function.call(arguments, results);
    if (answers.size() < outputs.size()) fail("", "pagefun: FUN gives too few results");
    for (int k = 0; k < results; ++k) outputs[k].push_back(answers[k].array());
  }
  Values joined;
  for (const std::vector<Array>& pieces : outputs) {
    const Shape& page = pieces[0].shape();
    joined.push_back(reshape(concatenate(2, pieces), with_page(pages, page[0], page[1])));
  }
  return joined;
}

Values pagefun(Call& call) {
  call.expect(2, SIZE_MAX);
  const auto* handle = call[0].get<std::shared_ptr<Foreign>>();
  if (!handle || !(*handle)->is_function()) fail("", "pagefun: FUN must be a function handle");
  const std::string name = (*handle)->function_name();
  Call rest("pagefun", {call.arguments().begin() + 1, call.arguments().end()}, call.results());
  if (name == "mtimes" && rest.size() == 2) return pagemtimes(rest);
  if (name == "transpose") return page_transposition(Transpose::Yes)(rest);
  if (name == "ctranspose") return page_transposition(Transpose::Conjugate)(rest);
  const int results = std::max(call.results(), 1);
  if (treats_pages_apart(name)) return (*handle)->call(rest.arguments(), results);
  return page_by_page(**handle, rest.arguments(), results);
}

}  // namespace

void add_pages_functions(Table& table) {
  table.portable("pagemtimes",
                 "Z = pagemtimes (X, Y)\nZ = pagemtimes (X, TX, Y, TY)\n\nThe matrix product of "
                 "each page of X with that of Y; dimensions from the third on broadcast. TX and TY "
                 "are 'none', 'transpose' or 'ctranspose'.",
                 pagemtimes);
  table.portable("pagetranspose", "Y = pagetranspose (X)\n\nTranspose each page of X.",
                 page_transposition(Transpose::Yes));
  table.portable("pagectranspose",
                 "Y = pagectranspose (X)\n\nThe conjugate transpose of each page of X.",
                 page_transposition(Transpose::Conjugate));
  table.portable("pagefun",
                 "[A, ...] = pagefun (FUN, B, ...)\n\nApply FUN to each page of the inputs; "
                 "dimensions from the third on broadcast. mtimes, transposes and the common "
                 "element-wise functions take all pages at once, and any other FUN one at a time.",
                 pagefun);
}

}  // namespace gpulab
