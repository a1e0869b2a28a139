#include "functions/serial.h"

#include <algorithm>
#include <cmath>

#include "array/math.h"
#include "backend/parallel_ranges.h"
#include "fusion/runtime.h"

namespace gpulab {
namespace {

constexpr int64_t kLeastElements = 1 << 15, kMostParts = 64;

// A sum, and what rounding has taken from it.
struct CarefulSum {
  double total, lost;

  void add(double x) {
    const double before = std::exchange(total, total + x), added = total - before;
    lost += (before - (total - added)) + (x - added);
  }
  // A double has digits to spare for these.
  void add(float x) { total += x; }
};

struct Tap {
  int64_t distance;
  double weight;
};

// Taps come furthest first, so that each step waits for the last one only at its end.
void recur(const double* x, double* y, int64_t count, std::span<const Tap> taps) {
  for (int64_t k = 0; k < count; ++k) {
    double value = x[k];
    for (const auto [distance, weight] : taps) {
      if (distance <= k) value -= weight * y[k - distance];
    }
    y[k] = value;
  }
}

}  // namespace

bool suits_serial_loop(const Array& a) { return a.count() >= kLeastElements && !fusion::on_gpu(); }

Array serial_recursion(const Array& x, const std::vector<double>& denominator, int64_t dim) {
  const Lines lines = x.shape().lines(dim);
  // Real and imaginary parts are lines of their own.
  const int64_t step = lines.inner * (is_complex(x.type()) ? 2 : 1), slab = step * lines.length;
  std::vector<Tap> taps;
  for (size_t k = denominator.size(); k-- > 1;) {
    if (denominator[k] != 0) taps.push_back({int64_t(k) * step, denominator[k]});
  }
  const auto routine = [=](auto in, auto out) {
    parallel_ranges(lines.outer, kLeastElements / slab, [&](int64_t first, int64_t last) {
      for (int64_t at = first * slab; at < last * slab; at += slab)
        recur(static_cast<const double*>(in[0]) + at, static_cast<double*>(out[0]) + at, slab,
              taps);
    });
  };
  const fusion::ResultType result[] = {{x.type(), x.count()}};
  return {fusion::call("filter", {&x.node(), 1}, result, routine)[0], x.shape()};
}

Array serial_sum_by_bin(const Array& indices, const Array& values, int64_t count) {
  const auto of = [&](const Array& part) { return serial_sum_by_bin(indices, part, count); };
  if (is_complex(values.type())) return complex(of(real(values)), of(imag(values)));
  const auto routine = [count, n = indices.count(), single = is_single(values.type())](auto in,
                                                                                       auto out) {
    const auto* index = static_cast<const double*>(in[0]);
    // The sizes alone decide the parts, so the threads change no bit.
    const int64_t parts = std::clamp<int64_t>(n / (kLeastElements + 16 * count), 1, kMostParts);
    const DeviceBlock block(fusion::runtime().device(), size_t(parts * count) * sizeof(CarefulSum));
    auto* sums = block.get<CarefulSum>();
    parallel_ranges(parts, 1, [&](int64_t first, int64_t last) {
      for (int64_t part = first; part < last; ++part) {
        CarefulSum* own = sums + part * count;
        std::fill_n(own, count, CarefulSum{});
        const auto add_all = [&](const auto* x) {
          for (int64_t k = n * part / parts, end = n * (part + 1) / parts; k < end; ++k)
            own[int64_t(index[k]) - 1].add(x[k]);
        };
        single ? add_all(static_cast<const float*>(in[1]))
               : add_all(static_cast<const double*>(in[1]));
      }
    });
    for (int64_t k = 0; k < count; ++k) {
      CarefulSum sum = sums[k];
      for (int64_t part = 1; part < parts; ++part) {
        sum.add(sums[part * count + k].total);
        sum.lost += sums[part * count + k].lost;
      }
      static_cast<double*>(out[0])[k] = sum.total + (std::isfinite(sum.lost) ? sum.lost : 0);
    }
  };
  const fusion::Ref inputs[] = {indices.node(), values.node()};
  const fusion::ResultType result[] = {{DType::F64, count}};
  return cast({fusion::call("accumarray", inputs, result, routine)[0], {count, 1}}, values.type());
}

}  // namespace gpulab
