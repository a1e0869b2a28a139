add_library(random_program STATIC random_program.cpp)
target_link_libraries(random_program PUBLIC gpulab_array)
target_include_directories(random_program PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(random_program PRIVATE -O0)

gpulab_test(fusion_test SOURCES fusion_test.cpp views_test.cpp LIBRARIES random_program)
if(GPULAB_HAVE_CUDA)
  add_dependencies(fusion_test gpulab_cuda)
endif()
