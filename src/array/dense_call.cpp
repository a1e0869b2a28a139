#include "array/dense_call.h"

#include "array/operators.h"
#include "fusion/runtime.h"

namespace gpulab {

std::vector<Array> dense_call(const char* name, std::initializer_list<Array> inputs,
                              std::initializer_list<MatrixType> results,
                              const DenseRoutine& routine) {
  std::vector<MatrixView> views;
  Small<fusion::Ref> sources;
  Small<fusion::ResultType> types;
  for (const Array& input : inputs) {
    sources.push_back(input.node());
    views.push_back(packed(input.type(), nullptr, input.shape()[0], input.shape()[1]));
  }
  for (const auto& [type, rows, columns] : results) {
    check_fits(type, {rows, columns});
    views.push_back(packed(type, nullptr, rows, columns));
    if (!views.back().empty()) types.push_back({type, rows * columns});
  }
  const Small<fusion::Ref> nodes =
      fusion::call(name, span_of(sources), span_of(types), [&](auto in, auto out) {
        for (size_t k = 0, next = 0; k < views.size(); ++k) {
          if (views[k].empty()) continue;
          views[k].data = k < in.size() ? const_cast<void*>(in[k]) : out[next++];
        }
        routine(fusion::runtime().solver(), views);
      });
  try {
    fusion::device_data(nodes[0]);
  } catch (const Error& error) {
    if (error.id() == std::string_view("gpulab:blasSize"))
      unsupported("{}: {}", name, error.what());
    throw;
  }

  std::vector<Array> arrays;
  arrays.reserve(results.size());
  const fusion::Ref* node = nodes.data();
  for (const auto& [type, rows, columns] : results) {
    const Shape shape(rows, columns);
    arrays.push_back(shape.count() == 0 ? Array::filled(type, shape, 0.0) : Array(*node++, shape));
  }
  return arrays;
}

Array float_matrix(const Array& a, const char* function) {
  if (is_integer(a.type()) || a.shape().rank() > 2) {
    unsupported("{}: A is of an integer class or has more than two dimensions", function);
  }
  return numeric(a);
}

Array square_matrix(const Array& a, const char* function) {
  if (a.shape()[0] != a.shape()[1]) unsupported("{}: A must be a square matrix", function);
  return float_matrix(a, function);
}

MatrixSummary summarize(const Array& a) {
  const void* data = fusion::device_data(a.node());
  return fusion::runtime().solver().main().kernels().summarize(
      packed(a.type(), data, a.shape()[0], a.shape()[1]), Part::All);
}

}  // namespace gpulab
