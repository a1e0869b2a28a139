#pragma once

#include <memory>
#include <optional>

#include "array/shape.h"
#include "base/error.h"
#include "fusion/graph.h"

namespace gpulab {

// A call that has no device version. A binding runs it on the host, where it either works or raises
// the host's own error.
class Unsupported : public Error {
 public:
  explicit Unsupported(const std::string& message) : Error("gpulab:unsupported", message) {}
};

template <class... Args>
[[noreturn]] void unsupported(fmt::format_string<Args...> format, Args&&... args) {
  throw Unsupported(fmt::format(format, std::forward<Args>(args)...));
}

// Octave's special matrix types. Their zeros are structural, so a product never multiplies by them.
enum class Structure : uint8_t { Full, Diagonal, Permutation };

// An immutable column-major array on the device. Copies are cheap, and work on it is only recorded
// until a value is read. Use arrays from one thread at a time.
class Array {
 public:
  Array();
  Array(double value);
  Array(fusion::Ref node, const Shape& shape);
  // Out of line: inlined, these double the time to compile code that uses them.
  Array(const Array&);
  Array(Array&&) noexcept;
  Array& operator=(const Array&);
  Array& operator=(Array&&) noexcept;
  ~Array();

  static Array upload(DType type, const Shape& shape, const void* host);
  static Array filled(DType type, const Shape& shape, Element value);
  static Array filled(DType type, const Shape& shape, double value) {
    return filled(type, shape, element_from(value, type));
  }
  static Array scalar(DType type, double value) { return filled(type, {1, 1}, value); }
  // Each element's number from 0, as I64.
  static Array numbered(const Shape& shape) { return {fusion::iota(shape.count()), shape}; }

  DType type() const { return node_->type; }
  const Shape& shape() const { return sized().shape_; }
  int64_t count() const { return shape().count(); }
  const fusion::Ref& node() const {
    if (needs_expansion_) expand();
    return sized().node_;
  }
  // False once the device has been reset.
  bool exists() const { return node_->kind != fusion::Kind::Invalid; }

  // Whether the way it was made rules out negative values and -0.
  bool is_nonnegative() const {
    return (selection_ ? selection_->values : node_)->is_nonnegative();
  }

  // Computes every array that is still held, and waits for the device.
  static void finish_all();

  // These wait for the value.
  void download(void* host) const { fusion::download(node(), host); }
  Element item() const;
  double number() const { return convert(item(), type(), DType::F64).as<double>(); }
  // The value of a real scalar that the host knows without waiting.
  std::optional<double> known_number() const;

  // A promise that every element is a whole number from 1 to the bound, or 0 for no promise. It
  // spares an assignment through these indices from waiting to learn whether the array grows.
  int64_t index_bound() const { return node_->largest_index ? node_->largest_index : index_bound_; }
  Array with_index_bound(int64_t bound) const;
  // A promise that no two elements are equal. It spares an assignment through these indices from
  // finding the last of each repeat.
  bool is_distinct() const { return is_distinct_; }
  Array known_distinct(bool distinct = true) const;

  // x(mask), as a row or a column. Its size is found only if something asks; until then
  // element-wise work applies to unselected(), so that A(m) = f(B(m)) needs no wait.
  static Array selection(const Array& values, const fusion::Ref& mask, bool as_row);
  const fusion::Ref& pending_mask() const { return selection_ ? selection_->mask : kNoMask; }
  Array unselected() const { return pending_mask() ? Array(selection_->values, shape_) : sized(); }
  bool is_known_scalar() const { return !selection_ && shape_.is_scalar(); }

  // A matrix held as its generator, a column: the diagonal, or for a permutation the I64 column
  // index of the 1 in each row. node() expands it, and arrays built from that node are Full.
  static Array from_generator(Structure structure, const Array& generator, const Shape& shape);
  Structure structure() const { return structure_; }
  Array get_generator() const { return {generator_, {generator_->count, 1}}; }

 private:
  struct Selection {
    fusion::Ref values, mask;  // no mask once the values have been selected
    const fusion::Ref& result();
  };
  static const fusion::Ref kNoMask;
  static std::vector<std::weak_ptr<Selection>>& selections();

  const Array& sized() const {
    if (selection_) compact();
    return *this;
  }
  void compact() const;
  void expand() const;

  mutable fusion::Ref node_;  // of a selection or an unexpanded matrix, only the type
  fusion::Ref generator_;
  mutable std::shared_ptr<Selection> selection_;
  mutable Shape shape_;
  int64_t index_bound_ = 0;
  bool is_distinct_ = false;
  Structure structure_ = Structure::Full;
  mutable bool needs_expansion_ = false;
};

// Raises OutOfMemory now if such an array could never fit on the device.
void check_fits(DType type, const Shape& shape);

}  // namespace gpulab
