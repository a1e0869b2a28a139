#pragma once

// Makes C++ functions callable from Octave, with no files on the load path.

#include <octave/oct.h>
#include <octave/symtab.h>

#include <functional>
#include <set>

namespace gpulab::binding {

using Body = std::function<octave_value_list(const octave_value_list& arguments, int results)>;
// Whether a call is ours. The others go to the function that would have had them.
using Takes = bool (*)(const octave_value_list& arguments);

// A function of that name, unless the load path has one.
void install_global(octave::symbol_table& symbols, const std::string& name, const std::string& help,
                    Body body);
// The names given to install_global.
const std::set<std::string>& own_functions();
// Runs instead of the host's function when an argument is of class `type`. The first one
// installed for a name and type stays.
void install_method(octave::symbol_table& symbols, const std::string& name, const std::string& type,
                    Body body, Takes takes = nullptr);
// Runs instead of Octave's built-in function when `takes` says so of the arguments.
void install_override(octave::symbol_table& symbols, const std::string& name, Takes takes,
                      Body body);
// Like install_override, but also for a function file, and for one that is not on the path yet.
void intercept_host_calls(octave::symbol_table& symbols, const std::string& name, Takes takes,
                          const Body& body);
// Keeps the device version of a function of ours in use when a package has one of the same name.
void install_replaced(octave::symbol_table& symbols, const std::string& name);

// Calls a built-in function that one of ours stands in for, without a new stack frame.
octave_value_list call_built_in(const octave_value& function, const octave_value_list& arguments,
                                int results);
// The function that a call by this name would reach if there were no methods.
octave_value host_function(const std::string& name);

// Installs the functions of the table. Methods follow at the first call of one of them.
void install_table(octave::symbol_table& symbols);

}  // namespace gpulab::binding
