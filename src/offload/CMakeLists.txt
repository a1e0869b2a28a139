# What programs preload or link. It needs only the C library, so it suits any program.
add_library(gpulab_blas SHARED
  preload/cblas.cpp
  preload/fortran.cpp
  preload/host_lookup.cpp
  preload/router.cpp
)
target_include_directories(gpulab_blas PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(gpulab_blas PRIVATE -fno-exceptions -fno-rtti)
target_link_libraries(gpulab_blas PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(gpulab_blas PRIVATE LINKER:--as-needed LINKER:-z,nodelete)
set_target_properties(gpulab_blas PROPERTIES INSTALL_RPATH "$ORIGIN"
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

add_library(gpulab_offload_core STATIC
  cost_model.cpp
  downloader.cpp
  factorizations.cpp
  level3.cpp
  pipeline.cpp
  tile_plan.cpp
  tile_uses.cpp
  transfers.cpp
)
target_link_libraries(gpulab_offload_core PUBLIC gpulab_dense)

add_library(gpulab_offload MODULE engine.cpp)
target_link_libraries(gpulab_offload PRIVATE gpulab_offload_core)
target_link_options(gpulab_offload PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL)
set_target_properties(gpulab_offload PROPERTIES CXX_VISIBILITY_PRESET hidden)
add_dependencies(gpulab_blas gpulab_offload)

# The command's side.
find_package(nlohmann_json REQUIRED)
add_library(gpulab_offload_launch STATIC launch.cpp report.cpp)
target_link_libraries(gpulab_offload_launch PRIVATE gpulab_host nlohmann_json::nlohmann_json)
target_compile_options(gpulab_offload_launch PRIVATE -O0)
