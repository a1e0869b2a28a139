#pragma once

// class and isa for device arrays, and the class names that class returns for them.

#include <octave/oct.h>
#include <octave/symtab.h>

#include <optional>

namespace gpulab::binding {

// Whether the running code ships with Octave or a package. Such code branches on the class and
// knows nothing of gpuArray, so it is told the element class.
bool is_caller_installed_code();

// The first argument of a function that may be a class name, if the function takes one.
std::optional<int> find_class_name_position(const std::string& name);
// If an argument from `first` on came from class(g), calls the function with the element class of g
// instead.
std::optional<octave_value_list> call_with_element_class(const std::string& name,
                                                         const octave_value_list& arguments,
                                                         int first, int results);

void install_class_queries(octave::symbol_table& symbols);

}  // namespace gpulab::binding
