# Finds a host compiler that nvcc accepts. nvcc rejects a GCC newer than itself, and the headers of
# a newer glibc, so each candidate has to compile a kernel.
#
# As a script it prints the compiler, or fails:
#   cmake -Dnvcc=FILE -Dpreferred=COMPILERS -P CudaHostCompiler.cmake

cmake_minimum_required(VERSION 4.4)

# Sets `output` to the first of CUDAHOSTCXX, the compilers in ARGN and the installed releases of GCC
# that works with `nvcc`. Fails with nvcc's messages if there is none.
function(gpulab_find_cuda_host_compiler output nvcc)
  set(messages)
  foreach(name IN ITEMS $ENV{CUDAHOSTCXX} ${ARGN} g++ g++-16 g++-15 g++-14 g++-13 g++-12 g++-11)
    unset(compiler)
    find_program(compiler ${name} NO_CACHE)
    if(NOT compiler)
      continue()
    endif()
    execute_process(
      COMMAND ${nvcc} -ccbin ${compiler} -std=c++20 -Wno-deprecated-gpu-targets -o /dev/null
              -c ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/probe_kernel.cu
      RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
    if(status EQUAL 0)
      set(${output} ${compiler} PARENT_SCOPE)
      return()
    endif()
    string(REGEX MATCH "[^\n]*(error|fatal)[^\n]*" first_error "${log}")
    string(APPEND messages "  ${compiler}: ${first_error}\n")
  endforeach()
  message(FATAL_ERROR "${nvcc} compiles a kernel with no installed host compiler:\n${messages}"
    "scripts/setup fetches one. Otherwise set CMAKE_CUDA_HOST_COMPILER, or set GPULAB_CUDA=OFF.")
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  gpulab_find_cuda_host_compiler(compiler ${nvcc} ${preferred})
  execute_process(COMMAND ${CMAKE_COMMAND} -E echo ${compiler})
endif()
