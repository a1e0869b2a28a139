#include "element_class.h"

#include <octave/interpreter.h>
#include <octave/ov-usr-fcn.h>
#include <octave/parse.h>
#include <octave/pt-eval.h>

#include <list>
#include <map>
#include <set>

#include "builtins.h"
#include "fallback.h"
#include "functions/table.h"
#include "packages.h"
#include "toolbox_value.h"

namespace gpulab::binding {
namespace {

// The result of class(g) is an ordinary string, but always the same object for one pair of array
// class and element class. Variables, cells and structs share that object, and an assignment to its
// text copies it, so its address identifies the element class.
struct DeviceClassName {
  std::string array_class, element_class;
  octave_value text;

  bool is_gpu_array() const { return array_class == "gpuArray"; }
};

// Never destroyed, since Octave's types may be gone at exit.
std::list<DeviceClassName>& get_class_names() {
  static auto& names = *new std::list<DeviceClassName>;
  return names;
}

octave_value intern_class_name(const ToolboxValue& array) {
  const std::string array_class = array.class_name(), element_class = array.underlying_type();
  for (const DeviceClassName& name : get_class_names()) {
    if (name.array_class == array_class && name.element_class == element_class) return name.text;
  }
  return get_class_names().emplace_back(array_class, element_class, array_class).text;
}

// Null for any value that did not come from class(g).
const DeviceClassName* find_class_name(const octave_value& value) {
  for (const DeviceClassName& name : get_class_names()) {
    if (name.text.is_copy_of(value)) return &name;
  }
  return nullptr;
}

// Functions that take a class name, with the index of the first argument that can be one.
const std::map<std::string, int> kClassNamePositions = {{"I", 0},
                                                        {"Inf", 0},
                                                        {"J", 0},
                                                        {"NA", 0},
                                                        {"NaN", 0},
                                                        {"bitpack", 1},
                                                        {"cast", 1},
                                                        {"e", 0},
                                                        {"eps", 0},
                                                        {"eye", 0},
                                                        {"feval", 0},
                                                        {"flintmax", 0},
                                                        {"fread", 1},
                                                        {"fwrite", 2},
                                                        {"gallery", 1},
                                                        {"i", 0},
                                                        {"imcast", 1},
                                                        {"inf", 0},
                                                        {"intmax", 0},
                                                        {"intmin", 0},
                                                        {"isa", 1},
                                                        {"isUnderlyingType", 1},
                                                        {"isaUnderlying", 1},
                                                        {"j", 0},
                                                        {"nan", 0},
                                                        {"ones", 0},
                                                        {"pi", 0},
                                                        {"rand", 0},
                                                        {"rande", 0},
                                                        {"randg", 1},
                                                        {"randi", 1},
                                                        {"randn", 0},
                                                        {"randp", 1},
                                                        {"realmax", 0},
                                                        {"realmin", 0},
                                                        {"str2func", 0},
                                                        {"typecast", 1},
                                                        {"zeros", 0}};
// These create their result on the device. Random numbers come from the host, so rng controls them.
const std::set<std::string> kDeviceCreators = {"Inf", "NaN", "eye", "inf", "nan", "ones", "zeros"};
// In these, 'GPUsingle' and 'GPUdouble' have a meaning of their own.
const std::set<std::string> kAcceptAnyClass = {"feval", "isa", "str2func"};
// Octave's own functions that call class only on behalf of their caller.
const std::set<std::string> kForwardingFunctions = {"methods", "nthargout", "structfun"};

const ToolboxValue* find_device_array(const octave_value& value) {
  return value.isnumeric() || value.islogical() ? ToolboxValue::in(value) : nullptr;
}

}  // namespace

bool is_caller_installed_code() {
  const octave_user_code* caller = the_interpreter().get_evaluator().current_user_code();
  return caller && get_origin(*caller) != Origin::User &&
         !kForwardingFunctions.contains(caller->name());
}

std::optional<int> find_class_name_position(const std::string& name) {
  const auto found = kClassNamePositions.find(name);
  return found == kClassNamePositions.end() ? std::nullopt : std::optional(found->second);
}

std::optional<octave_value_list> call_with_element_class(const std::string& name,
                                                         const octave_value_list& arguments,
                                                         int first, int results) {
  const DeviceClassName* found = nullptr;
  const auto resolve = [&](const octave_value& value) -> octave_value {
    const DeviceClassName* class_name = find_class_name(value);
    if (!class_name || (!class_name->is_gpu_array() && kAcceptAnyClass.contains(name)))
      return value;
    found = class_name;
    return class_name->element_class;
  };
  // The other arguments of feval belong to the function that it calls.
  const octave_idx_type end =
      name == "feval" ? std::min<octave_idx_type>(arguments.length(), 1) : arguments.length();
  for (octave_idx_type k = first; k < end; ++k) {
    if (!arguments(k).is_string() && !(arguments(k).iscell() && name == "isa")) continue;
    octave_value argument = resolve(arguments(k));
    if (argument.iscell()) {
      Cell names = argument.cell_value();
      for (octave_idx_type n = 0; n < names.numel(); ++n) names(n) = resolve(names(n));
      argument = names;
    }
    if (!found) continue;
    octave_value_list resolved = arguments;
    resolved(k) = argument;
    if (found->is_gpu_array() && kDeviceCreators.contains(name) && k + 1 == arguments.length())
      resolved.append(octave_value("gpuArray"));
    return octave::feval(name, resolved, results);
  }
  return std::nullopt;
}

void install_class_queries(octave::symbol_table& symbols) {
  install_method(symbols, "class", "gpuArray",
                 [host_class = symbols.find_built_in_function("class")](
                     const octave_value_list& arguments, int) -> octave_value_list {
                   const ToolboxValue* array = find_device_array(arguments(0));
                   if (!array || arguments.length() > 1)
                     return call_built_in(host_class, arguments, 1);
                   if (is_caller_installed_code()) return ovl(array->underlying_type());
                   return intern_class_name(*array);
                 });
  install_method(symbols, "isa", "gpuArray",
                 [host_isa = symbols.find_built_in_function("isa")](
                     const octave_value_list& arguments, int) -> octave_value_list {
                   const octave_value matches = call_built_in(host_isa, arguments, 1)(0);
                   const ToolboxValue* array = find_device_array(arguments(0));
                   // GPUmat programs rely on isa(GPUsingle(x), 'single') being false.
                   if (!array || (array->class_name() != "gpuArray" && !is_caller_installed_code()))
                     return matches;
                   boolNDArray result = matches.bool_array_value();
                   const ::Array<std::string> names = arguments(1).cellstr_value();
                   for (octave_idx_type k = 0; k < names.numel(); ++k)
                     result(k) |= names(k) == array->underlying_type();
                   return ovl(result);
                 });
  // Every function of ours resolves class names itself, so these need only take the host's place.
  for (const auto& [name, position] : kClassNamePositions) {
    const Function* function = function_table().find(name);
    if ((function && function->scope == Function::Scope::Creator) || own_functions().contains(name))
      continue;
    intercept_host_calls(symbols, name, [](const octave_value_list&) { return false; }, {});
  }
}

}  // namespace gpulab::binding
