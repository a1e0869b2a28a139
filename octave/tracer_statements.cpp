#include <octave/pt-all.h>

#include "tracer.h"

namespace gpulab::binding {

using namespace octave;

namespace {

// "plus" for "+=", and so on.
std::string function_of_compound(const std::string& symbol) {
  for (int k = 0; k < octave_value::num_binary_ops; ++k) {
    const auto op = static_cast<octave_value::binary_op>(k);
    if (octave_value::binary_op_as_string(op) + '=' == symbol)
      return octave_value::binary_op_fcn_name(op);
  }
  unsupported("{} cannot run in a kernel", symbol);
}

}  // namespace

void Tracer::assign(const std::string& name, const octave_value& value) {
  path_.variables[name] = value;
  path_.variables[unset_flag(name)] = false;
}

void Tracer::assign(tree_expression* target, const octave_value& value) {
  if (!target->is_identifier()) unsupported("the function assigns to part of a variable");
  if (!static_cast<tree_identifier*>(target)->is_black_hole()) assign(target->name(), value);
}

octave_value_list Tracer::run_function(octave_user_function& code, int results) {
  if (code.is_special_expr()) return evaluate(code.body()->front()->expression(), results);
  tree_parameter_list* outputs = code.return_list();
  if (!outputs || int(outputs->size()) < results)
    unsupported("{} has too few named outputs", code.name());
  const Mask whole = path_.mask;
  path_.variables[kReturned] = false;
  run(code.body());
  for (const Path& path : returns_) path_ = joined(path, path_);
  path_.mask = whole;
  octave_value_list values;
  for (tree_decl_elt* output : *outputs) {
    if (values.length() < results) values.append(read(output->name()));
  }
  return values;
}

void Tracer::run(tree_statement_list* statements) {
  if (!statements) return;
  for (tree_statement* statement : *statements) {
    if (is_never(path_.mask)) return;
    if (statement->is_expression()) run_assignment(statement->expression());
    if (statement->is_command()) run_command(statement->command());
  }
}

void Tracer::run_assignment(tree_expression* expression) {
  if (expression->print_result()) unsupported("a statement prints its result");
  if (auto* single = dynamic_cast<tree_simple_assignment*>(expression)) {
    octave_value value = evaluate(single->right_hand_side());
    if (single->op_type() != octave_value::op_asn_eq) {
      value = apply(function_of_compound(octave_value::assign_op_as_string(single->op_type())),
                    ovl(evaluate(single->left_hand_side()), value));
    }
    return assign(single->left_hand_side(), value);
  }
  if (auto* multiple = dynamic_cast<tree_multi_assignment*>(expression)) {
    octave::tree_argument_list& targets = *multiple->left_hand_side();
    const octave_value_list values = evaluate(multiple->right_hand_side(), int(targets.size()));
    octave_idx_type k = 0;
    for (tree_expression* target : targets) assign(target, values(k++));
    return;
  }
  auto* step = dynamic_cast<tree_unary_expression*>(expression);
  const bool adds = step && step->op_type() == octave_value::op_incr;
  if (!adds && !(step && step->op_type() == octave_value::op_decr))
    unsupported("{} cannot run in a kernel", expression->str_print_code());
  assign(step->operand(), apply(adds ? "plus" : "minus", ovl(evaluate(step->operand()), 1.0)));
}

void Tracer::branch(const Mask& condition, const Action& if_true, const Action& if_false) {
  if (condition.known_number()) return is_always(condition) ? if_true() : if_false();
  const Path before = path_;
  const int exits = exits_;
  path_.mask = both(before.mask, condition);
  if_true();
  const Path taken =
      std::exchange(path_, {both(before.mask, opposite(condition)), before.variables});
  if_false();
  path_ = joined(taken, path_);
  if (exits_ == exits) path_.mask = before.mask;
}

void Tracer::leave(std::vector<Path>& destination) {
  destination.push_back(path_);
  path_.mask = known_mask(false);
  ++exits_;
}

void Tracer::leave_function() {
  if (loop_) path_.variables[kReturned] = true;
  leave(loop_ ? loop_->breaks : returns_);
}

void Tracer::run_switch(tree_switch_command& command) {
  const octave_value value = evaluate(command.switch_value());
  const auto equals = [&](const octave_value& label) {
    if (label.is_string() || value.is_string()) return truth(apply("strcmp", ovl(value, label)));
    if (!is_scalar_number(value) || !is_scalar_number(label))
      unsupported("a switch value or case label is not a scalar of one class");
    return truth(apply("eq", ovl(value, label)));
  };
  const auto matches = [&](tree_expression* label) {
    const octave_value choices = evaluate(label);
    if (!choices.iscell()) return equals(choices);
    const Cell cell = choices.cell_value();
    Mask any = known_mask(false);
    for (octave_idx_type k = 0; k < cell.numel(); ++k) any = either(any, equals(cell(k)));
    return any;
  };
  tree_switch_case_list* cases = command.case_list();
  const std::function<void(tree_switch_case_list::iterator)> from = [&](auto at) {
    if (at == cases->end()) return;
    branch((*at)->is_default_case() ? known_mask(true) : matches((*at)->case_label()),
           [&] { run((*at)->commands()); }, [&] { from(std::next(at)); });
  };
  if (cases) from(cases->begin());
}

void Tracer::run_command(tree_command* command) {
  if (auto* choice = dynamic_cast<tree_if_command*>(command)) {
    const std::function<void(tree_if_command_list::iterator)> from = [&](auto at) {
      if (at == choice->cmd_list()->end()) return;
      branch((*at)->is_else_clause() ? known_mask(true) : truth(evaluate((*at)->condition())),
             [&] { run((*at)->commands()); }, [&] { from(std::next(at)); });
    };
    from(choice->cmd_list()->begin());
  } else if (auto* cases = dynamic_cast<tree_switch_command*>(command)) {
    run_switch(*cases);
  } else if (auto* counted = dynamic_cast<tree_simple_for_command*>(command)) {
    as_one_statement([&] { run_for(*counted); });
  } else if (auto* until = dynamic_cast<tree_do_until_command*>(command)) {
    const Test again = [&] { return opposite(truth(evaluate(until->condition()))); };
    const Action body = [&] { run(until->body()); };
    as_one_statement([&] { run_loop(path_.mask, body, again); });
  } else if (auto* loop = dynamic_cast<tree_while_command*>(command)) {
    const Test again = [&] { return truth(evaluate(loop->condition())); };
    const Action body = [&] { run(loop->body()); };
    as_one_statement([&] { run_loop(both(path_.mask, again()), body, again); });
  } else if (dynamic_cast<tree_break_command*>(command) && loop_) {
    leave(loop_->breaks);
  } else if (dynamic_cast<tree_continue_command*>(command) && loop_) {
    leave(loop_->continues);
  } else if (dynamic_cast<tree_return_command*>(command)) {
    leave_function();
  } else if (!dynamic_cast<tree_no_op_command*>(command)) {
    unsupported("the statement on line {} cannot run in a kernel", command->line());
  }
}

}  // namespace gpulab::binding
