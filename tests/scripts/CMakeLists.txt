find_package(Python3 REQUIRED)
foreach(name check_skips choose_cuda cuda_toolchain)
  add_test(NAME ${name}_test COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
endforeach()
