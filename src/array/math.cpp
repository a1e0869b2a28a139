#include "array/math.h"

#include <cmath>
#include <numbers>

#include "array/domain.h"
#include "array/narrowing.h"

namespace gpulab {
namespace {

Array classify(Op op, const Array& a, bool of_integers) {
  return is_float(a.type()) ? apply(op, a) : Array::filled(DType::Bool, a.shape(), of_integers);
}

Array apply_complex_function(Op op, const Array& z) {
  if (op == Op::Log2) return apply(Op::Log, z) / std::numbers::ln2;
  if (op == Op::Log10) return apply(Op::Log, z) / std::numbers::ln10;
  return apply(op, z);
}

Array remainder(Op op, const Array& a, const Array& b) {
  const char* name = function_name(op);
  const DType left = a.type(), right = b.type();
  if (left == DType::Bool || right == DType::Bool ||
      (is_integer(left) && is_integer(right) && left != right)) {
    unsupported("{}: the classes {} and {} cannot be combined", name, class_name(left),
                class_name(right));
  }
  const DType type = real_type(common_type(left, right));
  return apply(op, cast(real_argument(a, name), type), cast(real_argument(b, name), type), name);
}

Array on_reals(Op op, const Array& a, const Array& b) {
  const DType type = is_single(a.type()) || is_single(b.type()) ? DType::F32 : DType::F64;
  return apply(op, cast(a, type), cast(b, type), function_name(op));
}

void refuse_logical(const char* name, const Array& a, const Array& b) {
  if (a.type() == DType::Bool || b.type() == DType::Bool)
    unsupported("{}: an argument is logical", name);
}

}  // namespace

Array real(const Array& a) { return is_complex(a.type()) ? apply(Op::Real, a) : numeric(a); }
Array conj(const Array& a) { return is_complex(a.type()) ? apply(Op::Conj, a) : numeric(a); }
Array imag(const Array& a) {
  if (is_complex(a.type())) return apply(Op::Imag, a);
  return Array::filled(a.type() == DType::Bool ? DType::F64 : a.type(), a.shape(), 0.0);
}
Array abs(const Array& a) { return apply(Op::Abs, numeric(a)); }
Array sign(const Array& a) {
  const Array result = apply(Op::Sign, numeric(a));
  if (!is_complex(a.type()) || is_known_nonreal(a)) return result;
  return where((imag(a) == 0) & !isfinite(a), complex(sign(real(a))), result);
}
Array arg(const Array& a) {
  if (is_complex(a.type()))
    return select_by_narrowing(a, [&] { return arg(real(a)); }, [&] { return apply(Op::Arg, a); });
  const Array x = floating(a);
  return where((apply(Op::CopySign, like(x, 1), x) < 0) & !isnan(x), like(x, std::numbers::pi),
               like(x, 0));
}

Array complex(const Array& a) { return cast(a, complex_type(a.type())); }

Array complex(const Array& re, const Array& im) {
  if (is_complex(re.type()) || is_complex(im.type())) unsupported("complex: RE or IM is complex");
  if (!re.is_known_scalar() && !im.is_known_scalar() && re.shape() != im.shape())
    fail("", "complex: dimension mismatch");
  return on_reals(Op::MakeComplex, re, im);
}

Array ordering_size(const Array& a) {
  return where(isnan(a), real(a) + imag(a), where(is_really_real(a), real(a), abs(a)));
}

Array ordering_angle(const Array& a) {
  const Array angle = apply(Op::Arg, complex(a)), pi = like(angle, std::numbers::pi);
  return where(is_really_real(a), like(angle, 0), where(angle == -pi, pi, angle));
}

Array real_argument(const Array& a, const char* function) {
  if (!is_complex(a.type())) return a;
  const Array im = imag(a);
  return require(real(a), im != like(im, 0),
                 fault_saying("", fmt::format("{}: not defined for complex numbers", function)));
}

Array isnan(const Array& a) { return classify(Op::IsNan, a, false); }
Array isinf(const Array& a) { return classify(Op::IsInf, a, false); }
Array isfinite(const Array& a) { return classify(Op::IsFinite, a, true); }

Array rounded(Op op, const Array& a) {
  if (is_complex(a.type())) return apply(Op::MakeComplex, apply(op, real(a)), apply(op, imag(a)));
  return is_float(a.type()) ? apply(op, a) : numeric(a);
}

Array elementary(Op op, const Array& a) {
  const Array x = floating(a);
  if (!is_complex(x.type())) return apply_in_domain(op, x);
  if (op == Op::Erf || op == Op::Erfc || op == Op::Erfcx)
    unsupported("{}: X is complex", function_name(op));
  if (signature(op, x.type()).arity == 0 && op != Op::Log2 && op != Op::Log10) {
    const Array re = real_argument(x, function_name(op));
    return op == Op::Gammaln ? apply_beyond_domain(op, re) : apply(op, re);
  }
  if (!has_restricted_domain(op)) return apply(op, x);
  return select_by_narrowing(
      x, [&] { return apply_beyond_domain(op, real(x)); },
      [&] { return apply_complex_function(op, x); });
}

Array mod(const Array& a, const Array& b) { return remainder(Op::Mod, a, b); }
Array rem(const Array& a, const Array& b) { return remainder(Op::Rem, a, b); }

Array hypot(const Array& a, const Array& b) {
  refuse_logical("hypot", a, b);
  const auto size = [](const Array& x) { return is_complex(x.type()) ? abs(x) : x; };
  return on_reals(Op::Hypot, size(a), size(b));
}

Array atan2(const Array& y, const Array& x) {
  refuse_logical("atan2", y, x);
  return on_reals(Op::Atan2, real_argument(y, "atan2"), real_argument(x, "atan2"));
}

Array extreme(Op op, const Array& a, const Array& b) {
  const char* name = op == Op::Minimum ? "min" : "max";
  const DType left = a.type(), right = b.type();
  DType type = common_type(left, right);
  if (is_integer(left) && is_integer(right)) type = std::max(left, right);
  if (is_integer(type) && (is_complex(left) || is_complex(right) ||
                           (is_integer(left) && is_integer(right) &&
                            is_signed_integer(left) != is_signed_integer(right)))) {
    unsupported("{}: the classes {} and {} cannot be combined", name, class_name(left),
                class_name(right));
  }
  const Array x = cast(a, type), y = cast(b, type);
  if (!is_complex(type)) return apply(op, x, y, name);
  const Array as_reals = complex(apply(op, real(x), real(y), name));
  const Array keeps_first = (op == Op::Minimum ? abs(x) <= abs(y) : abs(x) >= abs(y)) | isnan(x);
  return where(is_really_real(x) & is_really_real(y), as_reals, where(keeps_first, x, y));
}

}  // namespace gpulab
