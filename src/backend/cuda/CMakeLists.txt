# The plug-in's code, as objects that its tests can link too. Add sources to this target.
add_library(gpulab_cuda_objects OBJECT
  convolve.cu
  cuda_blas.cpp
  cuda_device.cpp
  cuda_fft.cpp
  cuda_kernels.cpp
  cuda_lapack.cpp
  cuda_matrix_kernels.cu
  cuda_memory.cpp
  cuda_queue.cpp
  cuda_sort.cpp
  cuda_transforms.cpp
  cuda_user_kernel.cpp
  fft_kernels.cu
  jit.cpp
  lu_panel.cu
  peek.cu
  radix_sort.cu
  runtime.cpp
  sort_kernels.cu
  staging.cpp
)
target_link_libraries(gpulab_cuda_objects PUBLIC gpulab_backend_common gpulab_codegen CUDA::cudart_static)
set_property(SOURCE convolve.cu PROPERTY COMPILE_OPTIONS --expt-relaxed-constexpr)
set_target_properties(gpulab_cuda_objects PROPERTIES
  CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)

# NVIDIA's libraries are loaded at first use, by the names that go with these headers.
foreach(library nvrtc cublas cufft cusolver cusparse)
  file(GLOB names RELATIVE ${gpulab_cuda_libraries} ${gpulab_cuda_libraries}/lib${library}.so.*)
  list(FILTER names INCLUDE REGEX "\\.so\\.[0-9]+$")
  if(NOT names)
    set(names lib${library}.so)
  endif()
  list(GET names -1 name)
  string(TOUPPER ${library} upper)
  set_property(SOURCE runtime.cpp APPEND PROPERTY COMPILE_DEFINITIONS
    GPULAB_${upper}_NAME="${name}")
endforeach()
target_link_options(gpulab_cuda_objects INTERFACE
  "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:LINKER:-rpath,${gpulab_cuda_libraries}>")

add_library(gpulab_cuda MODULE borrowed_threads.cpp)
target_link_libraries(gpulab_cuda PRIVATE gpulab_cuda_objects)
target_link_options(gpulab_cuda PRIVATE LINKER:--no-undefined)
gpulab_link_static_runtime(gpulab_cuda)
