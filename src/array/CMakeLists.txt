file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(gpulab_array STATIC ${sources})
target_link_libraries(gpulab_array PUBLIC gpulab_fusion)
target_precompile_headers(gpulab_array PRIVATE array.h)
