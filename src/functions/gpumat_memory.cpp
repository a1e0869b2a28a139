// GPUmat's functions that copy parts of variables, or change them in place.

#include "array/math.h"
#include "array/views.h"
#include "functions/gpumat.h"

namespace gpulab::gpumat {
namespace {

// k, [first, step, last], ':' or {list}, where -1 is the last index, -2 the one before it.
Subscript read_range(const Value& range, int64_t extent, int position, int count) {
  if (const Handle handle = handle_in(range))
    return Subscript::from_device(handle->as_subscript(), position, count);
  if (const Record* list = range.get<Record>())
    return plain(list->values[0]).subscript(position, count);
  const int64_t length = range.is_text() || range.get<Colon>() ? 0 : range.shape().count();
  if (length != 1 && length != 3) return range.subscript(position, count);
  const Small<int64_t> parts = range.integers();
  const auto from_end = [&](int64_t index) { return index < 0 ? extent + 1 + index : index; };
  const int64_t first = from_end(parts[0]), step = length == 3 ? parts[1] : 1;
  const int64_t span = from_end(parts.back()) - first;
  const bool empty = step == 0 || (span != 0 && (span < 0) != (step < 0));
  return Subscript::from_range(double(first), double(step), empty ? 0 : span / step + 1, position,
                               count);
}

Subscripts read_ranges(const Call& call, size_t first, const Array& a) {
  call.expect(first + 1, SIZE_MAX);
  const int count = int(call.size() - first);
  const Small<int64_t> extents = a.shape().folded(count);
  Subscripts subscripts;
  for (int k = 0; k < count; ++k)
    subscripts.push_back(read_range(call[first + k], extents[k], k, count));
  return subscripts;
}

Values slice_function(Call& call) {
  const Variable& a = variable(call, 0);
  return {make_result(index(a.array(), read_ranges(call, 1, a.array())), a.precision())};
}

Values assign_function(Call& call) {
  Variable& left = variable(call, 1);
  const Array right = left.in_own_precision(plain(call[2]).array());
  if (call[0].integer() != 0) {
    left.set(assign(left.array(), read_ranges(call, 3, left.array()), right));
    return {};
  }
  const Array part = index(right, read_ranges(call, 3, right));
  if (part.count() != left.array().count())
    fail_nonconformant("assign", left.array().shape(), part.shape());
  left.set(reshape(part, left.array().shape()));
  return {};
}

Values copy_elements(Call& call) {
  call.expect(4);
  Variable& target = variable(call, 0);
  const Array source = as_column(plain(call[1]).array()), whole = as_column(target.array());
  const int64_t first = call[2].integer() - 1, count = call[3].integer();
  if (first < 0 || count < 0 || count > source.count() || first + count > whole.count()) {
    fail("gpulab:gpumat:outOfRange", "{}: {} of {} elements do not fit at index {} of {}",
         call.name(), count, source.count(), first + 1, whole.count());
  }
  const Array part = target.in_own_precision(slice(source, 0, 0, count));
  target.set(
      reshape(assign(whole, {Subscript::range(first, count)}, part), target.array().shape()));
  return {};
}

Values fill(Call& call) {
  call.expect(7);
  Variable& target = variable(call, 0);
  const Array old = target.array();
  const int64_t period = call[3].integer(), spacing = call[4].integer(), parts = call[6].integer();
  const Array i = cast(Array::numbered(old.shape()), DType::F64);
  const Array chosen = mod(i + call[5].number(), double(std::max<int64_t>(spacing, 1))) == 0.0;
  const Array values = target.in_own_precision(
      call[1].number() + call[2].number() * (period > 0 ? mod(i, double(period)) : i));
  const auto filled = [&](const Array& part) { return where(chosen, values, part); };
  if (!is_complex(old.type())) {
    target.set(filled(old));
    return {};
  }
  if (parts < 0 || parts > 2) fail("gpulab:badInput", "GPUfill: TYPE must be 0, 1 or 2");
  target.set(complex(parts == 1 ? real(old) : filled(real(old)),
                     parts == 0 ? imag(old) : filled(imag(old))));
  return {};
}

Values set_size(Call& call) {
  call.expect(2);
  Small<int64_t> extents = call[1].integers();
  if (extents.size() == 1) extents.insert(extents.begin(), 1);
  variable(call, 0).set_size(Shape(extents));
  return {};
}

Values get_size(Call& call) {
  call.expect(1, 2);
  const Shape& shape = variable(call, 0).array().shape();
  if (call.size() == 2) return {double(shape[call.dimension(1, 0)])};
  return {Value::host_row({shape.extents().begin(), shape.extents().end()})};
}

void overwrite(const Call& call, size_t k, const Array& value) {
  Variable& target = variable(call, k);
  if (value.count() != target.array().count())
    fail_nonconformant(call.name(), target.array().shape(), value.shape());
  target.set(reshape(value, target.array().shape()));
}

Values pack(Call& call) {
  call.expect(2, 3);
  const Array re = variable(call, 0).array();
  overwrite(call, call.size() - 1,
            call.size() == 2 ? complex(re) : complex(re, variable(call, 1).array()));
  return {};
}

Values unpack(Call& call) {
  call.expect(2, 3);
  const Array z = variable(call, 0).array();
  overwrite(call, 1, real(z));
  if (call.size() == 3) overwrite(call, 2, imag(z));
  return {};
}

template <class Work>
Function::Body of_variable(Work work) {
  return [=](Call& call) -> Values {
    call.expect(1);
    if constexpr (std::is_void_v<std::invoke_result_t<Work, Variable&>>) {
      work(variable(call, 0));
      return {};
    } else {
      return {work(variable(call, 0))};
    }
  };
}

}  // namespace

void add_memory_functions(Table& table) {
  table.method("slice", slice_function);
  table.global("assign",
               "assign (1, P, Q, R1, ...)\nassign (0, P, Q, R1, ...)\n\nP(R1, ...) = Q, or P = "
               "Q(R1, ...), in place.\nA range is K, [FIRST, STEP, LAST], ':' or {LIST}, as for "
               "slice (A, R1, ...).",
               assign_function);
  table.global("END", "END\n\nThe last index, in a range for slice or assign.",
               [](Call&) -> Values { return {-1.0}; });
  table.global("clone", "B = clone (A)\n\nA copy of A that does not share its changes.",
               of_variable([](Variable& a) { return make_result(a.array(), a.precision()); }));
  for (const char* name : {"memCpyHtoD", "memCpyDtoD"}) {
    table.global(name,
                 "memCpyHtoD (R, X, INDEX, COUNT)\nmemCpyDtoD (R, X, INDEX, COUNT)\n\nCopy the "
                 "first COUNT elements of X into R, from INDEX on.",
                 copy_elements);
  }
  table.global("GPUfill",
               "GPUfill (A, OFFSET, INCR, M, P, OFFSETP, TYPE)\n\nFill A with a repeating ramp.\n"
               "Element I, from 0, becomes OFFSET + INCR * mod (I, M) if mod (I + OFFSETP, P) is "
               "0.\nTYPE 0 writes real parts, 1 imaginary parts, 2 both.",
               fill);
  table.global("setSize", "setSize (A, SIZE)\n\nChange the shape of A in place.", set_size);
  table.global("setReal", "setReal (A)\n\nMake A real, in place.",
               of_variable([](Variable& a) { a.set(real(a.array())); }));
  table.global("setComplex", "setComplex (A)\n\nMake A complex, in place.",
               of_variable([](Variable& a) { a.set(complex(a.array())); }));
  table.global("GPUallocVector",
               "GPUallocVector (A)\n\nCheck that A fits on the device.\nIts memory is taken when "
               "it is first written.",
               of_variable([](Variable& a) { check_fits(a.array().type(), a.array().shape()); }));
  table.global("getSize", "S = getSize (A)\nN = getSize (A, DIM)\n\nThe size of A.", get_size);
  table.global("getSizeOf", "N = getSizeOf (A)\n\nThe bytes in one element of A.",
               of_variable([](Variable& a) { return double(size_of(a.array().type())); }));
  table.global("getType",
               "T = getType (A)\n\n0 for single, 1 for complex single, 2 for double, 3 for complex "
               "double.",
               of_variable([](Variable& a) {
                 return 2.0 * (a.precision() == DType::F64) + is_complex(a.array().type());
               }));
  for (const char* name : {"packfC2C", "packfR2C"})
    table.global(name, "packfC2C (RE, IM, Z)\npackfR2C (RE, Z)\n\nFill Z from its parts.", pack);
  for (const char* name : {"unpackfC2C", "unpackfC2R"}) {
    table.global(name, "unpackfC2C (Z, RE, IM)\nunpackfC2R (Z, RE)\n\nWrite out the parts of Z.",
                 unpack);
  }
}

}  // namespace gpulab::gpumat
