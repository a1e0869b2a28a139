"""`cmake --install`, into a prefix that is then moved."""

import os
import re
import unittest
from pathlib import Path

from packaged import BUILD, OCTAVE, PackageTest, documented

WITH_CUDA = os.environ["GPULAB_HAVE_CUDA"] == "ON"
OPTION = r"(?<![\w-])--?[A-Za-z][a-z0-9-]*"


class Installed(PackageTest):
    def setUp(self) -> None:
        super().setUp()
        self.call("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        self.prefix = (self.folder / "first").rename(self.folder / "moved here")
        self.home = self.prefix / "lib/gpulab"
        self.gpulab = self.prefix / "bin/gpulab"

    def test_the_command(self) -> None:
        self.check_command(self.gpulab)

    def test_the_toolbox(self) -> None:
        if not (BUILD / "toolbox").exists():
            self.skipTest("built without Octave")
        self.check_toolbox(f"addpath('{self.home}/toolbox');")

    def test_the_mex_binding(self) -> None:
        if not list(BUILD.glob("matlab/*.mex")):
            self.skipTest("the MEX binding was not built for Octave")
        job = "g = gpuArray(magic(4)); disp(gather(sum(sum(g * g + 1))))"
        self.assertIn(
            "4640",
            self.as_user(*OCTAVE, "-p", self.home / "matlab", "--eval", job, GPULAB_TEST_MEX="1"),
        )

    def test_linpack_on_two_ranks(self) -> None:
        if not (BUILD / "lib/libgpulab_mpi.so").exists():
            self.skipTest("built without MPI")
        mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-np", "2"]
        self.assertIn("PASSED", self.as_user(*mpirun, self.gpulab, "linpack", "--n=200"))

    def test_the_documented_program_with_find_package(self) -> None:
        project = self.write_example(documented("cmake")[0])
        strict = "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror"
        self.as_user("cmake", project, "-B", "out", f"-DCMAKE_PREFIX_PATH={self.prefix}", strict)
        self.as_user("cmake", "--build", "out")
        self.check_example(self.folder / "out/example", WITH_CUDA)

    def test_the_plug_in_can_reach_nvidias_libraries(self) -> None:
        plugin = self.home / "lib/libgpulab_cuda.so"
        self.assertEqual(plugin.exists(), WITH_CUDA)
        if plugin.exists():
            folders = re.findall(r"runpath: \[(.*)\]", self.call("readelf", "-d", plugin))[0]
            directories = folders.replace("$ORIGIN", str(plugin.parent)).split(":")
            listing = self.as_user("ls", *filter(os.path.isdir, directories))
            for name in ("nvrtc", "nvrtc-builtins", "cublas", "cufft", "cusolver", "cusparse"):
                self.assertIn(f"lib{name}.so.", listing)

    def test_the_man_page_has_the_commands_and_options_of_help(self) -> None:
        page = Path(self.prefix, "share/man/man1/gpulab.1").read_text().replace("\\-", "-")
        sections = dict(re.findall(r"^\.SS (\w+)\n(.*?)(?=^\.S[SH])", page, re.S | re.M))
        commands = re.split("(?i)subcommands:", self.as_user(self.gpulab, "--help"))[1]
        self.assertCountEqual(sections, re.findall(r"^  (\w+)", commands, re.M))
        for command, text in sections.items():
            offered = re.findall(r"^  (-\S+)", self.as_user(self.gpulab, command, "--help"), re.M)
            tags = re.findall(r"^\.TP\n(.*)", text, re.M)
            self.assertCountEqual(
                re.findall(OPTION, " ".join([*tags, "-h --help"])),
                re.findall(OPTION, " ".join(offered)),
                command,
            )


if __name__ == "__main__":
    unittest.main()
