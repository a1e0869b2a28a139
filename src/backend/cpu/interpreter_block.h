#pragma once

// Evaluates a kernel's body over one block of consecutive points at a time.

#include <vector>

#include "backend/cpu/loops.h"
#include "kernel/ir.h"

namespace gpulab::cpu {

// A kernel with its loops chosen and its values assigned to scratch memory.
struct Program {
  struct Step {
    ir::Instruction instruction;
    ir::Id id;
    Loops::Map loop = nullptr;
    size_t scratch = 0;      // byte offset of the result
    bool read_late = false;  // by an output, after another output has been written
    size_t partner = 0;      // the step at the other end of a Loop or a Repeat
  };

  explicit Program(const ir::Kernel& kernel);

  ir::Kernel kernel;
  const Loops& loops;
  std::vector<Step> uniform_steps;  // the same at every point
  std::vector<Step> steps;
  int transposed_axis;
  int64_t block_size;
  size_t scratch_bytes = 0;
  int64_t cost = 0;        // of one point, roughly in instructions
  int direct_output = -1;  // a store that the last step may write by itself
};

inline constexpr int64_t kFoldBlock = 1024;

// One thread's state. Only one may be alive on a thread at a time.
class BlockRunner {
 public:
  BlockRunner(const Program& program, const ir::Arguments& arguments);

  // Evaluates points [start, start + n), n <= block_size, and does their stores and scatters.
  void run(int64_t start, int64_t n);

  // The same for `height` points down axis 0, at each of `width` steps along `axis`.
  void run_tile(int64_t start, int64_t height, int axis, int64_t width);

  // A value at every point of the last block.
  const std::byte* values(ir::Id id);

 private:
  // `height` points down axis 0, times `width` steps along the axis `across_`.
  struct Patch {
    int64_t height, width;
    size_t corner;  // where its coordinates start in corners_
  };
  struct Workspace;

  bool is_overwritten(const ir::Instruction& load) const;
  void find_patches(int64_t start, int64_t n);
  void run_patches();
  void run_step(const Program::Step& step, std::byte* out);
  // The step to run after step k, which is a Loop or a Repeat.
  size_t follow(size_t k) const;
  void emit(const ir::Output& output);
  // The offset of the whole block in `layout`, if it is contiguous and inside `box`.
  bool is_contiguous(ir::Id layout, ir::Id box, int64_t& offset) const;
  template <class Inside, class Outside>
  void walk(ir::Id layout, ir::Id box, Inside inside, Outside outside) const;

  const Program& program_;
  const ir::Arguments& arguments_;
  const int rank_;
  Workspace& workspace_;
  int64_t n_ = 0;
  int across_ = 1;
};

}  // namespace gpulab::cpu
