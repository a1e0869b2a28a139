#include "array/domain.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "array/reductions.h"
#include "fusion/tape.h"
#include "fusion/trace.h"

namespace gpulab {
namespace {

using fusion::Kind;
using fusion::Node;
using std::numbers::pi;

struct DomainFault : Fault {
  Op op = {};
  double exponent = 0;  // of a power that is computed from a square root; otherwise 0
};

const DomainFault& get_domain_fault(Op op) {
  static auto& faults = *new std::array<DomainFault, kOpCount>;
  DomainFault& fault = faults[size_t(op)];
  if (fault.message.empty()) {
    const char* cause = op == Op::Power
                            ? "a negative base with a fractional exponent has a complex result"
                            : "the result is complex for this real input";
    const char* advice = op == Op::Gammaln ? "gather x first" : "use complex(x)";
    fault = {{"gpulab:complexResult", fmt::format("{}: {}; {}", function_name(op), cause, advice)},
             op};
  }
  return fault;
}

// `exponent` is -1.5, -0.5, 0.5 or 1.5.
const DomainFault& get_root_fault(double exponent) {
  static auto& faults = *new std::array<DomainFault, 4>;
  DomainFault& fault = faults[size_t(exponent + 1.5)];
  if (fault.message.empty()) fault = {get_domain_fault(Op::Power), Op::Power, exponent};
  return fault;
}

Array find_outside_domain(Op op, const Array& x) {
  switch (op) {
    case Op::Log1p:
      return x < like(x, -1);
    case Op::Acosh:
      return x < like(x, 1);
    case Op::Asin:
    case Op::Acos:
    case Op::Atanh:
      return abs(x) > like(x, 1);
    case Op::Gammaln:
      return apply(Op::GammaIsNegative, x);
    default:
      return x < like(x, 0);
  }
}

// function(x), with `fault` where `is_outside`, in the form that find_complex_parts recognizes.
template <class Function>
Array evaluate_checked(const Array& x, const Array& is_outside, const DomainFault& fault,
                       Function function) {
  const fusion::Tape::Hold hold(fusion::tape());
  Array result = function(require(x, is_outside, fault));
  result.unselected().node()->is_domain_checked = true;
  return result;
}

// Parts that the caller does not use are never computed.
struct ComplexParts {
  Array is_outside, re, im;
  std::optional<Array> magnitude = {};  // if it is cheaper than hypot(re, im), up to its sign
};

ComplexParts evaluate_parts(Op op, const Array& x) {
  const Array is_outside = find_outside_domain(op, x), zero = like(x, 0), one = like(x, 1);
  const auto make_parts = [&](const Array& re, const Array& im) -> ComplexParts {
    return {is_outside, re, where(is_outside, im, zero)};
  };
  const auto with_sign_of_x = [&](const Array& a) { return apply(Op::CopySign, a, x); };
  switch (op) {
    case Op::Sqrt: {
      const Array root = apply(op, where(is_outside, -x, x));
      return {is_outside, where(is_outside, zero, root), where(is_outside, root, zero), root};
    }
    case Op::Log:
      return make_parts(apply(op, abs(x)), like(x, pi));
    case Op::Log2:
      return make_parts(apply(op, abs(x)), like(x, pi / std::numbers::ln2));
    case Op::Log10:
      return make_parts(apply(op, abs(x)), like(x, pi / std::numbers::ln10));
    case Op::Log1p:
      return make_parts(apply(op, where(is_outside, -2 - x, x)), like(x, pi));
    case Op::Asin:
    case Op::Acos: {
      const Array im = with_sign_of_x(apply(Op::Acosh, max(abs(x), one)));
      return make_parts(apply(op, where(is_outside, with_sign_of_x(one), x)),
                        op == Op::Asin ? -im : im);
    }
    case Op::Acosh:
      return make_parts(apply(op, where(is_outside, max(-x, one), x)),
                        apply(Op::Acos, min(max(x, -one), one)));
    case Op::Atanh: {
      const Array re = with_sign_of_x(apply(Op::Log1p, 2 / (abs(x) - 1)) / 2);
      return make_parts(where(is_outside, re, apply(op, x)), like(x, pi / 2));
    }
    default:
      return make_parts(apply(Op::Gammaln, x), like(x, pi));
  }
}

// `op` is Cos or Sin, of pi * exponent.
Array evaluate_phase(Op op, const Array& exponent) {
  const std::optional<double> known = exponent.known_number();
  if (!known) return apply(op, exponent * pi);
  const double angle = is_single(exponent.type()) ? float(*known) * float(pi) : *known * pi;
  return like(exponent, op == Op::Cos ? std::cos(angle) : std::sin(angle));
}

ComplexParts evaluate_power_parts(const Array& base, const Array& exponent) {
  const Array is_outside = apply(Op::PowerIsComplex, base, exponent);
  const Array magnitude = std::isfinite(exponent.known_number().value_or(NAN))
                              ? power(abs(base), exponent)
                              : apply(Op::Power, where(is_outside, -base, base), exponent);
  return {is_outside, where(is_outside, magnitude * evaluate_phase(Op::Cos, exponent), magnitude),
          where(is_outside, magnitude * evaluate_phase(Op::Sin, exponent), like(base, 0)),
          magnitude};
}

std::optional<ComplexParts> find_complex_parts(const Node& node, const Shape& shape) {
  const auto to_array = [&](Node* input) {
    return Array(fusion::Ref(input), input->count == shape.count() ? shape : Shape(1, 1));
  };
  if (node.kind != Kind::Map || is_complex(node.type)) return std::nullopt;
  if (node.is_domain_checked) {
    const Node* check = &node;
    while (check->kind == Kind::Map) check = check->inputs[0];
    if (check->kind != Kind::Require) return std::nullopt;
    const auto& fault = static_cast<const DomainFault&>(*check->fault);
    const Array x = to_array(check->inputs[0]);
    if (fault.op != Op::Power) return evaluate_parts(fault.op, x);
    return evaluate_power_parts(
        x, fault.exponent != 0 ? like(x, fault.exponent) : to_array(node.inputs[1]));
  }
  // As in acosd, which is acos(x) * 180 / pi.
  if (node.op != Op::Multiply && node.op != Op::Divide) return std::nullopt;
  const size_t factor_index =
      node.op == Op::Multiply && node.inputs[0]->kind == Kind::Constant ? 0 : 1;
  const Node& scaled = *node.inputs[1 - factor_index];
  if (node.inputs[factor_index]->kind != Kind::Constant || scaled.count != node.count)
    return std::nullopt;
  // `node` may be stored, and its inputs destroyed, once new nodes are recorded.
  const Op op = node.op;
  const Array factor = to_array(node.inputs[factor_index]);
  const std::optional<ComplexParts> parts = find_complex_parts(scaled, shape);
  if (!parts) return std::nullopt;
  return ComplexParts{parts->is_outside, apply(op, parts->re, factor),
                      where(parts->is_outside, apply(op, parts->im, factor), parts->im)};
}

}  // namespace

bool has_restricted_domain(Op op) {
  using enum Op;
  return std::ranges::contains(
      std::array{Sqrt, Log, Log2, Log10, Log1p, Asin, Acos, Acosh, Atanh, Gammaln}, op);
}

Array apply_in_domain(Op op, const Array& x) {
  const bool accepts_nonnegative =
      op == Op::Sqrt || op == Op::Log || op == Op::Log2 || op == Op::Log10;
  if (!has_restricted_domain(op) || (accepts_nonnegative && x.is_nonnegative()))
    return apply(op, x);
  return evaluate_checked(x, find_outside_domain(op, x), get_domain_fault(op),
                          [&](const Array& checked) { return apply(op, checked); });
}

Array apply_beyond_domain(Op op, const Array& x) {
  const ComplexParts parts = evaluate_parts(op, x);
  return apply(Op::MakeComplex, parts.re, parts.im);
}

Array raise_in_domain(const Array& base, const Array& exponent) {
  constexpr const char* kOperation = "operator .^";
  const double known = exponent.known_number().value_or(NAN);
  if (std::abs(known) == 0.5 || std::abs(known) == 1.5) {
    const auto raise_by_root = [&](const Array& x) {
      const Array root = apply(known > 0 ? Op::Sqrt : Op::InverseSqrt, x);
      return std::abs(known) == 0.5 ? root : known > 0 ? root * x : root * root * root;
    };
    if (base.is_nonnegative()) return raise_by_root(base);
    // abs turns -0 into 0.
    return evaluate_checked(base, base < like(base, 0), get_root_fault(known),
                            [&](const Array& checked) { return raise_by_root(abs(checked)); });
  }
  const auto raise = [&](const Array& x) { return apply(Op::Power, x, exponent, kOperation); };
  if (base.is_nonnegative() || known == std::round(known)) return raise(base);
  return evaluate_checked(base, apply(Op::PowerIsComplex, base, exponent, kOperation),
                          get_domain_fault(Op::Power), raise);
}

Array raise_scalar(const Array& base, const Array& exponent) {
  Array result = power(base, exponent);
  if (!result.node()->is_domain_checked || fusion::Trace::current()) return result;
  const Array x = cast(base, result.type()), y = cast(exponent, result.type());
  // The failure of the unused real result is never read.
  if (!is_true(apply(Op::PowerIsComplex, x, y))) return result;
  const ComplexParts parts = evaluate_power_parts(x, y);
  return apply(Op::MakeComplex, parts.re, parts.im);
}

std::optional<Array> take_complex_part(Op part, const Array& a) {
  const Array all = a.unselected();
  const std::optional<ComplexParts> parts = find_complex_parts(*all.node().get(), all.shape());
  if (!parts) return std::nullopt;
  const auto& [is_outside, re, im, magnitude] = *parts;
  const Array result = part == Op::Real   ? re
                       : part == Op::Imag ? im
                       : part == Op::Arg  ? where(is_outside, apply(Op::Atan2, im, re), arg(re))
                       : magnitude        ? abs(*magnitude)
                                          : where(is_outside, apply(Op::Hypot, re, im), abs(re));
  if (!a.pending_mask()) return result;
  return Array::selection(result, a.pending_mask(), all.shape().is_row());
}

}  // namespace gpulab
