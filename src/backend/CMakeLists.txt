find_package(TBB REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)

# What the CPU back end and the CUDA plug-in both use.
add_library(gpulab_backend_common STATIC block_cache.cpp cpu/host_memory.cpp disk_cache.cpp
  gpu_policy.cpp host_copy.cpp idle_timer.cpp kernel_prototype.cpp parallel_ranges.cpp
  sliced_blas.cpp)
target_link_libraries(gpulab_backend_common PUBLIC gpulab_base TBB::tbb ${XXHASH_LIBRARY})
# Unloading a module would take TBB's code from under its threads.
target_link_options(gpulab_backend_common INTERFACE LINKER:-z,nodelete)

add_library(gpulab_backend STATIC
  cpu/cpu_blas.cpp
  cpu/cpu_device.cpp
  cpu/cpu_lapack.cpp
  cpu/cpu_matrix_kernels.cpp
  cpu/host_blas.cpp
  dense_routines.cpp
  select.cpp
)
target_link_libraries(gpulab_backend PUBLIC gpulab_backend_common)
target_link_libraries(gpulab_backend PRIVATE gpulab_doctor)
set_property(SOURCE cpu/cpu_matrix_kernels.cpp APPEND PROPERTY COMPILE_OPTIONS -fopenmp-simd)

# Apart from the rest, so that only its users link FFTW.
add_library(gpulab_transforms STATIC cpu/cpu_convolution.cpp cpu/cpu_fft.cpp cpu/cpu_sort.cpp
  cpu/fftw_lines.cpp transforms.cpp)
target_link_libraries(gpulab_transforms PUBLIC gpulab_backend PRIVATE gpulab_kernels)
foreach(library fftw3_threads fftw3f_threads fftw3 fftw3f)
  find_library(${library}_LIBRARY ${library} REQUIRED)
  target_link_libraries(gpulab_transforms PRIVATE ${${library}_LIBRARY})
endforeach()

include(kernels.cmake)

if(GPULAB_HAVE_CUDA)
  add_subdirectory(cuda)
endif()
