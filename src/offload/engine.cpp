// The module that the preloaded library loads for its first large call.

#include <charconv>
#include <cstdlib>
#include <mutex>

#include "backend/routine_table.h"
#include "backend/select.h"
#include "base/error.h"
#include "offload/cost_model.h"
#include "offload/engine_entry.h"
#include "offload/factorizations.h"

namespace gpulab::offload {
namespace {

int64_t read_count(const char* name, int64_t otherwise) {
  const char* text = std::getenv(name);
  if (!text || !*text) return otherwise;
  int64_t value = -1;
  const char* end = text + std::strlen(text);
  if (std::from_chars(text, end, value).ptr != end || value < 0) {
    fail("gpulab:badInput", "{} is '{}'; it must be a whole number", name, text);
  }
  return value;
}

Limits read_limits() {
  const int64_t memory = read_count(kMemoryVariable, 0);
  return {read_count(kTileVariable, 0), memory > 0 ? memory : SIZE_MAX};
}

// The MPI ranks of one machine take its GPUs in turn.
int64_t local_rank() {
  return read_count("OMPI_COMM_WORLD_LOCAL_RANK",
                    read_count("MPI_LOCALRANKID", read_count("SLURM_LOCALID", 0)));
}

std::shared_ptr<Device> open_device(const EngineContext& context, std::shared_ptr<HostBlas> blas) {
  const DeviceRequest request = requested_device();
  if (request.kind == DeviceRequest::Kind::Cpu) {
    if (context.always) return open_cpu_device(std::move(blas));
    fail("gpulab:noGpu", "GPULAB_DEVICE=cpu keeps the GPU out of use");
  }
  if (request.index < 0 && local_rank() > 0 && gpu_count() > 1) {
    return open_cuda_device(static_cast<int>(local_rank() % gpu_count()));
  }
  std::shared_ptr<Device> device = open_default_device();
  if (!device->info().is_gpu) fail("gpulab:noGpu", "this machine has no NVIDIA GPU");
  return device;
}

class Engine {
 public:
  explicit Engine(const EngineContext& context)
      : context_(context),
        host_blas_(std::make_shared<HostBlas>([context](const std::string& symbol) {
          return context.find_host_routine(symbol.c_str(), context.caller);
        })),
        host_(open_cpu_device(host_blas_)),
        device_(open_device(context, host_blas_)),
        level3_(*device_, host_->queue().blas(), read_limits()),
        factorizations_(*device_, level3_, *host_blas_) {
    if (!context.always) model_ = CostModel::measure(*host_, *device_, level3_.pipeline());
    host_->trim();
    const DeviceInfo& info = device_->info();
    if (context.log) context.log->device.set(info.is_gpu ? info.name.c_str() : "the CPU back end");
  }

  EngineResult offer(const Call& call) {
    if (failed_) return {Outcome::DeviceFailed, false};
    double seconds = 0;
    if (!context_.always) {
      seconds = model_.device_seconds(call);
      const double saving = model_.host_seconds(call) - seconds;
      if (saving <= 0) return {Outcome::HostFaster, false};
      if (saving <= queued_seconds_) return {Outcome::Busy, false};
    }
    queued_seconds_ += seconds;
    const Outcome outcome = run(call);
    queued_seconds_ -= seconds;
    return {outcome, true};
  }

 private:
  Outcome run(const Call& call) {
    std::lock_guard lock(mutex_);
    try {
      call.is_lapack() ? factorizations_.run(call) : level3_.run(call);
    } catch (const std::exception& error) {
      // BLAS has no way to return an error, and the program must not go on with this matrix.
      fmt::print(stderr, "gpulab offload: {}{} failed with its result half written: {}\n",
                 blas_letter(call.type()), kRoutineNames[static_cast<int>(call.routine)],
                 error.what());
      std::abort();
    }
    const Outcome outcome = level3_.take_outcome();
    level3_.attempt([&] { level3_.workspace().shrink(); });
    if (!level3_.failure().empty() && !failed_.exchange(true)) {
      context_.report_problem(
          ("the GPU failed, and the CPU took over: " + level3_.failure()).c_str());
    }
    const bool indefinite = call.routine == Routine::Potrf && *call.info > 0;
    return outcome == Outcome::Device && indefinite ? Outcome::NotDefinite : outcome;
  }

  const EngineContext context_;
  std::shared_ptr<HostBlas> host_blas_;
  std::shared_ptr<Device> host_;
  std::shared_ptr<Device> device_;
  Level3 level3_;
  Factorizations factorizations_;
  CostModel model_;
  std::mutex mutex_;
  std::atomic<double> queued_seconds_ = 0;
  std::atomic<bool> failed_ = false;
};

// Never destroyed: the program's threads and exit handlers may call BLAS to the very end.
Engine* engine = nullptr;

}  // namespace

extern "C" __attribute__((visibility("default"))) RunCall
gpulab_offload_start(const EngineContext& context) {
  try {
    engine = new Engine(context);
    return [](const Call& call) { return engine->offer(call); };
  } catch (const std::exception& error) {
    context.report_problem(error.what());
    return nullptr;
  }
}

}  // namespace gpulab::offload
