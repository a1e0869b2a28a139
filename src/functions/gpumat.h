#pragma once

// GPUmat's variables and functions, over the same engine and table as gpuArray.

#include "functions/table.h"

namespace gpulab::gpumat {

// A GPUsingle or GPUdouble. All names for it share this object, and so see its changes. The arrays
// that it holds in turn never change, which keeps pending work valid.
class Variable final : public Foreign {
 public:
  // Logical and integer values become numbers of `precision`, which is F32 or F64.
  Variable(const Array& value, DType precision);
  ~Variable() override;
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;

  const Array& array() const { return array_; }
  DType precision() const { return real_type(array_.type()); }
  // The result of a comparison indexes as a mask; anything else holds positions.
  Array as_subscript() const;
  Array in_own_precision(const Array& value) const;
  void set(const Array& value);
  // Keeps the elements in their order, even those that are now past the end.
  void set_size(const Shape& shape);

  bool is_function() const override { return false; }
  Values call(const Values&, int) const override {
    unsupported("a GPUmat variable is not a function");
  }

  // Its first byte as getPtr numbers it; 0 until then.
  int64_t address = 0;

 private:
  Array array_;
  std::optional<Array> past_end_;
  bool is_mask_;
};

using Handle = std::shared_ptr<Variable>;

// Null if the value is not a variable.
Handle handle_in(const Value& value);
// Argument k, or an error that says what was wanted.
Variable& variable(const Call& call, size_t k);
// A variable's array, or any other value as it is.
Value plain(const Value& value);
Value new_variable(const Array& value, DType precision);
// The result of the function `name` as GPUmat returns it: a host scalar if it is 1x1, and otherwise
// a new variable. Comparisons and logical operators give single precision for any operands.
Value make_result(const Array& value, DType precision, std::string_view name = {});

// Functions that take variables as handles. Methods here come before those of function_table().
const Table& table();
// The first result of the function of that name on these arguments.
Array compute(const char* name, const Values& arguments);

void add_memory_functions(Table& table);
void add_library_functions(Table& table);
void add_system_functions(Table& table);

// Ends the promise that getPtr makes for temporaries.
void release_temporaries();
void forget_address(int64_t address) noexcept;

}  // namespace gpulab::gpumat
