// Reductions on the CPU. The order of combination follows from the shape alone.

#include "backend/cpu/interpreter_reduce.h"

#include <algorithm>
#include <cstring>
#include <memory>

#include "base/integers.h"

namespace gpulab::cpu {
namespace {

constexpr int64_t kShortSlab = 32;
constexpr int64_t kMinPieceBlocks = 32;
constexpr int64_t kMaxPieces = 256;

// Values, with their positions if the reduction seeks one.
struct Row {
  std::byte* values;
  int64_t* positions;
};

// One reducing output.
class Reducer {
 public:
  Reducer(const Program& program, const ir::Arguments& arguments, const ir::Output& output)
      : output_(output),
        type_(size_t(program.kernel.body[output.value].type)),
        size_(int64_t(size_of(DType(type_)))),
        seeks_(output.sink == ir::Sink::ArgReduce),
        loops_(program.loops),
        result_(static_cast<std::byte*>(arguments.pointers[output.pointer])) {}

  // Room for n values, at `memory`, which is advanced.
  static constexpr int64_t kBytesPerValue = 24;
  Row carve(std::byte*& memory, int64_t n) const {
    std::byte* start = std::exchange(memory, memory + n * kBytesPerValue);
    return {start, seeks_ ? reinterpret_cast<int64_t*>(start + n * 16) : nullptr};
  }
  Row input(BlockRunner& runner) const {
    const auto data = [&](ir::Id id) { return const_cast<std::byte*>(runner.values(id)); };
    return {data(output_.value),
            seeks_ ? reinterpret_cast<int64_t*>(data(output_.where)) : nullptr};
  }
  Row skip(Row row, int64_t n) const {
    return {row.values + n * size_, seeks_ ? row.positions + n : nullptr};
  }

  void copy(Row to, Row from, int64_t n, int64_t from_stride = 1) const {
    loops_.copy[type_](to.values, {1, 0}, from.values, {from_stride, 0}, n, 1);
    if (seeks_) copy_positions(reinterpret_cast<std::byte*>(to.positions), 1, from, from_stride, n);
  }
  void fold(Row totals, Row from, int64_t n) const {
    if (seeks_) {
      loops_.arg_fold[output_.op == Op::Maximum][type_](totals.values, totals.positions,
                                                        from.values, from.positions, n);
    } else {
      loops_.fold[size_t(output_.op)][type_](totals.values, from.values, n);
    }
  }
  // Folds `rows` rows of `width` values into the first, pairwise.
  void fold_rows(Row table, int64_t width, int64_t rows) const {
    for (; rows > 1; rows -= rows / 2)
      fold(table, skip(table, (rows - rows / 2) * width), rows / 2 * width);
  }
  void fold_rows_in_order(Row table, int64_t width, int64_t rows) const {
    for (int64_t row = 1; row < rows; ++row) fold(table, skip(table, row * width), width);
  }
  // Finishes `count` contiguous lines at once, if that is possible.
  bool finish_lines(int64_t first, int64_t count, Row from, int64_t length) const {
    if (seeks_ || length < kTotalLanes) return false;
    for (int64_t k = 0; k < count; ++k) {
      loops_.total[size_t(output_.op)][type_](result_ + (first + k) * size_,
                                              skip(from, k * length).values, length);
    }
    add_zero(result_ + first * size_, count);
    return true;
  }
  void finish(int64_t line, Row totals, int64_t n, int64_t stride = 1) const {
    if (seeks_) {
      copy_positions(result_ + line * 8, stride, totals, 1, n);
    } else {
      add_zero(totals.values, n);
      loops_.copy[type_](result_ + line * size_, {stride, 0}, totals.values, {1, 0}, n, 1);
    }
  }

 private:
  // A sum starts from 0, so it is never -0.
  void add_zero(std::byte* totals, int64_t n) const {
    static constexpr Element kZeros[kChunk] = {};
    for (int64_t done = 0; output_.op == Op::Add && done < n; done += kChunk) {
      loops_.fold[size_t(Op::Add)][type_](totals + done * size_,
                                          reinterpret_cast<const std::byte*>(kZeros),
                                          std::min(kChunk, n - done));
    }
  }
  void copy_positions(std::byte* to, int64_t to_stride, Row from, int64_t from_stride,
                      int64_t n) const {
    loops_.copy[size_t(DType::I64)](
        to, {to_stride, 0}, reinterpret_cast<std::byte*>(from.positions), {from_stride, 0}, n, 1);
  }

  const ir::Output& output_;
  size_t type_;
  int64_t size_;
  bool seeks_;
  const Loops& loops_;
  std::byte* result_;
};

using Reducers = std::vector<Reducer>;

std::byte* thread_memory(size_t rows) {
  thread_local std::vector<std::byte> memory;
  memory.resize(std::max(memory.size(), rows * kFoldBlock * Reducer::kBytesPerValue + 64));
  return memory.data() + (-reinterpret_cast<uintptr_t>(memory.data()) & 63);
}

// A block holds one or more whole inner x length slabs.
void reduce_slabs(const Program& program, const ir::Arguments& arguments,
                  const Reducers& reducers) {
  const auto [inner, length, outer] = arguments.lines;
  const int64_t slab = inner * length, per_block = kFoldBlock / slab;
  for_each_unit(
      program, arguments, divide_up(outer, per_block),
      [&, inner = inner, length = length, outer = outer](BlockRunner& runner, int64_t first,
                                                         int64_t last) {
        for (int64_t o = first * per_block; o < std::min(outer, last * per_block); o += per_block) {
          const int64_t count = std::min(per_block, outer - o);
          runner.run(o * slab, count * slab);
          for (const Reducer& reducer : reducers) {
            std::byte* memory = thread_memory(2);
            const Row totals = reducer.carve(memory, kFoldBlock),
                      next = reducer.carve(memory, kFoldBlock);
            const Row input = reducer.input(runner);
            if (inner == 1 && reducer.finish_lines(o, count, input, length)) continue;
            if (slab > kShortSlab) {
              reducer.copy(totals, input, count * slab);
              for (int64_t k = 0; k < count; ++k) {
                const Row table = reducer.skip(totals, k * slab);
                arguments.lines.is_short() ? reducer.fold_rows_in_order(table, inner, length)
                                           : reducer.fold_rows(table, inner, length);
                reducer.finish((o + k) * inner, table, inner);
              }
              continue;
            }
            // Too short to vectorise within a slab, so go across them.
            for (int64_t i = 0; i < inner; ++i) {
              reducer.copy(totals, reducer.skip(input, i), count, slab);
              for (int64_t l = 1; l < length; ++l) {
                reducer.copy(next, reducer.skip(input, i + l * inner), count, slab);
                reducer.fold(totals, next, count);
              }
              reducer.finish(o * inner + i, totals, count, inner);
            }
          }
        }
      });
}

// A slab takes several blocks. It is cut into tiles of inner and pieces of length.
void reduce_tiles(const Program& program, const ir::Arguments& arguments,
                  const Reducers& reducers) {
  const Lines lines = arguments.lines;
  const int64_t tiles = divide_up(lines.inner, kFoldBlock);
  const int64_t block_rows = lines.is_short() ? 1 : std::max<int64_t>(1, kFoldBlock / lines.inner);
  const int64_t blocks = divide_up(lines.length, block_rows) * tiles * lines.outer;
  const int64_t piece_rows = block_rows * std::max(kMinPieceBlocks, blocks / kMaxPieces);
  const int64_t pieces = divide_up(lines.length, piece_rows);

  std::unique_ptr<std::byte[]> partial_memory;
  std::vector<Row> partials;
  if (pieces > 1) {
    const int64_t n = pieces * lines.count();
    partial_memory =
        std::make_unique_for_overwrite<std::byte[]>(reducers.size() * n * Reducer::kBytesPerValue);
    std::byte* memory = partial_memory.get();
    for (const Reducer& reducer : reducers) partials.push_back(reducer.carve(memory, n));
  }

  const auto reduce_unit = [&](BlockRunner& runner, int64_t unit) {
    const int64_t i = unit % tiles * kFoldBlock, piece = unit / tiles % pieces,
                  o = unit / tiles / pieces;
    const int64_t width = std::min(kFoldBlock, lines.inner - i);
    const int64_t begin = piece * piece_rows, end = std::min(lines.length, begin + piece_rows);
    std::byte* const totals_memory = thread_memory(reducers.size());
    for (int64_t l = begin; l < end; l += block_rows) {
      const int64_t n = width * std::min(block_rows, end - l);
      runner.run(i + lines.inner * (l + lines.length * o), n);
      std::byte* memory = totals_memory;
      for (const Reducer& reducer : reducers) {
        const Row totals = reducer.carve(memory, kFoldBlock);
        l == begin ? reducer.copy(totals, reducer.input(runner), n)
                   : reducer.fold(totals, reducer.input(runner), n);
      }
    }
    std::byte* memory = totals_memory;
    for (size_t k = 0; k < reducers.size(); ++k) {
      const Reducer& reducer = reducers[k];
      const Row totals = reducer.carve(memory, kFoldBlock);
      const int64_t line = i + lines.inner * o;
      reducer.fold_rows(totals, width, std::min(block_rows, end - begin));
      pieces == 1
          ? reducer.finish(line, totals, width)
          : reducer.copy(reducer.skip(partials[k], piece * lines.count() + line), totals, width);
    }
  };
  for_each_unit(program, arguments, tiles * pieces * lines.outer,
                [&](BlockRunner& runner, int64_t first, int64_t last) {
                  for (int64_t unit = first; unit < last; ++unit) reduce_unit(runner, unit);
                });

  for (size_t k = 0; k < partials.size(); ++k) {
    reducers[k].fold_rows(partials[k], lines.count(), pieces);
    reducers[k].finish(0, partials[k], lines.count());
  }
}

}  // namespace

void run_reduction(const Program& program, const ir::Arguments& arguments) {
  Reducers reducers;
  for (const ir::Output& output : program.kernel.outputs) {
    if (output.sink == ir::Sink::Reduce || output.sink == ir::Sink::ArgReduce) {
      reducers.emplace_back(program, arguments, output);
    }
  }
  if (arguments.lines.inner * arguments.lines.length <= kFoldBlock) {
    reduce_slabs(program, arguments, reducers);
  } else {
    reduce_tiles(program, arguments, reducers);
  }
}

}  // namespace gpulab::cpu
