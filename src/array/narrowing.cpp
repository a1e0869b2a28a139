#include "array/narrowing.h"

#include <bit>
#include <cmath>

#include "array/reductions.h"

namespace gpulab {
namespace {

using fusion::Imaginary;

Imaginary get_imaginary_state(const Array& a) {
  if (!is_complex(a.type())) return Imaginary::AllZero;
  if (!a.pending_mask()) return a.node()->imaginary;
  const Imaginary state = a.unselected().node()->imaginary;
  return state == Imaginary::SomeNonzero ? Imaginary::Unknown : state;
}

Array mark_nonreal(Array z, bool is_nonreal) {
  if (is_nonreal && !z.pending_mask() && z.count() > 0)
    z.node()->imaginary = Imaginary::SomeNonzero;
  return z;
}

// The `narrowable` operand of kernel/scalar/narrowing.h. An operand with no known state is narrowed
// element by element, which needs no reduction and so keeps a chain fused.
Array get_narrowable_bits(const Array& a, const Array& b) {
  return Array::filled(
      DType::U8, {1, 1},
      Element::of(uint8_t((is_known_nonreal(a) ? 0 : 1) | (is_known_nonreal(b) ? 0 : 2))));
}

// A spectrum has real elements, such as its first, and zeros in divisors are common. So a quotient
// tests the whole of each operand that is not part of an element-wise chain.
Array compute_narrowable_bits(const Array& a, const Array& b) {
  Array bits = get_narrowable_bits(a, b);
  for (const auto& [operand, other_bit] : {std::pair(&a, 2), std::pair(&b, 1)}) {
    if (get_imaginary_state(*operand) == Imaginary::Unknown && !operand->is_known_scalar())
      bits = where(is_really_real(*operand), bits, apply(Op::And, bits, like(bits, other_bit)));
  }
  return bits;
}

// With -0 as the imaginary part, a sum keeps the sign of the other operand's zero.
Array widen_addend(const Array& a, DType type) {
  if (is_complex(a.type())) return cast(a, type);
  const Array x = cast(a, real_type(type));
  if (const std::optional<double> known = x.known_number()) {
    const Element element = {{std::bit_cast<uint64_t>(*known), std::bit_cast<uint64_t>(-0.0)}};
    return Array::filled(type, {1, 1}, convert(element, DType::C64, type));
  }
  return apply(Op::MakeComplex, x, like(x, -0.0));
}

Array add_complex(Op op, const Array& a, const Array& b, DType type, const char* operation) {
  // The host narrows a scalar whose imaginary part is zero, so its sign need not be kept.
  const bool is_scalar = a.is_known_scalar() && b.is_known_scalar();
  const Array x = is_scalar ? cast(a, type) : widen_addend(a, type),
              y = is_scalar || op == Op::Subtract ? cast(b, type) : widen_addend(b, type);
  return mark_nonreal(apply(op, x, y, operation),
                      (is_known_nonreal(x) && !is_complex(b.type())) ||
                          (is_known_nonreal(y) && !is_complex(a.type())));
}

// `op` is Multiply or Divide, `z` is complex and `x` is real.
Array scale_complex(Op op, const Array& z, const Array& x, const char* operation) {
  const bool multiplies = op == Op::Multiply;
  const double magnitude = std::abs(x.known_number().value_or(0));
  if (is_known_nonreal(z) || std::isnormal(magnitude)) {
    const bool cannot_underflow = multiplies ? magnitude >= 1 : magnitude > 0 && magnitude <= 1;
    return mark_nonreal(apply(multiplies ? Op::Scale : Op::Shrink, z, x, operation),
                        is_known_nonreal(z) && cannot_underflow);
  }
  return multiplies ? apply(Op::NarrowingScale, z, x, get_narrowable_bits(z, x), operation)
                    : apply(Op::NarrowingShrink, z, x, compute_narrowable_bits(z, x), operation);
}

}  // namespace

bool is_known_nonreal(const Array& a) { return get_imaginary_state(a) == Imaginary::SomeNonzero; }

Array is_really_real(const Array& a) {
  const Imaginary state = get_imaginary_state(a);
  if (state == Imaginary::AllZero || state == Imaginary::SomeNonzero)
    return Array::scalar(DType::Bool, state == Imaginary::AllZero);
  const Array im = imag(a);
  return reduce_all(Op::And, im == like(im, 0));
}

Array narrow_if_real(const Array& a) {
  if (!is_complex(a.type()) || a.structure() != Structure::Full || a.count() <= 1) return a;
  const Array is_real = is_really_real(a);
  return is_real.number() != 0 ? real(a) : a;
}

Array apply_complex_arithmetic(Op op, const Array& a, const Array& b, DType type,
                               const char* operation) {
  if (op == Op::Add || op == Op::Subtract) return add_complex(op, a, b, type, operation);
  if (!is_complex(b.type()))
    return scale_complex(op, cast(a, type), cast(b, real_type(type)), operation);
  if (op == Op::Multiply && !is_complex(a.type())) {
    // The error names the shapes in the order of the operands.
    if (!a.pending_mask() && !b.pending_mask()) broadcast_shape(a.shape(), b.shape(), operation);
    return scale_complex(op, cast(b, type), cast(a, real_type(type)), operation);
  }
  const Array x = cast(a, type), y = cast(b, type);
  if (op == Op::Divide) {
    if (is_known_nonreal(b)) return apply(op, x, y, operation);
    return apply(Op::NarrowingDivide, x, y, compute_narrowable_bits(a, b), operation);
  }
  if (is_known_nonreal(a) && is_known_nonreal(b)) return apply(op, x, y, operation);
  return apply(Op::NarrowingMultiply, x, y, get_narrowable_bits(a, b), operation);
}

Array apply_with_narrowing_test(Op op, const Array& a, const Array& b) {
  const DType type = common_type(a.type(), b.type());
  if (!is_complex(type)) return op == Op::Multiply ? a * b : a / b;
  const auto get_bit = [](const Array& z) { return cast(is_really_real(z), DType::U8); };
  const Array bits = apply(Op::Or, get_bit(a), apply(Op::Add, get_bit(b), get_bit(b)));
  return apply(op == Op::Multiply ? Op::NarrowingMultiply : Op::NarrowingDivide, cast(a, type),
               cast(b, type), bits, op == Op::Multiply ? "product" : "quotient");
}

Array square_complex(const Array& z) {
  return is_known_nonreal(z) ? apply(Op::Multiply, z, z) : apply(Op::NarrowingSquare, z);
}

Array raise_to_complex_power(const Array& base, const Array& exponent, DType type) {
  Array z = cast(base, type);
  const std::optional<double> known = exponent.known_number();
  // The sign of a zero imaginary part selects the branch of a fractional power.
  if (is_complex(base.type()) && !(known && *known == std::round(*known)))
    z = select_by_narrowing(z, [&] { return complex(real(z)); }, [&] { return z; });
  return apply(Op::NarrowingPower, z, cast(exponent, type), get_narrowable_bits(base, exponent),
               "operator .^");
}

}  // namespace gpulab
