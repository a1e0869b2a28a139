gpulab_test(doctor_test
  SOURCES binary_test.cpp long_input_test.cpp machine_test.cpp text_test.cpp
  LIBRARIES gpulab_diagnosis gpulab_doctor staged_machine)
target_compile_definitions(doctor_test PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")

find_program(NVCC nvcc PATHS /usr/local/cuda/bin)
if(NVCC)
  target_compile_definitions(doctor_test PRIVATE NVCC="${NVCC}")
endif()
