// GPUmat's variables, their creation and conversion, and the forms that write into an argument.

#include "functions/gpumat.h"

#include <algorithm>

#include "array/math.h"
#include "array/transforms.h"
#include "array/views.h"
#include "fusion/runtime.h"

namespace gpulab::gpumat {
namespace {

Array with_precision(const Array& value, DType precision) {
  return cast(value, is_complex(value.type()) ? complex_type(precision) : precision);
}

Values run_common(const char* name, const Values& arguments) {
  Values plains;
  std::ranges::transform(arguments, std::back_inserter(plains), plain);
  Call call(name, std::move(plains), 1);
  const Function* function = function_table().find(name);
  if (!function) unsupported("{} has no device version", name);
  return function->body(call);
}

Function::Body constructor(DType precision) {
  return [=](Call& call) -> Values {
    call.expect(0, 1);
    fusion::runtime();
    const Array value = call.size() == 0 ? Array() : plain(call[0]).array();
    return {new_variable(with_precision(value, precision), precision)};
  };
}

Values download(Call& call) {
  call.expect(1);
  const Array value = run_common(call.name(), call.arguments())[0].array();
  return {Value::gathered(value.count() == 0 ? Array() : value)};
}

// Where gpuArray raises an error, these give NaN.
template <Op... Ops>
void add_unchecked(Table& table) {
  const auto body = [](Op op) {
    return [op](Call& call) -> Values {
      call.expect(1);
      if (call.results() > 1)
        unsupported("{}: the second output has no device version", call.name());
      const Array& x = variable(call, 0).array();
      return {is_complex(x.type()) ? elementary(op, x) : apply(op, x)};
    };
  };
  (table.method(function_name(Ops), body(Ops)), ...);
}

// The last argument only names the type.
Values create(Call& call) {
  Values arguments = call.arguments();
  const bool has_like = arguments.size() > 1 && arguments.end()[-2].is_text("like");
  if (handle_in(arguments.back()) && !has_like)
    arguments.insert(arguments.end() - 1, std::string("like"));
  return run_common(call.name(), arguments);
}

Values colon(Call& call) {
  Values ends = call.arguments();
  const Handle last = handle_in(ends.back());
  // In a:step:A, a scalar A is the end of the range.
  const bool is_token = last && (ends.size() == 4 || last->array().count() != 1);
  if (is_token) ends.pop_back();
  // As on the host, only the first element of a limit counts, and an empty limit gives no range.
  const auto is_empty = [](const Value& end) { return plain(end).shape().count() == 0; };
  if (std::ranges::any_of(ends, is_empty)) ends = {1.0, 0.0};
  for (Value& end : ends) end = plain(end).numbers()[0];
  const Array range = run_common("colon", ends)[0].array();
  return {last ? cast(range, last->array().type()) : range};
}

Function::Body fft3(bool inverse) {
  return [=](Call& call) -> Values {
    call.expect(1);
    const Variable& x = variable(call, 0);
    return {make_result(fft(x.array(), 0, std::min(x.array().shape().rank(), 3), inverse),
                        x.precision())};
  };
}

void write_result(const Call& call, Variable& target, const Array& result) {
  const Array& old = target.array();
  if (result.count() != old.count()) {
    fail("gpulab:gpumat:resultSize", "{}: the result is {}, but the last argument is {}",
         call.name(), result.shape().text(), old.shape().text());
  }
  // The 0 and 1 of a comparison fit a variable of either precision.
  if (result.type() != old.type() && result.type() != DType::Bool) {
    const auto text = [](DType type) {
      return fmt::format("{} {}", is_complex(type) ? "complex" : "real", class_name(type));
    };
    fail("gpulab:gpumat:resultType", "{}: the result is {}, but the last argument is {}",
         call.name(), text(result.type()), text(old.type()));
  }
  target.set(reshape(result, old.shape()));
}

// Adds GPUname(inputs..., R) for each name.
void add_writers(Table& table, size_t fewest, size_t most, const char* help,
                 std::initializer_list<const char*> names) {
  for (const char* name : names) {
    table.global(fmt::format("GPU{}", name).c_str(), help, [=](Call& call) -> Values {
      call.expect(fewest + 1, most + 1);
      Variable& target = variable(call, call.size() - 1);
      Values inputs(call.arguments().begin(), call.arguments().end() - 1);
      if (most == 0) {
        const Small<int64_t>& extents = target.array().shape().extents();
        inputs = {Value::host_row({extents.begin(), extents.end()}), call[0]};
      }
      write_result(call, target, compute(name, inputs));
      return {};
    });
  }
}

void add_common_functions(Table& table) {
  table.global("GPUsingle",
               "A = GPUsingle (X)\nT = GPUsingle\n\nCopy X into a new GPUmat variable of single "
               "precision.\nB = A makes a second name for it; single (A) downloads it.",
               constructor(DType::F32));
  table.global("GPUdouble",
               "A = GPUdouble (X)\nT = GPUdouble\n\nCopy X into a new GPUmat variable of double "
               "precision.\nB = A makes a second name for it; double (A) downloads it.",
               constructor(DType::F64));
  for (int type = int(DType::I8); type <= int(DType::F64); ++type)
    table.method(class_name(DType(type)), download);
  using enum Op;
  add_unchecked<Sqrt, Log, Log2, Log10, Log1p, Asin, Acos, Acosh, Atanh>(table);
  for (const char* name : {"zeros", "ones", "eye", "rand", "randn", "NaN", "nan", "Inf", "inf"})
    table.method(name, create);
  table.method("colon", colon);
  table.global("fft3", "Y = fft3 (A)\n\nThe Fourier transform over three dimensions.", fft3(false));
  table.global("ifft3", "Y = ifft3 (A)\n\nThe inverse of fft3.", fft3(true));

  add_writers(table, 0, 0, "GPUname (R)\n\nFill R, in place, as the function of that name would.",
              {"zeros", "ones", "eye", "rand", "randn"});
  add_writers(
      table, 1, 1, "GPUname (X, R)\n\nWrite name (X) into R, which has its size and type.",
      {"abs",  "acos", "acosh", "asin", "asinh", "atan",  "atanh",  "ceil",      "conj",      "cos",
       "cosh", "exp",  "floor", "log",  "log10", "log1p", "log2",   "not",       "round",     "sin",
       "sinh", "sqrt", "tan",   "tanh", "real",  "imag",  "uminus", "transpose", "ctranspose"});
  add_writers(table, 2, 2,
              "GPUname (X, Y, R)\n\nWrite name (X, Y) into R, which has its size and type.",
              {"plus", "minus", "times", "rdivide", "ldivide", "power", "mtimes", "eq", "ne", "lt",
               "le", "gt", "ge", "and", "or"});
  add_writers(table, 1, 2,
              "GPUcomplex (X, R)\nGPUcomplex (X, Y, R)\n\nWrite complex (X, Y) into R.",
              {"complex"});
}

}  // namespace

Variable::Variable(const Array& value, DType precision)
    : array_(is_float(value.type()) ? value : cast(value, precision)),
      is_mask_(value.type() == DType::Bool) {}

Variable::~Variable() {
  if (address != 0) forget_address(address);
}

Array Variable::as_subscript() const { return is_mask_ ? cast(array_, DType::Bool) : array_; }

Array Variable::in_own_precision(const Array& value) const {
  return with_precision(value, precision());
}

void Variable::set(const Array& value) {
  array_ = in_own_precision(value);
  is_mask_ = false;
}

void Variable::set_size(const Shape& shape) {
  Array all = as_column(array_);
  if (past_end_) all = concatenate(0, std::array{all, cast(*past_end_, all.type())});
  const int64_t count = shape.count(), surplus = all.count() - count;
  past_end_ = surplus > 0 ? std::optional(slice(all, 0, count, surplus)) : std::nullopt;
  constexpr int64_t kUnshifted[] = {0, 0};
  if (surplus != 0) all = window(all, {count, 1}, kUnshifted);
  array_ = reshape(all, shape);
}

Handle handle_in(const Value& value) {
  const auto* foreign = value.get<std::shared_ptr<Foreign>>();
  return foreign ? std::dynamic_pointer_cast<Variable>(*foreign) : nullptr;
}

Variable& variable(const Call& call, size_t k) {
  const Handle handle = handle_in(call[k]);
  if (!handle) unsupported("{}: argument {} must be a GPUsingle or GPUdouble", call.name(), k + 1);
  return *handle;
}

Value plain(const Value& value) {
  const Handle handle = handle_in(value);
  return handle ? handle->array() : value;
}

Value new_variable(const Array& value, DType precision) {
  return std::shared_ptr<Foreign>(std::make_shared<Variable>(value, precision));
}

Value make_result(const Array& value, DType precision, std::string_view name) {
  constexpr std::string_view kComparisons[] = {"eq", "ne",  "lt", "le", "gt",
                                               "ge", "and", "or", "not"};
  const bool is_comparison =
      value.type() == DType::Bool && std::ranges::count(kComparisons, name) > 0;
  if (!value.is_known_scalar()) return new_variable(value, is_comparison ? DType::F32 : precision);
  return Value::gathered(is_comparison ? cast(value, DType::F32) : value);
}

Array compute(const char* name, const Values& arguments) {
  const Function* own = table().find(name);
  Call call(name, arguments, 1);
  return (own ? own->body(call) : run_common(name, arguments))[0].array();
}

const Table& table() {
  static const Table functions = [] {
    Table all;
    add_common_functions(all);
    add_memory_functions(all);
    add_library_functions(all);
    add_system_functions(all);
    return all;
  }();
  return functions;
}

}  // namespace gpulab::gpumat
