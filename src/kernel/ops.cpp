#include "kernel/ops.h"

#include <array>

#include "kernel/scalar.h"

namespace gpulab {
namespace {

template <class Result, class... Operands>
constexpr OpSignature describe(Result (**)(Operands...), DType type, int cost) {
  return {sizeof...(Operands),
          {scalar::dtype_of<Operands>()...},
          scalar::dtype_of<Result>(),
          uint16_t(is_complex(type) ? 3 * cost : cost)};
}

constexpr auto kSignatures = [] {
  std::array<std::array<OpSignature, kDTypeCount>, kOpCount> table{};
  scalar::for_each_dtype([&]<DType Type>() {
#define GPULAB_ROW(name, function, types, cost)                                                    \
  if constexpr (((types) & type_bit(Type)) != 0) {                                                 \
    using Function = decltype(&scalar::function<scalar::TypeOf<Type>>);                            \
    table[size_t(Op::name)][size_t(Type)] = describe(static_cast<Function*>(nullptr), Type, cost); \
  }
    GPULAB_OPS(GPULAB_ROW)
#undef GPULAB_ROW
  });
  return table;
}();

}  // namespace

const OpSignature& signature(Op op, DType first_operand) {
  return kSignatures[size_t(op)][size_t(first_operand)];
}

const char* function_name(Op op) {
#define GPULAB_ROW(name, function, types, cost) #function,
  static constexpr const char* kNames[] = {GPULAB_OPS(GPULAB_ROW)};
#undef GPULAB_ROW
  return kNames[size_t(op)];
}

}  // namespace gpulab
