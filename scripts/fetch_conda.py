"""Installs a toolchain from conda-forge: fetch_conda.py cuda|gcc|octave VERSION DIRECTORY.

PyPI would not do: it has no GCC, and its packages for CUDA 12 have no nvcc.
"""

import asyncio
import sys
import tempfile
from pathlib import Path

from rattler import Gateway, Platform, VirtualPackage, install, solve

PLATFORM = str(Platform.current())
# The first of each list takes the version. cuda-nvcc-impl is nvcc without a C++ compiler.
PACKAGES = {
    "cuda": [
        "cuda-version",
        "cuda-nvcc-impl",
        "cuda-cudart-static",
        "cuda-nvrtc-dev",
        "libcublas-dev",
        "libcufft-dev",
        "libcusolver-dev",
        "libcusparse-dev",
    ],
    # Every CUDA release accepts the headers of glibc 2.28.
    "gcc": [f"gxx_impl_{PLATFORM}", f"sysroot_{PLATFORM}=2.28"],
    "octave": ["octave"],
}


async def fetch(name: str, version: str, directory: Path) -> None:
    versioned, *others = PACKAGES[name]
    directory.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=directory.parent) as downloads:
        records = await solve(
            ["conda-forge"],
            [f"{versioned}={version}", *others],
            gateway=Gateway(cache_dir=Path(downloads)),
            virtual_packages=VirtualPackage.detect(),
        )
        await install(
            records, directory, cache_dir=Path(downloads), show_progress=sys.stderr.isatty()
        )


if __name__ == "__main__":
    asyncio.run(fetch(sys.argv[1], sys.argv[2], Path(sys.argv[3])))
