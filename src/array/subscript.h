#pragma once

#include "array/array.h"

namespace gpulab {

// A subscript that is not a positive whole number, or is past the end. Octave has its own wording.
class IndexError : public Error {
 public:
  IndexError(double value, int position, int subscripts, int64_t extent, const Shape& shape);

  bool is_invalid() const { return extent < 0; }

  double value;
  int position, subscripts;
  int64_t extent;  // -1 for an invalid value
  Shape shape;
};

// One subscript of an indexing expression.
class Subscript {
 public:
  static Subscript colon() { return {}; }
  // Counted from 0, and not negative.
  static Subscript range(int64_t first, int64_t count, int64_t step = 1);
  // Octave's indices, from 1, or a mask. `position` of `subscripts` places it in error messages.
  static Subscript from_range(double first, double step, int64_t count, int position,
                              int subscripts);
  static Subscript from_host(DType type, const Shape& shape, const void* data, int position,
                             int subscripts);
  static Subscript from_device(const Array& values, int position, int subscripts);

  bool is_colon() const { return kind_ == Kind::Colon; }
  bool is_range() const { return kind_ == Kind::Colon || kind_ == Kind::Range; }
  // Whether a view can express it: a range, or one with a jump, such as [n, 1:n-1] or [2:n, n].
  bool is_affine() const { return is_range() || kind_ == Kind::Jumping; }
  const Array* mask() const { return kind_ == Kind::Mask ? &*values_ : nullptr; }
  // Whether it is 0, 1, ... up to the end of `extent`.
  bool covers(int64_t extent) const;
  // Whether Octave holds it as one ascending run, which decides the shape after a deletion.
  bool is_run() const { return is_run_; }
  bool is_unique() const { return unique_; }
  int64_t first() const { return first_; }
  int64_t step() const { return step_; }
  // The way from the first position, along a dimension of that stride.
  ir::Term term(int64_t stride) const { return {step_ * stride, wrap_, jump_ * stride}; }

  // Makes a colon a range, and a mask a list, which waits for its count. What follows needs this.
  void resolve(int64_t extent);
  const Shape& shape() const { return shape_; }
  int64_t count() const { return shape_.count(); }
  // The extent that it needs, if that is more than `extent`. Waits if the device alone knows.
  int64_t needed_extent(int64_t extent) const;
  // Throws IndexError if the host knows of an index past `extent`.
  void check(int64_t extent, int position, int subscripts, const Shape& whole) const;
  // As I64 from 0. A bad index on the device is replaced by a safe one.
  Array positions(int64_t extent) const;
  // Whether positions() may have to replace an index.
  bool needs_check(int64_t extent) const;
  // `elements`, read through this subscript along `dim`, with a fault where the index is bad.
  Array check_elements(const Array& elements, int64_t dim, int64_t extent) const;

 private:
  enum class Kind { Colon, Range, Jumping, List, DeviceList, Mask };

  static Subscript from_numbers(std::span<const double> indices, const Shape& shape, int position,
                                int subscripts);

  Kind kind_ = Kind::Colon;
  bool unique_ = true, is_run_ = false;
  int64_t first_ = 0, step_ = 1, wrap_ = 0, jump_ = 0;
  int64_t reach_ = 0;  // one past the largest position, where the host knows it
  Shape shape_;
  std::optional<Array> values_;  // positions, indices or the mask
};

// `shape` with its one long dimension made `count`, or a column if it has no such one.
Shape vector_like(const Shape& shape, int64_t count);

// The largest of one or more indices. The first call for an array waits, and raises `fault` unless
// all are whole numbers from 1.
int64_t learn_index_bound(const Array& indices, const fusion::Fault& fault);

// Whole numbers from 1 to `extent` as I64 from 0; anything else raises `fault` and becomes 0.
Array checked_positions(const Array& indices, int64_t extent, const fusion::Fault& fault);

}  // namespace gpulab
