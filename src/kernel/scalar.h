#pragma once

// The scalar operations for the host. A file built for one instruction set defines GPULAB_ISA, so
// that the linker cannot swap its copy of a function for another's.

#include <tuple>

#include "base/dtype.h"

#ifndef GPULAB_ISA
#define GPULAB_ISA portable
#endif

namespace gpulab::scalar {
inline namespace GPULAB_ISA {

// clang-format off
#include "kernel/scalar/types.h"
#include "kernel/scalar/libm.h"
#include "kernel/scalar/convert.h"
#include "kernel/scalar/integer.h"
#include "kernel/scalar/arithmetic.h"
#include "kernel/scalar/elementary.h"
#include "kernel/scalar/narrowing.h"
#include "kernel/scalar/bits.h"
// clang-format on

template <DType Type>
using TypeOf =
    std::tuple_element_t<static_cast<size_t>(Type), std::tuple<Bool, I8, I16, I32, I64, U8, U16,
                                                               U32, U64, F32, F64, C32, C64>>;

// Calls visit.operator()<Type>() for every element type.
template <class Visitor>
constexpr void for_each_dtype(Visitor visit) {
  [&]<size_t... I>(std::index_sequence<I...>) {
    (visit.template operator()<static_cast<DType>(I)>(), ...);
  }(std::make_index_sequence<kDTypeCount>());
}

template <class T>
constexpr DType dtype_of() {
  DType found{};
  for_each_dtype([&]<DType Type>() {
    if (kSame<T, TypeOf<Type>>) found = Type;
  });
  return found;
}

}  // namespace GPULAB_ISA
}  // namespace gpulab::scalar
