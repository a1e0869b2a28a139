#include <octave/interpreter.h>
#include <octave/ov-fcn-handle.h>
#include <octave/parse.h>
#include <octave/pt-all.h>

#include "array/operators.h"
#include "conversion.h"
#include "fallback.h"
#include "functions/table.h"
#include "functions/traced_map.h"
#include "gpu_value.h"
#include "tracer.h"

namespace gpulab::binding {
namespace {

using namespace octave;

constexpr int kDeepestCall = 24;

// The host answers these for any argument, without reading it.
const std::set<std::string> kQueries = {"columns",   "isempty",   "isfloat",  "isinteger",
                                        "islogical", "isnumeric", "isscalar", "length",
                                        "ndims",     "numel",     "rows",     "size"};
// Beside those of the table, functions that the host may work out once for all elements.
const std::set<std::string> kPure = {"I",       "Inf",    "J",        "NA",  "NaN", "e",
                                     "eps",     "false",  "flintmax", "i",   "inf", "intmax",
                                     "intmin",  "isreal", "j",        "nan", "pi",  "realmax",
                                     "realmin", "strcmp", "strcmpi",  "true"};

bool any_on_device(const octave_value_list& values) { return holds_device_data(Cell(values)); }

}  // namespace

void Tracer::apply_mask() {
  trace_.set_mask(is_always(path_.mask) ? fusion::Ref() : path_.mask.node());
}

Mask Tracer::truth(const octave_value& value) {
  if (!any_on_device(ovl(value))) return known_mask(value.is_true());
  ColumnTracker::check_branch();
  if (find_alternatives(value)) return truth(apply("logical", ovl(value)));
  if (!is_scalar_number(value)) unsupported("a condition is not a scalar");
  apply_mask();
  return logical(to_array(value));
}

octave_value Tracer::read(const std::string& name) {
  const auto found = path_.variables.find(name);
  if (found == path_.variables.end()) unsupported("'{}' undefined", name);
  const octave_value value = found->second;
  if (value.is_undefined()) unsupported("the class or size of '{}' depends on the data", name);
  const Mask unset = to_array(path_.variables.at(unset_flag(name)));
  if (is_never(unset)) return value;
  if (!is_scalar_number(value)) unsupported("'{}' may be undefined", name);
  apply_mask();
  return wrap(
      require(to_array(value), unset,
              fault_saying("Octave:undefined-function", fmt::format("'{}' undefined", name))));
}

// Argument `index` has several classes. Where the results agree in class, they merge again.
octave_value_list Tracer::call_each_alternative(const std::string& name,
                                                octave_value_list arguments, octave_idx_type index,
                                                int results) {
  const Alternatives inputs = *find_alternatives(arguments(index));
  const Mask outer = path_.mask;
  std::vector<Alternatives> outputs(results);
  for (const auto& [mask, value] : inputs) {
    path_.mask = both(outer, mask);
    arguments(index) = value;
    const octave_value_list values = call_table(name, arguments, results);
    if (values.length() < results) unsupported("{} gives too few results", name);
    for (int k = 0; k < results; ++k) outputs[k].push_back({mask, values(k)});
  }
  path_.mask = outer;
  octave_value_list values;
  for (const Alternatives& output : outputs) {
    const octave_value value = join_alternatives(output);
    if (value.is_undefined())
      unsupported("the class of an argument of {} depends on the data", name);
    values.append(value);
  }
  return values;
}

octave_value_list Tracer::call_table(const std::string& name, const octave_value_list& arguments,
                                     int results) {
  for (octave_idx_type k = 0; k < arguments.length(); ++k) {
    if (find_alternatives(arguments(k))) return call_each_alternative(name, arguments, k, results);
  }
  if (kQueries.contains(name))
    ColumnTracker::check_call({name.c_str(), to_values(arguments), results});
  const Function* function = function_table().find(name);
  const bool pure =
      function && function->scope != Function::Scope::Global && !name.starts_with("rand");
  if (kQueries.contains(name) || ((pure || kPure.contains(name)) && !any_on_device(arguments)))
    return feval(name, arguments, results);
  if (!pure) unsupported("{} cannot run in a kernel", name);
  apply_mask();
  Call call(name.c_str(), to_values(arguments), results);
  return from_values(call_checked(*function, call));
}

octave_value Tracer::apply(const std::string& name, const octave_value_list& arguments) {
  return call_table(name, arguments, 1)(0);
}

octave_value_list Tracer::call_code(octave_user_function& code, const octave_map& captured,
                                    const octave_value_list& arguments, int results) {
  octave_quit();
  if (call_depth_ == kDeepestCall) unsupported("{} is recursive", code.name());
  if (code.takes_varargs() || code.is_nested_function() || code.is_parent_function())
    unsupported("{} takes varargin or shares variables", code.name());
  Tracer callee(trace_);
  callee.path_.mask = path_.mask;
  callee.scope_ = code.scope();
  callee.call_depth_ = call_depth_ + 1;
  callee.unrolled_ = unrolled_;
  for (auto field = captured.begin(); field != captured.end(); ++field)
    callee.assign(captured.key(field), captured.contents(field)(0));
  callee.assign("nargin", double(arguments.length()));
  callee.assign("nargout", double(results));
  octave_idx_type given = 0;
  if (tree_parameter_list* parameters = code.parameter_list()) {
    for (tree_decl_elt* parameter : *parameters) {
      if (parameter->expression()) unsupported("{} has default arguments", code.name());
      if (given < arguments.length()) callee.assign(parameter->ident(), arguments(given++));
    }
  }
  if (given < arguments.length()) unsupported("{} is called with too many inputs", code.name());
  return callee.run_function(code, results);
}

octave_value_list Tracer::call_named(const std::string& name, octave_value function,
                                     const octave_value_list& arguments, int results) {
  if (function.is_undefined())
    function = the_interpreter().get_symbol_table().find_function(name, scope_);
  octave_user_function* code =
      function.is_user_function() ? function.user_function_value() : nullptr;
  if (code && !(code->is_system_fcn_file() && function_table().find(name)))
    return call_code(*code, {}, arguments, results);
  if (name == "feval" && !arguments.empty())
    return call(arguments(0), arguments.slice(1, arguments.length() - 1), results);
  return call_table(name, arguments, results);
}

octave_value_list Tracer::call(const octave_value& function, const octave_value_list& arguments,
                               int results) {
  octave_fcn_handle* handle = function.is_function_handle() ? function.fcn_handle_value() : nullptr;
  if (!handle && !function.is_string())
    unsupported("the first argument is not a function handle or a name");
  const octave_value_list values =
      !handle ? call_named(function.string_value(), {}, arguments, results)
      : handle->is_anonymous()
          ? call_code(*handle->user_function_value(),
                      handle->workspace().cell_value()(0).map_value(), arguments, results)
          : call_named(handle->fcn_name(), handle->fcn_val(), arguments, results);
  if (values.length() < results) unsupported("a function gives too few results");
  return values;
}

octave_value Tracer::element(const octave_value& table, const octave_value_list& subscripts) {
  static const Fault kBadIndex = {"Octave:index-out-of-bounds",
                                  "index out of bound, or not a positive whole number"};
  const int count = int(subscripts.length());
  if (!any_on_device(subscripts) && !GpuValue::in(table))
    return octave_value(table).index_op(subscripts);
  const gpulab::Array source = to_array(table);
  ColumnTracker::check_subscript(source);
  const Small<int64_t> extents = source.shape().folded(std::max(count, 1));
  if (source.count() == 0 || count == 0)
    unsupported("the function indexes an empty array, or gives no subscript");
  apply_mask();
  gpulab::Array position = gpulab::Array::scalar(DType::I64, 0);
  for (int k = count; k-- > 0;) {
    const gpulab::Array index = to_array(subscripts(k));
    ColumnTracker::check_subscript(index);
    if (index.count() != 1 || index.type() == DType::Bool || is_complex(index.type()))
      unsupported("a subscript is not a real scalar");
    const gpulab::Array own = checked_positions(index, extents[k], kBadIndex);
    position = k == count - 1 ? own
                              : gpulab::apply(Op::WrappingAdd, own,
                                              gpulab::apply(Op::WrappingMultiply, position,
                                                            like(own, double(extents[k]))));
  }
  return wrap({fusion::gather(source.node(), position.node()), {1, 1}});
}

octave_value_list Tracer::evaluate_all(octave::tree_argument_list* list,
                                       const octave_value& indexed) {
  octave_value_list values;
  if (!list) return values;
  const std::optional<double> outer_end = end_;
  for (tree_expression* expression : *list) {
    if (indexed.is_defined())
      end_ = double(to_shape(indexed.dims()).folded(int(list->size()))[values.length()]);
    values.append(evaluate(expression));
  }
  end_ = outer_end;
  return values;
}

octave_value_list Tracer::evaluate_index(tree_index_expression& expression, int results) {
  tree_expression* base = expression.expression();
  const std::string tags = expression.type_tags();
  const std::list<octave::tree_argument_list*> lists = expression.arg_lists();
  const std::list<string_vector> fields = expression.arg_names();
  if (base->is_identifier() && !path_.variables.contains(base->name())) {
    if (tags != "(") unsupported("the result of {} is indexed", base->name());
    return call_named(base->name(), {}, evaluate_all(lists.front()), results);
  }
  octave_value value = evaluate(base);
  auto list = lists.begin();
  auto field = fields.begin();
  for (size_t k = 0; k < tags.size(); ++k, ++list, ++field) {
    if (tags[k] == '.') {
      if (!value.isstruct() || value.numel() != 1)
        unsupported("the function reads a field of a value that is not a scalar struct");
      value = value.scalar_map_value().getfield((*field)(0));
    } else if (tags[k] == '{') {
      const octave_value_list subscripts = evaluate_all(*list, value);
      if (!value.iscell() || any_on_device(subscripts))
        unsupported("the subscript of a cell array depends on the data");
      const Cell chosen = value.cell_value().index(subscripts);
      value = chosen.numel() == 1 ? chosen(0) : octave_value();
    } else if (!value.is_function_handle()) {
      value = element(value, evaluate_all(*list, value));
    } else if (k + 1 == tags.size()) {
      return call(value, evaluate_all(*list), results);
    } else {
      value = call(value, evaluate_all(*list), 1)(0);
    }
    if (value.is_undefined()) unsupported("an index gives no single value");
  }
  return value;
}

octave_value Tracer::evaluate_operator(tree_expression* expression) {
  if (auto* logic = dynamic_cast<tree_boolean_expression*>(expression)) {
    const bool is_and = logic->op_type() == tree_boolean_expression::bool_and;
    const Mask left = truth(evaluate(logic->lhs())), outer = path_.mask;
    path_.mask = both(outer, is_and ? left : opposite(left));
    const Mask right = is_never(path_.mask) ? left : truth(evaluate(logic->rhs()));
    path_.mask = outer;
    const Mask result = is_and ? both(left, right) : either(left, right);
    return result.known_number() ? octave_value(is_always(result)) : wrap(result);
  }
  if (auto* binary = dynamic_cast<tree_binary_expression*>(expression)) {
    const octave_value left = evaluate(binary->lhs());
    return apply(octave_value::binary_op_fcn_name(binary->op_type()),
                 ovl(left, evaluate(binary->rhs())));
  }
  if (auto* unary = dynamic_cast<tree_unary_expression*>(expression))
    return apply(octave_value::unary_op_fcn_name(unary->op_type()),
                 ovl(evaluate(unary->operand())));
  if (auto* range = dynamic_cast<tree_colon_expression*>(expression)) {
    octave_value_list parts = ovl(evaluate(range->base()));
    if (range->increment()) parts.append(evaluate(range->increment()));
    return apply("colon", parts.append(evaluate(range->limit())));
  }
  if (auto* cell = dynamic_cast<tree_cell*>(expression); cell && cell->size() == 1)
    return Cell(evaluate_all(cell->front()));
  if (expression->is_matrix()) {
    octave_value_list rows;
    for (octave::tree_argument_list* row : *static_cast<tree_matrix*>(expression))
      rows.append(apply("horzcat", evaluate_all(row)));
    return apply("vertcat", rows);
  }
  unsupported("{} cannot run in a kernel", expression->str_print_code());
}

octave_value_list Tracer::evaluate(tree_expression* expression, int results) {
  octave_value_list values;
  if (expression->is_constant()) {
    values = static_cast<tree_constant*>(expression)->value();
  } else if (expression->is_identifier()) {
    const std::string name = expression->name();
    values = name == "end" && end_            ? ovl(*end_)
             : path_.variables.contains(name) ? ovl(read(name))
                                              : call_named(name, {}, {}, results);
  } else if (expression->is_index_expression()) {
    values = evaluate_index(*static_cast<tree_index_expression*>(expression), results);
  } else {
    values = evaluate_operator(expression);
  }
  if (values.length() < results) unsupported("an expression gives too few values");
  return values;
}

octave_value Tracer::evaluate(tree_expression* expression) { return evaluate(expression, 1)(0); }

}  // namespace gpulab::binding
