// Finding elements.

#include "array/positions.h"
#include "functions/sorted_table.h"
#include "functions/table.h"
#include "fusion/trace.h"

namespace gpulab {
namespace {

// With more entries than this for each value to find, a pass over the table dominates the cost.
constexpr int64_t kMaxEntriesPerValue = 4096;

// The first or last `limit` positions at which a column is true.
Array some_positions(const Array& mask, int64_t limit, bool last) {
  if (limit == 1 && mask.count() > 0) {
    const Array none = position(last ? -1 : mask.count());
    const Array best = reduce(last ? Op::Maximum : Op::Minimum,
                              where(mask, Array::numbered(mask.shape()), none), 0);
    const Element found = best.item();
    return Array::filled(DType::I64, {found != none.item(), 1}, found);
  }
  const Array all = positions_of(mask);
  const int64_t count = std::min(limit, all.count());
  return slice(all, 0, last ? all.count() - count : 0, count);
}

Values find(Call& call) {
  const bool last = call.size() == 3 && call.take_flag("last");
  if (call.size() == 3) call.take_flag("first");
  call.expect(1, 2);
  const Array a = call.array(0), mask = as_column(cast(a, DType::Bool));
  const Shape& shape = a.shape();
  const int64_t limit = call.size() == 2 ? call[1].integer() : a.count();
  if (limit < 0) fail("", "find: N must be a non-negative integer");
  // As in Octave, this form gives a column for a logical [] too.
  if (call.size() == 1 && call.results() <= 1 &&
      (a.count() > 1 || (a.count() == 0 && a.type() == DType::Bool)))
    return {
        kept(to_indices(Array::numbered(shape), a.count()).known_distinct(), mask, shape.is_row())};
  Array found = some_positions(mask, limit, last);
  const bool shapeless = a.count() == 1 || (shape[0] == 0 && shape.folded(2)[1] == 0);
  if (shapeless && found.count() == 0) {
    found = reshape(found, {});
  } else if (shape.is_row()) {
    found = as_row(found);
  }
  if (call.results() <= 1) return {to_indices(found, a.count()).known_distinct()};
  const Array place = cast(found, DType::F64), rows = double(shape[0]),
              column = floor(place / rows);
  return {to_indices(place - column * rows, shape[0]), to_indices(column, shape.folded(2)[1]),
          shape.has_one_long_dimension()
              ? reshape(take(a, found), vector_like(shape, found.count()))
              : take(a, found)};
}

Array nonzeros(const Array& a) { return kept(a, cast(a, DType::Bool)); }

// How many entries precede each of `x`, by the host's binary search. The result is the host's even
// if `table` is not sorted, so nothing has to read the whole table.
Array search_table(const Array& table, const Array& x) {
  const int64_t size = table.count();
  const bool is_descending = is_true(slice(table, 0, 0, 1) > slice(table, 0, size - 1, 1));
  Array low = position(0), high = position(size);
  for (int64_t remaining = size; remaining > 0; remaining /= 2) {
    const Array middle = apply(Op::Shift, offset(low, high), Array::scalar(DType::I32, -1));
    const Array entry = take(table, min(middle, position(size - 1)));
    const Array precedes_entry = is_descending ? x > entry : x < entry;
    low = where(precedes_entry, low, min(offset(middle, 1), high));
    high = where(precedes_entry, middle, high);
  }
  return low;
}

// As search_table, but each step is cheaper after one pass over the table.
Array search_sorted_table(const Value& values, const Array& x) {
  const std::optional<SortedTable> table = SortedTable::of(values);
  if (!table || table->was_reversed()) unsupported("lookup: TABLE is not in ascending order");
  return where(isnan(x), position(table->size()), table->count_at_most(x));
}

Values lookup(Call& call) {
  call.expect(2, 3);
  const std::string options = call.size() == 3 ? call[2].text() : "";
  const auto has = [&](char option) { return options.find(option) != std::string::npos; };
  const bool matches = options == "m" || options == "b";
  const DType own = call[0].type(), asked = call[1].type();
  if ((!matches && options.find_first_not_of("lr") != std::string::npos) || own == DType::Bool ||
      asked == DType::Bool || is_complex(own) || is_complex(asked) || call[0].shape().rank() > 2 ||
      (!call[0].shape().is_vector() && call[0].shape().count() > 0)) {
    unsupported("lookup: TABLE is not a vector, or TABLE or Y is logical or complex");
  }
  const Array x = call.array(1), zero = position(0);
  const int64_t size = call[0].shape().count();
  const bool is_table_long = size / kMaxEntriesPerValue > x.count();
  if (is_table_long && !call[0].on_device() && !fusion::Trace::current())
    unsupported("lookup: TABLE ({} entries) is on the host and is much longer than Y", size);
  Array count =
      is_table_long ? search_table(as_column(call.array(0)), x) : search_sorted_table(call[0], x);
  if (matches && size > 0)
    count = where(take(call.array(0), max(offset(count, -1), zero)) == x, count, zero);
  if (matches) return {cast(count, has('b') ? DType::Bool : DType::F64)};
  if (has('r')) count = min(count, position(size - 1));
  if (has('l')) count = max(count, position(1));
  return {cast(count, DType::F64).with_index_bound(has('l') ? size : 0)};
}

}  // namespace

void add_search_functions(Table& table) {
  table.method("find", find);
  table.unary("nonzeros", nonzeros);
  table.method("lookup", lookup);
}

}  // namespace gpulab
