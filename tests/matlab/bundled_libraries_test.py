"""Loads the MEX file into a stand-in for MATLAB that brings libraries of its own.

bundled_libraries_test.py BUILD_FOLDER [CUDA_LIBRARY_FOLDER]
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BUILD = Path(sys.argv[1])
STAND_INS = BUILD / "tests/matlab"
BUNDLED = STAND_INS / "libbundled.so"
NVRTC = [file for folder in sys.argv[2:] for file in Path(folder).glob("libnvrtc.so.??")]
# For A = ones(200) + 200 * eye(200), the first of A * A and svd(A), and imag(fft(A)(2, 2)).
RESULTS = "40600 400 -6.28215\n"


def matlab(*library: str, **environment: object) -> str:
    command = [str(STAND_INS / "matlab"), str(BUILD / "matlab/gpulab_mex.mex"), *library]
    settings = {"GPULAB_DEVICE": "cpu", "GPULAB_TEST_MEX": "1"}
    settings |= {key: str(value) for key, value in environment.items()}
    result = subprocess.run(
        command, env=os.environ | settings, capture_output=True, text=True, check=False
    )
    return result.stdout + result.stderr


class BundledLibraries(unittest.TestCase):
    def test_blas_and_fftw_of_the_same_names_are_not_called(self) -> None:
        self.assertEqual(matlab(LD_PRELOAD=BUNDLED), RESULTS)

    def test_loads_beside_an_old_libstdcxx(self) -> None:
        self.assertEqual(matlab(LD_LIBRARY_PATH=STAND_INS / "old"), RESULTS)

    def test_modules_need_no_cxx_library(self) -> None:
        for module in [BUILD / "matlab/gpulab_engine.so", *BUILD.glob("lib/libgpulab_cuda.so")]:
            dynamic_section = subprocess.check_output(["readelf", "-d", module], text=True)
            needed = set(re.findall(r"NEEDED.*\[(?:lib|ld-)([\w+]+)", dynamic_section))
            self.assertLessEqual(needed, {"c", "gcc_s", "gomp", "linux", "m", "mvec", "xxhash"})

    def test_no_symbol_of_the_engine_can_be_replaced(self) -> None:
        command = ["nm", "-Dj", "--defined-only", str(BUILD / "matlab/gpulab_engine.so")]
        self.assertCountEqual(
            subprocess.check_output(command, text=True).split(),
            ["gpulab_gateway", "__cxa_get_globals", "__cxa_get_globals_fast"],
        )

    @unittest.skipUnless(NVRTC, "built without CUDA")
    def test_cuda_libraries(self) -> None:
        own = NVRTC[0]
        with tempfile.TemporaryDirectory() as folder:
            other = shutil.copy(BUNDLED, Path(folder) / own.name)
            on_path = matlab(own.name, GPULAB_DEVICE="", LD_LIBRARY_PATH=folder)
            self.assertEqual(on_path, f"{own}\n")
            loaded = matlab(own.name, GPULAB_DEVICE="", LD_LIBRARY_PATH=folder, LD_PRELOAD=other)
            self.assertIn(f"gpulab:bundledCuda %s {other} is loaded already", loaded)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1], verbosity=2)
