#include "functions/table.h"

#include <algorithm>

#include "functions/host_compatibility.h"

#include "array/structure.h"

// One name for each file of this folder that defines add_NAME_functions(Table&).
#define GPULAB_FAMILIES(X) \
  X(accumulation)          \
  X(arithmetic)            \
  X(bits)                  \
  X(convolution)           \
  X(creation)              \
  X(device)                \
  X(device_choice)         \
  X(diagnosis)             \
  X(differences)           \
  X(elementwise)           \
  X(filter)                \
  X(fourier)               \
  X(histogram)             \
  X(interpolation)         \
  X(krylov)                \
  X(linear_algebra)        \
  X(matrix)                \
  X(moments)               \
  X(norms)                 \
  X(operator)              \
  X(pages)                 \
  X(predicates)            \
  X(profile)               \
  X(quantiles)             \
  X(random)                \
  X(ranges)                \
  X(rearrangement)         \
  X(reduction)             \
  X(scans)                 \
  X(search)                \
  X(sets)                  \
  X(shape)                 \
  X(sorting)               \
  X(trigonometry)          \
  X(user_kernel)

namespace gpulab {

#define GPULAB_DECLARE(family) void add_##family##_functions(Table& table);
GPULAB_FAMILIES(GPULAB_DECLARE)

void Table::add(const char* name, Function function) {
  function.body = add_host_checks(name, function);
  if (!functions_.emplace(name, std::move(function)).second)
    fail("gpulab:internal", "{} is defined twice", name);
}

void Table::unary(const char* name, Function::Unary function) {
  // The element-wise functions for which Octave's result is a diagonal matrix if the argument is.
  constexpr std::string_view kDiagonalMaps[] = {"abs",  "conj",   "double", "imag",
                                                "real", "single", "sqrt"};
  const bool keeps_diagonal = std::ranges::contains(kDiagonalMaps, std::string_view(name));
  const auto body = [function, keeps_diagonal](Call& call) -> Values {
    call.expect(1);
    if (call.results() > 1) unsupported("{}: function called with too many outputs", call.name());
    return {keeps_diagonal ? map_diagonal(function, call.array(0)) : function(call.array(0))};
  };
  add(name, {.scope = Function::Scope::Method, .body = body, .unary = function});
}

void Table::binary(const char* name, Function::Binary function) {
  const auto body = [function](Call& call) -> Values {
    call.expect(2);
    return {function(call.array(0), call.array(1))};
  };
  add(name, {.scope = Function::Scope::Method, .body = body, .binary = function});
}

void Table::chained(const char* name, Function::Binary function) {
  const auto body = [function](Call& call) -> Values {
    call.expect(2, SIZE_MAX);
    Array result = call.array(0);
    for (size_t k = 1; k < call.size(); ++k) result = function(result, call.array(k));
    return {result};
  };
  add(name, {.scope = Function::Scope::Method, .body = body, .binary = function});
}

void Table::portable(const char* name, const char* help, Function::Body body) {
  global(name, help, [body = std::move(body)](Call& call) {
    const bool on_device = std::ranges::any_of(call.arguments(), &Value::on_device);
    Values results = body(call);
    results.erase(
        results.begin() + std::min<int64_t>(std::ssize(results), std::max(call.results(), 1)),
        results.end());
    for (Value& result : results) {
      if (!on_device && result.on_device()) result = Value::gathered(result.array());
    }
    return results;
  });
}

const Function* Table::find(const std::string& name) const {
  const auto found = functions_.find(name);
  return found == functions_.end() ? nullptr : &found->second;
}

const Table& function_table() {
  static const Table table = [] {
    Table all;
#define GPULAB_ADD(family) add_##family##_functions(all);
    GPULAB_FAMILIES(GPULAB_ADD)
    return all;
  }();
  return table;
}

}  // namespace gpulab
