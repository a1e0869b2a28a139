#include "functions/accurate_totals.h"

#include <bit>
#include <limits>

#include "array/narrowing.h"
#include "array/positions.h"
#include "array/scaling.h"

namespace gpulab {
namespace {

// For fewer elements, the passes of scan_scaled_product cost less than a wait.
constexpr int64_t kLeastToTryPlain = 1 << 16;

// Each factor is divided by the power of two by which the running product's exponent changes, so
// the product of any run of factors is near 1.
Array scan_scaled_product(const Array& a, int64_t dim) {
  const bool single = is_single(a.type());
  const double overflow_exponent = single ? 128 : 1024, underflow_exponent = single ? -150 : -1075;
  const int64_t n = a.shape()[dim];
  const Array size = cast(abs(a), DType::F64), is_regular = isfinite(size) & (size != 0);
  const Array logarithms = scan(Op::Add, where(is_regular, apply(Op::Log2, size), 0.0), dim);
  const Array overflows = logarithms > overflow_exponent,
              underflows = logarithms < underflow_exponent;
  const Array exponents = rounded(Op::Round, logarithms);
  const Array scaled = scale_by_power_of_two(a, delayed(exponents, dim, 1, n) - exponents);

  // From its first 0, Inf or NaN on, a serial product depends only on the signs of regular factors.
  const Array index = coordinates(a.shape(), dim);
  const Array first_irregular =
      reduce(Op::Minimum, where(overflows | underflows | !is_regular, index, position(n)), dim);
  const Array is_first = index == first_irregular;
  const Array saturation =
      where(is_first & overflows, INFINITY, where(is_first & underflows, 0.0, 1.0));
  const Array factors =
      where(index < first_irregular, scaled, where(is_regular, sign(a) * saturation, a));
  return scale_by_power_of_two(scan(Op::Multiply, factors, dim), exponents);
}

// An overflow or underflow in any partial product leaves 0, Inf or NaN in the result.
bool is_all_normal(const Array& a) {
  const double least =
      is_single(a.type()) ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
  return is_true(isfinite(a) & (abs(a) >= least));
}

template <class PlainProduct>
std::optional<Array> try_plain_product(const Array& a, bool is_serial, PlainProduct compute) {
  if (!is_float(a.type()) || a.count() == 0 || is_serial) return compute();
  if (a.count() < kLeastToTryPlain) return std::nullopt;
  const Array product = compute();
  return is_all_normal(product) ? std::optional(product) : std::nullopt;
}

}  // namespace

Array reduce_product(const Array& factors, int64_t dim) {
  const Array a = narrow_if_real(factors);
  const Lines lines = a.shape().lines(dim);
  const auto plain =
      try_plain_product(a, lines.is_short(), [&] { return reduce(Op::Multiply, a, dim); });
  return plain ? *plain : slice(scan_scaled_product(a, dim), dim, lines.length - 1, 1);
}

Array scan_product(const Array& factors, int64_t dim) {
  const Array a = narrow_if_real(factors);
  const auto plain =
      try_plain_product(a, a.shape()[dim] <= 2, [&] { return scan(Op::Multiply, a, dim); });
  return plain ? *plain : scan_scaled_product(a, dim);
}

// Each round splits off the leading bits of every term, few enough that their sum is exact in any
// order.
Array sum_with_extra_precision(const Array& a, int64_t dim) {
  if (is_complex(a.type()))
    return complex(sum_with_extra_precision(real(a), dim), sum_with_extra_precision(imag(a), dim));
  if (a.count() == 0) return reduce(Op::Add, a, dim);
  constexpr int kRoundCount = 3;
  const double bit_count = 53 - std::bit_width(uint64_t(a.shape()[dim]));
  Array total = 0.0, remainder = a;
  for (int round = 0; round < kRoundCount; ++round) {
    const Array largest = reduce(Op::Maximum, abs(remainder), dim);
    const Array shift = Array(bit_count) - cast(apply(Op::Exponent, largest), DType::F64);
    const Array leading =
        scale_by_power_of_two(rounded(Op::Fix, scale_by_power_of_two(remainder, shift)), -shift);
    total = total + reduce(Op::Add, leading, dim);
    remainder = remainder - leading;
  }
  return total + reduce(Op::Add, remainder, dim);
}

}  // namespace gpulab
