#pragma once

// What Octave asks of any array, answered for those on the device.

#include "array/array.h"
#include "toolbox_value.h"

namespace gpulab::binding {

// While it lives, an array whose size cannot be determined is 0x0, and its error stays unreported.
class VariableListing {
 public:
  VariableListing() { ++count_; }
  ~VariableListing() { --count_; }
  static bool is_active() { return count_ > 0; }

 private:
  static inline int count_ = 0;
  fusion::DeferredReports deferred_reports_;
};

class ArrayValue : public ToolboxValue {
 public:
  virtual const gpulab::Array& array() const = 0;
  // A new value of the same kind.
  virtual octave_value holding(gpulab::Array array) const = 0;

  octave_value host() const override;
  std::string underlying_type() const override { return gpulab::class_name(type()); }
  bool exists_on_device() const override { return array().exists(); }

  dim_vector dims() const override;
  std::size_t byte_size() const override;
  octave_value reshape(const dim_vector& dims) const override;
  octave_value resize(const dim_vector& dims, bool fill = false) const override;
  octave_value map(unary_mapper_t mapper) const override;
  // For switch.
  octave_value all(int dim = 0) const override { return host().all(dim); }

  octave_value do_index_op(const octave_value_list& subscripts, bool resize_ok = false) override;
  octave_value subsref(const std::string& type,
                       const std::list<octave_value_list>& subscripts) override;
  octave_value_list subsref(const std::string& type, const std::list<octave_value_list>& subscripts,
                            int) override {
    return subsref(type, subscripts);
  }
  octave_value subsasgn(const std::string& type, const std::list<octave_value_list>& subscripts,
                        const octave_value& value) override;
  // Octave uses this for host(k) = device, which leaves the host array on the host.
  type_conv_info numeric_conversion_function() const override;

  // Being an object is what sends [a, b] and a:b to our horzcat, vertcat and colon.
  bool isobject() const override { return true; }
  bool is_matrix_type() const override { return true; }
  bool isnumeric() const override { return !islogical(); }
  bool islogical() const override { return type() == DType::Bool; }
  bool isinteger() const override { return is_integer(type()); }
  bool isfloat() const override { return is_float(type()); }
  bool iscomplex() const override { return is_complex(type()); }
  bool isreal() const override { return !iscomplex(); }
  bool is_true() const override;

  // Octave reads these for sizes, counts and subscripts of host arrays.
  double double_value(bool = false) const override { return host().double_value(); }
  float float_value(bool = false) const override { return host().float_value(); }
  Complex complex_value(bool = false) const override { return host().complex_value(); }
  bool bool_value(bool = false) const override { return host().bool_value(); }
  octave::idx_vector index_vector(bool require_integers = false) const override {
    return host().index_vector(require_integers);
  }

  // Compiled code that no method stands in front of reads through these: a package's .oct file, or
  // a solver given what its callback returned.
  bool is_real_matrix() const override { return isfloat() && isreal(); }
  bool is_complex_matrix() const override { return iscomplex(); }
#define GPULAB_IS(name, Type) \
  bool is_##name##_type() const override { return real_type(type()) == DType::Type; }
#define GPULAB_INTEGER(name, Type) \
  GPULAB_IS(name, Type)            \
  name##NDArray name##_array_value() const override { return read_by_host().name##_array_value(); }
#define GPULAB_READ(Result, name) \
  Result name##_value(bool = false) const override { return read_by_host().name##_value(); }
  GPULAB_IS(double, F64)
  GPULAB_IS(single, F32)
  GPULAB_INTEGER(int8, I8)
  GPULAB_INTEGER(int16, I16)
  GPULAB_INTEGER(int32, I32)
  GPULAB_INTEGER(int64, I64)
  GPULAB_INTEGER(uint8, U8)
  GPULAB_INTEGER(uint16, U16)
  GPULAB_INTEGER(uint32, U32)
  GPULAB_INTEGER(uint64, U64)
  GPULAB_READ(boolNDArray, bool_array)
  GPULAB_READ(NDArray, array)
  GPULAB_READ(Matrix, matrix)
  GPULAB_READ(FloatNDArray, float_array)
  GPULAB_READ(FloatMatrix, float_matrix)
  GPULAB_READ(ComplexNDArray, complex_array)
  GPULAB_READ(ComplexMatrix, complex_matrix)
  GPULAB_READ(FloatComplexNDArray, float_complex_array)
  GPULAB_READ(FloatComplexMatrix, float_complex_matrix)
#undef GPULAB_IS
#undef GPULAB_INTEGER
#undef GPULAB_READ

  bool print_as_scalar() const override { return numel() <= 1; }
  void print(std::ostream& out, bool as_syntax = false) override {
    get_printed_value().print(out, as_syntax);
  }
  void print_raw(std::ostream& out, bool as_syntax = false) const override {
    get_printed_value().print_raw(out, as_syntax);
  }
  bool print_name_tag(std::ostream& out, const std::string& name) const override {
    return get_printed_value().print_name_tag(out, name);
  }
  void print_with_name(std::ostream& out, const std::string& name, bool = true) override {
    get_printed_value().print_with_name(out, name);
  }

 protected:
  // The result of an indexed assignment.
  virtual octave_value updated(gpulab::Array array) { return holding(std::move(array)); }

 private:
  DType type() const { return array().type(); }
  // host(), reported as a fallback of the running function.
  octave_value read_by_host() const;
};

}  // namespace gpulab::binding
