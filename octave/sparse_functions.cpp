// The functions that sparse gpuArrays have on the device. They are tried before a fallback.

#include <octave/interpreter.h>
#include <octave/parse.h>
#include <octave/pt-eval.h>
#include <octave/unwind-prot.h>

#include "array/positions.h"
#include "array/structure.h"
#include "array/views.h"
#include "builtins.h"
#include "conversion.h"
#include "fallback.h"
#include "functions/call.h"
#include "gpu_value.h"
#include "sparse_value.h"
#include "structured_matrices.h"

namespace gpulab::binding {
namespace {

using Arguments = const octave_value_list&;
using Dense = gpulab::Array;

// A sparse scalar mixes with other sizes by rules of its own, which are left to the host.
SparseArray matrix(const octave_value& value) {
  if (!value.issparse() || value.numel() == 1)
    unsupported("an operand is a sparse scalar, or is full where a sparse matrix is needed");
  return to_sparse(value);
}

Dense dense(const octave_value& value) {
  if (value.issparse())
    unsupported("an operand is sparse where the device version needs a full one");
  const Dense array = to_array(value);
  if (array.type() != DType::Bool && real_type(array.type()) != DType::F64)
    unsupported("the full operand is {}, not double or logical", class_name(array.type()));
  return array;
}

Dense scalar(const octave_value& value) {
  if (value.numel() != 1)
    unsupported("the sparse matrix's factor is {}, not a scalar", value.dims().str());
  return dense(value);
}

template <class Change>
octave_value changed(const octave_value& value, Change change) {
  const SparseArray a = matrix(value);
  return wrap_sparse(a.with_values(change(a.values())));
}

octave_value scaled(Arguments x) {
  const int at = x(0).issparse() ? 0 : 1;
  return changed(x(at), [&](const Dense& values) { return values * scalar(x(1 - at)); });
}

octave_value divided(Arguments x) {
  return changed(x(0), [&](const Dense& values) { return values / scalar(x(1)); });
}

octave_value negated(Arguments x) {
  return changed(x(0), [](const Dense& values) { return -values; });
}

// Whether it is a diagonal or permutation matrix, with which sums and products stay sparse.
bool has_structure(const octave_value& value) {
  const Dense* array = GpuValue::in(value);
  return array ? is_structured(*array) : is_host_structured(value);
}

// The entries of a diagonal matrix, without expanding it.
SparseArray convert_to_sparse(const Dense& a) {
  if (!is_diagonal(a)) return SparseArray::from_dense(a);
  const Dense diagonal = a.get_generator(), indices = as_column(steps(0, 1, diagonal.count()));
  return SparseArray::from_entries(a.shape(), indices, indices, diagonal);
}

// D * S for a `dim` of 0, and S * D for 1.
octave_value scale_lines(const SparseArray& a, const Dense& scales, int dim) {
  if (!is_diagonal(scales) || scales.shape() != Shape(a.shape()[dim], a.shape()[dim]))
    unsupported(
        "the factor of the sparse matrix is a permutation, or a diagonal matrix of another size");
  const Dense indices = cast(dim == 0 ? a.rows() : a.columns(), DType::I64);
  return wrap_sparse(a.with_values(a.values() * take(scales.get_generator(), indices)));
}

octave_value product(Arguments x) {
  if (x(0).numel() == 1 || x(1).numel() == 1) return scaled(x);
  if (const int dim = x(0).issparse(); has_structure(x(dim)))
    return scale_lines(matrix(x(1 - dim)), dense(x(dim)), dim);
  if (x(0).issparse()) return wrap(matrix(x(0)).times(dense(x(1))));
  if (x(0).ndims() > 2 || x(0).columns() != x(1).rows())
    unsupported("the operands are nonconformant");
  return wrap(transpose(matrix(x(1)).transposed(false).times(transpose(dense(x(0))))));
}

template <bool Subtracts>
octave_value added(Arguments x) {
  if (x(0).issparse() && x(1).issparse())
    return wrap_sparse(matrix(x(0)) + matrix(Subtracts ? negated(ovl(x(1))) : x(1)));
  const octave_value& other = x(x(0).issparse() ? 1 : 0);
  if (has_structure(other) && is_diagonal(dense(other)) && x(0).dims() == x(1).dims() &&
      x(0).issparse() != x(1).issparse()) {
    const octave_value diagonal = wrap_sparse(convert_to_sparse(dense(other)));
    return added<Subtracts>(x(0).issparse() ? ovl(x(0), diagonal) : ovl(diagonal, x(1)));
  }
  if ((x(0).dims() != x(1).dims() && other.numel() != 1) || has_structure(other) ||
      (!x(0).issparse() && !x(1).issparse())) {
    unsupported("the operands are not a sparse and a full matrix of one size");
  }
  const auto full = [](const octave_value& a) {
    return a.issparse() ? matrix(a).full() : dense(a);
  };
  return wrap(Subtracts ? full(x(0)) - full(x(1)) : full(x(0)) + full(x(1)));
}

octave_value sum(Arguments x) {
  const SparseArray a = matrix(x(0));
  const int64_t dim =
      x.length() > 1 ? to_value(x(1)).integer() - 1 : a.shape().first_non_singleton();
  if (dim < 0 || dim > 1 || a.shape().count() == 0)
    unsupported("sum: the sparse matrix is empty, or DIM ({}) is not 1 or 2", dim + 1);
  const Dense ones = Dense::filled(DType::F64, {a.shape()[dim], 1}, 1.0);
  return wrap_sparse(
      SparseArray::from_dense(dim == 1 ? a.times(ones) : as_row(a.transposed(false).times(ones))));
}

// sparse(A), and sparse(i, j, v) with or without the size.
octave_value sparse(Arguments x) {
  if (x.length() == 1) return x(0).issparse() ? x(0) : wrap_sparse(convert_to_sparse(dense(x(0))));
  if (x.length() != 3 && x.length() != 5)
    unsupported("sparse: the device version takes 1, 3 or 5 arguments, not {}", x.length());
  const Dense parts[] = {to_array(x(0)), to_array(x(1)), dense(x(2))};
  const Shape tall(std::max({parts[0].count(), parts[1].count(), parts[2].count()}), 1);
  const auto spread = [&](const Dense& part) {
    if (part.count() == 0 || (part.count() != 1 && part.count() != tall.count()))
      unsupported("sparse: I, J and V are empty or differ in length");
    return broadcast_to(as_column(part), tall);
  };
  Small<int64_t> extents;
  std::vector<Dense> positions;
  for (int dim = 0; dim < 2; ++dim) {
    if (parts[dim].type() == DType::Bool || is_complex(parts[dim].type()))
      unsupported("sparse: the indices are not real numbers");
    const Dense index = cast(spread(parts[dim]), DType::F64);
    const double reach = reduce_all(Op::Maximum, index).number();
    extents.push_back(x.length() == 5 ? to_value(x(3 + dim)).integer() : Value(reach).integer());
    if (reach > double(extents[dim]) || !is_true((index >= 1) & (index == floor(index))))
      unsupported("sparse: an index is out of bound");
    positions.push_back(index - 1);
  }
  return wrap_sparse(
      SparseArray::from_entries(Shape(extents), positions[0], positions[1], spread(parts[2])));
}

// spdiags(B, d, m, n)
octave_value spdiags(Arguments x) {
  const Dense bands = dense(x(0));
  const Shape shape(to_value(x(2)).integer(), to_value(x(3)).integer());
  const Small<int64_t> diagonals = to_value(x(1)).integers();
  if (bands.shape().rank() > 2 || bands.shape()[1] != int64_t(diagonals.size()) ||
      bands.shape()[0] < 2 || shape.count() == 0) {
    unsupported(
        "spdiags: the result is empty, or B is not a matrix with several rows and one column for "
        "each element of D");
  }
  const Dense offsets = as_row(cast(to_array(x(1)), DType::F64));
  const Dense place = broadcast_to(as_column(steps(0, 1, bands.shape()[0])), bands.shape());
  const Dense column = shape[0] >= shape[1] ? place : place + offsets, row = column - offsets;
  const Dense inside =
      (row >= 0) & (row < double(shape[0])) & (column >= 0) & (column < double(shape[1]));
  const auto kept = [&](const Dense& a) { return Dense::selection(a, inside.node(), false); };
  return wrap_sparse(SparseArray::from_entries(shape, kept(row), kept(column), kept(bands)));
}

struct SparseFunction {
  int fewest, most;  // arguments
  octave_value (*body)(Arguments);
};

const std::map<std::string, SparseFunction> kFunctions = {
    {"abs",
     {1, 1, [](Arguments x) { return changed(x(0), [](const Dense& a) { return abs(a); }); }}},
    {"ctranspose", {1, 1, [](Arguments x) { return wrap_sparse(matrix(x(0)).transposed(true)); }}},
    {"full", {1, 1, [](Arguments x) { return wrap(to_sparse(x(0)).full()); }}},
    {"minus", {2, 2, added<true>}},
    {"mrdivide", {2, 2, divided}},
    {"mtimes", {2, 2, product}},
    {"nnz", {1, 1, [](Arguments x) { return wrap(double(to_sparse(x(0)).entries())); }}},
    {"plus", {2, 2, added<false>}},
    {"rdivide", {2, 2, divided}},
    {"sparse", {1, 5, sparse}},
    {"spdiags", {4, 4, spdiags}},
    {"sum", {1, 2, sum}},
    {"times", {2, 2, scaled}},
    {"transpose", {1, 1, [](Arguments x) { return wrap_sparse(matrix(x(0)).transposed(false)); }}},
    {"uminus", {1, 1, negated}},
};

// gmres keeps its basis in zeros(rows, columns, class), which would draw each vector to the host.
bool is_solving_on_device = false;

bool makes_basis(Arguments arguments) {
  if (!is_solving_on_device || arguments.length() != 3 || !arguments(2).is_string()) return false;
  const octave_user_code* caller = the_interpreter().get_evaluator().current_user_code();
  return caller && caller->name() == "gmres";
}

octave_value_list zeros_on_device(octave_value_list arguments, int results) {
  return octave::feval("zeros", arguments.append(octave_value("gpuArray")), results);
}

}  // namespace

std::optional<octave_value> sparse_call(const std::string& name, Arguments arguments,
                                        std::string& reason) {
  for (octave_idx_type k = 0; k < arguments.length(); ++k) {
    if (arguments(k).issparse()) reason = "this call has no device version for sparse matrices";
  }
  const auto found = kFunctions.find(name);
  if (found == kFunctions.end()) return std::nullopt;
  const auto [fewest, most, body] = found->second;
  const octave_idx_type count = arguments.length();
  if (count < fewest || count > most) return std::nullopt;
  if (!name.starts_with("sp") && !arguments(0).issparse() && !arguments(count - 1).issparse())
    return std::nullopt;
  try {
    return body(arguments);
  } catch (const Unsupported& error) {
    reason = error.what();
    return std::nullopt;
  }
}

void install_solvers(octave::symbol_table& symbols) {
  for (const char* name : {"pcg", "gmres", "bicgstab", "cgs"}) {
    install_method(symbols, name, "gpuArray", [name](Arguments arguments, int results) {
      const octave::unwind_protect_var<bool> running(is_solving_on_device, true);
      return octave::feval(host_function(name), arguments, results);
    });
  }
  install_override(symbols, "zeros", makes_basis, zeros_on_device);
}

}  // namespace gpulab::binding
