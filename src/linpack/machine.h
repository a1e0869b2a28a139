#pragma once

#include <memory>
#include <string>
#include <vector>

#include "dense/solver.h"
#include "linpack/world.h"

namespace gpulab::linpack {

// This rank's device: the GPUs of a host are dealt to its ranks in turn, unless GPULAB_DEVICE
// names one.
std::shared_ptr<Device> open_device(const World& world);

// The devices of all ranks, and the problems that suit them. The same on every rank.
class Machine {
 public:
  // Called by all ranks.
  Machine(World& world, Device& device);

  // Such as "NVIDIA H100 80GB HBM3 (cuda:0)", by rank.
  const std::vector<std::string>& devices() const { return devices_; }
  const std::vector<std::string>& hosts() const { return hosts_; }
  bool has_gpu() const { return first_.is_gpu; }

  int64_t default_n(GridShape grid, int64_t nb, Precision precision) const;
  int64_t default_nb(GridShape grid, int64_t n, Precision precision) const;
  // Of the problems on this grid; an `nb` of 0 stands for each one's default.
  int64_t largest_n(GridShape grid, int64_t nb, Precision precision) const;

 private:
  std::vector<std::string> devices_;
  std::vector<std::string> hosts_;
  std::vector<double> shares_;  // of memory, in bytes
  double default_memory_fraction_ = 1;
  DeviceInfo first_;  // whether rank 0 has a GPU, and its processors
};

}  // namespace gpulab::linpack
