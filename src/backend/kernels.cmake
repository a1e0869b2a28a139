# Running fused kernels: the CPU interpreter, and the CUDA source generator, which needs no CUDA.

add_library(gpulab_kernels STATIC
  cpu/interpreter.cpp
  cpu/interpreter_block.cpp
  cpu/interpreter_program.cpp
  cpu/interpreter_reduce.cpp
  cpu/loops_choice.cpp
  kernels.cpp
)
target_link_libraries(gpulab_kernels PUBLIC gpulab_backend gpulab_kernel PRIVATE m)

function(gpulab_add_loops isa)
  add_library(gpulab_loops_${isa} OBJECT cpu/loops.cpp)
  target_link_libraries(gpulab_loops_${isa} PRIVATE gpulab_kernel)
  target_compile_definitions(gpulab_loops_${isa} PRIVATE GPULAB_ISA=${isa})
  # None of these changes a result. The last three keep GCC from moving calls into branches, where
  # it can no longer vectorise them.
  target_compile_options(gpulab_loops_${isa} PRIVATE ${ARGN} -O2 -ftree-vectorize -fno-math-errno
    -fno-trapping-math
    "$<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic;-fno-tree-sink;-fno-thread-jumps;-fno-tree-pre>")
  target_sources(gpulab_kernels PRIVATE $<TARGET_OBJECTS:gpulab_loops_${isa}>)
endfunction()

gpulab_add_loops(baseline)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  gpulab_add_loops(avx2 -mavx2 -mfma)
  gpulab_add_loops(avx512 -mavx512bw -mavx512dq -mavx512vl -mfma -mprefer-vector-width=512)
endif()

add_library(gpulab_codegen STATIC cuda/codegen.cpp cuda/fourier_plan.cpp cuda/launch_plan.cpp
  cuda/tuning.cpp)
target_link_libraries(gpulab_codegen PUBLIC gpulab_kernel)
set(scalar_headers types.h libm.h convert.h integer.h arithmetic.h elementary.h narrowing.h bits.h)
list(TRANSFORM scalar_headers PREPEND ${PROJECT_SOURCE_DIR}/src/kernel/scalar/)
gpulab_embed_text(gpulab_codegen kScalarSource ${scalar_headers})
gpulab_embed_text(gpulab_codegen kGeometrySource cuda/geometry.h)
gpulab_embed_text(gpulab_codegen kScheduleSource cuda/schedules.cuh cuda/scan_schedule.cuh
  cuda/indexed_schedules.cuh)
gpulab_embed_text(gpulab_codegen kFourierSource cuda/fourier_schedule.cuh)
