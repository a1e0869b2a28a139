#pragma once

// Runs an Octave function on traced scalars by walking its parse tree. The function table does the
// arithmetic. Whatever a kernel cannot do throws Unsupported.

#include <octave/interpreter.h>
#include <octave/oct.h>
#include <octave/ov-usr-fcn.h>

#include <functional>

#include "fallback.h"
#include "fusion/trace.h"
#include "traced_paths.h"

namespace octave {
class tree_argument_list;
class tree_command;
class tree_index_expression;
class tree_simple_for_command;
class tree_switch_command;
}  // namespace octave

namespace gpulab::binding {

// One call of one function.
class Tracer {
 public:
  explicit Tracer(fusion::Trace& trace) : trace_(trace), path_{known_mask(true), {}} {}

  // `function` is a handle or a name. At least `results` values come back.
  octave_value_list call(const octave_value& function, const octave_value_list& arguments,
                         int results);

 private:
  using Action = std::function<void()>;
  using Test = std::function<Mask()>;
  struct LoopExits {
    std::vector<Path> breaks, continues;
  };
  using Carried = std::map<std::string, DType>;
  enum class Attempt { Done, Again, ClassChanges };

  // tracer_expressions.cpp
  octave_value evaluate(octave::tree_expression* expression);
  octave_value_list evaluate(octave::tree_expression* expression, int results);
  octave_value_list evaluate_all(octave::tree_argument_list* list,
                                 const octave_value& indexed = {});
  octave_value_list evaluate_index(octave::tree_index_expression& expression, int results);
  octave_value evaluate_operator(octave::tree_expression* expression);
  octave_value element(const octave_value& table, const octave_value_list& subscripts);
  Mask truth(const octave_value& value);
  octave_value read(const std::string& name);
  octave_value apply(const std::string& name, const octave_value_list& arguments);
  octave_value_list call_named(const std::string& name, octave_value function,
                               const octave_value_list& arguments, int results);
  octave_value_list call_table(const std::string& name, const octave_value_list& arguments,
                               int results);
  octave_value_list call_each_alternative(const std::string& name, octave_value_list arguments,
                                          octave_idx_type index, int results);
  octave_value_list call_code(octave_user_function& code, const octave_map& captured,
                              const octave_value_list& arguments, int results);
  // Call before anything that may check its arguments.
  void apply_mask();

  // tracer_statements.cpp
  octave_value_list run_function(octave_user_function& code, int results);
  void run(octave::tree_statement_list* statements);
  void run_assignment(octave::tree_expression* expression);
  void run_command(octave::tree_command* command);
  void run_switch(octave::tree_switch_command& command);
  void assign(const std::string& name, const octave_value& value);
  void assign(octave::tree_expression* target, const octave_value& value);
  void branch(const Mask& condition, const Action& if_true, const Action& if_false);
  void leave(std::vector<Path>& destination);
  void leave_function();

  // tracer_loops.cpp
  void run_for(octave::tree_simple_for_command& command);
  void run_loop(Mask active, const Action& body, const Test& again);
  void as_one_statement(const Action& loop);
  void run_body(const Action& body, LoopExits& exits);
  Mask run_pass(const Mask& active, const Action& body, const Test& again);
  Attempt try_loop(const Mask& active, const Action& body, const Test& again, Carried& carried);

  // Where a return has left a loop.
  static constexpr const char* kReturned = "@returned";

  fusion::Trace& trace_;
  Path path_;
  octave::symbol_scope scope_ = the_interpreter().get_current_scope();
  LoopExits* loop_ = nullptr;
  std::vector<Path> returns_;
  int exits_ = 0;  // how many paths have left early
  int call_depth_ = 0;
  int loop_depth_ = 0;
  int64_t unrolled_ = 1;  // how many times over the running code is being traced
  std::optional<double> end_;
};

}  // namespace gpulab::binding
