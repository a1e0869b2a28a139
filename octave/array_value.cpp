#include "array_value.h"

#include <octave/interpreter.h>
#include <octave/parse.h>
#include <octave/pt-eval.h>

#include <thread>

#include "array/reductions.h"
#include "array/views.h"
#include "conversion.h"
#include "errors.h"
#include "fallback.h"
#include "gpumat_value.h"

namespace gpulab::binding {
namespace {

const std::thread::id interpreter_thread = std::this_thread::get_id();

Subscripts to_subscripts(const octave_value_list& list) {
  Subscripts subscripts;
  const int count = int(list.length());
  for (int k = 0; k < count; ++k) {
    const GpumatValue* own = GpumatValue::in(list(k));
    subscripts.push_back(
        (own ? own->variable()->as_subscript() : to_value(list(k))).subscript(k, count));
  }
  return subscripts;
}

octave_base_value* host_copy(const octave_base_value& value) {
  return static_cast<const ArrayValue&>(value).host().get_rep().clone();
}

}  // namespace

octave_value ArrayValue::host() const {
  return translating([&] { return download(array()); });
}

octave_value ArrayValue::read_by_host() const {
  const octave_function* reader = the_interpreter().get_evaluator().current_function();
  if (numel() > 1)
    report_fallback(reader ? reader->name() : "Octave", "its compiled code reads only host arrays");
  return host();
}

dim_vector ArrayValue::dims() const {
  // The GUI's workspace view asks from its own thread, which must not run the engine.
  if (array().pending_mask() && std::this_thread::get_id() != interpreter_thread) return {0, 0};
  try {
    return to_dims(array().shape());
  } catch (const Error& error) {
    if (!VariableListing::is_active()) raise(error);
    return {0, 0};
  }
}

std::size_t ArrayValue::byte_size() const { return size_t(numel()) * size_of(type()); }

octave_value ArrayValue::reshape(const dim_vector& dims) const {
  return translating([&] { return holding(gpulab::reshape(array(), to_shape(dims))); });
}

octave_value ArrayValue::resize(const dim_vector& dims, bool) const {
  const Small<int64_t> unshifted(std::max(dims.ndims(), octave_idx_type(ndims())), 0);
  return translating([&] { return holding(window(array(), to_shape(dims), span_of(unshifted))); });
}

octave_value ArrayValue::map(unary_mapper_t mapper) const {
  return octave::feval(get_umap_name(mapper), ovl(share(*this)), 1)(0);
}

bool ArrayValue::is_true() const {
  return translating([&] { return gpulab::is_true(array()); });
}

octave_value ArrayValue::do_index_op(const octave_value_list& subscripts, bool) {
  return holding(on_device_or_host([&] { return index(array(), to_subscripts(subscripts)); },
                                   [&](const std::string& reason) {
                                     const octave_value part =
                                         host().index_op(gathered(subscripts));
                                     report_fallback("subsref", reason);
                                     return to_value(part).array();
                                   }));
}

octave_value ArrayValue::subsref(const std::string& type,
                                 const std::list<octave_value_list>& subscripts) {
  if (type[0] != '(')
    error("'%c' undefined for arguments of type '%s'", type[0], class_name().c_str());
  octave_value result = do_index_op(subscripts.front());
  return type.size() == 1 ? result : result.next_subsref(type, subscripts);
}

octave_value ArrayValue::subsasgn(const std::string& type,
                                  const std::list<octave_value_list>& subscripts,
                                  const octave_value& value) {
  if (type != "(") error("a %s can be assigned to only as A(...) = X", class_name().c_str());
  const octave_value_list& list = subscripts.front();
  return on_device_or_host(
      [&] {
        return updated(value.isnull()
                           ? erase(array(), to_subscripts(list))
                           : gpulab::assign(array(), to_subscripts(list), to_array(value)));
      },
      [&](const std::string& reason) {
        const octave_value whole = host().subsasgn(type, {gathered(list)}, gathered(value));
        report_fallback("subsasgn", reason);
        return is_dense_numeric(whole) ? updated(to_array(whole)) : whole;
      });
}

octave_base_value::type_conv_info ArrayValue::numeric_conversion_function() const {
  return {host_copy, kSomeHostType};
}

}  // namespace gpulab::binding
