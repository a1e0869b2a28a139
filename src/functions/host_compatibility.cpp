#include "functions/host_compatibility.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "array/operators.h"
#include "array/reductions.h"

namespace gpulab {
namespace {

constexpr int kUnchecked = Host::kLastCheckedOctave + 1, kMatlab = Host::kMatlab;

// A kind of call, and how a warning describes it.
struct Condition {
  const char* description;
  bool (*matches)(const Call&);
};

bool is_array(const Value& x) { return x.on_device() || x.get<HostArray>() || x.get<bool>(); }
bool is_number(const Value& x) { return (is_array(x) || x.get<double>()) && x.shape().is_scalar(); }
bool is_integer_array(const Value& x) { return is_array(x) && is_integer(x.type()); }
bool is_complex_array(const Value& x) { return is_array(x) && is_complex(x.type()); }
bool is_not_float_array(const Value& x) { return is_array(x) && !is_float(x.type()); }

template <bool (*Predicate)(const Value&)>
bool has_argument(const Call& call) {
  return std::ranges::any_of(call.arguments(), Predicate);
}

bool has_option(const Call& call, std::string_view option) {
  return std::ranges::any_of(call.arguments(), [&](const Value& x) { return x.is_text(option); });
}

// The size of x(mask) is unknown until the device is synchronized, so it counts as not empty.
bool is_empty(const Value& x) {
  const Array* array = x.get<Array>();
  return is_array(x) && !(array && array->pending_mask()) && x.shape().count() == 0;
}

bool has_incompatible_sizes(const Call& call) {
  for (const Value& x : call.arguments()) {
    for (const Value& y : call.arguments()) {
      const Shape a = x.shape(), b = y.shape();
      for (int dim = 0; dim < a.rank(); ++dim) {
        if (a[dim] != b[dim] && a[dim] != 1 && b[dim] != 1) return true;
      }
    }
  }
  return false;
}

bool has_invalid_probability(const Call& call) {
  const double limit = call.name() == std::string_view("prctile") ? 100 : 1;
  return call.has(1) && !call[1].is_text() &&
         !std::ranges::all_of(call[1].numbers(), [&](double p) { return p >= 0 && p <= limit; });
}

bool has_two_samples(const Call& call) {
  const auto is_flag = [](const Value& x) {
    return !x.on_device() && is_number(x) && (x.number() == 0 || x.number() == 1);
  };
  return call.size() > 2 || (call.size() == 2 && !is_flag(call[1]));
}

bool has_nonfinite_end(const Call& call) {
  return std::ranges::any_of(call.arguments() | std::views::take(2), [](const Value& x) {
    return !x.is_text() && !is_complex_array(x) &&
           !std::ranges::all_of(x.numbers(), [](double end) { return std::isfinite(end); });
  });
}

bool has_dimension_past_last(const Call& call) {
  return std::ranges::any_of(call.arguments() | std::views::drop(1), [&](const Value& x) {
    return is_number(x) && x.number() > call[0].shape().rank();
  });
}

bool has_index_past_end(const Call& call) {
  const Array indices = call.array(1);
  const int64_t bound = indices.index_bound(), count = Shape(call[0].integers()).count();
  return (bound == 0 || bound > count) && is_true(reduce_all(Op::Or, indices > double(count)));
}

bool is_underdetermined(const Call& call) {
  const bool is_left = call.name() == std::string_view("mldivide");
  const Shape shape = call[is_left ? 0 : 1].shape();
  return is_left ? shape[0] < shape[1] : shape[0] > shape[1];
}

constexpr Condition kAlways = {"every call", [](const Call&) { return true; }};
constexpr Condition kEmpty = {"an empty array", [](const Call& call) { return is_empty(call[0]); }};
constexpr Condition kEmptyWithDimension = {"a 0x0 array and a dimension", [](const Call& call) {
                                             return call.size() > 1 && is_empty(call[0]) &&
                                                    call[0].shape().is_zero_by_zero();
                                           }};
constexpr Condition kInteger = {"an integer array", has_argument<is_integer_array>};
constexpr Condition kNotFloat = {"an integer or logical array", has_argument<is_not_float_array>};
constexpr Condition kComplex = {"a complex array", has_argument<is_complex_array>};
constexpr Condition kLogicalData = {"a logical array",
                                    [](const Call& call) { return call[0].type() == DType::Bool; }};
constexpr Condition kScalarData = {"a scalar", [](const Call& call) { return is_number(call[0]); }};
constexpr Condition kNotFloatScalar = {"an integer or logical scalar", [](const Call& call) {
                                         return is_not_float_array(call[0]) && is_number(call[0]);
                                       }};
constexpr Condition kEmptySingle = {"an empty single array", [](const Call& call) {
                                      return is_empty(call[0]) && is_single(call[0].type());
                                    }};
constexpr Condition kRow = {
    "a row or a scalar",
    has_argument<[](const Value& x) { return !x.is_text() && x.shape().is_row(); }>};
constexpr Condition kPageVector = {"a 1x1xN array", [](const Call& call) {
                                     const Shape shape = call[0].shape();
                                     return shape.rank() > 2 && shape[0] == 1 && shape[1] == 1;
                                   }};
constexpr Condition kZeroLength = {
    "a length of 0",
    has_argument<[](const Value& x) { return x.get<double>() && x.number() == 0; }>};
constexpr Condition kSecondArgument = {"a second argument",
                                       [](const Call& call) { return call.size() > 1; }};
constexpr Condition kSecondNotDouble = {
    "a scalar second argument that is not double", [](const Call& call) {
      return call.size() > 1 && is_number(call[1]) && call[1].type() != DType::F64;
    }};
constexpr Condition kSecondResult = {"a second result",
                                     [](const Call& call) { return call.results() > 1; }};
constexpr Condition kClassOption = {
    "the option 'native' or 'double'",
    [](const Call& call) { return has_option(call, "native") || has_option(call, "double"); }};
constexpr Condition kRowAndOther = {"a row and an array that is not one", [](const Call& call) {
                                      return call[0].shape().is_row() != call[1].shape().is_row();
                                    }};
constexpr Condition kHigherOrder = {
    "an order above 1", [](const Call& call) { return call.has(1) && call[1].number() > 1; }};

struct Difference {
  std::string_view names;  // separated by spaces
  Condition condition;
  int first_version;  // of Host
};

// Rows up to kLastCheckedOctave come from comparing with that Octave; the others from Octave's
// release notes and MATLAB's documentation.
constexpr Difference kDifferences[] = {
    // Edge cases of every host that the table does not reproduce.
    {"diff fft ifft", kNotFloatScalar, 7},
    {"fft2 ifft2", kZeroLength, 7},
    {"gradient", kPageVector, 7},
    {"interp2", kSecondNotDouble, 7},
    {"inv inverse norm", kEmptySingle, 7},
    {"inv inverse pinv", kLogicalData, 7},
    {"std var", kSecondResult, 7},
    {"xor", {"incompatible sizes", has_incompatible_sizes}, 7},

    {"corr", kRow, 8},
    {"corr cov gradient median nextpow2 pow2 std var zscore", kNotFloat, 8},
    {"cov", kScalarData, 8},
    {"cov", {"two arrays", has_two_samples}, 8},
    {"ind2sub", {"an index past the end", has_index_past_end}, 8},
    {"linspace logspace", {"an end that is not finite", has_nonfinite_end}, 8},
    {"mean", kClassOption, 8},
    {"mean median std var", kEmpty, 8},
    {"mean sort", {"a dimension past the last", has_dimension_past_last}, 8},
    {"nextpow2", kComplex, 8},
    {"pow2", kSecondArgument, 8},
    {"unwrap", kAlways, 8},

    {"all any prod sum sumsq", kEmptyWithDimension, 11},
    {"cumprod cumsum", kClassOption, 11},
    {"cumprod cumsum cumtrapz", kInteger, 11},
    {"cumtrapz trapz", {"an empty argument", has_argument<is_empty>}, 11},
    {"mode prctile quantile", kLogicalData, 11},
    {"prctile quantile", {"a probability out of range", has_invalid_probability}, 11},
    {"vecnorm", kSecondNotDouble, 11},

    {"bitand bitcmp bitor bitshift bitxor",
     {"a floating-point array", [](const Call& call) { return is_float(call[0].type()); }},
     kUnchecked},
    {"diff", kHigherOrder, kUnchecked},
    {"intersect ismember setdiff union unique", kSecondResult, kUnchecked},
    {"isequal isequaln",
     {"arrays of different classes",
      [](const Call& call) { return real_type(call[0].type()) != real_type(call[1].type()); }},
     kUnchecked},

    {"ge gt le lt", kComplex, kMatlab},
    {"intersect setdiff union", kRowAndOther, kMatlab},
    {"mldivide mrdivide", {"an underdetermined system", is_underdetermined}, kMatlab},
};

// From release to release, it is the answers for empty and integer arrays that change. An unchecked
// host therefore gets those calls, except of the functions that only move, convert or compare.
constexpr std::string_view kRearranging =
    "cast cat circshift complex diag double flip fliplr flipud full horzcat im2double int16 int32 "
    "int64 int8 ipermute isequal isequaln logical permute repmat reset reshape rot90 shiftdim "
    "single squeeze tril triu typecast uint16 uint32 uint64 uint8 vertcat";
constexpr std::string_view kComparing =
    "all any cummax cummin find ind2sub ismember issorted max min nonzeros sort sortrows sub2ind "
    "unique";

bool is_listed(std::string_view names, std::string_view name) {
  return std::ranges::any_of(names | std::views::split(' '),
                             [&](auto word) { return std::string_view(word) == name; });
}

std::string describe_host() {
  const int version = get_host().version;
  return version == kMatlab ? "MATLAB" : fmt::format("Octave {}", version);
}

}  // namespace

Host& get_host() {
  static Host host;
  return host;
}

int64_t& get_host_difference_count() {
  static int64_t count = 0;
  return count;
}

Function::Body add_host_checks(const std::string& name, const Function& function) {
  std::vector<Difference> differences;
  std::ranges::copy_if(kDifferences, std::back_inserter(differences),
                       [&](const Difference& row) { return is_listed(row.names, name); });
  const bool is_elementwise = function.unary || function.binary;
  if (function.scope == Function::Scope::Method && !is_elementwise &&
      !is_listed(kRearranging, name)) {
    differences.push_back({{}, kEmpty, kUnchecked});
    if (!is_listed(kComparing, name)) differences.push_back({{}, kInteger, kUnchecked});
  }
  if (differences.empty()) return function.body;
  return [differences, body = function.body](Call& call) {
    const int version = get_host().version;
    for (const auto& [names, condition, first_version] : differences) {
      if (version < first_version || !condition.matches(call)) continue;
      ++get_host_difference_count();
      unsupported("{}: {} has a rule of its own for {}", call.name(), describe_host(),
                  condition.description);
    }
    return body(call);
  };
}

}  // namespace gpulab
