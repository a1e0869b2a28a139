#pragma once

#include "array/array.h"

namespace gpulab::binding {

// Raises `error` as Octave's own kind of error.
[[noreturn]] void raise(const Error& error);

template <class Work>
auto translating(Work work) {
  try {
    return work();
  } catch (const Error& error) {
    raise(error);
  }
}

// Calls `on_host` with the reason if the device has no version of the work.
template <class OnDevice, class OnHost>
auto on_device_or_host(OnDevice on_device, OnHost on_host) {
  std::string reason;
  try {
    return on_device();
  } catch (const Unsupported& error) {
    reason = error.what();
  } catch (const Error& error) {
    raise(error);
  }
  return translating([&] { return on_host(reason); });
}

}  // namespace gpulab::binding
