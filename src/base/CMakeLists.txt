add_library(gpulab_base STATIC paths.cpp)
target_include_directories(gpulab_base PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(gpulab_base PUBLIC GPULAB_VERSION="${PROJECT_VERSION}")
target_link_libraries(gpulab_base PUBLIC fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})

add_library(gpulab_static_fmt OBJECT EXCLUDE_FROM_ALL static_fmt.cpp)
target_link_libraries(gpulab_static_fmt PUBLIC fmt::fmt-header-only)
target_compile_options(gpulab_static_fmt PRIVATE -O1 -fkeep-inline-functions)

# For the modules that MATLAB loads: its process has a libstdc++ older than the compiler's.
function(gpulab_link_static_runtime module)
  set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/module.map)
  target_sources(${module} PRIVATE $<TARGET_OBJECTS:gpulab_static_fmt>)
  target_link_options(${module} PRIVATE -static-libstdc++
    LINKER:--as-needed LINKER:--gc-sections LINKER:--version-script,${exports})
  set_property(TARGET ${module} APPEND PROPERTY LINK_DEPENDS ${exports})
endfunction()
