// Why a program's GPU code does not compile, or does not suit the GPU.
#include "doctor/rule.h"
#include "system/device_code.h"
#include "system/releases.h"

namespace gpulab::doctor {
namespace {

using enum Key;
using sys::cuda_version_text;

enum class Fit { kRuns, kNeedsNewerDriver, kNone };

Fit fit_of(const Facts& facts, const Fact& images, int gpu) {
  const int driver = driver_cuda_of(facts).number;
  Fit fit = Fit::kNone;
  for (const auto& image : sys::parse_images(images.value)) {
    if (!image.suits(gpu) || facts[image.ptx ? disable_ptx : force_ptx]) continue;
    if (driver == 0 || image.ptx <= sys::newest_ptx_of(driver)) return Fit::kRuns;
    fit = Fit::kNeedsNewerDriver;
  }
  return fit;
}

struct Misfit {
  const Fact* images = nullptr;
  Known gpu;
};

Misfit find_misfit(const Facts& facts, Fit wanted) {
  const auto gpus = capabilities_of(facts);
  for (const Key key : {code, code_part}) {
    for (const auto& images : facts.all(key)) {
      for (const auto& gpu : gpus) {
        if (fit_of(facts, images, gpu.number) == wanted) return {&images, gpu};
      }
    }
  }
  return {};
}

// Code that some of the kernels lack may never be launched.
Severity severity_of(const Misfit& misfit, const Fact* refusal) {
  return !refusal && misfit.images && misfit.images->key == code_part ? Severity::kWarning
                                                                      : Severity::kError;
}

std::string rebuild_for(int gpu) {
  if (gpu == 0)
    return "Rebuild with `nvcc -arch=native`, or install a build for this GPU (`nvidia-smi "
           "--query-gpu=compute_cap --format=csv` gives its capability).";
  const auto& architecture = sys::architecture_of(gpu);
  return fmt::format(
      "Rebuild with `-gencode arch=compute_{0},code=sm_{0}` (CMake: CMAKE_CUDA_ARCHITECTURES={0}), "
      "or install a build that has "
      "sm_{0}. That takes CUDA {1}{2}.",
      gpu, cuda_version_text(architecture.first_toolkit),
      architecture.last_toolkit ? " to " + cuda_version_text(architecture.last_toolkit)
                                : " or later");
}

// nvcc's version, or else a version in the text that would account for the refusal.
const Fact* refusing_toolkit(const Facts& facts, const Fact& refusal) {
  if (facts[nvcc_version]) return facts[nvcc_version];
  const auto& architecture = sys::architecture_of(sys::parse_capability(refusal.value));
  return facts.find_if(cuda_mentioned, [&](const Fact& mention) {
    const int cuda = sys::parse_cuda_version(mention.value);
    return cuda < architecture.first_toolkit ||
           (architecture.last_toolkit != 0 && cuda > architecture.last_toolkit);
  });
}

// Without nvcc's version: the text names a CUDA of the target's early days, and none of its last.
bool from_early_days(const Facts& facts, const sys::Architecture& architecture) {
  const int middle = (architecture.first_toolkit + architecture.last_toolkit) / 2;
  return facts[cuda_mentioned] && !facts.find_if(cuda_mentioned, [&](const Fact& mention) {
    return sys::parse_cuda_version(mention.value) > middle;
  });
}

// A target that a compiler refused, or else a GPU that the installed nvcc cannot compile for.
Verdict judge_target(const Facts& facts, bool want_dropped) {
  const Fact* refusal = facts[rejected_arch];
  const Fact* nvcc = refusal ? refusing_toolkit(facts, *refusal) : facts[nvcc_version];
  const int toolkit = nvcc ? sys::parse_cuda_version(nvcc->value) : 0;
  if (refusal && contains(refusal->evidence, "compute_21")) {
    return want_dropped
               ? error({refusal},
                       "No toolkit has compute_21. Use `-gencode arch=compute_20,code=sm_21` with "
                       "CUDA 8.0 or older, or take the target out.")
               : Verdict{};
  }
  auto targets = capabilities_of(facts);
  if (refusal && (!refusal->value.empty() || targets.empty()))
    targets = {{sys::parse_capability(refusal->value), refusal}};
  for (const auto& [target, source] : targets) {
    const auto& architecture = sys::architecture_of(target);
    const bool too_new = target == 0 || (toolkit != 0 && toolkit < architecture.first_toolkit);
    // Where the version is not given: a target that no toolkit has dropped can only be too new.
    const bool dropped = !too_new && architecture.last_toolkit != 0 &&
                         (toolkit != 0 ? toolkit > architecture.last_toolkit
                                       : refusal && !from_early_days(facts, architecture));
    if (want_dropped ? !dropped : dropped || !(too_new || refusal)) continue;
    if (!refusal && (facts.any({passed, binary}) ||
                     (!facts[kernel_ran] && source->key != capability && !dropped)))
      continue;
    auto fix = dropped       ? fmt::format(
                                   "Take compute_{0} and sm_{0} out of the build's targets "
                                   "(-gencode, CMAKE_CUDA_ARCHITECTURES, TORCH_CUDA_ARCH_LIST). "
                                   "For a GPU of that capability, use CUDA {1} or older.",
                                   target, cuda_version_text(architecture.last_toolkit))
               : target == 0 ? std::string(
                                   "Use a build of the program with a newer CUDA; this one's "
                                   "compiler does not know the GPU.")
                             : fmt::format(
                                   "Install CUDA {} or later and check that `nvcc --version` "
                                   "shows it: an older nvcc may come first in PATH. Or "
                                   "compile PTX for an older target.",
                                   cuda_version_text(architecture.first_toolkit));
    if (dropped && toolkit == 0)
      fix += fmt::format(" If `nvcc --version` shows less than {}, the toolkit is too old instead.",
                         cuda_version_text(architecture.first_toolkit));
    return verdict(refusal ? Severity::kError : Severity::kWarning, {refusal, source, nvcc}, fix);
  }
  return {};
}

Verdict dropped_target(const Facts& facts) { return judge_target(facts, true); }
Verdict unknown_target(const Facts& facts) { return judge_target(facts, false); }

Verdict host_compiler(const Facts& facts) {
  const Fact* refusal = facts[compiler_rejected];
  const Fact* installed = facts.find_if(
      default_compiler, [](const Fact& gcc) { return gcc.number() > to_number(gcc.detail); });
  const auto newest = refusal ? refusal->number() : installed ? to_number(installed->detail) : 0;
  return verdict(refusal ? Severity::kError : Severity::kWarning, {refusal, installed},
                 newest > 4 ? fmt::format("Install g++-{0} and pass `-ccbin g++-{0}` to nvcc "
                                          "(CMake: CUDAHOSTCXX=g++-{0}), or use a newer toolkit.",
                                          newest)
                            : "Give nvcc a compiler version that it supports with -ccbin (CMake: "
                              "CUDAHOSTCXX), or use a newer toolkit.");
}

Verdict other_toolkit(const Facts& facts) {
  return error({facts[toolkit_mismatch]},
               "Install the toolkit of the CUDA version that the library was built with, put its "
               "bin folder first in PATH and set CUDA_HOME to it; `which -a nvcc ptxas` lists the "
               "copies. Or install the library's build for this toolkit.");
}

Verdict missing_toolkit(const Facts& facts) {
  // Running a program takes no toolkit, so its absence does not explain a failed start.
  if (cuda_error_of(facts, {100, 3, 999})) return {};
  return symptom(error({facts[no_toolkit]},
                       "Install the CUDA toolkit, which does not come with the driver or with "
                       "runtime packages (in a container, use a devel image). Then run `export "
                       "CUDA_HOME=/usr/local/cuda PATH=/usr/local/cuda/bin:$PATH`."));
}

Verdict rejected_by_program(const Facts& facts) {
  if (!facts[app_rejects_gpu] || facts.any({arch_refused, toolkit_mismatch}) ||
      cuda_error_of(facts, {209}))
    return {};
  return error({facts[app_rejects_gpu], facts[capability]},
               "Use a release of the program that knows this GPU, add the capability to its check "
               "and rebuild, or select a GPU "
               "that it knows. GPUmat programs run on gpulab's toolbox, which compiles kernels for "
               "the GPU present.");
}

Verdict new_ptx(const Facts& facts) {
  const Fact* refusal = facts[toolkit_mismatch] ? nullptr : cuda_error_of(facts, {222});
  const Misfit misfit = find_misfit(facts, Fit::kNeedsNewerDriver);
  if (!refusal && !misfit.images) return {};
  const Known driver = driver_cuda_of(facts);
  const auto gpus = capabilities_of(facts);
  const int gpu = misfit.images ? misfit.gpu.number : gpus.empty() ? 0 : gpus[0].number;
  return verdict(
      severity_of(misfit, refusal),
      {refusal, misfit.images, misfit.images ? nullptr : facts[nvcc_version], driver.source},
      fmt::format("Compile machine code for the GPU (`nvcc -arch={}`), update the driver, or build "
                  "with {}.",
                  gpu ? fmt::format("sm_{}", gpu) : "native",
                  driver.number ? "CUDA " + cuda_version_text(driver.number) + " or older"
                                : "a CUDA no newer than `nvidia-smi` shows"));
}

// NVIDIA's libraries hold no code for a generation of GPUs that came after them.
Verdict runtime_before_gpu(const Facts& facts) {
  const Fact* runtime = facts[runtime_version];
  if (!runtime || !facts[library_failed] || facts[binary]) return {};
  for (const auto& [gpu, source] : capabilities_of(facts)) {
    if (sys::parse_cuda_version(runtime->value) < sys::architecture_of(gpu / 10 * 10).first_toolkit)
      return warning({facts[library_failed], runtime, source}, rebuild_for(gpu));
  }
  return {};
}

Verdict missing_arch(const Facts& facts) {
  const Fact* refusal = cuda_error_of(facts, {209, 98, 200, 218, 223, 500});
  Misfit misfit = find_misfit(facts, Fit::kNone);
  const auto gpus = capabilities_of(facts);
  // PyTorch warns of a GPU one minor version past its list, which runs its code all the same.
  if (const Fact* range = facts[capability_range]) {
    for (const auto& gpu : gpus) {
      if (gpu.number < sys::parse_capability(range->value) ||
          gpu.number / 10 > sys::parse_capability(range->detail) / 10)
        misfit = {range, gpu};
    }
  }
  const bool disproved = !gpus.empty() && facts.any({code, capability_range}) && !misfit.images;
  if (!refusal && !disproved) refusal = facts[arch_refused];
  if (!refusal && !misfit.images) return runtime_before_gpu(facts);
  const Known gpu = misfit.images ? misfit.gpu : gpus.empty() ? Known{} : gpus[0];
  const Fact* setting = facts.any({force_ptx, disable_ptx});
  return verdict(severity_of(misfit, refusal), {refusal, misfit.images, gpu.source, setting},
                 (setting ? "Unset CUDA_FORCE_PTX_JIT and CUDA_DISABLE_PTX_JIT. " : "") +
                     rebuild_for(gpu.number) +
                     (cuda_error_of(facts, {200}) && !misfit.images
                          ? " Code from a newer major version of CUDA than the driver's gives this "
                            "error too: then update the driver."
                          : ""));
}

Verdict cpu_build(const Facts& facts) {
  if (facts[context_made]) return {};
  return error({facts[no_gpu_code]},
               "Install or build the program's CUDA variant: PyTorch from its CUDA wheel index, "
               "`pip install 'jax[cuda13]'`, "
               "llama.cpp with -DGGML_CUDA=ON. If it loads its GPU code as a plug-in, examine that "
               "file or use `gpulab doctor -- COMMAND`.");
}

Verdict unused(const Facts& facts) {
  const Fact* idle =
      facts[job_running] && !facts[gpu_busy] ? facts.any({no_gpu_process, gpu_unloaded}) : nullptr;
  // A program that failed did not choose to do without the GPU.
  if ((!facts[no_context] && !idle) || facts[cuda_error] || (facts[failure] && facts[kernel_ran]))
    return {};
  return symptom(warning({facts[no_context], idle, idle ? facts[job_running] : nullptr},
                         "Check the program's option for the GPU, and that it loads the GPU build "
                         "of its library: `gpulab doctor FILE` "
                         "shows that. A program that calls BLAS can run under `gpulab offload`."));
}

Verdict wrapped_size(const Facts& facts) {
  constexpr int64_t kWrap = int64_t{1} << 32;
  for (const auto& reported : facts.all(memory_reported)) {
    const int64_t bytes = reported.number();
    const int64_t nominal = int64_t{model_named(reported.detail).gibibytes} << 30;
    if (bytes <= 0 || bytes >= kWrap) continue;
    // The driver's figure is exact to a few MiB. ECC and the driver keep up to a seventh of a
    // model's.
    const auto restored = [&](int64_t total) { return bytes + (total - bytes) / kWrap * kWrap; };
    const Fact* total = facts.find_if(memory_total, [&](const Fact& mebibytes) {
      const int64_t most = (mebibytes.number() + 1) << 20;
      return restored(most) > kWrap && most - restored(most) < (2 << 20);
    });
    const int64_t size = restored(total ? (total->number() + 1) << 20 : nominal);
    if (!total && bytes != kWrap - 1 && (size < kWrap || size < nominal / 7 * 6)) continue;
    return warning(
        {&reported, total},
        fmt::format("The GPU is fine{}. The program must hold sizes in 64 bits and call "
                    "cuDeviceTotalMem_v2; `gpulab query` shows the true size.",
                    bytes == kWrap - 1 ? "" : fmt::format(" and has {} MiB", size >> 20)));
  }
  return {};
}

constexpr Rule kRules[] = {
    {"host-compiler-unsupported", "This CUDA toolkit has no host compiler that it supports.",
     host_compiler},
    {"toolkit-dropped-arch", "This CUDA toolkit no longer compiles for that architecture.",
     dropped_target},
    {"toolkit-too-old-for-gpu", "This CUDA toolkit is older than that architecture.",
     unknown_target},
    {"toolkit-mismatch", "Parts of different CUDA versions are used together.", other_toolkit},
    {"app-rejects-gpu", "The program's own list of GPUs lacks this one.", rejected_by_program},
    {"ptx-too-new", "The program's PTX is newer than the driver can compile.", new_ptx},
    {"arch-missing", "The program holds no code that this GPU can run.", missing_arch},
    {"built-without-gpu", "The program was built without GPU support.", cpu_build},
    {"toolkit-not-found", "The CUDA toolkit is not found.", missing_toolkit},
    {"gpu-not-used", "The program ran without using the GPU.", unused},
    {"memory-size-32bit-wrap", "The program cuts the GPU's memory size to 32 bits.", wrapped_size},
};

}  // namespace

std::span<const Rule> code_rules() { return kRules; }

}  // namespace gpulab::doctor
