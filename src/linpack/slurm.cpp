#include "linpack/slurm.h"

#include <cstdlib>

namespace gpulab::linpack {
namespace {

int read_integer(const char* variable, int default_value) {
  const char* text = std::getenv(variable);
  return text ? std::atoi(text) : default_value;
}

}  // namespace

SlurmTasks read_slurm_tasks() {
  // An MPI launcher has set the number of ranks, whatever the size of the allocation.
  if (std::getenv("OMPI_COMM_WORLD_SIZE") || std::getenv("PMI_SIZE")) return {};
  const int task_count = read_integer("SLURM_STEP_NUM_TASKS", read_integer("SLURM_NTASKS", 1));
  // A batch script is task 0 outside any step, and `srun --pty` gives only task 0 a shell.
  const bool is_step = std::getenv("SLURM_STEP_NUM_TASKS") && !std::getenv("SLURM_PTY_PORT");
  return {is_step || read_integer("SLURM_PROCID", 0) > 0 ? task_count : 1, task_count};
}

}  // namespace gpulab::linpack
