# The MEX binding: for the MATLAB at Matlab_ROOT_DIR if that is set, and otherwise for Octave.

set(output ${PROJECT_BINARY_DIR}/matlab)

add_library(gpulab_mex_api INTERFACE)
if(Matlab_ROOT_DIR)
  set(host matlab)
  find_package(Matlab 9.9 REQUIRED)  # R2020b
  target_include_directories(gpulab_mex_api SYSTEM INTERFACE ${Matlab_INCLUDE_DIRS})
  target_compile_definitions(gpulab_mex_api INTERFACE MATLAB_DEFAULT_RELEASE=R2018a MATLAB_MEX_FILE)
  target_link_libraries(gpulab_mex_api INTERFACE ${Matlab_MEX_LIBRARY} ${Matlab_MX_LIBRARY})
  matlab_add_mex(NAME gpulab_mex MODULE SRC loader.cpp R2018a LINK_TO ${CMAKE_DL_LIBS})
else()
  set(host octave)
  get_directory_property(headers DIRECTORY ${PROJECT_SOURCE_DIR}/octave DEFINITION octave_headers)
  target_include_directories(gpulab_mex_api SYSTEM INTERFACE ${headers})
  # From release 10 the API is a library of its own, and a MEX file must name its version.
  execute_process(COMMAND ${OCTAVE_CONFIG} -p OCTLIBDIR OUTPUT_VARIABLE libraries
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  file(GLOB api ${libraries}/liboctmex.so.?)
  if(api MATCHES "[0-9]$")
    target_compile_definitions(gpulab_mex_api INTERFACE GPULAB_OCTMEX_VERSION=${CMAKE_MATCH_0})
    target_link_libraries(gpulab_mex_api INTERFACE ${api})
  endif()
  add_library(gpulab_mex MODULE loader.cpp)
  target_link_libraries(gpulab_mex PRIVATE gpulab_mex_api ${CMAKE_DL_LIBS})
  set_target_properties(gpulab_mex PROPERTIES SUFFIX .mex)
endif()
target_link_options(gpulab_mex PRIVATE LINKER:--as-needed)

add_library(gpulab_mex_methods STATIC class_methods.cpp)
target_link_libraries(gpulab_mex_methods PUBLIC gpulab_functions)

# One translation unit builds in a third of the time.
add_library(gpulab_engine MODULE arrayfun.cpp bundled_libraries.cpp conversion.cpp dispatch.cpp
  gateway.cpp host.cpp objects.cpp openmp_threads.cpp)
set_target_properties(gpulab_engine PROPERTIES UNITY_BUILD ON)
gpulab_link_static_runtime(gpulab_engine)
find_package(OpenMP REQUIRED COMPONENTS CXX)
# MATLAB exports an FFTW of its own, which would stand in for a shared one.
set(static_fftw)
foreach(library fftw3_threads fftw3f_threads fftw3 fftw3f)
  find_library(${library}_ARCHIVE NAMES lib${library}.a ${library} REQUIRED)
  list(APPEND static_fftw ${${library}_ARCHIVE})
endforeach()
target_link_libraries(gpulab_engine PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${static_fftw}>"
  OpenMP::OpenMP_CXX gpulab_mex_methods gpulab_mex_api gpulab_host)

set(cuda_files)
if(GPULAB_HAVE_CUDA)
  add_dependencies(gpulab_engine gpulab_cuda)
  foreach(library nvJitLink nvrtc-builtins nvrtc cublasLt cublas cufft cusparse cusolver)
    file(GLOB files ${gpulab_cuda_libraries}/lib${library}.so.*)
    list(FILTER files INCLUDE REGEX "(\\.so|builtins\\.so\\.[0-9]+)\\.[0-9]+$")
    list(APPEND cuda_files ${files})
  endforeach()
endif()
list(JOIN cuda_files : cuda_files)
target_compile_definitions(gpulab_engine PRIVATE GPULAB_CUDA_LIBRARIES="${cuda_files}")
set_target_properties(gpulab_mex gpulab_engine PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${output})

add_executable(gpulab_mex_generate generate.cpp)
target_link_libraries(gpulab_mex_generate PRIVATE gpulab_mex_methods)
target_compile_options(gpulab_mex_generate PRIVATE -O0)
set_target_properties(gpulab_mex_generate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
foreach(target gpulab_mex_methods gpulab_engine)
  # The host's dispatch costs far more than this code does.
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

file(GLOB_RECURSE inputs CONFIGURE_DEPENDS *.m *.m.in on_host*.txt shown.txt graphics_classes.txt
  ${PROJECT_SOURCE_DIR}/toolbox/*.m)
add_custom_command(OUTPUT ${output}/@gpuArray/gpuArray.m
  COMMAND gpulab_mex_generate ${host} ${PROJECT_SOURCE_DIR} ${output}
  DEPENDS gpulab_mex_generate ${inputs}
  VERBATIM)
add_custom_target(gpulab_matlab ALL DEPENDS ${output}/@gpuArray/gpuArray.m gpulab_mex gpulab_engine)
