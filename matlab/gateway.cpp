// gpulab_mex(NAME, ARGUMENTS...) calls a function, and gpulab_mex(NUMBER) releases an object's
// value.

#include <map>
#include <system_error>

#include "arrayfun.h"
#include "bundled_libraries.h"
#include "conversion.h"
#include "dispatch.h"
#include "functions/gpumat.h"
#include "functions/host_fallback.h"
#include "objects.h"

namespace gpulab::mex {
namespace {

Value first_of(Arguments arguments) {
  if (arguments.empty()) fail("gpulab:badInput", "gpulab_mex: too few arguments");
  return to_value(borrowed(arguments[0]));
}

// What the binding's own .m files ask for, and the methods that work on the host's values.
const std::map<std::string, Results (*)(Arguments, int), std::less<>> kCommands = {
    {"arrayfun", arrayfun},
    {"bsxfun", bsxfun},
    {"#construct",
     [](Arguments x, int) {
       const std::string name = first_of(x).text();
       return one(from_value(keep(construct(name, x.subspan(1)))));
     }},
    {"#download",
     [](Arguments x, int) { return one(download(gpumat::plain(first_of(x)).array())); }},
    {"#upload",
     [](Arguments x, int) {
       const Array array = first_of(x).array();
       return one(as_result(array, to_values(x.subspan(1))));
     }},
    {"#overwrite",
     [](Arguments x, int) {
       const Call call("subsasgn", to_values(x), 0);
       gpumat::variable(call, 0).set(call.array(1));
       return Results();
     }},
    {"#report",
     [](Arguments x, int) {
       const std::string name = first_of(x).text(), reason = first_of(x.subspan(1)).text();
       const auto describe_arguments = [&] {
         std::vector<std::string> descriptions;
         for (const Value& argument : to_values(x.subspan(2)))
           descriptions.push_back(describe_value(gpumat::plain(argument)));
         return descriptions;
       };
       report_host_fallback(name, reason, describe_arguments, is_warning_enabled);
       return Results();
     }},
    {"#is_pure", [](Arguments x, int) { return one(from_value(is_pure(first_of(x).text()))); }},
    {"#count", [](Arguments, int) { return one(from_value(double(kept_count()))); }}};

void run(Arguments arguments, int result_count, mxArray** results) {
  const Value first = first_of(arguments);
  if (const double* number = first.get<double>()) return release(*number);
  if (!first.is_text()) fail("gpulab:badInput", "gpulab_mex: expected the name of a function");
  static bool started = false;
  if (!started) {
    install_hooks();
    avoid_bundled_libraries();
    started = true;
  }
  finish_releases();
  const std::string& name = first.text();
  const auto command = kCommands.find(name);
  Results outputs = command != kCommands.end() ? command->second(arguments.subspan(1), result_count)
                                               : dispatch(name, arguments.subspan(1), result_count);
  if (std::ssize(outputs) < result_count)
    fail("Octave:invalid-fun-call", "{}: function called with too many outputs", name);
  // There is room for one result even when none is asked for.
  for (size_t k = 0; k < std::min(outputs.size(), size_t(std::max(result_count, 1))); ++k)
    results[k] = outputs[k].release();
}

// What went wrong, as something that `rethrow` takes; null if nothing did. The host's own
// exceptions, such as Ctrl-C, pass through.
mxArray* failure_of(Arguments arguments, int result_count, mxArray** results) {
  const auto failure = [](const std::string& id, const std::string& message) {
    return from_value(Record().add("message", message).add("identifier", host_identifier(id)))
        .release();
  };
  try {
    run(arguments, result_count, results);
    return nullptr;
  } catch (const HostError& error) {
    return mxDuplicateArray(error.exception.get());
  } catch (const Error& error) {
    return failure(error.id(), error.what());
  } catch (const std::bad_alloc&) {
    return failure("MATLAB:nomem", "out of host memory");
  } catch (const std::logic_error& error) {
    return failure("gpulab:internal", error.what());
  } catch (const std::system_error& error) {
    return failure("gpulab:internal", error.what());
  }
}

}  // namespace
}  // namespace gpulab::mex

// An error is raised last, since the host need not run destructors on its way out.
extern "C" void gpulab_gateway(int result_count, mxArray** results, int count,
                               const mxArray** arguments) {
  if (mxArray* failure = gpulab::mex::failure_of({arguments, size_t(count)}, result_count, results))
    mexCallMATLAB(0, nullptr, 1, &failure, "rethrow");
}
