// Fails a program at each of its allocations, compilations and launches in turn, and interrupts it
// before each task. The engine runs on a device that wraps the CPU's.

#include <gtest/gtest.h>

#include <atomic>
#include <climits>
#include <cstdlib>
#include <cstring>

#include "array/random_program.h"
#include "backend/cpu/cpu_dense.h"
#include "backend/cpu/cpu_device.h"
#include "backend/cpu/interpreter.h"
#include "backend/dense_routines.h"
#include "backend/select.h"
#include "fusion/runtime.h"

namespace gpulab {
namespace {

enum class Site { Allocation, Compilation, Launch, Interrupt };

// Like Octave's, it is not an Error.
struct Interrupt {};

// Passes at the site are numbered from 1. Those from `first` on fail until the failure is handled,
// or if it is `brief`, only that one.
struct Injection {
  Site site = {};
  int first = 0;
  bool brief = false;
};
Injection injection;
std::atomic<int> passes = 0;

void pass(Site site) {
  if (site != injection.site || injection.first == 0) return;
  const int number = ++passes;
  if (number < injection.first || (injection.brief && number > injection.first)) return;
  if (site == Site::Allocation) throw OutOfMemory("injected");
  if (site == Site::Interrupt) throw Interrupt();
  throw Error("test:injected", "injected");
}

// It has no pool and spoils what it hands out and takes back, so stale memory gives wrong values.
class FailingDevice final : public Device {
 public:
  CpuDevice& cpu() { return static_cast<CpuDevice&>(*cpu_); }
  size_t held_bytes() const { return held_bytes_; }

  const DeviceInfo& info() const override { return cpu_->info(); }
  Queue& queue() override { return cpu_->queue(); }
  std::unique_ptr<Queue> make_queue(Priority priority) override {
    return cpu_->make_queue(priority);
  }
  std::unique_ptr<Event> make_event() override { return cpu_->make_event(); }
  size_t available_memory() override { return info().total_memory; }
  void trim() override {}

  void* allocate(size_t bytes) override {
    pass(Site::Allocation);
    held_bytes_ += bytes;
    return std::memset(::operator new(bytes + kReadablePadding, kAlignment), 0xff, bytes);
  }
  void release(void* block, size_t bytes) noexcept override {
    held_bytes_ -= bytes;
    ::operator delete(std::memset(block, 0xff, bytes), kAlignment);
  }
  std::shared_ptr<void> allocate_shared(size_t bytes) override {
    pass(Site::Allocation);
    return cpu_->allocate_shared(bytes);
  }

 private:
  static constexpr std::align_val_t kAlignment{64};

  std::shared_ptr<Device> cpu_ = open_cpu_device();
  std::atomic<size_t> held_bytes_ = 0;
};

class FailingKernel final : public CompiledKernel {
 public:
  explicit FailingKernel(const ir::Kernel& kernel)
      : inner_(cpu::make_interpreter()->compile(kernel)) {}
  void launch(const ir::Arguments& arguments) override {
    pass(Site::Launch);
    inner_->launch(arguments);
  }

 private:
  std::unique_ptr<CompiledKernel> inner_;
};

class FailingCompiler final : public KernelCompiler {
 public:
  std::unique_ptr<CompiledKernel> compile(const ir::Kernel& kernel) override {
    pass(Site::Compilation);
    return std::make_unique<FailingKernel>(kernel);
  }
};

}  // namespace

// The linker takes these in place of the back end's own.
std::unique_ptr<KernelCompiler> make_kernel_compiler(Device&) {
  return std::make_unique<FailingCompiler>();
}
std::unique_ptr<MatrixKernels> make_matrix_kernels(Device&, Queue&) {
  return make_cpu_matrix_kernels();
}
std::unique_ptr<Lapack> make_lapack(Device& device, Queue&) {
  return make_cpu_lapack(static_cast<FailingDevice&>(device).cpu());
}

namespace testing {
namespace {

class Failure : public ::testing::TestWithParam<std::tuple<Site, unsigned>> {
 protected:
  Failure() {
    fusion::settings().poll_interrupt = [] { pass(Site::Interrupt); };
    injection = {};
    Variables variables = start();
    for (const Statement& statement : program_) {
      before_.push_back(contents(variables));
      execute(statement, variables);
    }
    before_.push_back(contents(variables));
  }

  // Runs the program. A statement that fails is run again, once the variables have been checked.
  void run(const Injection& planned) {
    Variables variables = start();
    injection = planned;
    passes = 0;
    const auto attempt = [&](size_t k, const auto& work) {
      if (succeeds(work)) return;
      ++failures_;
      injection = {};
      // Looking runs all that is pending, so half the runs go straight on.
      if (planned.first % 2 == planned.brief) {
        EXPECT_TRUE(contents(variables) == before_[k]) << "after failing in statement " << k;
      }
      work();
    };
    for (size_t k = 0; k < program_.size(); ++k)
      attempt(k, [&] { execute(program_[k], variables); });
    attempt(program_.size(), [&] { EXPECT_TRUE(contents(variables) == before_.back()); });
    injection = {};
    variables.clear();
    EXPECT_EQ(fusion::runtime().held_bytes(), 0);
    fusion::reset_runtime();
    EXPECT_EQ(device_->held_bytes(), 0);
  }

  const Site site_ = std::get<Site>(GetParam());
  const unsigned seed_ = std::get<unsigned>(GetParam());
  int failures_ = 0;

 private:
  template <class Work>
  static bool succeeds(const Work& work) {
    try {
      work();
      return true;
    } catch (const Interrupt&) {
    } catch (const Error& error) {
      EXPECT_STREQ(error.what(), "injected");
    }
    return false;
  }

  // The arrays are just large enough for results to take over their inputs' memory.
  Variables start() {
    fusion::reset_runtime(device_);
    return random_variables(seed_, DType::F64, {33, 125});
  }

  std::shared_ptr<FailingDevice> device_ = std::make_shared<FailingDevice>();
  std::vector<Statement> program_ = random_program(seed_, 4);
  std::vector<Contents> before_;  // each statement, and the end
};

TEST_P(Failure, LeavesArraysIntactAndLeaksNothing) {
  run({site_, INT_MAX});
  const int count = passes;
  ASSERT_GT(count, 20);
  for (int first = 1; first <= count && !HasFailure(); ++first) {
    SCOPED_TRACE(fmt::format("pass {} of {}", first, count));
    for (const bool brief : {false, true}) run({site_, first, brief});
  }
  // The engine recovers by itself from some lack of memory.
  EXPECT_GE(failures_, site_ == Site::Allocation ? count : 2 * count);
  fmt::print("{} places, {} failures seen by the program\n", count, failures_);
}

std::string case_name(const ::testing::TestParamInfo<Failure::ParamType>& info) {
  constexpr const char* kSites[] = {"Allocation", "Compilation", "Launch", "Interrupt"};
  return fmt::format("{}{}", kSites[size_t(std::get<Site>(info.param))],
                     std::get<unsigned>(info.param));
}

INSTANTIATE_TEST_SUITE_P(AtEach, Failure,
                         ::testing::Combine(::testing::Values(Site::Allocation, Site::Compilation,
                                                              Site::Launch, Site::Interrupt),
                                            ::testing::Values(1U, 2U)),
                         case_name);

}  // namespace
}  // namespace testing
}  // namespace gpulab
