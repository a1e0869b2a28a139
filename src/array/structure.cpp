#include "array/structure.h"

#include <cmath>

#include "array/positions.h"
#include "fusion/runtime.h"

namespace gpulab {
namespace {

int64_t get_diagonal_length(const Shape& shape) { return std::min(shape[0], shape[1]); }

Array make_structured(Structure structure, const Array& generator, const Shape& shape) {
  const Array matrix = Array::from_generator(structure, generator, shape);
  const bool has_host_type =
      fusion::settings().has_structured_matrices && shape.count() > 1 && is_float(matrix.type());
  return has_host_type ? matrix : make_full(matrix);
}

// Truncates `a` along `dim`, or pads it with zeros.
Array resize_along(const Array& a, int64_t dim, int64_t length) {
  return length <= a.shape()[dim] ? slice(a, dim, 0, length) : delayed(a, dim, 0, length);
}

Array invert_permutation(const Array& indices) {
  return put(Array::numbered(indices.shape()), indices);
}

// Octave has no diagonal operators for mixed precisions or for integers.
bool has_same_precision(const Array& a, const Array& b) {
  return !is_integer(a.type()) && !is_integer(b.type()) &&
         is_single(a.type()) == is_single(b.type());
}

// Whether `other` is a matrix whose extent along `other_dim` is that of `structured` along `dim`.
bool is_conformant(const Array& structured, const Array& other, int64_t dim, int64_t other_dim) {
  return other.shape().rank() == 2 && other.count() > 1 && !is_integer(other.type()) &&
         structured.shape()[dim] == other.shape()[other_dim];
}

// P * other for a `dim` of 0, and other * P for 1.
Array permute_along(const Array& other, const Array& permutation, int64_t dim) {
  const Array generator = permutation.get_generator();
  const Array indices = dim == 0 ? generator : as_row(invert_permutation(generator));
  if (is_permutation(other) && dim == 0)
    return make_permutation(take(other.get_generator(), indices));
  return take_along(numeric(make_full(other)), indices, dim);
}

using Combiner = Array (*)(const Array& other, const Array& diagonal);

// Combines each row (a `dim` of 0) or column of `other` with its element of the diagonal. The
// result has `length` rows or columns.
Array combine_with_diagonal(const Array& other, const Array& matrix, int64_t dim, int64_t length,
                            Combiner combine) {
  const Array diagonal = matrix.get_generator();
  if (!is_diagonal(other)) {
    const Array part = slice(make_full(other), dim, 0, diagonal.count());
    return resize_along(combine(part, along(diagonal, dim)), dim, length);
  }
  const Shape shape = other.shape().with(dim, length);
  const int64_t count = std::min(diagonal.count(), get_diagonal_length(other.shape()));
  const Array combined =
      combine(slice(other.get_generator(), 0, 0, count), slice(diagonal, 0, 0, count));
  return make_diagonal(resize_along(combined, 0, get_diagonal_length(shape)), shape);
}

// Whether the structural zeros take part depends on the version of Octave, so the host decides.
void reject_nonfinite_scale(const Array& scalar, bool is_divisor) {
  const std::optional<double> known = scalar.known_number();
  const double size = known ? *known : abs(scalar).number();
  if (!std::isfinite(size) || (is_divisor && size == 0))
    unsupported("a diagonal matrix is {} by {}", is_divisor ? "divided" : "multiplied", size);
}

bool is_identity(const Array& a) {
  if (!is_diagonal(a) || a.type() != DType::F64 || a.shape()[0] != a.shape()[1]) return false;
  return slice(a.get_generator(), 0, 0, 1).known_number() == 1 &&
         a.get_generator().node()->kind == fusion::Kind::Constant;
}

}  // namespace

Array Array::from_generator(Structure structure, const Array& generator, const Shape& shape) {
  const DType type = structure == Structure::Diagonal ? generator.type() : DType::F64;
  // The placeholder is negative, so is_nonnegative promises nothing.
  Array matrix(scalar(type, -1).node(), shape);
  matrix.generator_ = generator.node();
  matrix.structure_ = structure;
  matrix.needs_expansion_ = true;
  return matrix;
}

void Array::expand() const {
  const Array generator = get_generator(), columns = coordinates(shape_, 1);
  node_ = (structure_ == Structure::Permutation
               ? numeric(generator == columns)
               : where(coordinates(shape_, 0) == columns, along(generator, shape_[0] > shape_[1]),
                       like(generator, 0)))
              .node();
  needs_expansion_ = false;
}

Array make_diagonal(const Array& diagonal, const Shape& shape) {
  return make_structured(Structure::Diagonal, diagonal, shape);
}

Array make_identity(DType type, const Shape& shape) {
  if (shape.count() == 0) return Array::filled(type, shape, 0.0);
  return make_diagonal(Array::filled(type, {get_diagonal_length(shape), 1}, 1.0), shape);
}

Array make_permutation(const Array& column_indices) {
  const int64_t n = column_indices.count();
  return make_structured(Structure::Permutation, column_indices, {n, n});
}

Array make_full(Array a) { return is_structured(a) ? Array(a.node(), a.shape()) : a; }

Array extract_diagonal(const Array& a) {
  if (is_diagonal(a)) return a.get_generator();
  return slice(as_column(a), 0, 0, get_diagonal_length(a.shape()), a.shape()[0] + 1);
}

Array map_diagonal(Array (*function)(const Array&), const Array& a) {
  return is_diagonal(a) ? make_diagonal(function(a.get_generator()), a.shape()) : function(a);
}

Array transpose_structured(const Array& a, bool conjugate) {
  const Array generator = a.get_generator();
  if (is_permutation(a)) return make_permutation(invert_permutation(generator));
  return make_diagonal(conjugate ? conj(generator) : generator, {a.shape()[1], a.shape()[0]});
}

std::optional<Array> add_structured(const Array& a, const Array& b, bool subtract) {
  if (!is_diagonal(a) || !is_diagonal(b) || a.shape() != b.shape() || !has_same_precision(a, b))
    return std::nullopt;
  const Array left = a.get_generator(), right = b.get_generator();
  return make_diagonal(subtract ? left - right : left + right, a.shape());
}

std::optional<Array> multiply_structured(const Array& a, const Array& b) {
  if (is_permutation(a) && is_conformant(a, b, 1, 0)) return permute_along(b, a, 0);
  if (is_permutation(b) && is_conformant(b, a, 0, 1)) return permute_along(a, b, 1);
  if ((!is_diagonal(a) && !is_diagonal(b)) || !has_same_precision(a, b)) return std::nullopt;
  const int64_t dim = is_diagonal(a) ? 0 : 1;
  const Array &matrix = dim == 0 ? a : b, &other = dim == 0 ? b : a;
  if (other.count() == 1) {
    reject_nonfinite_scale(other, false);
    return make_diagonal(matrix.get_generator() * other, matrix.shape());
  }
  if (!is_conformant(matrix, other, 1 - dim, dim)) return std::nullopt;
  return combine_with_diagonal(other, matrix, dim, matrix.shape()[dim], operator*);
}

std::optional<Array> divide_structured(const Array& dividend, const Array& divisor,
                                       bool is_left_division) {
  const int64_t dim = is_left_division ? 0 : 1;
  const bool fits = is_conformant(divisor, dividend, dim, dim);
  if (is_permutation(divisor) && fits) {
    const Array inverse = transpose_structured(divisor, false);
    return is_left_division ? multiply_structured(inverse, dividend)
                            : multiply_structured(dividend, inverse);
  }
  if (!has_same_precision(dividend, divisor)) return std::nullopt;
  if (is_diagonal(dividend) && divisor.count() == 1) {
    reject_nonfinite_scale(divisor, true);
    return make_diagonal(dividend.get_generator() / divisor, dividend.shape());
  }
  if (!is_diagonal(divisor) || !fits) return std::nullopt;
  return combine_with_diagonal(dividend, divisor, dim, divisor.shape()[1 - dim],
                               [](const Array& other, const Array& diagonal) {
                                 const Array quotient = other / diagonal;
                                 return where(diagonal == 0, like(quotient, 0), quotient);
                               });
}

std::optional<Array> index_structured(const Array& a, Subscripts subscripts) {
  if (subscripts.size() != 2) return std::nullopt;
  if (subscripts[0].is_colon() && subscripts[1].is_colon()) return a;
  const int dim = subscripts[0].is_colon() ? 1 : 0;
  const bool has_colon = subscripts[1 - dim].is_colon();
  for (int k = 0; k < 2; ++k) {
    subscripts[k].resolve(a.shape()[k]);
    subscripts[k].check(a.shape()[k], k, 2, a.shape());
  }
  const Shape shape(subscripts[0].count(), subscripts[1].count());
  if (has_colon && shape == a.shape() && subscripts[dim].is_unique() &&
      !subscripts[dim].needs_check(shape[dim]) && (is_permutation(a) || is_identity(a))) {
    const Array indices = as_column(subscripts[dim].positions(shape[dim]));
    const Array selector = make_permutation(dim == 0 ? indices : invert_permutation(indices));
    if (!is_permutation(a)) return selector;
    return dim == 0 ? multiply_structured(selector, a) : multiply_structured(a, selector);
  }
  const auto is_leading_range = [](const Subscript& subscript) {
    return subscript.is_range() && subscript.first() == 0 && subscript.step() == 1;
  };
  if (!is_diagonal(a) || shape.count() == 0 || !std::ranges::all_of(subscripts, is_leading_range))
    return std::nullopt;
  return make_diagonal(slice(a.get_generator(), 0, 0, get_diagonal_length(shape)), shape);
}

std::optional<Array> assign_structured(const Array& a, const Subscripts& subscripts,
                                       const Array& value) {
  const auto is_on_diagonal = [&](const Subscript& subscript) {
    return subscript.is_range() && !subscript.is_colon() && subscript.count() == 1 &&
           subscript.first() == subscripts[0].first() &&
           subscript.first() < get_diagonal_length(a.shape());
  };
  if (!is_diagonal(a) || subscripts.size() != 2 ||
      !std::ranges::all_of(subscripts, is_on_diagonal) || value.count() != 1 ||
      !has_same_precision(a, value)) {
    return std::nullopt;
  }
  return make_diagonal(assign(a.get_generator(), {subscripts[0]}, value), a.shape());
}

}  // namespace gpulab
