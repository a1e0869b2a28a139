#include "builtins.h"

#include <octave/interpreter.h>
#include <octave/ov-builtin.h>
#include <octave/parse.h>

#include "arrayfun.h"
#include "conversion.h"
#include "core_functions.h"
#include "element_class.h"
#include "errors.h"
#include "fallback.h"
#include "functions/random.h"
#include "functions/table.h"
#include "gpumat_value.h"
#include "packages.h"
#include "sparse_value.h"
#include "structured_matrices.h"
#include "upload_cache.h"

namespace gpulab::binding {
namespace {

std::set<std::string> global_names;

void install_methods(octave::symbol_table& symbols);

class Builtin final : public octave_builtin {
 public:
  Builtin(const std::string& name, const std::string& help, Body body, octave_value original = {},
          Takes takes = nullptr)
      : octave_builtin(fcn(nullptr), name, help),
        body_(std::move(body)),
        original_(std::move(original)),
        takes_(takes),
        class_name_position_(find_class_name_position(name)) {
    // So that `clear all` leaves it.
    lock();
  }

  // Without this, a handle such as @median would keep to Octave's function file.
  bool is_legacy_method(const std::string&) const override {
    return handles_dispatch_class("gpuArray") || (takes_ && original_.is_undefined());
  }

  octave_value_list execute(octave::tree_evaluator& evaluator, int results,
                            const octave_value_list& arguments) override {
    if (class_name_position_) {
      if (auto values = call_with_element_class(name(), arguments, *class_name_position_, results))
        return *values;
    }
    if (takes_ && !takes_(arguments)) {
      return original_.is_defined()
                 ? original_.function_value()->execute(evaluator, results, arguments)
                 : octave::feval(host_function(name()), arguments, results);
    }
    // Every device value starts from a call of ours, so a session that makes none pays nothing.
    static bool has_methods = false;
    if (!std::exchange(has_methods, true)) install_methods(the_interpreter().get_symbol_table());
    evict_stale_uploads();
    // Octave 10 asks an operand for -1 results.
    return translating([&] { return body_(arguments, results < 0 ? 1 : results); });
  }

 private:
  Body body_;
  octave_value original_;
  Takes takes_;
  std::optional<int> class_name_position_;
};

bool asks_for_device(const octave_value_list& arguments) {
  const octave_idx_type count = arguments.length();
  return count > 0 && arguments(count - 1).is_string() && arguments(count - 1).rows() == 1 &&
         arguments(count - 1).string_value() == "gpuArray";
}

// In [c, g] with a cell c, the array becomes one more element, and stays where it is.
std::optional<octave_value_list> joined_to_cells(const std::string& name,
                                                 octave_value_list arguments) {
  if ((name != "horzcat" && name != "vertcat" && name != "cat") || !arguments.any_cell())
    return std::nullopt;
  for (octave_idx_type k = 0; k < arguments.length(); ++k) {
    if (!ToolboxValue::in(arguments(k))) continue;
    const bool is_piece = !arguments(k).isempty() && (k > 0 || name != "cat");
    arguments(k) = is_piece ? octave_value(Cell(arguments(k))) : gathered(arguments(k));
  }
  return octave::feval(name, arguments, 1);
}

// The arguments of a function such as mtimes, with host matrices treated as its operator treats
// them.
Values to_operands(const octave_value_list& arguments) {
  Values operands;
  for (octave_idx_type k = 0; k < arguments.length(); ++k) {
    const octave_value& argument = arguments(k);
    const octave_value operand =
        argument.issparse() ? argument : get_cached_upload(argument.get_rep());
    operands.push_back(is_host_structured(operand) ? upload_structured(operand)
                                                   : to_value(operand));
  }
  return operands;
}

// `is_method` says that the host has a function of this name to fall back to.
Body body_of(const std::string& name, const Function& function, bool is_method = true) {
  return [&, is_method](const octave_value_list& arguments, int results) {
    const auto on_device = [&] {
      Call call(name.c_str(), function.binary ? to_operands(arguments) : to_values(arguments),
                results);
      if (uses_host_random_stream(name, call.arguments()))
        return octave::feval(name, gathered(arguments), results);
      if (is_method) reject_if_replaced(call);
      octave_value_list list = from_values(function.body(call));
      if (const GpumatValue* leader = GpumatValue::leader(arguments);
          leader && name != "gpuArray") {
        for (octave_idx_type k = 0; k < list.length(); ++k) list(k) = leader->adopt(list(k), name);
      }
      return list;
    };
    if (!is_method) return on_device();
    return on_device_or_host(on_device, [&](const std::string& reason) {
      if (auto cells = joined_to_cells(name, arguments)) return *cells;
      const bool tagged = function.scope == Function::Scope::Creator && asks_for_device(arguments);
      return fall_back(name, arguments.slice(0, arguments.length() - tagged), results, reason);
    });
  };
}

void install_methods(octave::symbol_table& symbols) {
  for (const auto& [name, function] : function_table().functions()) {
    if (function.scope != Function::Scope::Global)
      install_method(symbols, name, "gpuArray", body_of(name, function));
  }
  // In [g; 1, 2] Octave looks for a horzcat method even for the row that holds no object.
  for (int type = 0; type < btyp_num_types; ++type) {
    if (symbols.find_method("horzcat", btyp_class_name[type]).is_undefined())
      symbols.install_built_in_dispatch("horzcat", btyp_class_name[type]);
  }
  install_class_queries(symbols);
  install_arrayfun(symbols);
  install_solvers(symbols);
  install_saving(symbols);
  install_core_fallbacks(symbols);
}

}  // namespace

void install_global(octave::symbol_table& symbols, const std::string& name, const std::string& help,
                    Body body) {
  symbols.install_built_in_function(name, new Builtin(name, help, std::move(body)));
  global_names.insert(name);
}

const std::set<std::string>& own_functions() { return global_names; }

void install_method(octave::symbol_table& symbols, const std::string& name, const std::string& type,
                    Body body, Takes takes) {
  // The first lookup caches the built-in function of that moment as the method, for good.
  const octave_value original = symbols.find_built_in_function(name);
  symbols.install_built_in_function(name, new Builtin(name, "", std::move(body), {}, takes));
  symbols.install_built_in_dispatch(name, type);
  symbols.find_method(name, type);
  symbols.install_built_in_function(name, original);
}

void install_override(octave::symbol_table& symbols, const std::string& name, Takes takes,
                      Body body) {
  const octave_value original = symbols.find_built_in_function(name);
  if (original.is_undefined()) return;
  const std::string help = original.function_value()->doc_string();
  symbols.install_built_in_function(name,
                                    new Builtin(name, help, std::move(body), original, takes));
}

void intercept_host_calls(octave::symbol_table& symbols, const std::string& name, Takes takes,
                          const Body& body) {
  if (symbols.find_built_in_function(name).is_defined())
    return install_override(symbols, name, takes, body);
  // A function file hides any built-in of its name, but not a method for its arguments' class.
  install_method(symbols, name, "char", body, takes);
  for (int type = 0; type <= int(DType::F64); ++type)
    install_method(symbols, name, class_name(DType(type)), body, takes);
}

void install_replaced(octave::symbol_table& symbols, const std::string& name) {
  const auto& functions = function_table().functions();
  if (const auto entry = functions.find(name); entry != functions.end()) {
    register_replacement(name);
    return install_method(symbols, name, "gpuArray", body_of(entry->first, entry->second));
  }
  install_method(symbols, name, "gpuArray",
                 [own = symbols.find_built_in_function(name)](const octave_value_list& arguments,
                                                              int results) {
                   return call_built_in(own, arguments, results);
                 });
}

octave_value_list call_built_in(const octave_value& function, const octave_value_list& arguments,
                                int results) {
  return function.function_value()->execute(the_interpreter().get_evaluator(), results, arguments);
}

octave_value host_function(const std::string& name) {
  octave_value function = the_interpreter().get_symbol_table().find_function(name);
  if (function.is_undefined())
    error_with_id("Octave:undefined-function", "'%s' undefined", name.c_str());
  return function;
}

void install_table(octave::symbol_table& symbols) {
  for (const auto& [name, function] : function_table().functions()) {
    if (function.scope == Function::Scope::Global)
      install_global(symbols, name, function.help, body_of(name, function, false));
    if (function.scope == Function::Scope::Creator)
      intercept_host_calls(symbols, name, asks_for_device, body_of(name, function));
  }
}

}  // namespace gpulab::binding
