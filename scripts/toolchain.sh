# shellcheck shell=bash
# Sourced after common.sh: chooses CMake, the C++ compiler and the CUDA toolkit, and fetches into
# build/ those that the system lacks.

# get_major_version COMPILER
get_major_version() { "$1" -dumpversion | cut -d. -f1; }

# Makes CMake 4.4 or later available. common.sh puts a fetched one on the path.
provide_cmake() {
  local version
  version=$(cmake --version 2>/dev/null | sed -n 's/^cmake version //p') || true
  if printf '%s\n' 4.4 "$version" | sort -CV; then return; fi
  echo "Fetching CMake into $PWD/build/cmake, since the system has ${version:-none}"
  install_python_tools --upgrade --target build/cmake 'cmake==4.5.*'
  hash -r
}

# fetch_gcc MAJOR: sets fetched_gcc to conda-forge's g++, which uses a sysroot of its own.
fetch_gcc() {
  fetch_conda gcc "$1" "about 1 GB"
  fetched_gcc=$(echo "$PWD/build/gcc-$1"/bin/*-conda-linux-gnu-g++)
}

# fetch_system_gcc MAJOR: sets cxx to a fetched GCC that uses the system's headers and libraries.
fetch_system_gcc() {
  fetch_gcc "$1"
  local directory=$PWD/build/gcc-$1/system triplet runtime
  triplet=$(uname -m)-linux-gnu
  runtime=$(PATH=$PATH:/sbin ldconfig -p | awk '$1 == "libstdc++.so.6" && !found++ { print $NF }')
  mkdir -p "$directory"
  # Octave runs with the system's libstdc++, so what that lacks is linked statically.
  echo "INPUT(\"$runtime\" -l:libstdc++.a)" >"$directory/libstdc++.so"
  "$fetched_gcc" -dumpspecs >"$directory/specs" # the installed specs add an RPATH
  cxx=$directory/g++
  printf '#!/bin/sh\nexec "%s" %s "$@"\n' "$fetched_gcc" \
    "-B '$directory' --sysroot=/ -B /usr/lib/$triplet -idirafter /usr/include/$triplet" >"$cxx"
  chmod +x "$cxx"
}

# Sets cxx to $CXX, or else to an installed GCC of release 13 or later, or else to a fetched one.
choose_cxx() {
  local name
  if [[ ${CXX-} ]]; then
    cxx=$(command -v "$CXX") || { echo "CXX is '$CXX', which is not a program" >&2 && return 2; }
    return
  fi
  for name in c++ g++-{16..13}; do
    if cxx=$(command -v "$name") && (($(get_major_version "$cxx") >= 13)); then return; fi
  done
  fetch_system_gcc 16
}

# Sets cuda_options to the CMake options for a toolkit, a host compiler that it accepts and the
# GPUs present. It stays empty if there is no toolkit to use. Call choose_cxx first.
# shellcheck disable=SC2034
choose_cuda() {
  local choice nvcc version newest_gcc architectures host_compiler
  cuda_options=()
  choice=$(python3 scripts/choose_cuda.py)
  IFS=$'\t' read -r nvcc version newest_gcc architectures <<<"$choice"
  if [[ $version != - ]]; then
    fetch_conda cuda "$version" "about 2 GB, under NVIDIA's licence"
    nvcc=$PWD/build/cuda-$version/bin/nvcc
  fi
  [[ $nvcc != - ]] || return 0

  local probe=(-Dnvcc="$nvcc" -P cmake/CudaHostCompiler.cmake) cxx_major
  if ! host_compiler=$(cmake -Dpreferred="$cxx" "${probe[@]}" 2>/dev/null); then
    # Its objects are linked with the libstdc++ of $cxx, so it must not be newer.
    cxx_major=$(get_major_version "$cxx")
    fetch_gcc $((newest_gcc < cxx_major ? newest_gcc : cxx_major))
    host_compiler=$(cmake -Dpreferred="$fetched_gcc" "${probe[@]}")
  fi
  cuda_options=("-DCMAKE_CUDA_COMPILER=$nvcc" "-DCMAKE_CUDA_HOST_COMPILER=$host_compiler"
    "-DGPULAB_CUDA_ARCHITECTURE=${architectures#-}")
}

# configure_build DIRECTORY CMAKE_OPTION...: configures with $cxx and the options, of which later
# ones win.
configure_build() {
  local directory=$1 options=("-DCMAKE_CXX_COMPILER=$cxx" "${@:2}") name previous requested fresh=()
  # CMake cannot change the compilers of a directory that it has configured.
  for name in CMAKE_{CXX,CUDA,CUDA_HOST}_COMPILER; do
    previous=$(sed -n "s/^$name:[A-Z]*=//p" "$directory/CMakeCache.txt" 2>/dev/null) || true
    requested=$(printf '%s\n' "${options[@]}" | sed -n "s/^-D$name=//p" | tail -n 1)
    if [[ $previous && $requested && $previous != "$requested" ]]; then fresh=(--fresh); fi
  done
  cmake --preset default -B "$directory" --log-level=WARNING -Wno-unused-cli "${fresh[@]}" "${options[@]}"
}

# Installs the system's packages, then provides CMake and sets cxx.
prepare_toolchain() {
  install_listed scripts/packages.txt
  provide_cmake
  choose_cxx
}
