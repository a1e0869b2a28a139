#include "structured_matrices.h"

#include <algorithm>

#include "array/structure.h"
#include "builtins.h"
#include "conversion.h"
#include "fusion/runtime.h"
#include "gpu_value.h"

namespace gpulab::binding {
namespace {

bool is_one_structured(const octave_value_list& arguments) {
  return arguments.length() == 1 && is_host_structured(arguments(0));
}

}  // namespace

gpulab::Array upload_structured(const octave_value& value) {
  const Shape shape = to_shape(value.dims());
  if (value.is_perm_matrix()) {
    const PermMatrix transposed = value.perm_matrix_value().transpose();
    const octave_idx_type* first = transposed.col_perm_vec().data();
    const std::vector<int64_t> indices(first, first + shape[0]);
    return make_permutation(gpulab::Array::upload(DType::I64, {shape[0], 1}, indices.data()));
  }
  // diag of a matrix with one row or column would build a matrix.
  const octave_value diagonal = shape.is_vector() ? value.fast_elem_extract(0) : value.diag();
  const bool is_identity = octave::binary_op(octave_value::op_eq, diagonal, 1.0).all().is_true();
  return is_identity ? make_identity(to_value(diagonal).type(), shape)
                     : make_diagonal(to_array(diagonal), shape);
}

octave_value download_structured(const gpulab::Array& array) {
  const Shape& shape = array.shape();
  if (is_diagonal(array)) return download(array.get_generator()).diag(shape[0], shape[1]);
  return PermMatrix(download(array.get_generator()).octave_idx_type_vector_value(), false);
}

void install_structured_matrices(octave::symbol_table& symbols) {
  fusion::settings().has_structured_matrices = true;
  install_override(symbols, "gpuArray", is_one_structured,
                   [](const octave_value_list& arguments, int) {
                     return wrap(upload_structured(arguments(0)));
                   });
}

}  // namespace gpulab::binding
