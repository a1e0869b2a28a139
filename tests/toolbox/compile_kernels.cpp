// compile_kernels ARCHITECTURE|all|spread [--every-operation] FILE...
// Compiles dumped kernels with NVRTC, which needs no GPU, and prints how long each took.
// A kernel whose values do not stay in registers fails.
// `all` compiles each for every architecture that NVRTC supports, and `spread` for one, in turn.

#include <atomic>
#include <chrono>
#include <fstream>
#include <iterator>
#include <span>

#include "backend/cuda/codegen.h"
#include "backend/cuda/jit.h"
#include "backend/parallel_ranges.h"
#include "base/error.h"

namespace gpulab {
namespace {

// Stores every operation and conversion of one type's values.
ir::Kernel every_operation_on(DType type) {
  ir::Kernel kernel = {{0, 1, 0}, false, false, {ir::kUnit}, {}, {}, {}};
  const auto emit = [&](ir::Instruction instruction) {
    kernel.body.push_back(instruction);
    return ir::Id(kernel.body.size() - 1);
  };
  const auto store = [&](ir::Instruction instruction) {
    kernel.outputs.push_back(
        {ir::Sink::Store, {}, emit(instruction), ir::Id(kernel.outputs.size()), 0});
  };
  for (ir::Id each = 0; each < kDTypeCount; ++each)
    emit({ir::Code::Load, {}, DType(each), 0, each, 0});
  for (int to = 0; to < kDTypeCount; ++to) store({ir::Code::Cast, {}, DType(to), 0, ir::Id(type)});
  for (int op = 0; op < kOpCount; ++op) {
    const OpSignature& takes = signature(Op(op), type);
    const auto operand = [&](int k) {
      return k < takes.arity ? ir::Id(takes.operands[k]) : ir::kNone;
    };
    if (takes.arity > 0)
      store({ir::Code::Map, Op(op), takes.result, 0, operand(0), operand(1), operand(2)});
  }
  return kernel;
}

// A transform and its inverse, which the CPU back end never runs within a kernel.
ir::Kernel there_and_back(DType type, ir::Id length, bool strided) {
  ir::Kernel kernel;
  kernel.axes = {strided, 1, !strided};
  kernel.layouts = {ir::kUnit, ir::kStrided};
  kernel.body = {{ir::Code::Load, {}, type, 0, 0, 0},
                 {ir::Code::Fourier, Op::Multiply, type, 0, 0, length},
                 {ir::Code::Fourier, Op::Conj, type, 0, 1, length}};
  kernel.outputs = {{ir::Sink::Store, {}, 2, 1, 0}};
  return kernel;
}

ir::Kernel accumulation(Op op) {
  return {{0, 1, 0},
          false,
          false,
          {ir::kUnit},
          {},
          {{ir::Code::Load, {}, DType::I64, 0, 0, 0}},
          {{ir::Sink::Accumulate, op, 0, 1, 0}}};
}

// Points that the compiler leaves in memory make a kernel several times slower. The maths library's
// slow paths need a little of their own.
void check_stack(const std::string& source) {
  // An unknown card gets PTX for the last known one before it.
  constexpr int kUnknownCard = 91, kMostBytes = 64;
  const std::string ptx = compile_to_cubin(source, kUnknownCard);
  const size_t depot = ptx.find("__local_depot", ptx.find(".entry"));
  const int bytes =
      depot == std::string::npos ? 0 : std::stoi(ptx.substr(ptx.find('[', depot) + 1));
  if (bytes > kMostBytes) fail("", "it keeps {} bytes on the stack", bytes);
}

std::vector<int> architectures_for(const std::string& choice, size_t kernel_number) {
  std::vector<int> supported = supported_architectures();
  if (choice == "all") return supported;
  return {choice == "spread" ? supported[kernel_number % supported.size()] : std::stoi(choice)};
}

}  // namespace
}  // namespace gpulab

int main(int argc, char** argv) {
  using namespace gpulab;
  std::vector<std::pair<std::string, std::string>> sources;
  for (int k = 2; k < argc; ++k) {
    if (argv[k] == std::string_view("--every-operation")) {
      for (int type = 0; type < kDTypeCount; ++type) {
        sources.emplace_back(class_name(DType(type)),
                             cuda::generate(every_operation_on(DType(type))).source);
      }
      for (const ir::Id length : {2, 512, 8192}) {
        for (const DType type : {DType::C32, DType::C64}) {
          for (const bool strided : {false, true})
            sources.emplace_back("fft",
                                 cuda::generate(there_and_back(type, length, strided)).source);
        }
      }
      for (const Op op : {Op::WrappingAdd, Op::Maximum})
        sources.emplace_back("accumulation", cuda::generate(accumulation(op)).source);
    } else {
      std::ifstream file(argv[k]);
      sources.emplace_back(argv[k], std::string(std::istreambuf_iterator<char>(file), {}));
    }
  }
  std::vector<std::pair<size_t, int>> jobs;
  for (size_t k = 0; k < sources.size(); ++k) {
    for (int architecture : architectures_for(argv[1], k)) jobs.emplace_back(k, architecture);
  }
  std::atomic<bool> failed = jobs.empty();
  parallel_ranges(std::ssize(jobs), 1, [&](int64_t begin, int64_t end) {
    for (const auto& [k, architecture] : std::span(jobs).subspan(begin, end - begin)) {
      const auto& [name, source] = sources[k];
      const auto start = std::chrono::steady_clock::now();
      try {
        compile_to_cubin(source, architecture);
        const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
        if (name.ends_with(".cu")) check_stack(source);
        fmt::print("{:.3f} s sm_{} {}\n", time.count(), architecture, name);
      } catch (const Error& error) {
        fmt::print("sm_{} {}: {}\n", architecture, name, error.what());
        failed = true;
      }
    }
  });
  return failed;
}
