#include "functions/bins.h"

#include <bit>
#include <cmath>

#include "array/positions.h"
#include "fusion/runtime.h"

namespace gpulab {
namespace {

// Few bins are each split into copies, so that neighbouring values seldom meet at one address.
constexpr int64_t kNearAddresses = 1 << 10, kFarAddresses = 1 << 20, kFewestValuesEach = 16;

// A table of `count` bins, as it is laid out to take values at `bins`.
struct BinTable {
  BinTable(const Array& bins, int64_t count) : count(count) {
    const bool far =
        fusion::on_gpu() && count > fusion::runtime().device().info().largest_near_table;
    const int64_t addresses =
        std::min(far ? kFarAddresses : kNearAddresses, bins.count() / kFewestValuesEach);
    copies = int64_t(std::bit_floor(uint64_t(addresses / (count + 1)) | 1));
  }

  Array places(const Array& bins) const {
    if (copies == 1) return bins;
    const Array copy = apply(Op::And, Array::numbered(bins.shape()), position(copies - 1));
    return offset(strided(bins, copies), copy);
  }
  Array totals(Op op, std::initializer_list<fusion::IndexedValue> terms) const {
    return as_column(reduce(op, reshape(joined_at(op, terms, copies * count), {copies, count}), 0));
  }

  int64_t count, copies;
};

Array joined(Op op, const Array& bins, const Array& values, int64_t count) {
  const BinTable table(bins, count);
  return table.totals(op, {{table.places(bins).node(), values.node()}});
}

// Two sums for each bin, in one pass, as columns.
std::pair<Array, Array> two_sums(const Array& bins, const Array& first, const Array& second,
                                 int64_t count) {
  const BinTable table(bins, 2 * count);
  const auto term = [&](const Array& at, const Array& values) {
    return fusion::IndexedValue{table.places(at).node(), cast(values, DType::I64).node()};
  };
  const Array even = strided(bins, 2);
  const Array sums =
      cast(table.totals(Op::WrappingAdd, {term(even, first), term(offset(even, 1), second)}),
           DType::F64);
  return {slice(sums, 0, 0, count, 2), slice(sums, 0, 1, count, 2)};
}

}  // namespace

Array count_by_bin(const Array& bins, int64_t count) {
  return cast(joined(Op::WrappingAdd, bins, position(1), count), DType::F64);
}

Array last_by_bin(const Array& bins, int64_t count) {
  return offset(joined(Op::Maximum, bins, offset(Array::numbered(bins.shape()), 1), count), -1);
}

// Sums in fixed point, scaled to each bin's largest value, in two words that cannot overflow. In a
// bin with a value that is not finite, the words count the signs of infinity instead.
Array sum_by_bin(const Array& bins, const Array& values, int64_t count) {
  if (is_complex(values.type()))
    return complex(sum_by_bin(bins, real(values), count), sum_by_bin(bins, imag(values), count));
  const Array x = reshape(cast(values, DType::F64), bins.shape());
  constexpr int64_t kBias = 1100, kNotFinite = 3000;
  const int digits = std::min(62 - int(std::bit_width(uint64_t(bins.count()))), 52);
  const auto scaled = [](const Array& x, const Array& e) {
    return apply(Op::TimesPowerOfTwo, x, cast(e, DType::I32));
  };
  const Array own = offset(cast(apply(Op::Exponent, x), DType::I64), kBias);
  const Array level = where(isfinite(x), where(x == 0, position(0), own), position(kNotFinite));
  const Array top = joined(Op::Maximum, bins, level, count);
  const Array bin_top = take(top, max(bins, position(0))),
              counts_signs = bin_top == position(kNotFinite);
  const Array fixed = scaled(x, offset(strided(bin_top, -1), kBias + digits)),
              whole = rounded(Op::Fix, fixed);
  const auto [high, low] = two_sums(
      bins, where(counts_signs, floating(!(x < INFINITY)), whole),
      where(counts_signs, floating(!(x > -INFINITY)), (fixed - whole) * std::ldexp(1, digits)),
      count);
  const Array total = scaled(high + low * std::ldexp(1, -digits), offset(top, -kBias - digits));
  const Array unbounded = where(high > 0, INFINITY, 0) - where(low > 0, INFINITY, 0);
  return cast(where(top == position(kNotFinite), unbounded, total), values.type());
}

}  // namespace gpulab
