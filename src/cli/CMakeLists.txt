find_package(CLI11 REQUIRED)
# Option parsing is not hot, and CLI11 is slow to optimise.
add_compile_options(-O0)

add_library(gpulab_commands OBJECT device_commands.cpp doctor_commands.cpp main.cpp)
target_link_libraries(gpulab_commands PUBLIC CLI11::CLI11 gpulab_bandwidth gpulab_diagnosis)

add_executable(gpulab linpack.cpp offload.cpp)
target_link_libraries(gpulab PRIVATE gpulab_commands gpulab_linpack gpulab_offload_launch)
add_dependencies(gpulab gpulab_blas)

# build/portable/gpulab: the diagnostics in one file that needs only glibc. It names our archives
# as files, since as targets they would bring in shared libraries.
add_executable(gpulab_portable EXCLUDE_FROM_ALL absent_commands.cpp libelf_search_tree.cpp
  $<TARGET_OBJECTS:gpulab_commands> $<TARGET_OBJECTS:gpulab_static_fmt>)
foreach(part bandwidth diagnosis system host base)
  target_link_libraries(gpulab_portable PRIVATE $<TARGET_FILE:gpulab_${part}>)
  add_dependencies(gpulab_portable gpulab_${part})
endforeach()
set(archives ${re2_STATIC_LIBRARIES} ${libelf_STATIC_LIBRARIES})
list(REMOVE_ITEM archives pthread rt m dl)
target_link_libraries(gpulab_portable PRIVATE -Wl,-Bstatic ${archives} -Wl,-Bdynamic
  CLI11::CLI11 fmt::fmt-header-only Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(gpulab_portable PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_options(gpulab_portable PRIVATE -static-libstdc++ -static-libgcc -s LINKER:--gc-sections)
set_target_properties(gpulab_portable PROPERTIES
  OUTPUT_NAME gpulab RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/portable)
