#include "operators.h"

#include <octave/ov-scalar.h>
#include <octave/ov-typeinfo.h>

#include "conversion.h"
#include "errors.h"
#include "fallback.h"
#include "functions/table.h"
#include "gpu_value.h"
#include "gpumat_value.h"
#include "sparse_value.h"
#include "upload_cache.h"

namespace gpulab::binding {
namespace {

using BinaryOp = octave_value::binary_op;
using UnaryOp = octave_value::unary_op;

gpulab::Array host_operand(const octave_base_value& value) {
  if (value.type_id() == octave_scalar::static_type_id()) return value.double_value();
  if (value.is_string()) return to_array(value.array_value(true));
  return to_array(value.issparse() ? share(value) : get_cached_upload(value));
}

template <BinaryOp Operator>
octave_value binary(const octave_base_value& a, const octave_base_value& b) {
  static const std::string name = octave_value::binary_op_fcn_name(Operator);
  static const Function::Binary function = function_table().find(name)->binary;
  evict_stale_uploads();
  return on_device_or_host(
      [&] {
        const gpulab::Array *left = GpuValue::in(a), *right = GpuValue::in(b);
        return wrap(left && right ? function(*left, *right)
                    : left        ? function(*left, host_operand(b))
                                  : function(host_operand(a), *right));
      },
      [&](std::string& reason) {
        const octave_value_list uploads = Operator == BinaryOp::op_mul
                                              ? ovl(get_cached_upload(a), get_cached_upload(b))
                                              : ovl(share(a), share(b));
        if (auto result = sparse_call(name, uploads, reason)) return *result;
        const octave_value_list operands = ovl(share(a), share(b));
        return fell_back(name, reason,
                         octave::binary_op(Operator, gathered(share(a)), gathered(share(b))),
                         operands)(0);
      });
}

template <UnaryOp Operator>
octave_value unary(const octave_base_value& a) {
  static const Function::Unary function =
      function_table().find(octave_value::unary_op_fcn_name(Operator))->unary;
  return translating([&] { return wrap(function(*GpuValue::in(a))); });
}

// A GPUmat variable goes through the same functions, as a gpuArray.
octave_value as_gpu_array(const octave_base_value& value) {
  const GpumatValue* own = GpumatValue::in(value);
  return own ? wrap(own->array()) : share(value);
}

template <BinaryOp Operator>
octave_value gpumat_binary(const octave_base_value& a, const octave_base_value& b) {
  return GpumatValue::leader(GpumatValue::in(a), GpumatValue::in(b))
      ->adopt(binary<Operator>(as_gpu_array(a).get_rep(), as_gpu_array(b).get_rep()),
              octave_value::binary_op_fcn_name(Operator));
}

template <UnaryOp Operator>
octave_value gpumat_unary(const octave_base_value& a) {
  return GpumatValue::in(a)->adopt(unary<Operator>(as_gpu_array(a).get_rep()),
                                   octave_value::unary_op_fcn_name(Operator));
}

// x++ and x--, for which Octave has made the value unshared.
template <class Type, BinaryOp Operator>
void step(octave_base_value& a) {
  const octave_value result = binary<Operator>(as_gpu_array(a).get_rep(), octave_scalar(1));
  static_cast<Type&>(a).replace(*GpuValue::in(result));
}

template <class Type>
void install_steps(octave::type_info& types) {
  types.install_non_const_unary_op(UnaryOp::op_incr, Type::static_type_id(),
                                   step<Type, BinaryOp::op_add>);
  types.install_non_const_unary_op(UnaryOp::op_decr, Type::static_type_id(),
                                   step<Type, BinaryOp::op_sub>);
}

template <BinaryOp... Operators>
void install_binary(octave::type_info& types, int left, int right) {
  const int gpu = GpuValue::static_type_id(), gpumat = GpumatValue::static_type_id();
  if (left == gpumat || right == gpumat)
    (types.install_binary_op(Operators, left, right, gpumat_binary<Operators>), ...);
  else if (left == gpu || right == gpu)
    (types.install_binary_op(Operators, left, right, binary<Operators>), ...);
}

template <UnaryOp... Operators>
void install_unary(octave::type_info& types) {
  (types.install_unary_op(Operators, GpuValue::static_type_id(), unary<Operators>), ...);
  (types.install_unary_op(Operators, GpumatValue::static_type_id(), gpumat_unary<Operators>), ...);
}

}  // namespace

void install_operators(octave::type_info& types) {
  using enum BinaryOp;
  using enum UnaryOp;
  const auto install_all = install_binary<op_add, op_sub, op_mul, op_div, op_pow, op_ldiv, op_lt,
                                          op_le, op_eq, op_ge, op_gt, op_ne, op_el_mul, op_el_div,
                                          op_el_pow, op_el_ldiv, op_el_and, op_el_or>;
  const int count = int(types.installed_type_names().numel());
  for (int left = 0; left < count; ++left) {
    for (int right = 0; right < count; ++right) install_all(types, left, right);
    types.install_pref_assign_conv(left, kSomeHostType, left);
  }
  install_unary<op_not, op_uplus, op_uminus, op_transpose, op_hermitian>(types);
  install_steps<GpuValue>(types);
  install_steps<GpumatValue>(types);
}

}  // namespace gpulab::binding
