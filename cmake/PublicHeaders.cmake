# Copies library/gpulab.h and what it includes from `source` to `output`, and lists them in
# `depfile`. The copies include each other as gpulab/..., so that a program's own base/error.h
# cannot stand in for ours.

cmake_minimum_required(VERSION 4.4)
file(REMOVE_RECURSE ${output})
set(pending library/gpulab.h)
set(done)
while(pending)
  list(POP_FRONT pending header)
  if(header IN_LIST done)
    continue()
  endif()
  list(APPEND done ${header})
  file(READ ${source}/${header} text)
  string(REGEX MATCHALL "#include \"[^\"]+" included "${text}")
  list(TRANSFORM included REPLACE "#include \"" "")
  list(APPEND pending ${included})
  string(REGEX REPLACE "#include \"([^\"]+)\"" "#include <gpulab/\\1>" text "${text}")
  string(REPLACE "library/" "" copy ${header})
  file(WRITE ${output}/${copy} "${text}")
endwhile()

list(TRANSFORM done PREPEND ${source}/)
set(rule ${output}/gpulab.h: ${done})
list(TRANSFORM rule REPLACE " " "\\\\ ")
list(JOIN rule " " rule)
file(WRITE ${depfile} "${rule}\n")
