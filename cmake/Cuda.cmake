# Looks for CUDA 12 or later. If it is there, enables the CUDA language and sets GPULAB_HAVE_CUDA
# and gpulab_cuda_libraries, the directory of NVIDIA's libraries.

set(GPULAB_CUDA_ARCHITECTURE "" CACHE STRING
  "The GPUs to build machine code for, such as 86;90. Empty means every major architecture")

set(GPULAB_HAVE_CUDA OFF)
if(GPULAB_CUDA AND NOT CMAKE_CUDA_COMPILER)
  find_package(CUDAToolkit 12 QUIET)
  if(CUDAToolkit_FOUND)
    set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
  endif()
endif()
if(NOT GPULAB_CUDA OR NOT CMAKE_CUDA_COMPILER)
  message(STATUS "No CUDA toolkit in use: building the CPU back end only")
  return()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/CudaArchitectures.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/CudaHostCompiler.cmake)

if(NOT CMAKE_CUDA_HOST_COMPILER)
  gpulab_find_cuda_host_compiler(host_compiler ${CMAKE_CUDA_COMPILER} ${CMAKE_CXX_COMPILER})
  set(CMAKE_CUDA_HOST_COMPILER ${host_compiler} CACHE FILEPATH "The host compiler of nvcc")
endif()

set(GPULAB_HAVE_CUDA ON)
set(CMAKE_CUDA_ARCHITECTURES OFF)  # until the toolkit's architectures are known
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)
execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE listing
  COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[0-9]+" supported "${listing}")
gpulab_choose_cuda_architectures(CMAKE_CUDA_ARCHITECTURES "${GPULAB_CUDA_ARCHITECTURE}" "${supported}")

set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_FLAGS_RELEASE "-O2 -DNDEBUG")
cmake_path(GET CUDA_nvrtc_LIBRARY PARENT_PATH gpulab_cuda_libraries)
# A fetched host compiler has a sysroot of its own, which lacks the system's fmt.
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-Wno-deprecated-gpu-targets;-Xcompiler=-idirafter/usr/include>")

# The C++ compiler links everything. The directories of nvcc's host compiler would give it an older
# libstdc++ or glibc.
set(CMAKE_CUDA_RUNTIME_LIBRARY None)
set(CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES "")
set(CMAKE_CUDA_IMPLICIT_LINK_LIBRARIES "")
