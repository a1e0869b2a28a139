// Sets. Inside, a set is a matrix whose rows are the members; without 'rows' it is one column.

#include "array/positions.h"
#include "functions/bins.h"
#include "functions/sorted_table.h"
#include "functions/sorting.h"
#include "functions/table.h"

namespace gpulab {
namespace {

struct Options {
  bool rows, stable, last = false;

  explicit Options(Call& call) : rows(call.take_flag("rows")), stable(call.take_flag("stable")) {
    if (!stable) call.take_flag("sorted");
  }
  Array members(const Array& a) const {
    if (rows && (a.shape().rank() > 2 || a.count() == 0))
      unsupported("'rows' is given, and an argument is empty or has more than two dimensions");
    return rows ? a : as_column(a);
  }
  Array shaped(const Array& members, bool as_a_row) const {
    return as_a_row && !rows ? as_row(members) : members;
  }
};

// The members in order, with equal ones as runs.
struct Runs {
  Sorted sorted;
  Array starts;

  explicit Runs(const Array& members) : sorted(sort_rows(members)) {
    const Array& x = sorted.values;
    starts = reduce(Op::Or, x != rotated(x, 0, 1), 1) | is_at(x.shape(), 0, 0);
  }
  // For each member in the given order, the number of its run.
  Array numbers() const {
    return put(offset(scan(Op::WrappingAdd, cast(starts, DType::I64), 0), -1), sorted.positions);
  }
};

struct Distinct {
  Array members, sources;
};

Distinct distinct(const Array& members, const Runs& runs, const Options& options) {
  if (options.stable) {
    const Array sources = positions_of(put(runs.starts, runs.sorted.positions));
    return {take_rows(members, sources), sources};
  }
  const Array chosen = positions_of(options.last ? rotated(runs.starts, 0, -1) : runs.starts);
  return {take_rows(runs.sorted.values, chosen), take(runs.sorted.positions, chosen)};
}

Distinct distinct(const Array& members, const Options& options) {
  return distinct(members, Runs(members), options);
}

// For each member of `a`, the position of the last equal member of `set`, or a negative number.
Array last_match(const Array& a, const Array& set) {
  const int64_t count = a.shape()[0];
  if (count == 0 || set.count() == 0) return Array::filled(DType::I64, {count, 1}, -1.0);
  if (a.shape()[1] != set.shape()[1]) fail("", "the number of columns in A and B must match");
  if (a.shape()[1] == 1 && !is_complex(a.type()) && !is_complex(set.type())) {
    const Sorted sorted = sort(set, 0);
    const SortedTable table(sorted.values);
    const Array place = max(offset(table.count_at_most(a), -1), position(0));
    return where(table.at(place) == a, take(sorted.positions, place), position(-1));
  }
  const Array both[] = {a, set};
  const Array numbers = Runs(concatenate(0, both)).numbers();
  const Array last = last_by_bin(numbers, numbers.count());
  return offset(take(last, slice(numbers, 0, 0, count)), -count);
}

Array is_found(const Array& match) { return match >= position(0); }

Values unique_of(const Array& x, const Options& options, int results) {
  if (x.count() == 0 && !options.rows)
    return {x.shape().is_zero_by_zero() ? x : as_column(x), Array(), Array()};
  const Array members = options.members(x);
  const Runs runs(members);
  if (results <= 1 && !options.rows && !options.stable)
    return {kept(runs.sorted.values, runs.starts, x.shape().is_row())};
  const Distinct found = distinct(members, runs, options);
  Values all = {options.shaped(found.members, x.shape().is_row())};
  const int64_t count = found.sources.count();
  if (results > 1) all.push_back(to_indices(found.sources, members.shape()[0]));
  if (results < 3) return all;
  Array numbers = runs.numbers();
  if (options.stable)
    numbers = take(put(Array::numbered({count, 1}), take(numbers, found.sources)), numbers);
  all.push_back(to_indices(numbers, count));
  return all;
}

Values unique(Call& call) {
  const size_t given = call.size();
  Options options(call);
  if (call.size() + options.rows == given) {
    options.last = call.take_flag("last");
    if (!options.last) call.take_flag("first");
  }
  call.expect(1);
  return unique_of(call.array(0), options, call.results());
}

Values ismember(Call& call) {
  const size_t given = call.size();
  const Options options(call);
  call.expect(given - options.rows);
  call.expect(2);
  const Array a = call.array(0);
  Array match = last_match(options.members(a), options.members(call.array(1)));
  if (!options.rows) match = reshape(match, a.shape());
  if (call.results() <= 1) return {is_found(match)};
  return {is_found(match), cast(offset(max(match, position(-1)), 1), DType::F64)};
}

Values set_union(Call& call) {
  const Options options(call);
  call.expect(2);
  const Array a = call.array(0), b = call.array(1);
  const Array both[] = {options.members(a), options.members(b)};
  const Array joined =
      options.shaped(concatenate(0, both), a.shape().is_row() && b.shape().is_row());
  Values all = unique_of(joined, options, std::min(call.results(), 2));
  if (call.results() <= 1) return all;
  const Array sources = all[1].array(), in_a = double(both[0].shape()[0]);
  const auto chosen = [&](const Array& mask) {
    return index(sources, {Subscript::from_device(mask, 0, 1)});
  };
  return {all[0], chosen(sources <= in_a),
          (chosen(sources > in_a) - in_a).with_index_bound(both[1].shape()[0])};
}

Values intersect(Call& call) {
  const Options options(call);
  call.expect(2);
  const DType type = common_type(call[0].type(), call[1].type());
  const Array a = call.array(0), b = call.array(1);
  if (a.count() == 0 || b.count() == 0) return {Array(), Array(), Array()};
  const Distinct left = distinct(options.members(cast(a, type)), options),
                 right = distinct(options.members(cast(b, type)), options);
  const Array match = last_match(left.members, right.members),
              common = positions_of(is_found(match));
  if (common.count() == 0 && left.members.count() + right.members.count() == 2 && !options.rows)
    return {Array::filled(type, {}, 0.0), Array(), Array()};
  return {options.shaped(take_rows(left.members, common), a.shape().is_row() && b.shape().is_row()),
          to_indices(take(left.sources, common), a.count()),
          to_indices(take(right.sources, take(match, common)), b.count())};
}

Values setdiff(Call& call) {
  const Options options(call);
  call.expect(2);
  const DType type = common_type(call[0].type(), call[1].type());
  const Array a = call.array(0), b = call.array(1);
  if (a.count() == 0 || b.count() == 0) return unique_of(a, options, std::min(call.results(), 2));
  const Distinct own = distinct(options.members(a), options);
  const Array rest =
      positions_of(!is_found(last_match(cast(own.members, type), options.members(cast(b, type)))));
  return {options.shaped(take_rows(own.members, rest), a.shape().is_row()),
          to_indices(take(own.sources, rest), a.count())};
}

}  // namespace

void add_sets_functions(Table& table) {
  table.method("unique", unique);
  table.method("ismember", ismember);
  table.method("union", set_union);
  table.method("intersect", intersect);
  table.method("setdiff", setdiff);
}

}  // namespace gpulab
