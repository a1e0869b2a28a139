#pragma once

// Octave's GPUsingle and GPUdouble types: a name for a shared variable.

#include <octave/symtab.h>

#include "array_value.h"
#include "functions/gpumat.h"

namespace gpulab::binding {

class GpumatValue final : public ArrayValue {
 public:
  explicit GpumatValue(gpumat::Handle variable) : variable_(std::move(variable)) {}

  static void register_type(octave::type_info& types);
  static int static_type_id() { return type_id_; }
  // Null if `value` is of another type.
  static const GpumatValue* in(const octave_base_value& value) {
    return value.type_id() == type_id_ ? static_cast<const GpumatValue*>(&value) : nullptr;
  }
  static const GpumatValue* in(const octave_value& value) { return in(value.get_rep()); }
  // The one whose precision an integer or logical result takes: single wins. Null if there is none.
  static const GpumatValue* leader(const GpumatValue* a, const GpumatValue* b) {
    return !a || (b && b->is_single_type()) ? b : a;
  }
  static const GpumatValue* leader(const octave_value_list& arguments);

  const gpumat::Handle& variable() const { return variable_; }
  const gpulab::Array& array() const override { return variable_->array(); }
  octave_value holding(gpulab::Array array) const override;
  // A gpuArray that the function `name` computed as GPUmat would return it; any other value as it
  // is.
  octave_value adopt(const octave_value& result, std::string_view name) const;
  // Makes this name, alone, stand for another variable.
  void replace(gpulab::Array array);

  int type_id() const override { return type_id_; }
  std::string type_name() const override { return "GPUtype"; }
  std::string class_name() const override { return is_single_type() ? "GPUsingle" : "GPUdouble"; }
  bool is_instance_of(const std::string& name) const override { return name == "GPUtype"; }

  octave_base_value* clone() const override { return new GpumatValue(variable_); }
  octave_base_value* empty_clone() const override;
  octave::idx_vector index_vector(bool require_integers = false) const override;
  octave_value subsasgn(const std::string& type, const std::list<octave_value_list>& subscripts,
                        const octave_value& value) override;

 private:
  octave_value updated(gpulab::Array array) override;

  static inline int type_id_ = -1;
  gpumat::Handle variable_;
};

// Installs GPUmat's own functions.
void install_gpumat(octave::symbol_table& symbols);

}  // namespace gpulab::binding
