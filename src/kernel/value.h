#pragma once

#include <complex>
#include <cstdint>
#include <cstring>
#include <utility>

#include "base/dtype.h"
#include "kernel/ops.h"

namespace gpulab {

// The bytes of one element of any type; unused bytes are zero.
struct alignas(8) Element {
  uint64_t words[2] = {};

  template <class T>
  static Element of(T value) {
    static_assert(sizeof(T) <= sizeof(words));
    Element element;
    std::memcpy(element.words, &value, sizeof(T));
    return element;
  }
  template <class T>
  T as() const {
    T value;
    std::memcpy(static_cast<void*>(&value), words, sizeof(T));
    return value;
  }
  bool operator==(const Element&) const = default;
};

inline Element element_at(const void* data, DType type, int64_t k) {
  Element element;
  std::memcpy(element.words, static_cast<const char*>(data) + k * size_of(type), size_of(type));
  return element;
}

// Converts as a kernel would.
Element convert(Element value, DType from, DType to);

inline Element element_from(double value, DType type) {
  return convert(Element::of(value), DType::F64, type);
}

// The value of an element that failed a check: NaN, or 0 for an integer or logical type.
Element get_failure_value(DType type);

// The value that leaves any other unchanged under Add, Multiply, Minimum, Maximum, And, Or or
// WrappingAdd.
Element identity_of(Op op, DType type);

}  // namespace gpulab
