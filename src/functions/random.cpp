// Random numbers. Each is a function of the seed and of its place in the stream, so it is made
// inside whichever kernel uses it.

#include "functions/random.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <unordered_map>

#include "array/positions.h"
#include "array/transforms.h"
#include "functions/table.h"
#include "kernel/scalar.h"

namespace gpulab {
namespace {

struct Stream {
  uint32_t seed = 0;
  int64_t drawn = 0;
} stream;

Array random_bits(const Shape& shape) {
  const Array counters = offset(Array::numbered(shape), stream.drawn);
  stream.drawn += shape.count();
  return apply(Op::Philox, counters, Array::scalar(DType::U32, stream.seed));
}

Function::Body distribution(Op in_single, Op in_double, double complex_scale) {
  return [=](Call& call) -> Values {
    const DType type = call.take_created_type(DType::F64);
    if (!is_float(type))
      unsupported("{}: the class is {}, not single or double", call.name(), class_name(type));
    const Shape shape = call.sizes();
    check_fits(type, shape);
    const auto draw = [&] {
      return apply(is_single(type) ? in_single : in_double, random_bits(shape));
    };
    const Array first = draw();
    return {is_complex(type) ? complex(first, draw()) * complex_scale : first};
  };
}

Values randi(Call& call) {
  const DType type = real_type(call.take_created_type(DType::F64));
  const Small<int64_t> bounds = call[0].integers();
  if (bounds.empty()) unsupported("randi: IMAX is empty");
  const int64_t least = bounds.size() > 1 ? bounds[0] : 1, most = bounds[bounds.size() > 1];
  if (most < least || std::max(most, -least) >= int64_t(1) << 51 || type == DType::Bool)
    unsupported("randi: the range [{}, {}] is empty or reaches 2^51, or the class is logical",
                least, most);
  const Shape shape = call.sizes(1);
  check_fits(type, shape);
  const Array unit = apply(Op::UniformDouble, random_bits(shape));
  const Array drawn = cast(floor(unit * double(most - least + 1)) + double(least), type);
  return {drawn.with_index_bound(least >= 1 && type != DType::F32 ? most : 0)};
}

// The first `count` steps of a Fisher-Yates shuffle of 1:n, which stores only the moved elements.
Array draw_distinct(int64_t n, int64_t count) {
  check_fits(DType::F64, {1, count});
  std::unordered_map<int64_t, int64_t> moved;
  const auto get_element = [&](int64_t index) { return moved.try_emplace(index, index).first; };
  std::vector<double> drawn(count);
  for (int64_t k = 0; k < count; ++k) {
    const uint64_t bits = scalar::philox(stream.drawn++, stream.seed);
    const int64_t first = get_element(k)->second;
    drawn[k] =
        double(std::exchange(get_element(k + int64_t(bits % uint64_t(n - k)))->second, first) + 1);
  }
  return Array::upload(DType::F64, {1, count}, drawn.data()).with_index_bound(n);
}

Values randperm(Call& call) {
  call.take_flag("gpuArray");
  call.expect(1, 2);
  const int64_t n = call[0].integer(), wanted = call[call.size() - 1].integer();
  if (wanted < 0 || wanted > n) unsupported("randperm: M ({}) is not from 0 to N ({})", wanted, n);
  // Below this ratio of M to N, M steps on the host cost less than sorting N keys on a GPU.
  constexpr int64_t kSparseRatio = 64;
  if (wanted <= n / kSparseRatio) return {draw_distinct(n, wanted).known_distinct()};
  check_fits(DType::U64, {1, n});
  // Philox is a bijection, so there are no ties.
  return {
      to_indices(slice(sort(random_bits({1, n}), 1).positions, 1, 0, wanted), n).known_distinct()};
}

double checked(const Value& value, double limit, const char* what) {
  const double number = value.number();
  if (!(number >= 0 && number < limit) || number != std::trunc(number))
    fail("gpulab:badSeed", "gpurng: the {} must be a whole number from 0 to {}", what, limit - 1);
  return number;
}

Value field(const Foreign& settings, const char* name) {
  const Values found = settings.field(name);
  if (found.empty()) fail("gpulab:badSeed", "gpurng: the settings have no field {}", name);
  return found[0];
}

Values gpurng(Call& call) {
  Record before;
  before.add("Type", std::string("philox")).add("Seed", double(stream.seed));
  before.add("State", double(stream.drawn));
  const bool only_asks = call.size() == 0;
  for (const char* name : {"philox", "philox4x32_10", "philox4x32-10", "threefry", "default",
                           "threefry4x64_20", "threefry4x64-20", "combRecursive", "mrg32k3a"}) {
    call.take_flag(name);
  }
  call.expect(0, 1);
  if (call.size() == 0) {
    if (!only_asks) stream = {};
  } else if (call[0].is_text("shuffle")) {
    stream = {std::random_device()()};
  } else if (const auto* saved = call[0].get<std::shared_ptr<Foreign>>()) {
    stream = {uint32_t(checked(field(**saved, "Seed"), 0x1p32, "seed")),
              int64_t(checked(field(**saved, "State"), 0x1p53, "state"))};
  } else {
    stream = {uint32_t(checked(call[0], 0x1p32, "seed"))};
  }
  return only_asks || call.results() > 0 ? Values{before} : Values{};
}

}  // namespace

bool uses_host_random_stream(std::string_view name, const Values& arguments) {
  if (name != "rand" && name != "randn" && name != "randi" && name != "randperm") return false;
  for (size_t k = 0; k < arguments.size(); ++k) {
    const bool is_device_model =
        k > 0 && arguments[k - 1].is_text("like") && arguments[k].on_device();
    if (is_device_model || arguments[k].is_text("gpuArray")) return false;
  }
  return std::ranges::any_of(arguments, &Value::on_device);
}

void add_random_functions(Table& table) {
  table.creator("rand", distribution(Op::UniformSingle, Op::UniformDouble, 1));
  table.creator("randn", distribution(Op::NormalSingle, Op::NormalDouble, std::numbers::sqrt2 / 2));
  table.creator("randi", randi);
  table.creator("randperm", randperm);
  table.global("gpurng",
               "gpurng (SEED)\ngpurng ('default')\ngpurng ('shuffle')\nS = gpurng (...)\n"
               "gpurng (S)\n\nSet, save or restore the device's stream for rand, randn, randi and "
               "randperm. S is the state before the call. The generator is Philox 2x32-10, "
               "whichever of MATLAB's generators is named.",
               gpurng);
}

}  // namespace gpulab
