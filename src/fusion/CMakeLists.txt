find_package(Boost REQUIRED)

add_library(gpulab_fusion STATIC executor.cpp faults.cpp graph.cpp index_space.cpp lowering.cpp
                                 node.cpp plan_stores.cpp planner.cpp profile.cpp runtime.cpp tape.cpp
                                 task_kernels.cpp trace.cpp)
target_link_libraries(gpulab_fusion PUBLIC gpulab_dense gpulab_kernels gpulab_transforms Boost::headers
  PRIVATE gpulab_codegen)
# GCC mistakes small_vector's inline storage for the whole of its memory.
target_compile_options(gpulab_fusion PUBLIC
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-array-bounds;-Wno-stringop-overread;-Wno-stringop-overflow;-Wno-maybe-uninitialized>")
