gpulab_test(backend_test
  SOURCES blas_test.cpp device_test.cpp disk_cache_test.cpp select_test.cpp
    kernel_prototype_test.cpp transforms_test.cpp
  LIBRARIES gpulab_transforms)
gpulab_test(gpu_policy_test SOURCES gpu_policy_test.cpp idle_timer_test.cpp sliced_blas_test.cpp
  LIBRARIES gpulab_backend)

if(GPULAB_HAVE_CUDA)
  add_dependencies(backend_test gpulab_cuda)
  gpulab_test(jit_test SOURCES cuda_device_test.cpp jit_test.cpp LIBRARIES gpulab_cuda_objects)
endif()
