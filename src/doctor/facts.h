#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpulab::doctor {

// What can be known, from a machine, a binary or a text alike. A comment gives a fact's value and,
// after a semicolon, its detail. Snapshots hold these names, so they do not change.
// clang-format off
#define GPULAB_FACTS(X)                                                                            \
  /* The setting */                                                                                \
  X(container) X(wsl) X(remote_desktop) X(was_suspended) X(secure_boot)                            \
  X(worked_at_first)                                                                               \
  X(kernel_release)          /* as uname -r */                                                     \
  X(no_container_runtime) X(no_gpu_in_container) X(no_gpu_in_wsl) X(windows_tcc)                   \
  X(container_command)       /* the arguments of `docker run` */                                   \
  X(container_engine)        /* speaking, so the text is about the host */                         \
  /* The bus and the kernel module */                                                              \
  X(pci_gpu)                 /* PCI device id, in hexadecimal; bus id */                           \
  X(no_pci_gpu) X(fell_off_bus) X(adapter_init_failed)                                             \
  X(other_vendor)            /* the user says that the machine has no NVIDIA GPU */                \
  X(other_driver)            /* the driver that holds the GPU, if it is known */                   \
  X(module_loaded) X(module_not_loaded) X(module_file) X(no_module_file) X(module_rejected)        \
  X(module_for_kernel)       /* a kernel release for which the module is built */                  \
  X(module_version)          /* driver version */                                                  \
  X(module_flavor)           /* "open" or "closed" */                                              \
  X(flavor_needed)           /* "open" or "closed" */                                              \
  X(legacy_branch)           /* the last driver branch for this GPU, if it is known */             \
  X(node_missing) X(node_forbidden) X(uvm_missing)                                                 \
  X(works_as_root)           /* "once" if everyone can use the GPU after that */                   \
  X(node_listed)             /* name below /dev */                                                 \
  X(node_denied)             /* the group that owns it */                                          \
  /* The driver's libraries */                                                                     \
  X(driver_version)          /* of the working driver */                                           \
  X(library_version)         /* of libcuda or libnvidia-ml; "compat" for cuda-compat */            \
  X(driver_cuda)             /* the newest CUDA version that the driver supports */                \
  X(libcuda_path) X(no_driver) X(version_mismatch) X(nvml_works) X(nvml_finds_none)                \
  X(driver_part_missing)     /* a library of the driver other than libcuda and NVML */             \
  X(nvml_error)              /* code */                                                            \
  X(cuda_error)              /* code */                                                            \
  X(no_gpu_seen)             /* by a program that gives no code */                                 \
  X(no_handle)               /* cuBLAS, cuDNN or the like did not start */                         \
  X(library_failed)          /* cuBLAS or cuDNN could not run a kernel */                          \
  X(probe_failed)                                                                                  \
  /* The GPUs */                                                                                   \
  X(gpu_name) X(gpu_count)                                                                         \
  X(capability)              /* such as 8.6 */                                                     \
  X(memory_reported)         /* bytes, as a program reports them; GPU name */                      \
  X(memory_total)            /* MiB, as the driver reports them */                                 \
  X(memory_use)              /* MiB used; MiB in all */                                            \
  X(compute_mode)            /* "Prohibited", or an exclusive mode */                              \
  X(gpu_process) X(no_gpu_process) X(gpu_busy) X(gpu_idle) X(gpu_unloaded)                         \
  X(mig_without_instance) X(fabric_pending) X(ecc_errors) X(slowdown) X(watchdog)                  \
  X(mig_mode) X(mig_instance)                                                                      \
  X(xid)                     /* number */                                                          \
  X(link_width)              /* the most lanes; lanes in use */                                    \
  X(link_speed)              /* the top generation or GT/s; the one in use */                      \
  X(kernel_ran) X(kernel_wrong)                                                                    \
  /* The environment and the toolkits */                                                           \
  X(visible_devices)         /* CUDA_VISIBLE_DEVICES */                                            \
  X(force_ptx) X(disable_ptx)                                                                      \
  X(nvcc_version) X(runtime_installed)                                                             \
  X(no_toolkit) X(toolkit_mismatch)                                                                \
  X(runtime_version)         /* the CUDA version that the program runs with */                     \
  X(cuda_mentioned)          /* a CUDA version in a path or in prose */                            \
  X(required_cuda)           /* the CUDA version that the program asks for */                      \
  X(rejected_arch)           /* a target that the compiler refused, if it is known */              \
  X(compiler_rejected)       /* the newest gcc allowed, if it is known */                          \
  X(default_compiler)        /* gcc's major version; the newest that nvcc allows */                \
  /* The program */                                                                                \
  X(binary) X(wrong_platform) X(no_gpu_code) X(arch_refused) X(app_rejects_gpu)                    \
  X(library_missing)         /* name; a folder that has it */                                      \
  X(library_found)           /* name, of a library that a search did find in the end */            \
  X(link_library_missing)    /* name after -l */                                                   \
  X(other_library_version)   /* a path; the name that is missing */                                \
  X(library_loaded)          /* name; path */                                                      \
  X(library_outdated)        /* the path of a copy that would do, if one is known */               \
  X(link_symbol_missing)     /* name */                                                            \
  X(symbol_missing)          /* name; version */                                                   \
  X(symbol_left_to_host)     /* name, in a library whose host program may define it */             \
  X(version_missing)         /* the library's path; version */                                     \
  X(code)                    /* images, one of which must suit the GPU; file */                    \
  X(code_part)               /* the same, for some of a file's kernels only */                     \
  X(capability_range)        /* the lowest that a program supports; the highest */                 \
  X(loose)                   /* a key, from a sentence of no known wording; its value */           \
  /* The run */                                                                                    \
  X(forked)                  /* after CUDA had started */                                          \
  X(in_worker)               /* the error is from a process that was probably forked */            \
  X(context_made) X(no_context) X(use_unknown) X(job_running) X(failure) X(passed) X(recognised)
// clang-format on

enum class Key {
#define GPULAB_KEY(name) name,
  GPULAB_FACTS(GPULAB_KEY)
#undef GPULAB_KEY
};

std::string_view name_of(Key key);
std::optional<Key> key_named(std::string_view name);

// The number that a text starts with; 0 if there is none or it is absurdly large.
int64_t to_number(std::string_view text, int base = 10);

struct Fact {
  Key key;
  std::string evidence;  // how it was seen, for the reader
  std::string value = {};
  std::string detail = {};

  int64_t number() const { return to_number(value); }
};

class Facts {
 public:
  Facts();

  // Makes the texts printable, and drops a repeat or a fact past the 64th of its key. So whatever
  // the input, the facts are few and are safe to show.
  void add(Fact fact);
  void add(const Facts& others);
  bool is_full(Key key) const;
  void remove(Key key);

  std::span<const Fact> all(Key key) const { return by_key_[static_cast<size_t>(key)]; }
  std::vector<Fact> all() const;

  // The first fact of a key, of any of several keys, or with a value; nullptr if there is none.
  const Fact* operator[](Key key) const;
  const Fact* any(std::initializer_list<Key> keys) const;
  const Fact* find(Key key, std::string_view value) const;

  template <class Test>
  const Fact* find_if(Key key, Test test) const {
    for (const auto& fact : all(key)) {
      if (test(fact)) return &fact;
    }
    return nullptr;
  }

 private:
  std::vector<std::vector<Fact>> by_key_;
};

}  // namespace gpulab::doctor
