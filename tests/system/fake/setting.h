#pragma once

#include <cstdlib>

// The fake libraries take their state from FAKE_* variables, so that a test can stage a fault.
inline long setting(const char* name, long normal = 0) {
  const char* value = std::getenv(name);
  return value ? std::strtol(value, nullptr, 0) : normal;
}

inline const char* get_gpu_name() {
  const char* name = std::getenv("FAKE_NAME");
  return name ? name : "Fake GPU";
}
