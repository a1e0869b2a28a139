# Sets `output` to the value of CMAKE_CUDA_ARCHITECTURES for the `requested` GPUs, given the
# architectures that the toolkit has in `supported`. Both are lists of numbers such as 90.
#
# Machine code runs under any driver of the toolkit's major version, whereas PTX needs a driver as
# new as the toolkit. So every GPU that may be met gets machine code if the toolkit knows it.
function(gpulab_choose_cuda_architectures output requested supported)
  if(NOT requested)
    set(${output} all-major PARENT_SCOPE)
    return()
  endif()
  list(SORT supported COMPARE NATURAL)
  list(GET supported 0 oldest)
  set(chosen ${oldest}-virtual)
  foreach(architecture IN LISTS requested)
    if(NOT architecture MATCHES "^[0-9]+$" OR architecture LESS oldest)
      message(FATAL_ERROR "GPULAB_CUDA_ARCHITECTURE has '${architecture}'; this CUDA toolkit needs a "
        "number of at least ${oldest}")
    endif()
    foreach(candidate IN LISTS supported)
      if(candidate EQUAL architecture)
        set(code ${candidate}-real)
      elseif(candidate LESS architecture)
        set(code ${candidate}-virtual)
      endif()
    endforeach()
    list(APPEND chosen ${code})
  endforeach()
  list(REMOVE_DUPLICATES chosen)
  set(${output} ${chosen} PARENT_SCOPE)
endfunction()
