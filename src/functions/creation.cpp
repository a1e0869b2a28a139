// Functions that make arrays.

#include <cmath>

#include "array/views.h"
#include "functions/table.h"

namespace gpulab {
namespace {

Function::Body filled_with(double value, DType usual_type) {
  return [=](Call& call) -> Values {
    const DType type = call.take_created_type(usual_type);
    if (usual_type == DType::Bool ? type != DType::Bool
                                  : !std::isfinite(value) && !is_float(type)) {
      unsupported("{}: the class {} cannot hold this value", call.name(), class_name(type));
    }
    const Shape shape = call.sizes();
    check_fits(type, shape);
    return {Array::filled(type, shape, value)};
  };
}

// meshgrid is ndgrid with the first two dimensions swapped.
Function::Body grid(bool swapped) {
  return [=](Call& call) {
    call.expect(1, swapped ? 3 : SIZE_MAX);
    const size_t rank = call.size() > 1 ? call.size() : std::max(call.results(), swapped ? 2 : 1);
    if (size_t(call.results()) > rank || (swapped && rank > 3))
      unsupported("{}: there are more outputs than dimensions", call.name());
    std::vector<Array> axes;
    Shape shape(1, 1);
    for (size_t k = 0; k < rank; ++k) {
      const Array values = call.array(std::min(k, call.size() - 1));
      if (!values.shape().is_vector())
        unsupported("{}: argument {} is not a vector", call.name(), k + 1);
      const auto dim = int64_t(swapped && k < 2 ? 1 - k : k);
      axes.push_back(along(values, dim));
      shape = shape.with(dim, values.count());
    }
    Values grids;
    for (const Array& axis : axes) grids.push_back(broadcast_to(axis, shape));
    return grids;
  };
}

}  // namespace

void add_creation_functions(Table& table) {
  table.creator("zeros", filled_with(0, DType::F64));
  table.creator("ones", filled_with(1, DType::F64));
  table.creator("NaN", filled_with(NAN, DType::F64));
  table.creator("nan", filled_with(NAN, DType::F64));
  table.creator("Inf", filled_with(INFINITY, DType::F64));
  table.creator("inf", filled_with(INFINITY, DType::F64));
  table.creator("true", filled_with(1, DType::Bool));
  table.creator("false", filled_with(0, DType::Bool));
  table.method("meshgrid", grid(true));
  table.method("ndgrid", grid(false));
}

}  // namespace gpulab
