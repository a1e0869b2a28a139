"""The reference testers of BLAS, CBLAS and LAPACK, and HPL, with every call offloaded."""

import re
import shutil
import sysconfig
import unittest
from pathlib import Path

from offload_runner import FORCED, OffloadTest, Run

LIBRARIES = Path("/usr/lib") / (sysconfig.get_config_var("MULTIARCH") or "")
LEVEL_3 = ["gemm", "symm", "syrk", "syr2k", "trmm", "trsm"]
HERMITIAN = ["hemm", "herk", "her2k"]

LAPACK_INPUT = """Sizes for the general and positive definite solvers
5
0 1 2 7 26
5
0 1 2 7 26
2
1 9
1
3
0
1
50
30.0
T
T
T
{letter}GE 11
{letter}PO 9
"""


class ReferenceTesters(OffloadTest):
    def run_tester(self, options: list[str], program: Path, text: str) -> Run:
        # The testers replace xerbla and read variables that only the reference libraries have.
        return self.offload(
            FORCED + options,
            "sh",
            "-c",
            'LD_LIBRARY_PATH="$1/blas:$1/lapack${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" exec "$0"',
            program,
            LIBRARIES,
            text=text,
        )

    def need(self, path: Path) -> Path:
        if not path.exists():
            self.skipTest(f"{path} is not installed")
        return path

    def assert_all_on_device(self, run: Run, routine: str) -> None:
        calls = run.calls(routine)
        self.assertGreater(calls["device"], 0, routine)
        # What is left has no arithmetic to do, or is wrong on purpose.
        self.assertLessEqual(set(calls), {"device", "small", "invalid", "not-definite"}, routine)

    def check_level_3(self, letter: str, run: Run, summary: str, passes_each: int) -> None:
        routines = LEVEL_3 + (HERMITIAN if letter in "cz" else [])
        self.assertNotIn("***", summary)
        for routine in routines:
            passes = re.findall(rf"(?i){letter}{routine} +PASSED THE", summary)
            self.assertEqual(len(passes), passes_each, summary)
            self.assert_all_on_device(run, letter + routine)

    def blas(self, letter: str) -> None:
        program = self.need(LIBRARIES / "blas" / f"xblat3{letter}")
        text = (LIBRARIES / "blas" / f"{letter}blat3.in").read_text()
        run = self.run_tester(["--tile", "4"], program, text)
        self.check_level_3(letter, run, (self.folder / f"{letter}blat3.out").read_text(), 2)

    def cblas(self, letter: str) -> None:
        program = self.need(LIBRARIES / "blas" / f"x{letter}cblat3")
        text = (LIBRARIES / "blas" / f"{letter}in3").read_text()
        # Room for five tiles, so that tiles are dropped and sent again.
        run = self.run_tester(["--tile", "4", "--memory", "1280"], program, text)
        self.check_level_3(letter, run, run.output, 3)

    def lapack(self, letter: str) -> None:
        program = self.need(LIBRARIES / "lapack" / f"xlintst{letter}")
        # Room for the small matrices, and for a part of the largest.
        memory = 1024 * {"s": 2, "d": 4, "c": 4, "z": 8}[letter]
        options = ["--tile", "8", "--memory", str(memory)]
        run = self.run_tester(options, program, LAPACK_INPUT.format(letter=letter.upper()))
        self.assertNotIn("fail", run.output)
        self.assertEqual(run.output.count("passed the threshold"), 4, run.output)
        self.assertEqual(run.output.count("passed the tests of the error exits"), 4, run.output)
        for routine in ["getrf", "getrs", "gesv", "potrf"]:
            self.assert_all_on_device(run, letter + routine)

    def test_hpl_on_two_ranks(self) -> None:
        if not shutil.which("hpcc"):
            self.skipTest("hpcc is not installed")
        # One value a line: the size, the block, a 1 x 2 grid, and HPL's usual algorithms.
        settings = (
            "HPL.out 8 1 300 1 40 0 1 1 2 16.0 1 2 1 4 1 2 1 1 1 1 1 1 2 64 0 0 1 8 # 0 0 0 0"
        )
        (self.folder / "hpccinf.txt").write_text("\n\n" + "\n".join(settings.split()) + "\n")
        run = self.offload(
            [*FORCED, "--tile", "64"],
            *["mpirun", "--allow-run-as-root", "--oversubscribe", "-np", "2", "hpcc"],
            OPENBLAS_NUM_THREADS="1",
            OMPI_MCA_mpi_yield_when_idle="1",
        )
        results = (self.folder / "hpccoutf.txt").read_text()
        self.assertIn("1 tests completed and passed residual checks", results)
        self.assertIn("Success=1", results)
        self.assert_all_on_device(run, "dgemm")
        self.assert_all_on_device(run, "dtrsm")


def add_test(tester: str, letter: str) -> None:
    setattr(ReferenceTesters, f"test_{tester}_{letter}", lambda self: getattr(self, tester)(letter))


for name in ["blas", "cblas", "lapack"]:
    for precision in "sdcz":
        add_test(name, precision)

if __name__ == "__main__":
    unittest.main()
