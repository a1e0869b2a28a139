# Needs no other library, so that the toolbox and the offload library can link it.
add_library(gpulab_host STATIC host.cpp output.cpp printable.cpp process.cpp)
target_link_libraries(gpulab_host PUBLIC gpulab_base)

find_package(PkgConfig REQUIRED)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET GLOBAL libelf)

add_library(gpulab_system STATIC
  cuda_driver.cpp device_code.cpp device_query.cpp elf_file.cpp loader.cpp nvml.cpp
  releases.cpp smi_fields.cpp smi_report.cpp)
target_link_libraries(gpulab_system PUBLIC gpulab_host PRIVATE PkgConfig::libelf)
# Nothing here is hot, and this halves the time to compile it.
target_compile_options(gpulab_system PRIVATE -Og)
