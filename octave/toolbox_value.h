#pragma once

#include <octave/oct.h>

namespace gpulab::binding {

// The base of every type that the toolbox adds to Octave.
class ToolboxValue : public octave_base_value {
 public:
  // Null if `value` is one of Octave's own.
  static const ToolboxValue* in(const octave_value& value) {
    if (value.builtin_type() != btyp_unknown) return nullptr;
    return dynamic_cast<const ToolboxValue*>(&value.get_rep());
  }

  // The value as stock Octave would hold it. Host functions and saved files get this.
  virtual octave_value host() const = 0;
  virtual std::string underlying_type() const { return class_name(); }
  // Whether it lives on the device, and has not been lost in a reset.
  virtual bool exists_on_device() const { return false; }

  bool is_defined() const override { return true; }
  bool is_constant() const override { return true; }

 protected:
  // For an array: host(), or a note if it was lost, so that the rest of its container is printed.
  octave_value get_printed_value() const {
    return exists_on_device() ? host()
                              : octave_value("<" + class_name() + " lost in a device reset>");
  }
};

// A value that counts as another reference to `value`.
inline octave_value share(const octave_base_value& value) {
  return {const_cast<octave_base_value*>(&value), true};
}

}  // namespace gpulab::binding
