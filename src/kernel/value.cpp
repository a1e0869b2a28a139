#include "kernel/value.h"

#include <array>
#include <cmath>

#include "kernel/scalar.h"

namespace gpulab {
namespace {

template <class To, class From>
Element convert_as(Element value) {
  return Element::of(scalar::cast<To>(value.as<From>()));
}

constexpr auto kConversions = [] {
  std::array<std::array<Element (*)(Element), kDTypeCount>, kDTypeCount> table{};
  scalar::for_each_dtype([&]<DType From>() {
    scalar::for_each_dtype([&]<DType To>() {
      table[size_t(From)][size_t(To)] = convert_as<scalar::TypeOf<To>, scalar::TypeOf<From>>;
    });
  });
  return table;
}();

}  // namespace

Element convert(Element value, DType from, DType to) {
  return from == to ? value : kConversions[size_t(from)][size_t(to)](value);
}

Element get_failure_value(DType type) {
  return is_float(type) ? element_from(scalar::get_failure_value<double>(), type) : Element();
}

Element identity_of(Op op, DType type) {
  if (op == Op::Multiply || op == Op::And) return element_from(1, type);
  if (op != Op::Minimum && op != Op::Maximum) return {};
  if (is_float(type)) return element_from(NAN, type);
  if (type == DType::Bool) return element_from(op == Op::Minimum, type);
  return element_from(op == Op::Minimum ? INFINITY : -INFINITY, type);
}

}  // namespace gpulab
