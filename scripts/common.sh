# shellcheck shell=bash
# Sourced by the other scripts: enters the project's root and offers the installers.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# The CMake that scripts/setup fetched, if any.
export PATH=$PWD/build/cmake/cmake/data/bin:$PATH
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# install_packages NAME...: installs those of the Debian packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. Needed: $*" >&2
    return
  fi
  local name missing=() as_root=()
  for name; do
    dpkg-query -W -f '${db:Status-Status}\n' "$name" 2>/dev/null | grep -qx installed ||
      missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Please run as root: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}"
  # One broken source should not stop an installation from the others.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# install_listed FILE: the same for a file with one package a line.
install_listed() {
  local names
  mapfile -t names < <(grep -v -e '^#' -e '^$' "$1")
  install_packages "${names[@]}"
}

# install_python_tools REQUIREMENT...: installs them from PyPI into build/venv.
install_python_tools() {
  [[ -x build/venv/bin/pip ]] || python3 -m venv build/venv
  build/venv/bin/pip install --quiet --disable-pip-version-check "$@"
}

# fetch_conda cuda|gcc|octave VERSION REMARK: installs it from conda-forge into build/NAME-VERSION.
fetch_conda() {
  local directory=$PWD/build/$1-$2
  [[ ! -e $directory/complete ]] || return 0
  echo "Fetching $1 $2 from conda-forge into $directory ($3)"
  install_python_tools 'py-rattler==0.30.*'
  build/venv/bin/python scripts/fetch_conda.py "$1" "$2" "$directory"
  touch "$directory/complete"
}
