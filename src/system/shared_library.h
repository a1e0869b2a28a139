#pragma once

#include <dlfcn.h>
#include <link.h>

#include <string>

#include "system/printable.h"

namespace gpulab::sys {

// A C library opened at run time, whose functions return a status. It is never closed: NVIDIA's
// libraries leave threads running.
class SharedLibrary {
 public:
  // `absent` is the status of a call to a function that the library lacks.
  SharedLibrary(const char* name, int absent) : handle_(dlopen(name, RTLD_NOW)), absent_(absent) {
    if (!handle_) load_error_ = printable(dlerror());
  }

  bool loaded() const { return handle_ != nullptr; }
  const std::string& load_error() const { return load_error_; }
  bool has(const char* function) const { return handle_ && dlsym(handle_, function); }

  std::string path() const {
    link_map* map = nullptr;
    return handle_ && dlinfo(handle_, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "";
  }

  // The arguments must have exactly the types that the function declares.
  template <class... Args>
  int call(const char* function, Args... arguments) const {
    void* address = handle_ ? dlsym(handle_, function) : nullptr;
    return address ? reinterpret_cast<int (*)(Args...)>(address)(arguments...) : absent_;
  }

 private:
  void* handle_;
  int absent_;
  std::string load_error_;
};

}  // namespace gpulab::sys
