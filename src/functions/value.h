#pragma once

// The values that pass between a language binding and the function table.

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "array/indexing.h"

namespace gpulab {

class Value;
using Values = std::vector<Value>;

// Numbers in host memory. As an argument, the caller keeps them alive during the call.
struct HostArray {
  DType type;
  Shape shape;
  const void* data;
  std::shared_ptr<const void> owner = nullptr;
};

// A host range of doubles, not expanded. `last` may differ by rounding from the formula's.
struct Range {
  double first, step, last;
  int64_t count;
};

struct Colon {};

// A scalar struct.
struct Record {
  std::vector<std::string> names;
  Values values;

  Record& add(std::string name, Value value);
};

// The handle that gpuDevice returns.
struct DeviceHandle {
  int index;  // from 1
};

// Anything else of the host language's: a cell, a function handle, a sparse matrix.
class Foreign {
 public:
  virtual ~Foreign() = default;
  virtual bool is_function() const = 0;
  // The name in a handle such as @max; otherwise empty.
  virtual std::string function_name() const { return {}; }
  // A scalar struct's field as one value, or none.
  virtual Values field(const std::string& name) const;
  // Calls a function. With `results` of -1 it asks for one if the function gives any.
  virtual Values call(const Values& arguments, int results) const = 0;
};

class Value {
 public:
  using Variant = std::variant<Array, double, bool, HostArray, Range, std::string, Colon, Record,
                               DeviceHandle, std::shared_ptr<Foreign>>;

  template <class T>
    requires std::is_constructible_v<Variant, T>
  Value(T value) : variant_(std::move(value)) {}
  // Out of line: inlined, these double the time to compile code that uses them.
  Value(const Value&);
  Value(Value&&) noexcept;
  Value& operator=(const Value&);
  Value& operator=(Value&&) noexcept;
  ~Value();

  static Value host_row(std::vector<double> numbers);
  // Waits for the array and copies it to the host.
  static Value gathered(const Array& array);

  const Variant& variant() const { return variant_; }
  template <class T>
  const T* get() const {
    return std::get_if<T>(&variant_);
  }
  bool on_device() const { return get<Array>(); }
  bool is_text() const { return get<std::string>(); }
  // Ignores case.
  bool is_text(std::string_view text) const;
  // Whether it is [], which stands for an omitted argument.
  bool is_placeholder() const;

  // All of these throw Unsupported if the value is not of that kind. Those that give host values
  // wait for a device one.
  DType type() const;
  Shape shape() const;
  Array array() const;
  const std::string& text() const;
  double number() const;
  int64_t integer() const;
  std::vector<double> numbers() const;
  Small<int64_t> integers() const;
  Subscript subscript(int position, int subscripts) const;

 private:
  Variant variant_;
};

// The element type of a class name such as "single", if it is one.
std::optional<DType> type_named(std::string_view name);

}  // namespace gpulab
