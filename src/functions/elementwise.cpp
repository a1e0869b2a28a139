// Element-wise functions and conversions.

#include "array/domain.h"
#include "array/narrowing.h"
#include "array/reductions.h"
#include "array/structure.h"
#include "functions/table.h"

namespace gpulab {
namespace {

template <Op... Ops>
void add_elementary(Table& table) {
  (table.unary(function_name(Ops), [](const Array& a) { return elementary(Ops, a); }), ...);
}

template <Op... Ops>
void add_rounding(Table& table) {
  (table.unary(function_name(Ops), [](const Array& a) { return rounded(Ops, a); }), ...);
}

// `Function` is `Part` of any array. Only a call by the user may drop the domain check of its
// operand.
template <Op Part, Array (*Function)(const Array&)>
Array take_part(const Array& a) {
  const std::optional<Array> part = take_complex_part(Part, a);
  return part ? *part : Function(a);
}

// Adding 0 turns -0, which a narrowed array does not have, into 0.
Array take_narrowed_imag(const Array& a) {
  return is_complex(a.type()) && !is_known_nonreal(a) ? imag(a) + 0 : imag(a);
}

Array to_class(const Array& a, DType type) {
  if (type == DType::Bool) return logical(a);
  if (is_float(type)) return cast(a, is_complex(a.type()) ? complex_type(type) : type);
  return cast(real_argument(a, class_name(type)), type);
}

template <DType... Types>
void add_conversions(Table& table) {
  (table.unary(class_name(Types), [](const Array& a) { return to_class(a, Types); }), ...);
}

Values cast_function(Call& call) {
  const std::optional<Value> model = call.take_option("like");
  const std::optional<DType> type = model ? real_type(model->type()) : call.take_class();
  call.expect(1);
  if (!type) unsupported("cast: TYPE does not name a numeric class");
  Array result = to_class(call.array(0), *type);
  if (model && is_complex(model->type())) result = complex(result);
  if (model && !model->on_device()) return {Value::gathered(result)};
  return {result};
}

Values complex_function(Call& call) {
  call.expect(1, 2);
  return {call.size() == 1 ? complex(call.array(0)) : complex(call.array(0), call.array(1))};
}

Array im2double(const Array& image) {
  const DType type = image.type();
  const Array x = to_class(image, DType::F64);
  if (type == DType::U8) return x / 255;
  if (type == DType::U16) return x / 65535;
  if (type == DType::I16) return (x + 32768) / 65535;
  if (is_integer(type))
    unsupported("im2double: the class {} is not uint8, uint16 or int16", class_name(type));
  return x;
}

Values merge(Call& call) {
  call.expect(3);
  const Shape shape = call[0].shape();
  if (shape.is_scalar()) return {call.array(is_true(call.array(0)) ? 1 : 2)};
  const Array yes = call.array(1), no = call.array(2);
  const auto fits = [&](const Array& a) { return a.shape() == shape || a.count() == 1; };
  if (real_type(yes.type()) != real_type(no.type()) || yes.type() == DType::Bool || !fits(yes) ||
      !fits(no)) {
    unsupported(
        "merge: TVAL and FVAL are logical or differ in class, or their sizes do not fit MASK");
  }
  const DType type = common_type(yes.type(), no.type());
  return {where(logical(call.array(0)), cast(yes, type), cast(no, type))};
}

}  // namespace

void add_elementwise_functions(Table& table) {
  using enum Op;
  add_elementary<Sqrt, Cbrt, Exp, Expm1, Log, Log10, Log1p, Sin, Cos, Tan, Asin, Acos, Atan, Sinh,
                 Cosh, Tanh, Asinh, Acosh, Atanh, Erf, Erfc, Erfcx, Erfinv, Erfcinv, Gamma,
                 Gammaln>(table);
  add_rounding<Floor, Ceil, Fix, Round>(table);
  using enum DType;
  add_conversions<Bool, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64>(table);
  table.unary("lgamma", [](const Array& a) { return elementary(Gammaln, a); });
  table.unary("full", [](const Array& a) { return make_full(a); });
  table.unary("real", take_part<Real, real>);
  table.unary("imag", take_part<Imag, take_narrowed_imag>);
  table.unary("conj", conj);
  table.unary("abs", take_part<Abs, abs>);
  table.unary("arg", take_part<Arg, arg>);
  table.unary("angle", take_part<Arg, arg>);
  table.unary("sign", sign);
  table.unary("isnan", isnan);
  table.unary("isinf", isinf);
  table.unary("isfinite", isfinite);
  table.binary("mod", mod);
  table.binary("rem", rem);
  table.chained("hypot", hypot);
  table.binary("atan2", atan2);
  table.unary("im2double", im2double);
  table.method("merge", merge);
  table.method("ifelse", merge);
  table.method("cast", cast_function);
  table.method("complex", complex_function);
}

}  // namespace gpulab
