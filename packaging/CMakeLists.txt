# What `cmake --install` copies. lib/gpulab is laid out like the build folder, since every part
# finds the others relative to itself.
set(home lib/gpulab)
add_custom_target(gpulab_installed)
add_dependencies(gpulab_installed gpulab_library)

# To leave room for another RPATH at installation, CMake would pad the build's with empty entries,
# which the loader reads as the working directory.
foreach(target gpulab gpulab_blas gpulab_cuda gpulab_library gpulab_mpi gpulab_octave gpulab_offload)
  if(TARGET ${target})
    set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
  endif()
endforeach()

# The doctor that the library asks is the program.
add_dependencies(gpulab_library gpulab)
install(TARGETS gpulab DESTINATION ${home}/bin COMPONENT runtime)
foreach(module gpulab_blas gpulab_cuda gpulab_mpi gpulab_offload)
  if(TARGET ${module})
    install(TARGETS ${module} DESTINATION ${home}/lib COMPONENT runtime)
  endif()
endforeach()

if(GPULAB_HAVE_CUDA)
  add_dependencies(gpulab_library gpulab_cuda)
  set_target_properties(gpulab_cuda PROPERTIES INSTALL_RPATH ${gpulab_cuda_libraries})
  # A toolkit that scripts/setup fetched would vanish with the build directory.
  cmake_path(IS_PREFIX PROJECT_SOURCE_DIR ${gpulab_cuda_libraries} fetched)
  if(fetched)
    cmake_path(RELATIVE_PATH gpulab_cuda_libraries BASE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}
      OUTPUT_VARIABLE relative_directory)
    set_target_properties(gpulab_cuda PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/${relative_directory}")
    file(GLOB libraries ${gpulab_cuda_libraries}/lib*.so.*)
    list(FILTER libraries INCLUDE REGEX
      "/lib(nvrtc|nvrtc-builtins|nvJitLink|cublas|cublasLt|cufft|cusolver|cusparse)\\.so[.0-9]+$")
    install(FILES ${libraries} DESTINATION ${home}/lib COMPONENT runtime)
  endif()
endif()

if(GPULAB_OCTAVE)
  add_dependencies(gpulab_installed gpulab_octave)
  install(TARGETS gpulab_octave DESTINATION ${home}/toolbox COMPONENT octave)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/toolbox DESTINATION ${home} COMPONENT octave
    PATTERN *.oct EXCLUDE)
  # An .oct file loads only in the major version that it was built for.
  string(REGEX MATCH "^[0-9]+" octave_major ${gpulab_octave_version})
  math(EXPR next_octave_major "${octave_major} + 1")
  string(TIMESTAMP today %Y-%m-%d UTC)
  configure_file(octave/DESCRIPTION.in DESCRIPTION @ONLY)
endif()
if(TARGET gpulab_matlab)
  add_dependencies(gpulab_installed gpulab_matlab)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/matlab DESTINATION ${home} USE_SOURCE_PERMISSIONS)
endif()

file(CREATE_LINK ../${home}/bin/gpulab ${CMAKE_CURRENT_BINARY_DIR}/gpulab SYMBOLIC)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gpulab DESTINATION bin)
install(FILES gpulab.1 DESTINATION share/man/man1)
install(DIRECTORY ../docs/ ../examples DESTINATION share/doc/gpulab)
install(FILES ../LICENSE DESTINATION share/doc/gpulab RENAME copyright)

include(CMakePackageConfigHelpers)
install(TARGETS gpulab_library EXPORT gpulabTargets DESTINATION ${home}/lib
  INCLUDES DESTINATION include)
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/gpulab DESTINATION include)
install(EXPORT gpulabTargets NAMESPACE gpulab:: DESTINATION lib/cmake/gpulab)
write_basic_package_version_file(gpulabConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES gpulabConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/gpulabConfigVersion.cmake
  DESTINATION lib/cmake/gpulab)

if(PROJECT_IS_TOP_LEVEL)
  include(Debian.cmake)
endif()
