#include "array/sparse.h"

#include "array/positions.h"
#include "array/transforms.h"

namespace gpulab {
namespace {

Array wide(const Array& a) { return cast(a, DType::I64); }
// The number of element (row, column) in a matrix of that height.
Array element_number(const Array& row, const Array& column, int64_t height) {
  return offset(wide(row), strided(wide(column), height));
}
Array put(const Array& base, const Array& positions, const Array& values) {
  return {fusion::scatter(base.node(), positions.node(), values.node()), base.shape()};
}
Array stored(const Array& a) {
  fusion::device_data(a.node());
  return a;
}
Array is_nonzero(const Array& a) { return a != like(a, 0); }

void check_shape(const Shape& shape) {
  if (shape.rank() > 2 || std::max(shape[0], shape[1]) > INT32_MAX)
    unsupported("the size of the sparse matrix ({}) is not two dimensions below 2^31",
                shape.text());
}

}  // namespace

// A matrix as a few dense blocks, each holding the rows of about one length, padded. A product is
// then a gather and a sum along the rows: it fuses, reads memory in order and repeats exactly.
class RowGroups {
 public:
  RowGroups(int64_t height, const Array& rows, const Array& columns, const Array& values)
      : height_(height) {
    const int64_t entries = values.count();
    if (entries == 0) return;
    const Array order = sort(rows, 0).positions;
    const Array lengths = joined_at(Op::WrappingAdd, wide(rows), position(1), height);
    const Array starts = scan(Op::Add, lengths, 0) - lengths;
    const auto add = [&](const Array& members, int64_t width) {
      const Array slots = Array::numbered({1, width});
      const Array used = slots < take(lengths, members);
      const Array entry =
          take(order, min(offset(take(starts, members), slots), position(entries - 1)));
      groups_.push_back({members, stored(where(used, take(columns, entry), like(columns, -1))),
                         stored(take(values, entry))});
    };
    const auto longest_of = [](const Array& a) {
      return reduce_all(Op::Maximum, a).item().as<int64_t>();
    };
    int64_t width = longest_of(lengths);
    if (width <= 2 * entries / height + 1) {
      add(Array::numbered({height, 1}), width);
      return;
    }
    while (width > 0) {
      const Array shorter = lengths <= position(width / 2);
      add(stored(positions_of((!shorter) & (lengths <= position(width)))), width);
      width = longest_of(where(shorter, lengths, position(0)));
    }
  }

  // `term(values, columns)` gives a page for each of the result's columns.
  template <class Term>
  Array sums(DType type, int64_t pages, Term term) const {
    Array result = Array::filled(type, {height_, pages}, 0.0);
    for (const Group& group : groups_) {
      const Array zero = like(group.columns, 0);
      const Array terms = term(group.values, max(group.columns, zero));
      const Array totals =
          reshape(reduce(Op::Add, where(group.columns >= zero, terms, like(terms, 0)), 1),
                  {group.rows.count(), pages});
      result = group.rows.count() == height_
                   ? totals
                   : put(result, element_number(group.rows, Array::numbered({1, pages}), height_),
                         totals);
    }
    return result;
  }

 private:
  struct Group {
    Array rows;
    Array columns, values;  // a column of -1 marks padding
  };

  int64_t height_;
  std::vector<Group> groups_;
};

SparseArray::SparseArray(const Shape& shape, Array rows, Array columns, Array values)
    : shape_(shape),
      rows_(std::move(rows)),
      columns_(std::move(columns)),
      values_(std::move(values)),
      by_row_(std::make_shared<LazyGroups::element_type>()),
      by_column_(std::make_shared<LazyGroups::element_type>()) {
  check_shape(shape);
}

SparseArray SparseArray::from_entries(const Shape& shape, const Array& rows, const Array& columns,
                                      const Array& values) {
  check_shape(shape);
  const Array row = cast(as_column(rows), DType::I32),
              column = cast(as_column(columns), DType::I32);
  const int64_t count = values.count();
  if (count == 0) return {shape, row, column, as_column(values)};
  const auto [keys, order] = sort(element_number(row, column, shape[0]), 0);
  const int64_t previous[] = {-1, 0};
  const Array is_first = keys != window(keys, keys.shape(), previous, -1);
  const Array firsts = take(order, positions_of(is_first));
  Array totals = take(values, firsts);
  if (firsts.count() < count) {
    const Array run = offset(scan(Op::Add, wide(is_first), 0), position(-1));
    const Array terms = numeric(take(values, order));
    totals = cast(RowGroups(firsts.count(), run, like(row, 0) * row, terms)
                      .sums(terms.type(), 1, [](const Array& term, const Array&) { return term; }),
                  values.type());
  }
  return SparseArray(shape, take(row, firsts), take(column, firsts), totals).with_values(totals);
}

SparseArray SparseArray::from_dense(const Array& dense) {
  const Shape& shape = dense.shape();
  check_shape(shape);
  const Array kept = positions_of(is_nonzero(dense));
  const Array row = mod(kept, position(shape[0]));
  return {shape, cast(row, DType::I32), cast((kept - row) / position(shape[0]), DType::I32),
          take(dense, kept)};
}

Array SparseArray::values() const { return conjugate_ ? conj(values_) : values_; }

SparseArray SparseArray::with_values(const Array& values) const {
  const Array nonzero = is_nonzero(values);
  if (entries() == 0 || is_true(nonzero)) return {shape_, rows_, columns_, values};
  const Array kept = positions_of(nonzero);
  return {shape_, take(rows_, kept), take(columns_, kept), take(values, kept)};
}

SparseArray SparseArray::transposed(bool conjugate) const {
  SparseArray result = *this;
  result.shape_ = {shape_[1], shape_[0]};
  std::swap(result.rows_, result.columns_);
  std::swap(result.by_row_, result.by_column_);
  result.conjugate_ ^= conjugate && is_complex(type());
  return result;
}

Array SparseArray::full() const {
  check_fits(type(), shape_);
  return put(Array::filled(type(), shape_, 0.0), element_number(rows_, columns_, shape_[0]),
             values());
}

Array SparseArray::times(const Array& dense) const {
  if (dense.shape().rank() > 2) unsupported("the full operand has more than two dimensions");
  if (dense.shape()[0] != shape_[1]) fail_nonconformant("operator *", shape_, dense.shape());
  if (!*by_row_) *by_row_ = std::make_shared<RowGroups>(shape_[0], rows_, columns_, values_);
  const int64_t pages = dense.shape()[1];
  const DType result = is_complex(type()) || is_complex(dense.type()) ? DType::C64 : DType::F64;
  return (*by_row_)->sums(result, pages, [&](const Array& values, const Array& columns) {
    const Array at =
        pages == 1 ? wide(columns)
                   : element_number(columns, along(Array::numbered({pages, 1}), 2), shape_[1]);
    return (conjugate_ ? conj(values) : values) * take(dense, at);
  });
}

SparseArray operator+(const SparseArray& a, const SparseArray& b) {
  if (a.shape() != b.shape()) unsupported("the sparse operands differ in size");
  const auto join = [](const Array& first, const Array& second) {
    const Array pieces[] = {first, second};
    return concatenate(0, pieces);
  };
  return SparseArray::from_entries(a.shape(), join(a.rows(), b.rows()),
                                   join(a.columns(), b.columns()),
                                   join(numeric(a.values()), numeric(b.values())));
}

}  // namespace gpulab
