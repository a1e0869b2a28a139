#include "functions/sorted_table.h"

#include <cmath>

#include "array/positions.h"

namespace gpulab {
namespace {

// What a table's values are like. Flags are 0 or 1, so that one read brings them all.
struct Survey {
  double first, last, rises, falls, repeats, uneven;
};

Survey survey_on_host(const std::vector<double>& x) {
  Survey found = {x.front(), x.back(), 0, 0, 0, 0};
  const double step = (found.last - found.first) / double(x.size() - 1);
  for (size_t k = 1; k < x.size(); ++k) {
    if (!(x[k] <= x[k - 1])) found.rises = 1;
    if (!(x[k] >= x[k - 1])) found.falls = 1;
    if (x[k] == x[k - 1]) found.repeats = 1;
    if (!(std::abs(found.first + double(k) * step - x[k]) < std::abs(step) / 4)) found.uneven = 1;
  }
  return found;
}

Survey survey_on_device(const Array& column) {
  const int64_t gaps = column.count() - 1;
  const Array x = cast(column, DType::F64), before = slice(x, 0, 0, gaps),
              after = slice(x, 0, 1, gaps), first = slice(x, 0, 0, 1), last = slice(x, 0, gaps, 1);
  const Array step = (last - first) / double(gaps),
              miss = abs(first + as_column(steps(1, 1, gaps)) * step - after);
  const auto ever = [](const Array& test) { return reduce(Op::Or, test, 0); };
  const Array parts[] = {first,
                         last,
                         ever(!(after <= before)),
                         ever(!(after >= before)),
                         ever(after == before),
                         ever(!(miss < abs(step) / 4))};
  Survey found;
  concatenate(0, parts).download(&found);
  return found;
}

}  // namespace

SortedTable::SortedTable(const Array& ascending) : values_(as_column(ascending)) {}

std::optional<SortedTable> SortedTable::of(const Value& vector) {
  if (is_complex(vector.type())) return std::nullopt;
  SortedTable table(vector.array());
  if (table.size() < 2) return table;
  const Range* range = vector.get<Range>();
  const bool counts = range && range->step == 1 && range->first == std::round(range->first);
  const Survey found = counts               ? Survey{range->first, range->last, 1, 0, 0, 0}
                       : vector.on_device() ? survey_on_device(table.values_)
                                            : survey_on_host(vector.numbers());
  if (found.rises != 0 && found.falls != 0) return std::nullopt;
  table.reversed_ = found.falls != 0;
  table.repeats_ = found.repeats != 0;
  if (table.reversed_) table.values_ = flip(table.values_, 0);
  if (found.uneven == 0) {
    table.spacing_ = {std::min(found.first, found.last),
                      std::abs(found.last - found.first) / double(table.size() - 1), counts};
  }
  return table;
}

Array SortedTable::at(const Array& positions) const {
  if (counts_by_one()) return cast(positions, DType::F64) + spacing_->first;
  return take(values_, positions);
}

Array SortedTable::front() const {
  return counts_by_one() ? spacing_->first : slice(values_, 0, 0, 1);
}

Array SortedTable::back() const {
  return counts_by_one() ? spacing_->first + double(size() - 1) : slice(values_, 0, size() - 1, 1);
}

Array SortedTable::count_at_most(const Array& x) const {
  if (size() == 0) return Array::filled(DType::I64, x.shape(), 0.0);
  // Both ways narrow the question down to one entry.
  Array near = position(0);
  if (spacing_) {
    const Array place = (cast(x, DType::F64) - spacing_->first) * (1 / spacing_->step);
    near = apply(Op::WholePart, min(max(place + 0.5, 0), double(size() - 1)));
  } else {
    for (int64_t left = size(); left > 1; left -= left / 2) {
      const Array middle = offset(near, left / 2);
      near = where(at(middle) <= x, middle, near);
    }
  }
  return offset(near, cast(at(near) <= x, DType::I64));
}

Array SortedTable::interval_of(const Array& x) const {
  if (counts_by_one()) {
    const Array place = floor(cast(x, DType::F64)) - spacing_->first;
    return apply(Op::WholePart, min(max(place, 0), double(size() - 2)));
  }
  return clamped(offset(count_at_most(x), -1), position(0), position(size() - 2));
}

}  // namespace gpulab
