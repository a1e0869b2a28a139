#include "array/products.h"

#include <cmath>

#include "array/math.h"
#include "array/reductions.h"
#include "array/structure.h"
#include "array/views.h"
#include "backend/blas.h"
#include "dense/lane.h"
#include "dense/solver.h"
#include "fusion/runtime.h"

namespace gpulab {
namespace {

using fusion::Ref;

// Up to here each tap is an instruction in whichever kernel reads the result.
constexpr int64_t kMostUnrolledTaps = 16;

// The libraries' tiles are mostly padding for products this thin.
constexpr int64_t kMostOuterProducts = 4, kMostInnerProducts = 16, kLongSide = 1 << 15;

// cuBLAS's syrk does not split the inner dimension, so only a large result fills a GPU.
constexpr int64_t kLeastGpuSyrkOrder = 2048;

struct BlasOperand {
  Ref node;
  int64_t offset, leading;
  Transpose op;
};

// The matrix as a run of columns or rows within its source, if it is one.
std::optional<BlasOperand> in_place(const Ref& node, int64_t rows, int64_t columns) {
  const auto [source, mapping] = fusion::peel_view(node);
  const auto& axes = mapping.axes;
  if (mapping.is_contiguous()) return BlasOperand{source, mapping.offset, rows, Transpose::No};
  // A part of something pending is cheaper to compute by itself.
  const bool worthwhile =
      !fusion::is_pending(source->kind) || source->handles > 1 || source->count <= 2 * node->count;
  if (!worthwhile || axes.size() != 2 || axes[0].extent != rows || axes[0].term.jump != 0 ||
      axes[1].term.jump != 0)
    return std::nullopt;
  const int64_t down = axes[0].term.stride, across = axes[1].term.stride;
  if (down == 1 && across >= rows)
    return BlasOperand{source, mapping.offset, across, Transpose::No};
  if (across == 1 && down >= columns)
    return BlasOperand{source, mapping.offset, down, Transpose::Yes};
  return std::nullopt;
}

BlasOperand blas_operand(const Array& a) {
  const int64_t rows = a.shape()[0], columns = a.shape()[1];
  if (const std::optional<Ref> plain = fusion::peel(Op::Conj, a.node())) {
    std::optional<BlasOperand> operand = in_place(*plain, rows, columns);
    if (operand && operand->op == Transpose::Yes) {
      operand->op = Transpose::Conjugate;
      return *operand;
    }
  }
  return in_place(a.node(), rows, columns).value_or(BlasOperand{a.node(), 0, rows, Transpose::No});
}

// The symmetry of a * b, if one is known to be the transpose of the other.
std::optional<Symmetry> find_gram_symmetry(const Array& a, const Array& b) {
  if (a.shape()[0] != b.shape()[1]) return std::nullopt;
  for (const auto& [transposed, source] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    const fusion::TransposeOrigin& origin = transposed->node()->transpose_origin;
    if (origin.source_id == source->node()->id && origin.row_count == transposed->shape()[0])
      return origin.is_conjugated ? Symmetry::Hermitian : Symmetry::Symmetric;
  }
  return std::nullopt;
}

Array library_product(const Array& a, const Array& b, std::optional<Symmetry> symmetry) {
  const int64_t m = a.shape()[0], k = a.shape()[1], n = b.shape()[1];
  const DType type = a.type();
  const BlasOperand left = blas_operand(a), right = blas_operand(b);
  const Ref inputs[] = {left.node, right.node};
  const fusion::ResultType result[] = {{type, Shape(m, n).count()}};
  const bool uses_syrk = symmetry && left.node.get() == right.node.get() &&
                         left.offset == right.offset && left.leading == right.leading &&
                         (left.op == Transpose::No) != (right.op == Transpose::No) &&
                         (m >= kLeastGpuSyrkOrder || !fusion::on_gpu());
  const auto routine = [=, a_at = left.offset * size_of(type), b_at = right.offset * size_of(type),
                        lda = left.leading, ldb = right.leading, op_a = left.op,
                        op_b = right.op](auto in, auto out) {
    Blas& blas = fusion::runtime().device().queue().blas();
    const auto *x = static_cast<const std::byte*>(in[0]) + a_at,
               *y = static_cast<const std::byte*>(in[1]) + b_at;
    if (n == 1) {
      const bool plain = op_a == Transpose::No;
      blas.gemv(type, op_a, plain ? m : k, plain ? k : m, 1, x, lda, y, 1, 0, out[0], 1);
    } else if (uses_syrk) {
      blas.syrk(type, *symmetry, Triangle::Upper, op_a, n, k, 1, x, lda, 0, out[0], n);
    } else {
      blas.gemm(type, op_a, op_b, m, n, k, 1, x, lda, y, ldb, 0, out[0], m);
    }
    if (symmetry) {
      fusion::runtime().solver().main().kernels().mirror_upper(packed(type, out[0], n, n),
                                                               symmetry == Symmetry::Hermitian);
    }
  };
  return {fusion::call("mtimes", inputs, result, routine)[0], {m, n}};
}

// As a sum of outer products, which fuses with its neighbours.
Array product_by_columns(const Array& a, const Array& b) {
  const auto term = [&](int64_t k) { return slice(a, 1, k, 1) * slice(b, 0, k, 1); };
  Array total = term(0) + 0.0;
  for (int64_t k = 1; k < a.shape()[1]; ++k) total = total + term(k);
  return total;
}

// As one inner product for each element. They share kernels, and so their reads.
Array product_by_elements(const Array& a, const Array& b, const Shape& shape) {
  Small<Ref, kMostInnerProducts> elements;
  for (int64_t k = 0; k < shape.count(); ++k)
    elements.push_back(mtimes(slice(a, 0, k % shape[0], 1), slice(b, 1, k / shape[0], 1)).node());
  return {fusion::concat(a.type(), {1, shape.count(), 1}, fusion::span_of(elements)), shape};
}

// A pending `factor * matrix` or `-matrix`, as that factor and matrix.
std::optional<std::pair<double, Array>> as_multiple(const Array& a) {
  const fusion::Node& node = *a.node().get();
  if (node.kind != fusion::Kind::Map || is_complex(a.type())) return std::nullopt;
  if (const std::optional<Ref> plain = fusion::peel(Op::Negate, a.node()))
    return std::pair(-1.0, Array(*plain, a.shape()));
  for (int k = 0; k < 2 && node.op == Op::Multiply; ++k) {
    const fusion::Node* factor = node.inputs[k];
    if (factor->kind != fusion::Kind::Constant || node.inputs[1 - k]->count != node.count) continue;
    const double value = convert(factor->constant, factor->type, DType::F64).as<double>();
    // Far from 1, a factor may be what keeps the sums in range.
    if (std::abs(value) > 1e-12 && std::abs(value) < 1e12)
      return std::pair(value, Array(Ref(node.inputs[1 - k]), a.shape()));
  }
  return std::nullopt;
}

// The same convolution in as few axes as it needs, if the back ends take that many.
std::optional<Convolution> for_library(const fusion::Window& axes) {
  fusion::Window kept;
  for (const fusion::WindowAxis& axis : axes) {
    if (axis.taps == 1 && axis.extent == 1) continue;
    if (axis.taps == 1 && !kept.empty() && kept.back().taps == 1) {
      kept.back().source_extent = kept.back().extent *= axis.extent;
    } else {
      kept.push_back(axis);
    }
  }
  Convolution shape;
  if (kept.size() > Convolution::kRank && kept.back().taps == 1) {
    shape.batch = kept.back().extent;
    kept.pop_back();
  }
  if (kept.size() > Convolution::kRank) return std::nullopt;
  std::ranges::copy(kept, shape.axes);
  return shape;
}

Ref library_convolution(const Convolution& shape, const Array& source, const Array& weights,
                        int64_t count) {
  const Ref inputs[] = {source.node(), weights.node()};
  const fusion::ResultType result[] = {{source.type(), count}};
  const auto routine = [shape, type = source.type(), weight_type = weights.type()](auto in,
                                                                                   auto out) {
    fusion::runtime().transforms().convolve(type, weight_type, shape, in[0], in[1], out[0]);
  };
  return fusion::call("convolution", inputs, result, routine)[0];
}

}  // namespace

Array transpose_matrix(const Array& a, bool conjugate) {
  if (is_structured(a)) return transpose_structured(a, conjugate);
  const bool is_conjugated = conjugate && is_complex(a.type());
  Array result = is_conjugated ? conj(transpose(a)) : transpose(a);
  if (!a.shape().is_vector())
    result.node()->transpose_origin = {a.node()->id, result.shape()[0], is_conjugated};
  return result;
}

Array mtimes(const Array& a, const Array& b) {
  if (is_structured(a) || is_structured(b)) {
    if (std::optional<Array> product = multiply_structured(a, b)) return *product;
  }
  if (a.is_known_scalar() || b.is_known_scalar() || a.count() == 1 || b.count() == 1) return a * b;
  if (is_integer(a.type()) || is_integer(b.type()) || a.shape().rank() > 2 ||
      b.shape().rank() > 2) {
    unsupported(
        "an operand of the matrix product is of an integer class or has more than two dimensions");
  }
  if (a.shape()[1] != b.shape()[0]) fail_nonconformant("operator *", a.shape(), b.shape());
  const Shape shape(a.shape()[0], b.shape()[1]);
  const DType type = common_type(a.type(), b.type() == DType::Bool ? numeric(a).type() : b.type());
  if (a.count() == 0 || b.count() == 0) return Array::filled(type, shape, 0.0);
  // Outer and inner products fuse with their neighbours.
  if (a.shape()[1] == 1) return a * b + 0.0;  // as in BLAS, a zero is positive
  if (shape.is_scalar()) return reduce(Op::Add, as_column(a) * b, 0);
  check_fits(type, shape);
  if (a.shape()[1] <= kMostOuterProducts && shape.count() >= kLongSide && fusion::on_gpu())
    return product_by_columns(cast(a, type), cast(b, type));
  if (shape.count() <= kMostInnerProducts && a.shape()[1] >= kLongSide)
    return product_by_elements(cast(a, type), cast(b, type), shape);
  // In `rate * X' * r`, scaling the result saves a pass over X. Adding 0 keeps a zero positive.
  if (const auto multiple = a.count() > shape.count() ? as_multiple(a) : std::nullopt)
    return mtimes(multiple->second, b) * multiple->first + 0.0;
  return library_product(cast(a, type), cast(b, type), find_gram_symmetry(a, b));
}

Array convolve(const Array& source, const Array& weights, ConvolutionPart part,
               SkippedWeights skipped) {
  const DType type = common_type(floating(source).type(), floating(weights).type());
  const Array a = cast(source, type),
              kernel = cast(weights, is_complex(weights.type()) ? type : real_type(type));
  fusion::Window axes;
  Small<int64_t> extents;
  for (int dim = 0; dim < std::max(a.shape().rank(), kernel.shape().rank()); ++dim) {
    const int64_t n = a.shape()[dim], taps = kernel.shape()[dim];
    const bool empty = n == 0 || taps == 0;
    const bool same_size = part == ConvolutionPart::Same || part == ConvolutionPart::Leading;
    const int64_t extent = same_size                       ? n
                           : empty                         ? 0
                           : part == ConvolutionPart::Full ? n + taps - 1
                                                           : n - taps + 1;
    const int64_t shift = part == ConvolutionPart::Same    ? taps / 2
                          : part == ConvolutionPart::Valid ? taps - 1
                                                           : 0;
    axes.push_back({extent, n, shift, taps});
    extents.push_back(extent);
  }
  const Shape shape(extents);
  if (shape.count() == 0 || a.count() == 0 || kernel.count() == 0)
    return Array::filled(type, shape, 0.0);
  const int64_t height = kernel.shape()[0], taps = kernel.count();
  // Only a GPU gains from fusing a small kernel with its neighbours.
  const int64_t products = is_complex(kernel.type()) ? 4 * taps : taps;
  const bool fuses = taps == 1 || (fusion::on_gpu() && products <= kMostUnrolledTaps);
  if (auto whole = for_library(axes); whole && !fuses) {
    whole->skips_zeros = skipped.any;
    const auto of = [&](const Array& numbers, const Array& factors) {
      return Array(library_convolution(*whole, numbers, factors, shape.count()), shape);
    };
    if (!is_complex(type) || (is_complex(source.type()) && fusion::on_gpu())) return of(a, kernel);
    const Array re = real(a), im = imag(a), by_re = real(kernel), by_im = imag(kernel);
    if (!is_complex(kernel.type())) return complex(of(re, by_re), of(im, by_re));
    if (!is_complex(source.type())) return complex(of(re, by_re), of(re, by_im));
    return complex(of(re, by_re) - of(im, by_im), of(re, by_im) + of(im, by_re));
  }
  // Any other large kernel is summed in passes of whole columns, which then run the same code.
  const int64_t per_pass =
      height > kMostUnrolledTaps ? kMostUnrolledTaps : kMostUnrolledTaps / height * height;
  const auto pass = [&](int64_t first) {
    return fusion::stencil(
        a.node(), kernel.node(),
        {axes, first, std::min(per_pass, taps - first), skipped.any && !skipped.known,
         skipped.known ? skipped.known >> first : 0});
  };
  Ref total = pass(0);
  for (int64_t first = per_pass; first < taps; first += per_pass) {
    total = fusion::map(Op::Add, shape.count(), fusion::stored_first(total), pass(first));
  }
  return {total, shape};
}

}  // namespace gpulab
