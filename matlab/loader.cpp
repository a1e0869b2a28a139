// The MEX file itself. It needs the C library alone, so it loads where the engine cannot, and can
// say why.

#include <dlfcn.h>
#include <mex.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

using Gateway = void (*)(int, mxArray**, int, const mxArray**);

Gateway load_engine() {
#ifdef HAVE_OCTAVE
  if (!std::getenv("GPULAB_TEST_MEX")) {
    mexErrMsgIdAndTxt("gpulab:mexUnderOctave",
                      "this directory is the binding for MATLAB, and under Octave `if g` would be "
                      "false for any device array. Put the directory `toolbox` beside it on the "
                      "path instead.");
  }
#endif
  Dl_info self;
  dladdr(reinterpret_cast<void*>(&load_engine), &self);
  const char* slash = std::strrchr(self.dli_fname, '/');
  char path[PATH_MAX];
  std::snprintf(path, sizeof path, "%.*s/gpulab_engine.so", int(slash - self.dli_fname),
                self.dli_fname);
  if (void* engine = dlopen(path, RTLD_NOW | RTLD_LOCAL)) {
    // Arrays outlive `clear mex`, and call back when they die.
    mexLock();
    return reinterpret_cast<Gateway>(dlsym(engine, "gpulab_gateway"));
  }
  mexErrMsgIdAndTxt("gpulab:engineNotLoaded", "gpulab's engine does not load: %s", dlerror());
  return nullptr;
}

}  // namespace

#ifdef GPULAB_OCTMEX_VERSION
extern "C" const int __octave_mex_soversion__ = GPULAB_OCTMEX_VERSION;
#endif

void mexFunction(int result_count, mxArray* results[], int count, const mxArray* arguments[]) {
  static Gateway gateway = nullptr;
  if (!gateway) gateway = load_engine();
  gateway(result_count, results, count, arguments);
}
