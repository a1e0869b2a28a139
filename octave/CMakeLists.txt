find_program(OCTAVE_CONFIG octave-config REQUIRED)
execute_process(COMMAND ${OCTAVE_CONFIG} --version OUTPUT_VARIABLE gpulab_octave_version
  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
if(gpulab_octave_version VERSION_LESS 7)
  message(FATAL_ERROR "The toolbox needs Octave 7 or later, and ${OCTAVE_CONFIG} is that of Octave "
    "${gpulab_octave_version}. Install a newer one, for example from conda-forge, and set OCTAVE_CONFIG "
    "to its octave-config; or set GPULAB_OCTAVE=OFF to build only the command and the C++ library.")
endif()
set(gpulab_octave_version ${gpulab_octave_version} PARENT_SCOPE)
execute_process(COMMAND ${OCTAVE_CONFIG} -p OCTINCLUDEDIR OUTPUT_VARIABLE octave_headers
  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

set(toolbox ${PROJECT_BINARY_DIR}/toolbox)

# Octave's own symbols are left for the running Octave to supply.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(gpulab_octave MODULE ${sources})
target_link_libraries(gpulab_octave PRIVATE gpulab_functions)
target_include_directories(gpulab_octave SYSTEM PRIVATE ${octave_headers} ${octave_headers}/..)
target_precompile_headers(gpulab_octave PRIVATE <octave/oct.h> <functions/table.h>)
target_link_options(gpulab_octave PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic-functions
  LINKER:-z,nodelete)
set_target_properties(gpulab_octave PROPERTIES
  OUTPUT_NAME __gpulab__ PREFIX "" SUFFIX .oct LIBRARY_OUTPUT_DIRECTORY ${toolbox})
if(TARGET gpulab_cuda)
  add_dependencies(gpulab_octave gpulab_cuda)
endif()

configure_file(PKG_ADD ${toolbox}/PKG_ADD COPYONLY)
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/toolbox
  ${PROJECT_SOURCE_DIR}/toolbox/*.m)
foreach(file ${files})
  configure_file(${PROJECT_SOURCE_DIR}/toolbox/${file} ${toolbox}/${file} COPYONLY)
endforeach()
