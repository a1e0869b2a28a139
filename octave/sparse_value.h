#pragma once

// A sparse gpuArray. It is a type of its own, so nothing written for dense arrays can misread it.

#include <octave/symtab.h>

#include "array/sparse.h"
#include "toolbox_value.h"

namespace gpulab::binding {

class SparseValue final : public ToolboxValue {
 public:
  explicit SparseValue(std::optional<SparseArray> matrix = {}) : matrix_(std::move(matrix)) {}

  // Null if `value` is of another type.
  static const SparseArray* in(const octave_value& value) {
    return value.type_id() == static_type_id()
               ? &static_cast<const SparseValue&>(value.get_rep()).matrix()
               : nullptr;
  }

  octave_base_value* clone() const override { return new SparseValue(matrix_); }
  octave_value host() const override;
  std::string underlying_type() const override { return gpulab::class_name(matrix().type()); }
  bool exists_on_device() const override { return matrix().exists(); }

  dim_vector dims() const override { return {matrix().shape()[0], matrix().shape()[1]}; }
  std::size_t byte_size() const override {
    return size_t(matrix().entries()) * (size_of(matrix().type()) + 2 * sizeof(int32_t));
  }
  bool isobject() const override { return true; }
  bool is_matrix_type() const override { return true; }
  bool issparse() const override { return true; }
  bool isnumeric() const override { return !islogical(); }
  bool isfloat() const override { return !islogical(); }
  bool islogical() const override { return matrix().type() == DType::Bool; }
  bool iscomplex() const override { return is_complex(matrix().type()); }
  bool isreal() const override { return !iscomplex(); }
  bool is_true() const override { return !isempty() && matrix().entries() == numel(); }

  // For `for`.
  octave_value do_index_op(const octave_value_list& subscripts, bool = false) override {
    return subsref("(", {subscripts});
  }
  octave_value subsref(const std::string& type,
                       const std::list<octave_value_list>& subscripts) override;
  octave_value_list subsref(const std::string& type, const std::list<octave_value_list>& subscripts,
                            int) override {
    return subsref(type, subscripts);
  }
  octave_value subsasgn(const std::string& type, const std::list<octave_value_list>& subscripts,
                        const octave_value& value) override;

  // Octave uses this for host(k) = device.
  type_conv_info numeric_conversion_function() const override;

  void print(std::ostream& out, bool as_syntax = false) override {
    get_printed_value().print(out, as_syntax);
  }
  void print_raw(std::ostream& out, bool as_syntax = false) const override {
    get_printed_value().print_raw(out, as_syntax);
  }

 private:
  const SparseArray& matrix() const { return *matrix_; }

  std::optional<SparseArray> matrix_;  // none only in Octave's model of the type
  octave_value host_copy_;  // from the first subscript on, so that a loop downloads the matrix once

  DECLARE_OV_TYPEID_FUNCTIONS_AND_DATA
};

inline octave_value wrap_sparse(SparseArray matrix) {
  return octave_value(new SparseValue(std::move(matrix)));
}
// Of a sparse matrix on the host or the device.
SparseArray to_sparse(const octave_value& value);

// Call once every other type is registered.
void install_sparse_type(octave::type_info& types, octave::symbol_table& symbols);
// The result of a call that has a sparse version on the device. Otherwise, if the call concerns
// sparse matrices, `reason` is set to why it has none.
std::optional<octave_value> sparse_call(const std::string& name, const octave_value_list& arguments,
                                        std::string& reason);
// Lets Octave's iterative solvers work on device arrays.
void install_solvers(octave::symbol_table& symbols);

}  // namespace gpulab::binding
