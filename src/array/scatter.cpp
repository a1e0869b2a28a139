#include "array/scatter.h"

#include "array/positions.h"
#include "array/transforms.h"
#include "fusion/runtime.h"

namespace gpulab {
namespace {

// A table of the winners for more elements would not stay in the cache.
constexpr int64_t kLargestTable = 1 << 22;

}  // namespace

fusion::Ref scatter_in_order(const Array& base, const Array& positions, const Array& values) {
  if (!fusion::on_gpu())
    return fusion::scatter_in_order(base.node(), positions.node(), values.node());
  const Array at = as_column(positions), nowhere = position(-1);
  const int64_t size = base.count();
  if (size < kLargestTable) {
    const Array order = Array::numbered(at.shape());
    const Array wins = take(joined_at(Op::Maximum, at, order, size), at) == order;
    return fusion::scatter(base.node(), where(wins, at, nowhere).node(), values.node());
  }
  const auto [sorted, order] = sort(size <= UINT32_MAX ? cast(at, DType::U32) : at, 0, false);
  const int64_t ahead[] = {1};
  const Array target = cast(sorted, DType::I64),
              loses = window(target, at.shape(), ahead, -1) == target;
  return fusion::scatter(base.node(), where(loses, nowhere, target).node(),
                         take(values, where(loses, position(0), order)).node());
}

}  // namespace gpulab
