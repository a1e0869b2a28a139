# What other parts link: it asks the gpulab program.
add_library(gpulab_doctor STATIC diagnose.cpp)
target_link_libraries(gpulab_doctor PUBLIC gpulab_host)

find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET GLOBAL re2)

# The doctor itself, inside the gpulab program.
add_library(gpulab_diagnosis STATIC
  binary_facts.cpp clean_text.cpp command_facts.cpp facts.cpp findings.cpp harmless_lines.cpp
  input.cpp loose_reading.cpp machine_facts.cpp patterns.cpp patterns_driver.cpp patterns_gpu.cpp
  patterns_program.cpp patterns_toolkit.cpp probe_driver.cpp probe_kernel.cpp probe_software.cpp
  rule.cpp rules_access.cpp rules_code.cpp rules_driver.cpp rules_hardware.cpp rules_loading.cpp
  snapshot.cpp text_facts.cpp)
target_link_libraries(gpulab_diagnosis
  PUBLIC gpulab_system PRIVATE nlohmann_json::nlohmann_json PkgConfig::re2)
# Only the cleaning of text is hot, and the rest compiles in half the time this way.
target_compile_options(gpulab_diagnosis PRIVATE -O0)
set_source_files_properties(clean_text.cpp PROPERTIES COMPILE_OPTIONS -O2)
