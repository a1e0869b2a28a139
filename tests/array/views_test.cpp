// A view never reads outside its source.
#include "array/views.h"

#include <gtest/gtest.h>

namespace gpulab {
namespace {

Array make_matrix() { return Array::numbered({3, 4}); }

TEST(Views, SliceChecksBothEnds) {
  const Array a = make_matrix();
  EXPECT_EQ(slice(slice(a, 1, 3, 1), 0, 2, 1).number(), 11);
  EXPECT_EQ(slice(a, 1, 3, 2, -3).shape(), Shape(3, 2));
  EXPECT_EQ(slice(a, 0, 3, 0).shape(), Shape(0, 4));
  EXPECT_THROW(slice(a, 0, 3, 1), Error);
  EXPECT_THROW(slice(a, 0, -1, 2), Error);
  EXPECT_THROW(slice(a, 1, 0, 3, 2), Error);
  EXPECT_THROW(slice(a, 1, 1, 3, -1), Error);
  EXPECT_THROW(slice(a, 1, 0, 5, int64_t{1} << 62), Error);
}

TEST(Views, BroadcastExpandsOnlySingletonDimensions) {
  EXPECT_EQ(broadcast_to(Array::numbered({1, 4}), {5, 4}).shape(), Shape(5, 4));
  EXPECT_THROW(broadcast_to(make_matrix(), {6, 4}), Error);
}

TEST(Views, PermuteNeedsEachDimensionOnce) {
  const Array a = make_matrix();
  EXPECT_EQ(permute(a, std::vector<int64_t>{2, 0, 1}).count(), 12);
  for (const std::vector<int64_t>& order : {std::vector<int64_t>{1, 1}, {0}, {0, 2}, {-1, 0}}) {
    EXPECT_THROW(permute(a, order), Error);
  }
}

}  // namespace
}  // namespace gpulab
