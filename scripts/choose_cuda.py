"""Chooses the CUDA toolkit to build with, for scripts/setup.

Prints four fields, each `-` if it does not apply: the installed nvcc to use, the CUDA version to
fetch instead, the newest GCC that the chosen toolkit accepts, and the GPUs' architectures.
"""

import ctypes
import os
import re
import shutil
import subprocess
import sys
from typing import NamedTuple

Version = tuple[int, int]

LATEST_RELEASES: dict[int, Version] = {13: (13, 4), 12: (12, 9)}
OLDEST_ARCHITECTURES = {13: 75, 12: 50}
# The first release that accepts each GCC, from the toolkits' crt/host_config.h.
FIRST_RELEASE_FOR_GCC = {12: (12, 0), 13: (12, 4), 14: (12, 8), 15: (13, 0)}


class Machine(NamedTuple):
    driver_version: Version  # the newest CUDA release that the driver knows
    architectures: tuple[int, ...]  # of its GPUs, in the driver's order

    def supports(self, major: int) -> bool:
        """Whether the driver and the first GPU run code from a toolkit of this major version."""
        return (
            12 <= major <= self.driver_version[0]
            and self.architectures[0] >= OLDEST_ARCHITECTURES[min(major, 13)]
        )


class Toolkit(NamedTuple):
    version: Version
    nvcc: str | None = None  # None if it has to be fetched


def probe_machine() -> Machine | None:
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    version, count, major, minor = (ctypes.c_int() for _ in range(4))
    if (
        driver.cuInit(0)
        or driver.cuDriverGetVersion(ctypes.byref(version))
        or driver.cuDeviceGetCount(ctypes.byref(count))
    ):
        return None
    architectures = tuple(
        10 * major.value + minor.value
        for index in range(count.value)
        if not driver.cuDeviceComputeCapability(ctypes.byref(major), ctypes.byref(minor), index)
    )
    driver_version = (version.value // 1000, version.value % 1000 // 10)
    return Machine(driver_version, architectures) if architectures else None


def query_nvcc(nvcc: str, option: str) -> str:
    return subprocess.run([nvcc, option], capture_output=True, text=True, check=False).stdout


def find_installed_toolkits() -> list[Toolkit]:
    names = (os.environ.get("CUDACXX", "nvcc"), "/usr/local/cuda/bin/nvcc")
    return [
        Toolkit((int(release[1]), int(release[2])), nvcc)
        for nvcc in map(shutil.which, names)
        if nvcc and (release := re.search(r"release (\d+)\.(\d+)", query_nvcc(nvcc, "--version")))
    ]


def has_machine_code(toolkit: Toolkit, machine: Machine) -> bool:
    listing = query_nvcc(str(toolkit.nvcc), "--list-gpu-code")
    return f"sm_{machine.architectures[0]}" in listing.split()


def choose_release(major: int, machine: Machine | None) -> Toolkit:
    """The newest release of `major` whose PTX the driver can load.

    The last release of CUDA 12 has machine code for every GPU of that era's drivers, so it needs
    no PTX and runs under all of them.
    """
    if machine and machine.driver_version[0] == major > 12:
        return Toolkit(min(LATEST_RELEASES[major], machine.driver_version))
    return Toolkit(LATEST_RELEASES[major])


def choose_toolkit(machine: Machine | None, requested_version: str) -> Toolkit | None:
    if requested_version.isdigit():
        return choose_release(int(requested_version), machine)
    installed = [toolkit for toolkit in find_installed_toolkits() if toolkit.version[0] >= 12]
    if not machine:
        return next(iter(installed), None)
    fetchable = [
        choose_release(major, machine)
        for major in LATEST_RELEASES
        if machine.supports(major) and requested_version != "no"
    ]
    usable = [toolkit for toolkit in installed if machine.supports(toolkit.version[0])]
    native = [toolkit for toolkit in usable if has_machine_code(toolkit, machine)]
    # Any other toolkit reaches the GPU through PTX, and a newer one may know the GPU.
    through_ptx = [toolkit for toolkit in usable if toolkit.version <= machine.driver_version]
    newest_first = sorted(
        through_ptx + fetchable, key=lambda toolkit: toolkit.version, reverse=True
    )
    return next(iter(native + newest_first), None)


def get_newest_gcc(toolkit: Toolkit) -> int:
    return max(gcc for gcc, release in FIRST_RELEASE_FOR_GCC.items() if release <= toolkit.version)


def main() -> None:
    requested_version = os.environ.get("GPULAB_FETCH_CUDA", "")
    if requested_version not in ("", "no", *map(str, LATEST_RELEASES)):
        sys.exit(f"GPULAB_FETCH_CUDA is '{requested_version}'; it must be 12, 13 or no")
    machine = probe_machine()
    toolkit = choose_toolkit(machine, requested_version)
    if not toolkit:
        if machine:
            print(
                "No CUDA toolkit in reach supports this GPU and driver, so only the CPU back end is"
                " built; 'build/bin/gpulab doctor' says more.",
                file=sys.stderr,
            )
        print("-", "-", "-", "-", sep="\t")
        return
    oldest = OLDEST_ARCHITECTURES[min(toolkit.version[0], 13)]
    architectures = (
        sorted({gpu for gpu in machine.architectures if gpu >= oldest}) if machine else []
    )
    print(
        toolkit.nvcc or "-",
        "-" if toolkit.nvcc else "{}.{}".format(*toolkit.version),
        get_newest_gcc(toolkit),
        ";".join(map(str, architectures)) or "-",
        sep="\t",
    )


if __name__ == "__main__":
    main()
