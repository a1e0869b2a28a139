#pragma once

namespace gpulab::linpack {

// Slurm's view of a process that MPI has connected to no other.
struct SlurmTasks {
  int started_count = 1;    // the copies of this command that srun started
  int allocated_count = 1;  // the tasks that a batch script or an interactive shell could start
};

SlurmTasks read_slurm_tasks();

}  // namespace gpulab::linpack
