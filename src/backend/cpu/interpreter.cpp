#include "backend/cpu/interpreter.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "backend/cpu/interpreter_reduce.h"
#include "backend/parallel_ranges.h"
#include "base/integers.h"

namespace gpulab::cpu {
namespace {

// About 10 microseconds of work: less is not worth handing to another thread.
constexpr int64_t kTaskCost = 200'000;

// Tiles use whole cache lines of the operands that run across the columns.
constexpr int64_t kTileWidth = 16;

void run_tiles(const Program& program, const ir::Arguments& arguments) {
  const int axis = program.transposed_axis;
  const int64_t rows = arguments.extents[0], columns = arguments.extents[axis];
  const int64_t step = std::accumulate(&arguments.extents[0], &arguments.extents[axis], int64_t(1),
                                       std::multiplies());
  const int64_t height = program.block_size / kTileWidth;
  const int64_t strips = divide_up(columns, kTileWidth), gap = step / rows;
  for_each_unit(program, arguments, arguments.lines.points() / (rows * columns) * strips,
                [&](BlockRunner& runner, int64_t first, int64_t last) {
                  for (int64_t unit = first; unit < last; ++unit) {
                    const int64_t left = unit % strips * kTileWidth, plane = unit / strips;
                    const int64_t corner =
                        plane % gap * rows + (plane / gap * columns + left) * step;
                    for (int64_t top = 0; top < rows; top += height) {
                      runner.run_tile(corner + top, std::min(height, rows - top), axis,
                                      std::min(kTileWidth, columns - left));
                    }
                  }
                });
}

void run_elementwise(const Program& program, const ir::Arguments& arguments) {
  if (program.transposed_axis > 0 && arguments.extents[0] >= kTileWidth &&
      arguments.extents[program.transposed_axis] >= kTileWidth &&
      !program.kernel.has(ir::Sink::ScatterInOrder)) {
    return run_tiles(program, arguments);
  }
  // Blocks stay within a tall column, so that loads can use their source where it lies.
  const int64_t block = program.block_size, points = arguments.lines.points();
  const int64_t column = arguments.extents[0] >= block ? arguments.extents[0] : points;
  const int64_t per_column = divide_up(column, block);
  for_each_unit(program, arguments, per_column * (points / column),
                [&](BlockRunner& runner, int64_t first, int64_t last) {
                  for (int64_t unit = first; unit < last; ++unit) {
                    const int64_t top = unit % per_column * block;
                    runner.run(unit / per_column * column + top, std::min(block, column - top));
                  }
                });
}

// Scans points [start, start + n), whose predecessors along their lines are done.
void scan_block(const Program& program, const ir::Arguments& arguments, BlockRunner& runner,
                int64_t start, int64_t n) {
  runner.run(start, n);
  const int64_t inner = arguments.lines.inner, slab = inner * arguments.lines.length;
  for (const ir::Output& output : program.kernel.outputs) {
    if (output.sink != ir::Sink::Scan) continue;
    const DType type = program.kernel.body[output.value].type;
    const size_t size = size_of(type);
    const std::byte* values = runner.values(output.value);
    std::byte* out = static_cast<std::byte*>(arguments.pointers[output.pointer]) + start * size;
    for (int64_t done = 0, at = start % slab; done < n;) {
      const int64_t count = std::min(n - done, (at < inner ? inner : slab) - at);
      if (at < inner) {
        std::memmove(out + done * size, values + done * size, count * size);
      } else {
        program.loops.scan[size_t(output.op)][size_t(type)](out + done * size, values + done * size,
                                                            inner, count);
      }
      done += count;
      at = at + count == slab ? 0 : at + count;
    }
  }
}

void run_scan(const Program& program, const ir::Arguments& arguments) {
  const Lines lines = arguments.lines;
  const int64_t block = program.block_size, slab = lines.inner * lines.length;
  if (lines.inner < 2 * block) {
    for_each_unit(
        program, arguments, lines.outer, [&](BlockRunner& runner, int64_t first, int64_t last) {
          for (int64_t start = first * slab; start < last * slab; start += block) {
            scan_block(program, arguments, runner, start, std::min(block, last * slab - start));
          }
        });
    return;
  }
  const int64_t tiles = divide_up(lines.inner, block);
  for_each_unit(program, arguments, tiles * lines.outer,
                [&](BlockRunner& runner, int64_t first, int64_t last) {
                  for (int64_t unit = first; unit < last; ++unit) {
                    const int64_t i = unit % tiles * block;
                    for (int64_t l = 0; l < lines.length; ++l) {
                      scan_block(program, arguments, runner,
                                 unit / tiles * slab + l * lines.inner + i,
                                 std::min(block, lines.inner - i));
                    }
                  }
                });
}

void run_compaction(const Program& program, const ir::Arguments& arguments) {
  const ir::Output& output = program.kernel.outputs[0];
  const DType type = program.kernel.body[output.value].type;
  const auto* counts = static_cast<const int64_t*>(arguments.pointers[output.counts]);
  auto* to = static_cast<std::byte*>(arguments.pointers[output.pointer]);
  const int64_t points = arguments.lines.length;
  for_each_unit(program, arguments, divide_up(points, ir::kCompactionRun),
                [&](BlockRunner& runner, int64_t first, int64_t last) {
                  int64_t next = first > 0 ? counts[first - 1] : 0;
                  const int64_t end = std::min(points, last * ir::kCompactionRun);
                  for (int64_t at = first * ir::kCompactionRun; at < end;
                       at += program.block_size) {
                    const int64_t n = std::min(program.block_size, end - at);
                    runner.run(at, n);
                    next += program.loops.compact[size_t(type)](to + next * size_of(type),
                                                                runner.values(output.value),
                                                                runner.values(output.where), n);
                  }
                });
}

class InterpretedKernel final : public CompiledKernel {
 public:
  explicit InterpretedKernel(const ir::Kernel& kernel)
      : program_(kernel),
        run_(kernel.reduces()                ? run_reduction
             : kernel.has(ir::Sink::Scan)    ? run_scan
             : kernel.has(ir::Sink::Compact) ? run_compaction
                                             : run_elementwise) {}

  void launch(const ir::Arguments& arguments) override { run_(program_, arguments); }

 private:
  Program program_;
  void (*run_)(const Program&, const ir::Arguments&);
};

class Interpreter final : public KernelCompiler {
 public:
  std::unique_ptr<CompiledKernel> compile(const ir::Kernel& kernel) override {
    return std::make_unique<InterpretedKernel>(kernel);
  }
};

}  // namespace

void for_each_unit(const Program& program, const ir::Arguments& arguments, int64_t units,
                   const std::function<void(BlockRunner&, int64_t, int64_t)>& work) {
  const auto run = [&](int64_t first, int64_t last) {
    BlockRunner runner(program, arguments);
    work(runner, first, last);
  };
  const int64_t tasks = arguments.lines.points() * program.cost / kTaskCost;
  if (tasks < 2 || units < 2 || program.kernel.has(ir::Sink::Accumulate) ||
      program.kernel.has(ir::Sink::ScatterInOrder)) {
    run(0, units);
  } else {
    parallel_ranges(units, divide_up(units, tasks), run);
  }
}

std::unique_ptr<KernelCompiler> make_interpreter() { return std::make_unique<Interpreter>(); }

}  // namespace gpulab::cpu
