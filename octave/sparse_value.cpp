#include "sparse_value.h"

#include <octave/ov-typeinfo.h>
#include <octave/parse.h>

#include "array/operators.h"
#include "array/views.h"
#include "builtins.h"
#include "conversion.h"
#include "errors.h"
#include "fallback.h"
#include "gpu_value.h"

namespace gpulab::binding {

DEFINE_OV_TYPEID_FUNCTIONS_AND_DATA(SparseValue, "sparse gpuArray", "gpuArray");

namespace {

using BinaryOp = octave_value::binary_op;
using UnaryOp = octave_value::unary_op;
using Arguments = const octave_value_list&;

template <class T>
SparseArray upload(const Sparse<T>& host, DType type) {
  const Shape tall(host.nnz(), 1);
  std::vector<int32_t> rows(host.ridx(), host.ridx() + host.nnz()), columns(rows.size());
  for (octave_idx_type column = 0; column < host.cols(); ++column)
    std::fill(columns.begin() + host.cidx(column), columns.begin() + host.cidx(column + 1), column);
  return {to_shape(host.dims()), gpulab::Array::upload(DType::I32, tall, rows.data()),
          gpulab::Array::upload(DType::I32, tall, columns.data()),
          gpulab::Array::upload(type, tall, host.data())};
}

constexpr const char* kNoSparseIndexing = "indexing has no device version for sparse matrices";

std::list<octave_value_list> on_host(std::list<octave_value_list> subscripts) {
  for (octave_value_list& list : subscripts) list = gathered(list);
  return subscripts;
}

octave_value operate(const std::string& name, Arguments operands) {
  return translating([&] { return fall_back(name, operands, 1)(0); });
}

template <BinaryOp... Operators>
void install_binary(octave::type_info& types, int left, int right) {
  (types.install_binary_op(Operators, left, right,
                           [](const octave_base_value& a, const octave_base_value& b) {
                             return operate(octave_value::binary_op_fcn_name(Operators),
                                            ovl(share(a), share(b)));
                           }),
   ...);
}

template <UnaryOp... Operators>
void install_unary(octave::type_info& types) {
  (types.install_unary_op(Operators, SparseValue::static_type_id(),
                          [](const octave_base_value& a) {
                            return operate(octave_value::unary_op_fcn_name(Operators),
                                           ovl(share(a)));
                          }),
   ...);
}

bool is_one_sparse(Arguments arguments) {
  return arguments.length() == 1 && arguments(0).issparse();
}

bool ends_with_tag(Arguments arguments) {
  const octave_idx_type count = arguments.length();
  return count > 1 && arguments(count - 1).is_string() && arguments(count - 1).rows() == 1 &&
         arguments(count - 1).string_value() == "gpuArray";
}

}  // namespace

SparseArray to_sparse(const octave_value& value) {
  if (const SparseArray* matrix = SparseValue::in(value)) return *matrix;
  return value.islogical()   ? upload(value.sparse_bool_matrix_value(), DType::Bool)
         : value.iscomplex() ? upload(value.sparse_complex_matrix_value(), DType::C64)
                             : upload(value.sparse_matrix_value(), DType::F64);
}

octave_value SparseValue::host() const {
  return translating([&] {
    const auto from_one = [](const gpulab::Array& positions) {
      return octave::binary_op(octave_value::op_add, download(positions), 1.0);
    };
    const octave_value_list parts =
        ovl(from_one(matrix().rows()), from_one(matrix().columns()), download(matrix().values()),
            double(rows()), double(columns()));
    return octave::feval("sparse", parts, 1)(0);
  });
}

octave_value SparseValue::subsref(const std::string& type,
                                  const std::list<octave_value_list>& subscripts) {
  return translating([&] {
    if (host_copy_.is_undefined() || !exists_on_device()) host_copy_ = host();
    return fell_back("subsref", kNoSparseIndexing,
                     host_copy_.subsref(type, on_host(subscripts)))(0);
  });
}

octave_value SparseValue::subsasgn(const std::string& type,
                                   const std::list<octave_value_list>& subscripts,
                                   const octave_value& value) {
  return translating([&] {
    return fell_back("subsasgn", kNoSparseIndexing,
                     host().subsasgn(type, on_host(subscripts), gathered(value)))(0);
  });
}

octave_base_value::type_conv_info SparseValue::numeric_conversion_function() const {
  return {[](const octave_base_value& value) {
            report_fallback("subsasgn", "the target of the assignment is a host array");
            return static_cast<const SparseValue&>(value).host().get_rep().clone();
          },
          kSomeHostType};
}

void install_sparse_type(octave::type_info& types, octave::symbol_table& symbols) {
  using enum BinaryOp;
  using enum UnaryOp;
  SparseValue::register_type(types);
  const auto install_all = install_binary<op_add, op_sub, op_mul, op_div, op_pow, op_ldiv, op_lt,
                                          op_le, op_eq, op_ge, op_gt, op_ne, op_el_mul, op_el_div,
                                          op_el_pow, op_el_ldiv, op_el_and, op_el_or>;
  const int sparse = SparseValue::static_type_id();
  for (int other = 0; other <= sparse; ++other) {
    install_all(types, sparse, other);
    if (other != sparse) install_all(types, other, sparse);
  }
  install_unary<op_not, op_uplus, op_uminus, op_transpose, op_hermitian>(types);

  install_override(symbols, "gpuArray", is_one_sparse,
                   [](Arguments arguments, int) { return wrap_sparse(to_sparse(arguments(0))); });
  const Body speye = [](Arguments arguments, int) {
    const octave_value_list sizes = arguments.slice(0, arguments.length() - 1);
    return wrap_sparse(to_sparse(octave::feval("speye", gathered(sizes), 1)(0)));
  };
  install_method(symbols, "speye", "double", speye, ends_with_tag);
}

}  // namespace gpulab::binding
