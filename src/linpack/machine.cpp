#include "linpack/machine.h"

#include <fmt/core.h>
#include <tbb/global_control.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <thread>

#include "backend/gpu_policy.h"
#include "backend/select.h"
#include "linpack/solve.h"

namespace gpulab::linpack {
namespace {

// Left for what the libraries allocate: kernels, workspaces and message buffers.
constexpr double kGpuReserve = 1 << 30;
constexpr double kCpuReserve = 1 << 27;

std::string host_name() {
  char name[256] = {};
  gethostname(name, sizeof name - 1);
  return name;
}

GpuTraits get_gpu_traits(const Device& device) {
  if (!device.info().is_gpu) return {};
  using Getter = const GpuTraits* (*)(const Device*);
  return *reinterpret_cast<Getter>(cuda_plugin_symbol("gpulab_cuda_get_traits"))(&device);
}

}  // namespace

std::shared_ptr<Device> open_device(const World& world) {
  if (world.local_size() == 1) return open_default_device();
  const DeviceRequest request = requested_device();
  const int gpus = request.kind == DeviceRequest::Kind::Cpu || request.index >= 0 ? 0 : gpu_count();
  if (gpus > 0) return open_cuda_device(world.local_rank() % gpus);
  // OpenBLAS, which is not loaded yet, and TBB would each start a thread a core in every rank.
  const int share = static_cast<int>(std::thread::hardware_concurrency()) / world.local_size();
  setenv("OMP_NUM_THREADS", std::to_string(std::max(share, 1)).c_str(), 0);
  static const tbb::global_control limit(tbb::global_control::max_allowed_parallelism,
                                         std::max(std::atoi(std::getenv("OMP_NUM_THREADS")), 1));
  return open_default_device();
}

Machine::Machine(World& world, Device& device) {
  const DeviceInfo& info = device.info();
  const std::string place = info.is_gpu ? fmt::format("cuda:{}", info.index) : "cpu";
  devices_ = world.all_gather(fmt::format("{} ({})", info.name, place));
  hosts_ = world.all_gather(host_name());
  first_.is_gpu = world.all_gather(place).front() != "cpu";
  first_.processors = std::stoi(world.all_gather(std::to_string(info.processors)).front());
  const double fraction = get_benchmark_memory_fraction(get_gpu_traits(device));
  default_memory_fraction_ =
      std::stod(std::ranges::min(world.all_gather(std::to_string(fraction))));

  // Schedulers show each rank its own card as number 0.
  const char* visible = info.is_gpu ? std::getenv("CUDA_VISIBLE_DEVICES") : nullptr;
  const std::string identity = fmt::format("{} {} {}", host_name(), visible ? visible : "", place);
  const auto sharers = std::ranges::count(world.all_gather(identity), identity);
  const double share =
      static_cast<double>(device.available_memory()) / static_cast<double>(sharers) -
      (info.is_gpu ? kGpuReserve : kCpuReserve);
  for (const std::string& text : world.all_gather(std::to_string(share))) {
    shares_.push_back(std::stod(text));
  }
}

int64_t Machine::default_nb(GridShape grid, int64_t n, Precision precision) const {
  return dense::best_width(first_, n / std::max(grid.p, grid.q), precision == Precision::Mixed);
}

int64_t Machine::largest_n(GridShape grid, int64_t nb, Precision precision) const {
  const auto ranks = std::min(grid.ranks(), std::ssize(shares_));
  const double share = *std::min_element(shares_.begin(), shares_.begin() + ranks);
  int64_t fits = 0;
  for (int64_t step = int64_t{1} << 30; step > 0; step /= 2) {
    const int64_t n = fits + step;
    const int64_t block = nb > 0 ? nb : default_nb(grid, n, precision);
    if (bytes_needed({n, block, grid}, precision) <= share) fits = n;
  }
  return fits;
}

int64_t Machine::default_n(GridShape grid, int64_t nb, Precision precision) const {
  auto n = static_cast<int64_t>(static_cast<double>(largest_n(grid, nb, precision)) *
                                std::sqrt(default_memory_fraction_));
  if (!has_gpu()) {
    // Filling a CPU's memory would take hours; this takes seconds, and gets close to the same rate.
    const double threads = std::max<double>(first_.processors, static_cast<double>(grid.ranks()));
    n = std::min(n * 7 / 10, static_cast<int64_t>(6500 * std::cbrt(threads)));
  }
  constexpr int64_t kRound = 1024;
  return n < kRound ? n : n / kRound * kRound;
}

}  // namespace gpulab::linpack
