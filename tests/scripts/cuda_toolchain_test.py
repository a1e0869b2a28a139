"""The CMake functions that choose nvcc's host compiler and the architectures to compile for."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

MODULES = Path(__file__).parents[2] / "cmake"


class CudaToolchain(unittest.TestCase):
    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.directory = Path(directory.name)

    def write_program(self, name, text):
        (self.directory / name).write_text(f"#!/bin/sh\n{text}\n")
        (self.directory / name).chmod(0o755)
        return self.directory / name

    def run_cmake(self, *arguments):
        environment = os.environ | {"PATH": f"{self.directory}:{os.environ['PATH']}"}
        return subprocess.run(
            ["cmake", *arguments], env=environment, capture_output=True, text=True, check=False
        )

    def choose_architectures(self, requested):
        script = self.directory / "script.cmake"
        script.write_text(
            f"include({MODULES}/CudaArchitectures.cmake)\n"
            f'gpulab_choose_cuda_architectures(chosen "{requested}" "75;80;90;100;121;120")\n'
            'message("${chosen}")'
        )
        return self.run_cmake("-P", script).stderr.strip()

    def find_host_compiler(self, accepted):
        nvcc = self.write_program(
            "nvcc", f'[ "${{2##*/}}" = {accepted} ] || {{ echo "error: unsupported"; exit 1; }}'
        )
        self.write_program("g++-14", "")
        preferred = self.write_program("newest-g++", "")
        script = MODULES / "CudaHostCompiler.cmake"
        return self.run_cmake(f"-Dnvcc={nvcc}", f"-Dpreferred={preferred}", "-P", script)

    def test_every_major_architecture_without_a_gpu(self):
        self.assertEqual(self.choose_architectures(""), "all-major")

    def test_machine_code_for_each_known_gpu(self):
        self.assertEqual(self.choose_architectures("90;120"), "75-virtual;90-real;120-real")

    def test_newest_ptx_for_a_gpu_that_the_toolkit_predates(self):
        self.assertEqual(self.choose_architectures("107"), "75-virtual;100-virtual")
        self.assertEqual(self.choose_architectures("130"), "75-virtual;121-virtual")

    def test_rejects_an_architecture_that_the_toolkit_dropped(self):
        self.assertIn("GPULAB_CUDA_ARCHITECTURE has '61'", self.choose_architectures("61"))

    def test_takes_the_first_host_compiler_that_compiles_a_kernel(self):
        for name in ("newest-g++", "g++-14"):
            self.assertEqual(self.find_host_compiler(name).stdout, f"{self.directory / name}\n")

    def test_reports_why_each_host_compiler_failed(self):
        result = self.find_host_compiler("none")
        self.assertEqual(result.returncode, 1)
        self.assertIn("newest-g++: error: unsupported", result.stderr)


if __name__ == "__main__":
    unittest.main()
