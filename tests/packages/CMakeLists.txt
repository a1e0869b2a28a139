add_custom_target(packages_under_test ALL)
add_dependencies(packages_under_test gpulab_portable)

find_package(Python3 REQUIRED)
set(names install portable search_path)
if(GPULAB_OCTAVE)
  list(APPEND names deb octave_package)
endif()
foreach(name ${names})
  add_test(NAME ${name}_test
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py -v)
  set_tests_properties(${name}_test PROPERTIES ENVIRONMENT
    "GPULAB_BUILD=${PROJECT_BINARY_DIR};GPULAB_HAVE_CUDA=${GPULAB_HAVE_CUDA}"
    RESOURCE_LOCK install_manifest SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
endforeach()
