// The one entry point, which the toolbox's PKG_ADD calls.

#include <octave/interpreter.h>
#include <octave/oct.h>
#include <octave/version.h>

#include <iostream>

#include "builtins.h"
#include "device_value.h"
#include "functions/host_compatibility.h"
#include "functions/output.h"
#include "fusion/runtime.h"
#include "gpu_value.h"
#include "gpumat_value.h"
#include "operators.h"
#include "queries.h"
#include "sparse_value.h"
#include "structured_matrices.h"
#include "upload_cache.h"
#include "workspace_dump.h"

namespace gpulab::binding {
namespace {

void install(octave::interpreter& interpreter) {
  get_host().version = OCTAVE_MAJOR_VERSION;
  fusion::settings().poll_interrupt = poll_interrupt;
  fusion::settings().notify = [](const std::string& line) { std::cerr << line << '\n'; };
  fusion::settings().warn = [](const char* id, const std::string& message) {
    warning_with_id(id, "%s", message.c_str());
  };
  fusion::settings().qr_keeps_reflectors = get_host().version < 11;
  print_text = [](const std::string& text) { octave_stdout << text; };
  octave::type_info& types = interpreter.get_type_info();
  GpuValue::register_type(types);
  GpumatValue::register_type(types);
  install_operators(types);

  octave::symbol_table& symbols = interpreter.get_symbol_table();
  install_table(symbols);
  install_device_type(types, symbols);
  install_gpumat(symbols);
  install_queries(symbols);
  install_sparse_type(types, symbols);
  install_structured_matrices(symbols);
  install_upload_cache(types);
}

}  // namespace
}  // namespace gpulab::binding

DEFMETHOD_DLD(__gpulab__, interpreter, , , "Install gpulab's types and functions.") {
  static bool installed = false;
  if (!std::exchange(installed, true)) {
    interpreter.mlock();
    gpulab::binding::install(interpreter);
  }
  return {};
}
