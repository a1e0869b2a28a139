#include "array/random_program.h"

#include <algorithm>
#include <random>

#include "array/indexing.h"
#include "array/products.h"
#include "array/reductions.h"
#include "array/solving.h"
#include "array/transforms.h"

namespace gpulab::testing {
namespace {

constexpr int kVariables = 4;

struct Operands {
  const Array &old, &a, &b;
  int64_t i, j, m, n;
};
using In = const Operands&;

Array small(const Array& a) { return mod(a, 16); }
Array whole(const Array& a) { return rounded(Op::Round, real(a)); }
Subscript all() { return Subscript::colon(); }
Subscript run(int64_t first, int64_t count, int64_t step = 1) {
  return Subscript::range(first, count, step);
}
Subscript by(const Array& values) { return Subscript::from_device(values, 0, 1); }
Subscript at(const Array& places) { return by((places + 1).with_index_bound(16)); }

Array shifted(In o) {
  const int64_t shifts[] = {o.i, -o.j};
  return circshift(flip(o.a, 0), shifts);
}

Array stencil_update(In o) {
  const auto part = [&](const Array& a, int64_t top, int64_t left) {
    return index(a, {run(top, o.m - 2), run(left, o.n - 2)});
  };
  return assign(o.old, {run(1, o.m - 2), run(1, o.n - 2)},
                small(part(o.old, 0, 1) + part(o.a, 2, 1) + part(o.old, 1, 2)));
}

Array masked_update(In o) {
  const Array mask = o.a > double(o.i);
  return assign(o.old, {by(mask)}, small(index(o.b, {by(mask)}) + 1));
}

Array rejoined(In o) {
  const Array pieces[] = {slice(o.a, 1, 0, o.j + 1), erase(o.b, {all(), run(0, o.j + 1)})};
  return concatenate(1, pieces);
}

Array with_number_read(In o) {
  return small(o.old + index(o.a, {run(o.i, 1), run(o.j, 1)}).number());
}

Array solved(In o) {
  const Array rows = coordinates({o.m, o.m}, 0), diagonal = 64 * (rows == transpose(rows));
  const Array matrix =
      assign(diagonal, {run(0, 4), run(1, 4)},
             index(diagonal, {run(0, 4), run(1, 4)}) + index(o.b, {run(0, 4), run(0, 4)}) / 16);
  return abs(whole(mldivide(matrix, mtimes(matrix, o.a))));
}

constexpr Array (*kKinds[])(In) = {
    [](In o) { return small(o.a + 3 * o.b + o.old); },
    [](In o) { return floor(o.a * o.b / 32) + (o.old > double(o.i)); },
    [](In o) { return whole(sqrt(o.a * o.a)); },
    [](In o) { return small(cast(cast(o.a, DType::U8) * 40 - o.b, o.a.type())); },
    [](In o) { return reshape(transpose(o.a), o.a.shape()); },
    [](In o) { return small(o.a + index(o.b, {run(o.i, 1), all()}) + slice(o.old, 1, o.j, 1)); },
    [](In o) { return small(o.a + reduce(Op::Add, o.b, 0) + reduce(Op::Maximum, o.old, 1)); },
    [](In o) { return small(o.a + reduce_all(Op::Add, index(o.b, {by(o.old > 7)}))); },
    [](In o) { return small(scan(Op::Add, o.a, o.i % 2)); },
    [](In o) { return small(o.b + floating(find_extreme(Op::Minimum, o.a, o.i % 2).position)); },
    [](In o) { return assign(o.old, {run(o.i, 1), all()}, slice(o.a, 0, o.j, 1)); },
    [](In o) { return assign(o.old, {all(), run(o.j, 1)}, flip(slice(o.old, 1, o.j, 1), 0)); },
    [](In o) { return assign(o.old, {run(0, o.m / 2, 2), all()}, slice(o.old, 0, 1, o.m / 2)); },
    [](In o) { return assign(o.old, {at(slice(o.a, 1, o.i, 1))}, slice(o.b, 1, o.j, 1)); },
    [](In o) { return small(o.old + index(o.a, {by(o.b + 1)})); },
    [](In o) {
      return small(convolve(o.a, index(o.b, {run(0, 3), run(0, 2)}), ConvolutionPart::Same));
    },
    [](In o) { return small(o.old + mtimes(o.a, transpose(slice(o.b, 0, o.i, 1)))); },
    [](In o) { return small(o.b + sort(o.a, o.i % 2).values); },
    [](In o) { return abs(whole(fft(fft(o.a, 0, 2, false), 0, 2, true))); },
    shifted,
    stencil_update,
    masked_update,
    rejoined,
    // These two wait for the device.
    with_number_read,
    solved,
};

}  // namespace

Variables random_variables(unsigned seed, DType type, const Shape& shape) {
  std::mt19937 random(seed);
  std::vector<double> values(shape.count());
  Variables variables;
  for (int k = 0; k < kVariables; ++k) {
    for (double& value : values) value = double(random() % 16);
    variables.push_back(cast(Array::upload(DType::F64, shape, values.data()), type));
  }
  return variables;
}

std::vector<Statement> random_program(unsigned seed, int rounds) {
  std::mt19937 random(seed);
  const auto any = [&] { return int(random() % kVariables); };
  std::vector<Statement> program;
  for (int k = 0; k < rounds * std::ssize(kKinds); ++k)
    program.push_back({int(k % std::ssize(kKinds)), any(), any(), any(), any(), any()});
  std::ranges::shuffle(program, random);
  // With the waits at the end, the tape fills up and is cut.
  const auto never_waits = [](const Statement& s) { return s.kind < std::ssize(kKinds) - 2; };
  if (seed % 2 == 0) std::ranges::stable_partition(program, never_waits);
  return program;
}

void execute(const Statement& s, Variables& v) {
  const Shape shape = v[0].shape();
  v[s.target] =
      kKinds[s.kind]({v[s.target], v[s.left], v[s.right], s.row, s.column, shape[0], shape[1]});
}

Contents contents(const Variables& variables) {
  Contents all;
  for (const Array& variable : variables)
    cast(variable, DType::F64).download(all.emplace_back(variable.count()).data());
  return all;
}

}  // namespace gpulab::testing
