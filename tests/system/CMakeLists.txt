# Kept out of lib and under other names, so that nothing but a staged machine loads them.
foreach(name cuda nvidia-ml)
  add_library(fake-${name} MODULE fake/lib${name}.cpp)
  target_include_directories(fake-${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  # Programs built without a sanitizer load them too.
  target_compile_options(fake-${name} PRIVATE -O0 -fno-sanitize=all)
  target_link_options(fake-${name} PRIVATE -fno-sanitize=all LINKER:-soname,lib${name}.so.1)
  set_target_properties(fake-${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/fake)
endforeach()

add_library(staged_machine STATIC staged_machine.cpp)
target_include_directories(staged_machine PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(staged_machine PRIVATE COMPILER="${CMAKE_CXX_COMPILER}")
target_compile_options(staged_machine PRIVATE -O0)
target_link_libraries(staged_machine PUBLIC gpulab_system)
add_dependencies(staged_machine gpulab fake-cuda fake-nvidia-ml)

gpulab_test(system_test SOURCES command_output_test.cpp system_test.cpp LIBRARIES staged_machine)
