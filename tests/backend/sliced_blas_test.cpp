#include "backend/sliced_blas.h"

#include <gtest/gtest.h>

#include <random>

#include "backend/cpu/cpu_blas.h"
#include "backend/cpu/host_blas.h"

namespace gpulab {
namespace {

constexpr DType kType = DType::C64;
constexpr int64_t kLda = 301, kLdb = 302, kLdc = 303;
constexpr Blas::Scalar kAlpha = 2, kBeta = -3;
constexpr Transpose kOperations[] = {Transpose::No, Transpose::Conjugate};

using Values = std::vector<Blas::Scalar>;

// Small integers, so that sums are exact in any order.
Values make_values(unsigned seed) {
  std::mt19937 generator(seed);
  std::uniform_int_distribution<int> distribution(-3, 3);
  Values values(kLdc * kLdc);
  for (auto& value : values) value = Blas::Scalar(distribution(generator), distribution(generator));
  return values;
}

class SlicedBlas : public ::testing::Test {
 protected:
  std::unique_ptr<Blas> make_blas(double limit) {
    return make_sliced_blas(make_cpu_blas(*library_), [this, limit](DType) {
      ++call_count_;
      return limit;
    });
  }

  // call(blas, c) must give the library's own result with any limit.
  template <class Call>
  void expect_same_result(const Call& call) {
    Values expected = c_;
    call(*make_cpu_blas(*library_), expected.data());
    ASSERT_TRUE(expected != c_);
    for (const double limit : {1.0, 3e4, 1e12}) {
      Values actual = c_;
      call(*make_blas(limit), actual.data());
      EXPECT_TRUE(actual == expected) << "limit " << limit;
    }
  }

  const std::shared_ptr<HostBlas> library_ = HostBlas::system();
  const Values a_ = make_values(1), b_ = make_values(2), c_ = make_values(3);
  int call_count_ = 0;
};

TEST_F(SlicedBlas, MultipliesInSlicesOfEachDimension) {
  for (const Transpose op_a : kOperations) {
    for (const Transpose op_b : kOperations) {
      for (const auto& [m, n, k] :
           {std::array{300, 5, 7}, {5, 300, 7}, {5, 7, 300}, {130, 140, 135}, {4, 4, 0}}) {
        expect_same_result([&](Blas& blas, void* c) {
          blas.gemm(kType, op_a, op_b, m, n, k, kAlpha, a_.data(), kLda, b_.data(), kLdb, kBeta, c,
                    kLdc);
        });
      }
    }
  }
}

TEST_F(SlicedBlas, MakesNoMoreSlicesThanTheLimitNeeds) {
  Values c = c_;
  make_blas(256 * 10 * 10)
      ->gemm(kType, Transpose::No, Transpose::No, 10, 300, 10, kAlpha, a_.data(), kLda, b_.data(),
             kLdb, kBeta, c.data(), kLdc);
  EXPECT_EQ(call_count_, 3);  // the whole product, and slices of 256 and 44 columns
}

TEST_F(SlicedBlas, MultipliesPagesInSlices) {
  expect_same_result([&](Blas& blas, void* c) {
    blas.gemm_batched(kType, Transpose::No, Transpose::No, 10, 11, 12, kAlpha, a_.data(), 10, 120,
                      b_.data(), 12, 132, kBeta, c, 10, 110, 50);
  });
}

TEST_F(SlicedBlas, AppliesASquareMatrixInSlicesFromEitherSide) {
  for (const auto& [side, m, n] : {std::tuple{Side::Left, 6, 300}, {Side::Right, 300, 6}}) {
    for (const auto routine : {&Blas::trsm, &Blas::trmm}) {
      expect_same_result([&](Blas& blas, void* c) {
        (blas.*routine)(kType, side, Triangle::Lower, Transpose::No, Diagonal::Unit, m, n, kAlpha,
                        a_.data(), kLda, c, kLdc);
      });
    }
    expect_same_result([&](Blas& blas, void* c) {
      blas.symm(kType, Symmetry::Symmetric, side, Triangle::Upper, m, n, kAlpha, a_.data(), kLda,
                b_.data(), kLdb, kBeta, c, kLdc);
    });
  }
}

TEST_F(SlicedBlas, AccumulatesRankUpdatesInSlices) {
  for (const Transpose op : kOperations) {
    expect_same_result([&](Blas& blas, void* c) {
      blas.syrk(kType, Symmetry::Hermitian, Triangle::Upper, op, 9, 300, kAlpha, a_.data(), kLda,
                kBeta, c, kLdc);
    });
    expect_same_result([&](Blas& blas, void* c) {
      blas.syr2k(kType, Symmetry::Hermitian, Triangle::Lower, op, 9, 300, kAlpha, a_.data(), kLda,
                 b_.data(), kLdb, kBeta, c, kLdc);
    });
  }
}

}  // namespace
}  // namespace gpulab
