#pragma once

// Octave's gpuArray type.

#include "array_value.h"

namespace gpulab::binding {

class GpuValue final : public ArrayValue {
 public:
  explicit GpuValue(gpulab::Array array = {}) : array_(std::move(array)) {}

  // Null if `value` is of another type.
  static const gpulab::Array* in(const octave_base_value& value) {
    return value.type_id() == static_type_id() ? &static_cast<const GpuValue&>(value).array_
                                               : nullptr;
  }
  static const gpulab::Array* in(const octave_value& value) { return in(value.get_rep()); }

  const gpulab::Array& array() const override { return array_; }
  void replace(gpulab::Array array) { array_ = std::move(array); }
  octave_value holding(gpulab::Array array) const override {
    return octave_value(new GpuValue(std::move(array)));
  }

  octave_base_value* clone() const override { return new GpuValue(array_); }
  octave_base_value* empty_clone() const override;

  using ArrayValue::subsref;
  // Also serves gpuArray.zeros(...) and the like, which Octave reads as a field of gpuArray().
  octave_value subsref(const std::string& type,
                       const std::list<octave_value_list>& subscripts) override;
  // How cellfun and structfun collect their results.
  bool fast_elem_insert(octave_idx_type index, const octave_value& element) override;

 private:
  gpulab::Array array_;

  DECLARE_OV_TYPEID_FUNCTIONS_AND_DATA
};

inline octave_value wrap(gpulab::Array array) {
  return octave_value(new GpuValue(std::move(array)));
}

}  // namespace gpulab::binding
