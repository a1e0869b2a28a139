#include "backend/cuda/codegen.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

namespace gpulab {
// The text of kernel/scalar/*.h, geometry.h and the schedules.
extern const char kScalarSource[], kGeometrySource[], kScheduleSource[], kFourierSource[];
}  // namespace gpulab

namespace gpulab::cuda {
namespace {

using ir::Code;
using ir::Sink;

constexpr int kCostlyFunction = 40;
// For each point of a tile; padding can double it, and shared memory must hold 33 x 32.
constexpr size_t kMostTurnedBytes = 16;

// The flag that stops loops lies in host memory, which is slow to read.
constexpr int kPassesBetweenPolls = 1 << 15;

const char* type_name(DType type) {
  constexpr const char* kNames[] = {"Bool", "I8",  "I16", "I32", "I64", "U8", "U16",
                                    "U32",  "U64", "F32", "F64", "C32", "C64"};
  return kNames[size_t(type)];
}

// Saturating sums and products of signed integers depend on their order.
bool needs_order(const ir::Kernel& kernel) {
  return std::ranges::any_of(kernel.outputs, [&](const ir::Output& output) {
    return output.sink == Sink::Scan && is_signed_integer(kernel.body[output.value].type) &&
           (output.op == Op::Add || output.op == Op::Multiply);
  });
}

class Generator {
 public:
  explicit Generator(const ir::Kernel& kernel)
      : kernel_(kernel),
        rank_(kernel.rank()),
        transform_(kernel.first_transform()),
        stages_(ir::stages(kernel)) {
    static_cast<Tuning&>(result_) = tune(kernel);
  }

  GeneratedKernel run() {
    result_.wide = kernel_.wide;
    result_.in_order = needs_order(kernel_);
    if (transform_) write_transform_traits();
    write_coordinates();
    write_offsets();
    for (size_t id = 0; id < kernel_.body.size(); ++id) write_instruction(id);
    for (size_t k = 0; k < kernel_.outputs.size(); ++k) write_output(k);
    // Narrow values need a taller tile to keep enough bytes in flight.
    if (turned_bytes_ <= 4) result_.tile_height *= 2;
    result_.source = assemble();
    return std::move(result_);
  }

 private:
  const OpSignature& signature_of(const ir::Instruction& instruction) const {
    return signature(instruction.op, kernel_.body[instruction.a].type);
  }
  int term(int layout, int axis) const { return kernel_.layouts[layout * rank_ + axis]; }

  void write_transform_traits() {
    const FourierPlan& plan = result_.fourier;
    result_.transformed = transform_->type;
    int transforms = 0, inverses = 0;
    for (const ir::Instruction& instruction : kernel_.body) {
      if (instruction.code == Code::Fourier)
        inverses |= (instruction.op == Op::Conj) << transforms++;
    }
    traits_ = fmt::format(
        "  static constexpr int kTransforms = {}, kInverses = {}, kLength = {}, kHeld = {}, "
        "kThreads = {}, kTurns = {};\n  static constexpr bool kIsStrided = {};\n"
        "  using Transformed = {};\n  using Word = U{};\n",
        transforms, inverses, transform_->b, plan.held, plan.threads, plan.turns,
        kernel_.axes[0] > 0, type_name(transform_->type), 8 * plan.word_bytes);
    point_ += "    Transformed transformed;\n";
    compute_ += "    const Transformed before = p.transformed;\n";
  }

  // Begins a statement that runs with instruction `id`.
  std::string with(size_t id, int stages_earlier = 0) const {
    return transform_ ? fmt::format("    if constexpr (Stage == {}) ", stages_[id] - stages_earlier)
                      : "    ";
  }

  std::string word(Word::Source source, size_t index) {
    const Word wanted = {source, uint32_t(index)};
    std::vector<Word>& words = result_.words;
    const size_t at = std::find(words.begin(), words.end(), wanted) - words.begin();
    if (at == words.size()) words.push_back(wanted);
    return fmt::format("args.words[{}]", at);
  }
  std::string index_word(Word::Source source, size_t index) {
    return fmt::format("Index({})", word(source, index));
  }
  std::string pointer(ir::Id slot, const char* type) {
    return fmt::format("(({}*){})", type, word(Word::Pointer, slot));
  }

  // Declares a member of Point, which load() sets.
  void keep(std::string_view type, const std::string& name, const std::string& value,
            std::string_view start = "    ") {
    point_ += fmt::format("    {} {};\n", type, name);
    load_ += fmt::format("{}p.{} = {};\n", start, name, value);
  }

  void write_coordinates() {
    int axis = 0;
    for (int group = 0; group < 3; ++group) {
      const char whole = "ilo"[group];
      for (int k = 0; k < kernel_.axes[group]; ++k, ++axis) {
        std::string value(1, whole);
        if (k + 1 < kernel_.axes[group]) {
          value = fmt::format("peel({}, args.divisors[{}])", whole, result_.divided_axes.size());
          result_.divided_axes.push_back(axis);
        }
        coordinates_ += fmt::format("    const Index x{} = {};\n", axis, value);
      }
    }
  }

  void write_offsets() {
    for (size_t layout = 0; layout < kernel_.layouts.size() / rank_; ++layout) {
      std::string sum = "0";
      for (int axis = 0; axis < rank_; ++axis) {
        const size_t at = layout * rank_ + axis;
        const int kind = kernel_.layouts[at];
        if (kind & ir::kUnit) sum += fmt::format(" + x{}", axis);
        if (kind & ir::kStrided)
          sum += fmt::format(" + x{} * {}", axis, index_word(Word::Stride, at));
        if (kind & ir::kWraps) {
          sum += fmt::format(" + (x{} >= {} ? {} : 0)", axis, index_word(Word::Wrap, at),
                             index_word(Word::Jump, at));
        }
      }
      keep("Index", fmt::format("at{}", layout), sum);
    }
    for (size_t box = 0; box < kernel_.boxes.size() / rank_; ++box) {
      std::string test = "true";
      for (int axis = 0; axis < rank_; ++axis) {
        const size_t at = box * rank_ + axis;
        if (!kernel_.boxes[at]) continue;
        test += within(axis, Word::Begin, Word::Size, at);
        if (result_.has_interior)
          interior_.insert(within(axis, Word::InteriorBegin, Word::InteriorSize, axis));
      }
      keep("bool", fmt::format("in{}", box), fmt::format("Interior || ({})", test));
    }
  }

  std::string within(int axis, Word::Source begin, Word::Source size, size_t at) {
    const std::string first = index_word(begin, at);
    return fmt::format(" & (Unsigned(x{} - {}) < Unsigned({}))", axis, first, word(size, at));
  }

  void note_if_turned(size_t id) {
    const ir::Instruction& load = kernel_.body[id];
    const int axis = result_.transposed_axis;
    if (axis == 0 || term(load.b, 0) != ir::kStrided || term(load.b, axis) != ir::kUnit ||
        turned_bytes_ + size_of(load.type) > kMostTurnedBytes) {
      return;
    }
    turned_bytes_ += size_of(load.type);
    turned_ += fmt::format("{} v{}; ", type_name(load.type), id);
    get_turned_ += fmt::format("p.v{}, ", id);
    set_turned_ += fmt::format("p.v{0} = turned.v{0}; ", id);
  }

  std::string call(const ir::Instruction& instruction) {
    const OpSignature& op = signature_of(instruction);
    std::string function =
        fmt::format("{}<{}>", function_name(instruction.op), type_name(op.operands[0]));
    const ir::Id operands[] = {instruction.a, instruction.b, instruction.c};
    std::string values, parameters, names;
    for (int k = 0; k < op.arity; ++k) {
      const char* comma = k ? ", " : "";
      values += fmt::format("{}v{}", comma, operands[k]);
      parameters += fmt::format("{}{} x{}", comma, type_name(op.operands[k]), k);
      names += fmt::format("{}x{}", comma, k);
    }
    if (!result_.inlines_everything && op.cost >= kCostlyFunction) {
      const std::string wrapper =
          fmt::format("call_{}_{}", function_name(instruction.op), type_name(op.operands[0]));
      wrappers_.insert(fmt::format("__noinline__ {} {}({}) {{ return {}({}); }}\n",
                                   type_name(op.result), wrapper, parameters, function, names));
      function = wrapper;
    }
    return fmt::format("{}({})", function, values);
  }

  std::string expression(size_t id) {
    const ir::Instruction& instruction = kernel_.body[id];
    const auto [a, b, c] = std::tuple(instruction.a, instruction.b, instruction.c);
    const char* type = type_name(instruction.type);
    switch (instruction.code) {
      case Code::Scalar: {
        const std::string low = word(Word::ScalarLow, a);
        return fmt::format("from_words<{}>({}, {})", type, low,
                           size_of(instruction.type) > 8 ? word(Word::ScalarHigh, a) : "0");
      }
      case Code::Load: {
        const std::string read = fmt::format("{}[p.at{}]", pointer(a, type), b);
        keep(type, fmt::format("v{}", id),
             c == ir::kNone ? read : fmt::format("p.in{} ? {} : {}{{}}", c, read, type), with(id));
        note_if_turned(id);
        return fmt::format("p.v{}", id);
      }
      case Code::Gather:
        return fmt::format("{}[v{}]", pointer(a, type), b);
      case Code::Position:
        return fmt::format("I64({}) + p.at{}", word(Word::ScalarLow, a), b);
      case Code::Inside:
        return fmt::format("p.in{}", a);
      case Code::Map:
        return call(instruction);
      case Code::Cast:
        return fmt::format("cast<{}>(v{})", type, a);
      case Code::Check: {
        const int group = checks_ / 32, bit = checks_++ % 32;
        compute_ +=
            fmt::format("{}if (v{}) faults.bits[{}] |= 1u << {};\n", with(id), b, group, bit);
        report_ += fmt::format("    if (faults.bits[{}] >> {} & 1) *{} = 1;\n", group, bit,
                               pointer(c, "I32"));
        return fmt::format("select<{0}>(get_failure_value<{0}>(), v{1}, v{2})", type, a, b);
      }
      case Code::Fourier:
        return "before";
      case Code::Carry:
      case Code::Loop:
      case Code::Update:
      case Code::Repeat:
        break;
    }
    return {};
  }

  std::string loop_statement(size_t id) {
    const ir::Instruction& step = kernel_.body[id];
    if (step.code == Code::Carry)
      return fmt::format("{} v{} = v{};", type_name(step.type), id, step.a);
    if (step.code == Code::Update) return fmt::format("v{} = v{};", step.a, step.b);
    if (step.code == Code::Loop) {
      return fmt::format("{}while (v{}) {{", std::exchange(loops_, true) ? "" : "U32 passes = 0; ",
                         step.a);
    }
    return fmt::format("if (++passes % {}u == 0 && *{} > 0) return {{}}; }}", kPassesBetweenPolls,
                       pointer(step.c, "volatile I32"));
  }

  void write_instruction(size_t id) {
    if (kernel_.body[id].code >= Code::Carry) {
      compute_ += fmt::format("    {}\n", loop_statement(id));
      return;
    }
    const ir::Instruction& instruction = kernel_.body[id];
    std::string value = expression(id);
    if (instruction.code == Code::Fourier)
      compute_ += fmt::format("{}p.transformed = v{};\n", with(id, 1), instruction.a);
    // Later stages find the value in the point.
    if (transform_ && instruction.code > Code::Load) {
      point_ += fmt::format("    {} kept{};\n", type_name(instruction.type), id);
      compute_ += fmt::format("{}p.kept{} = {};\n", with(id), id, value);
      value = fmt::format("p.kept{}", id);
    }
    // With `const`, NVRTC tries to fold each value again at every use, which takes it seconds.
    compute_ += fmt::format("    {} v{} = {};\n", type_name(instruction.type), id, value);
  }

  void add_total(DType type, const std::string& name, ir::Id value, Element identity) {
    totals_ += fmt::format("    {} {};\n", type_name(type), name);
    identity_ += fmt::format("from_words<{}>({}ULL, {}ULL), ", type_name(type), identity.words[0],
                             identity.words[1]);
    returned_ += fmt::format("{}(v{}), ", type_name(type), value);
    totals_alignment_ = std::max(totals_alignment_, size_of(type));
    result_.totals_bytes = ++total_count_ * totals_alignment_;
  }

  // Declares a member of Point, which compute() sets.
  std::string result(ir::Id value) {
    if (results_.insert(value).second) {
      point_ += fmt::format("    {} r{};\n", type_name(kernel_.body[value].type), value);
      compute_ += fmt::format("    p.r{0} = v{0};\n", value);
    }
    return fmt::format("p.r{}", value);
  }

  void write_output(size_t k) {
    const ir::Output& output = kernel_.outputs[k];
    const DType type = kernel_.body[output.value].type;
    const std::string to =
        pointer(output.pointer, output.sink == Sink::ArgReduce ? "I64" : type_name(type));
    switch (output.sink) {
      case Sink::Store:
        store_ += fmt::format("{}{}[p.at{}] = {};\n", with(output.value), to, output.where,
                              result(output.value));
        break;
      case Sink::Scatter:
      case Sink::ScatterInOrder:
        store_ += fmt::format("    if ({0} >= 0) {1}[{0}] = {2};\n", result(output.where), to,
                              result(output.value));
        break;
      case Sink::Accumulate: {
        const bool adds = output.op == Op::WrappingAdd;
        store_ += fmt::format("    join_at<{}>(args.geometry, (U64*){}, {}, {});\n", adds, to,
                              result(output.where), result(output.value));
        // All outputs share one table.
        totals_ = "    U64 total;\n";
        totals_alignment_ = 8;
        traits_ = fmt::format("  static constexpr bool kAdds = {};\n", adds);
        write_ = fmt::format("    join<{}>((U64*){} + at, totals.total);\n", adds, to);
        break;
      }
      case Sink::Compact:
        add_total(type, "value", output.value, {});
        add_total(DType::Bool, "chosen", output.where, {});
        write_ += fmt::format("    {}[at] = totals.value;\n", to);
        traits_ = fmt::format(
            "  static constexpr int kRun = {};\n  static GPULAB_INLINE const I64* "
            "chosen_up_to(const Args& args) {{ return {}; }}\n",
            ir::kCompactionRun, pointer(output.counts, "I64"));
        break;
      case Sink::ArgReduce:
        add_total(type, fmt::format("t{}", k), output.value, identity_of(output.op, type));
        add_total(kernel_.wide ? DType::I64 : DType::I32, fmt::format("where{}", k), output.where,
                  Element::of(kernel_.wide ? INT64_MAX : INT32_MAX));
        merge_ += fmt::format(
            "    if (beats<{1}>(b.t{0}, b.where{0}, a.t{0}, a.where{0})) a.t{0} = b.t{0}, "
            "a.where{0} = b.where{0};\n",
            k, output.op == Op::Maximum);
        write_ += fmt::format("    {}[at] = totals.where{};\n", to, k);
        break;
      case Sink::Reduce:
      case Sink::Scan:
        add_total(type, fmt::format("t{}", k), output.value, identity_of(output.op, type));
        merge_ += fmt::format("    a.t{0} = {1}<{2}>(a.t{0}, b.t{0});\n", k,
                              function_name(output.op), type_name(type));
        write_ += fmt::format("    {}[at] = totals.t{};\n", to, k);
        break;
    }
  }

  std::string assemble() const {
    constexpr const char* kTemplate = R"(
using Index = {index};
using Unsigned = {unsigned};
struct Args {{
  Geometry geometry;
  {divisors}
  U64 words[{words}];
}};
{wrappers}
struct Body {{
{traits}  static constexpr int kUnroll = {unroll};
  static constexpr bool kIsShort = {is_short};
  static constexpr int kTileHeight = {tile_height};
  static constexpr bool kMayGoByColumns = {by_columns};
  static constexpr bool kMayTranspose = {transposes};
  struct Faults {{ U32 bits[{fault_groups}]; }};
  struct Point {{
{point}  }};
  struct alignas({totals_alignment}) Totals {{
{totals}  }};
  struct Turned {{ {turned}}};
  static GPULAB_INLINE Turned turned_part(const Point& p) {{ return {{{get_turned}}}; }}
  static GPULAB_INLINE void set_turned_part(Point& p, const Turned& turned) {{ {set_turned}}}
  static constexpr bool kHasInterior = {has_interior};
  static GPULAB_INLINE bool is_interior(const Args& args, Index l, Index i = 0, Index o = 0) {{
{coordinates}    return true{interior};
  }}
  template <bool Interior = false, int Stage = 0>
  static GPULAB_INLINE Point load(const Args& args, Index i, Index l, Index o, Point p = {{}}) {{
{coordinates}{load}    return p;
  }}
  template <int Stage = 0>
  static GPULAB_INLINE Totals compute(const Args& args, Point& p, Faults& faults) {{
{compute}    return {{{returned}}};
  }}
  template <int Stage = 0>
  static GPULAB_INLINE void store(const Args& args, const Point& p) {{
{store}  }}
  static GPULAB_INLINE void report(const Args& args, const Faults& faults) {{
{report}  }}
  static GPULAB_INLINE Totals identity() {{ return {{{identity}}}; }}
  static GPULAB_INLINE Totals merge(Totals a, const Totals& b) {{
{merge}    return a;
  }}
  static GPULAB_INLINE void write(const Args& args, Index at, const Totals& totals) {{
{write}  }}
}};
}}  // namespace generated
extern "C" __global__ void __launch_bounds__({launch_bounds})
{entry}(const generated::Args{indirect} args) {{
  generated::wait_for_earlier_kernels();
  generated::{schedule}<generated::Body, generated::Index>({dereference}args);
}}
)";
    using namespace fmt::literals;
    const size_t divisors = result_.divided_axes.size();
    const bool indirect = result_.parameter_bytes() > kMaxParameterBytes;
    std::string launch_bounds = std::to_string(result_.threads);
    if (result_.resident_blocks) launch_bounds += fmt::format(", {}", result_.resident_blocks);
    constexpr const char* kSchedules[] = {"elementwise", "reduce",     "scan",
                                          "fourier",     "accumulate", "compact"};
    return fmt::format("{}namespace generated {{{}{}{}", kGeometrySource, kScalarSource,
                       kScheduleSource, transform_ ? kFourierSource : "") +
           fmt::format(
               fmt::runtime(kTemplate), "index"_a = kernel_.wide ? "I64" : "I32",
               "unsigned"_a = kernel_.wide ? "U64" : "U32",
               "divisors"_a = divisors ? fmt::format("Divisor divisors[{}];", divisors) : "",
               "words"_a = result_.words.size(), "wrappers"_a = fmt::join(wrappers_, ""),
               "unroll"_a = result_.unroll, "tile_height"_a = result_.tile_height,
               "by_columns"_a = result_.may_go_by_columns,
               "transposes"_a = result_.transposed_axis > 0, "fault_groups"_a = checks_ / 32 + 1,
               "point"_a = point_, "totals"_a = totals_, "totals_alignment"_a = totals_alignment_,
               "load"_a = load_, "coordinates"_a = coordinates_, "turned"_a = turned_,
               "get_turned"_a = get_turned_, "set_turned"_a = set_turned_,
               "has_interior"_a = !interior_.empty(), "interior"_a = fmt::join(interior_, ""),
               "compute"_a = compute_, "store"_a = store_, "is_short"_a = result_.is_short,
               "returned"_a = returned_, "report"_a = report_, "identity"_a = identity_,
               "merge"_a = merge_, "write"_a = write_, "entry"_a = kKernelEntry,
               "indirect"_a = indirect ? "* __restrict__" : "",
               "dereference"_a = indirect ? "*" : "",
               "schedule"_a = kSchedules[size_t(result_.schedule)], "traits"_a = traits_,
               "launch_bounds"_a = launch_bounds);
  }

  const ir::Kernel& kernel_;
  const int rank_;
  const ir::Instruction* const transform_;
  const std::vector<int> stages_;
  GeneratedKernel result_;
  int checks_ = 0;
  bool loops_ = false;
  size_t total_count_ = 0;
  size_t totals_alignment_ = 4;  // totals move between threads in 32-bit words
  size_t turned_bytes_ = 0;
  std::set<ir::Id> results_;
  std::set<std::string> wrappers_, interior_;
  std::string traits_;
  std::string coordinates_, turned_, get_turned_, set_turned_;
  std::string point_, load_, compute_, store_, returned_, report_, totals_, identity_, merge_,
      write_;
};

}  // namespace

GeneratedKernel generate(const ir::Kernel& kernel) { return Generator(kernel).run(); }

}  // namespace gpulab::cuda
