find_package(nlohmann_json REQUIRED)

add_library(gpulab_linpack STATIC
  hpl_dat.cpp
  json_report.cpp
  linpack.cpp
  machine.cpp
  plan.cpp
  refine.cpp
  report.cpp
  slurm.cpp
  solve.cpp
  system.cpp
  world.cpp
)
target_link_libraries(gpulab_linpack PUBLIC gpulab_dense PRIVATE gpulab_host nlohmann_json::nlohmann_json)
set_property(SOURCE json_report.cpp APPEND PROPERTY COMPILE_OPTIONS -O0)

# A module of its own, so that only runs under mpirun need MPI's libraries.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_FOUND)
  add_library(gpulab_mpi MODULE mpi_world.cpp)
  target_link_libraries(gpulab_mpi PRIVATE gpulab_base MPI::MPI_CXX)
  add_dependencies(gpulab_linpack gpulab_mpi)
else()
  message(STATUS "No MPI found: gpulab linpack will run on one rank only")
endif()
