#include "array/elementwise.h"

#include <map>

#include "array/views.h"

namespace gpulab {
namespace {

using fusion::Ref;

// The mask of a pending selection, if every operand has that one or is a scalar.
template <class... Arrays>
const Array* shared_selection(const Arrays&... operands) {
  const Array* found = nullptr;
  ((found = operands.pending_mask() ? &operands : found), ...);
  const auto fits = [&](const Array& operand) {
    return operand.is_known_scalar() ||
           (operand.pending_mask().get() == found->pending_mask().get() &&
            operand.unselected().shape() == found->unselected().shape());
  };
  return found && (fits(operands) && ...) ? found : nullptr;
}

Array select_as(const Array& model, const Array& values) {
  return Array::selection(values, model.pending_mask(), model.unselected().shape().is_row());
}

Ref operand(const Array& a, const Shape& shape) {
  return a.count() == shape.count() || a.node()->is_uniform() ? a.node()
                                                              : broadcast_to(a, shape).node();
}

}  // namespace

Array apply(Op op, const Array& a) {
  if (a.pending_mask()) return select_as(a, apply(op, a.unselected()));
  return {fusion::map(op, a.count(), a.node()), a.shape()};
}

Array apply(Op op, const Array& a, const Array& b, const char* operation) {
  if (const Array* model = shared_selection(a, b))
    return select_as(*model, apply(op, a.unselected(), b.unselected()));
  if (b.count() == 1 || a.shape() == b.shape())
    return {fusion::map(op, a.count(), a.node(), b.node()), a.shape()};
  if (a.count() == 1) return {fusion::map(op, b.count(), a.node(), b.node()), b.shape()};
  const Shape shape = broadcast_shape(a.shape(), b.shape(), operation);
  return {fusion::map(op, shape.count(), operand(a, shape), operand(b, shape)), shape};
}

Array apply(Op op, const Array& a, const Array& b, const Array& c, const char* operation) {
  if (const Array* model = shared_selection(a, b, c))
    return select_as(*model, apply(op, a.unselected(), b.unselected(), c.unselected(), operation));
  const Shape shape =
      broadcast_shape(broadcast_shape(a.shape(), b.shape(), operation), c.shape(), operation);
  return {fusion::map(op, shape.count(), operand(a, shape), operand(b, shape), operand(c, shape)),
          shape};
}

Array where(const Array& condition, const Array& if_true, const Array& if_false) {
  return apply(Op::Select, if_true, if_false, condition, "merge");
}

Array cast(const Array& a, DType type) {
  if (a.type() == type) return a;
  if (a.pending_mask()) return select_as(a, cast(a.unselected(), type));
  return {fusion::cast(a.node(), type), a.shape()};
}

Array require(const Array& value, const Array& bad, const Fault& fault) {
  if (const Array* model = shared_selection(value, bad)) {
    const Array selected(model->pending_mask(), model->unselected().shape());
    return select_as(
        *model, require(value.unselected(), apply(Op::And, bad.unselected(), selected), fault));
  }
  const Shape shape = broadcast_shape(value.shape(), bad.shape(), "operator");
  return {fusion::require(broadcast_to(value, shape).node(), operand(bad, shape), fault), shape};
}

const Fault& fault_saying(const char* id, const std::string& message) {
  static auto& faults = *new std::map<std::string, Fault>;
  return faults.try_emplace(message, Fault{id, message}).first->second;
}

}  // namespace gpulab
