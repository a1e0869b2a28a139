#pragma once

// The two ends of arrayfun. Between them, a binding runs the user's function on traced scalars.

#include <unordered_map>

#include "functions/table.h"
#include "fusion/trace.h"

namespace gpulab {

// The scalar that stands for each element of `input`, expanded to `shape`.
Array traced_element(fusion::Trace& trace, const Array& input, const Shape& shape);
// Ends the trace, and gives the array of `shape` that each scalar stands for.
std::vector<Array> traced_results(fusion::Trace& trace, std::vector<fusion::Ref> scalars,
                                  const Shape& shape, const volatile int32_t& interrupted);

inline constexpr const char* kNotNumericInput =
    "an argument is an option, or is not a full numeric or logical array";

// Whether the shapes expand against each other. The host's bsxfun has its own error if they do not.
bool are_conformant(const Shape& a, const Shape& b);

// Whether an error is a failure of the engine or the device, which a fallback must not hide.
bool is_engine_failure(std::string_view id);
// The reason for the fallback after any other error in a traced function.
std::string describe_trace_error(std::string_view id, std::string_view message);

// The host's bsxfun passes columns or whole arrays to its function. While this object lives, it
// records which traced scalars stand for those, and admits only element-wise work on them.
class ColumnTracker {
 public:
  ColumnTracker(const Shape& a, const Shape& b);
  ColumnTracker(const ColumnTracker&) = delete;
  ColumnTracker& operator=(const ColumnTracker&) = delete;
  ~ColumnTracker() { current_ = nullptr; }

  // These do nothing outside bsxfun. The checks throw Unsupported.
  static void add_input(const Array& element, const Shape& input_shape);
  static void check_call(const Call& call);
  static void add_results(const Call& call, const Values& results);
  static void check_subscript(const Value& subscript);
  static void check_branch();
  static void check_result(const Value& result);

 private:
  static bool is_column(const Value& value);
  static bool has_columns() { return current_ && !current_->columns_.empty(); }

  static inline ColumnTracker* current_ = nullptr;
  bool passes_whole_arrays_;
  std::unordered_map<const fusion::Node*, fusion::Ref> columns_;
};

// Calls a function of a table. During a trace it throws Unsupported if the call would mean
// something else on the host.
Values call_checked(const Function& function, Call& call);

}  // namespace gpulab
