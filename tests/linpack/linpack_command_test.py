"""`gpulab linpack`, alone and under mpirun, as users and their scripts meet it."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

BUILD = Path(os.environ["GPULAB_BUILD"])
LINPACK = [str(BUILD / "bin" / "gpulab"), "linpack"]
MPIRUN = ["mpirun", "--oversubscribe", "--allow-run-as-root"]
HAS_MPI = bool(shutil.which("mpirun")) and (BUILD / "lib" / "libgpulab_mpi.so").exists()
ENVIRONMENT = {"GPULAB_DEVICE": "cpu", **os.environ}

LINES = [
    *("title", "title", "report.txt  output file", "6  device"),
    *("2  sizes", "90 41 7000  Ns", "1  blocks", "16  NBs", "0  PMAP"),
    *("1  grids", "1  Ps", "1  Qs", "16.0  threshold"),
    *("2", "0 1  PFACTs", "1", "4  NBMINs", "1", "3  NDIVs", "1", "2  RFACTs"),
    *("1", "5  BCASTs", "1", "0  DEPTHs", "2  SWAP", "64", "0  L1", "0  U", "1", "8"),
]


def dat(**changes: str) -> str:
    """An input file with some lines replaced: line6="..." and so on."""
    return "".join(changes.get(f"line{k}", line) + "\n" for k, line in enumerate(LINES, 1))


class LinpackTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def file(self, text: str, encoding: str = "utf-8") -> str:
        (self.folder / "HPL.dat").write_bytes(text.encode(encoding))
        return "HPL.dat"

    def execute(self, *command: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        process = subprocess.run(
            command,
            cwd=self.folder,
            env=ENVIRONMENT,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
        self.assertEqual(process.returncode, status, process.stdout + process.stderr)
        return process

    def runs(self, *command: str) -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = json.loads(self.execute(*command, "--json").stdout)["runs"]
        return found

    def refusal(self, *arguments: str) -> str:
        process = self.execute(*LINPACK, *arguments, status=2)
        self.assertEqual(process.stdout, "")
        return process.stderr

    def assert_hpls_norms(self, run: dict[str, Any]) -> None:
        norms = [round(run[f"norm_{name}"], 6) for name in ("a_inf", "a_1", "x_inf", "x_1")]
        self.assertEqual(norms, [262.773468, 263.865287, 11.351297, 2619.625251])


class Input(LinpackTest):
    def test_harmless_forms_read_alike(self) -> None:
        expected = [{"n": n, "nb": 16, "p": 1, "q": 1} for n in (90, 90, 41, 41)]
        for text in [
            dat(),
            "\ufeff" + dat().replace("\n", "\r\n"),
            dat().replace(" ", "\t").rstrip("\n"),
            dat(line6="   90      41Ns", line1="x" * 400, line8="016.0"),
            dat(line6="90, +41#sizes") + "PTRANS lines\n0\n",
        ]:
            self.assertEqual(self.runs(*LINPACK, self.file(text), "--dry-run"), expected, text)

    def test_what_hpl_rejects_or_misreads_is_refused_by_line(self) -> None:
        for line, text, words in [
            (5, "21", "1 to 20"),
            (6, "90  Ns", "announces 2 Ns, but this line has 1"),
            (6, "1e4 5", "would read '1e4' as 1"),
            (6, "10,000 5", "would read '10,000' as 10"),
            (6, "40k 5", "would read '40k' as 40"),
            (6, "-1 5", "at least 0"),
            (6, "4294967296 5", "too large"),
            (8, "0", "at least 1"),
            (9, "", "blank"),
            (10, "# a comment", "found '#'"),
            (13, "1.6D1", "would read '1.6D1' as 1.6"),
            (13, "nan", "found 'nan'"),
            (19, "1", "at least 2"),
        ]:
            message = self.refusal(self.file(dat(**{f"line{line}": text})), "--dry-run")
            self.assertIn(f"HPL.dat, line {line}: ", message)
            self.assertIn(words, message)

    def test_files_that_cannot_be_read(self) -> None:
        self.assertIn("line 28: the file ends", self.refusal(self.file("\n".join(LINES[:27]))))
        self.assertIn("UTF-16", self.refusal(self.file(dat(), "utf-16")))
        self.assertIn("CR alone", self.refusal(self.file(dat().replace("\n", "\r"))))
        self.assertIn("cannot read absent.dat: No such file", self.refusal("absent.dat"))
        self.assertIn("Is a directory", self.refusal("."))

    def test_too_many_runs(self) -> None:
        lists = {f"line{k}": "20" if k % 2 == 0 else "2 " * 20 for k in range(14, 26)}
        self.assertIn("more than 100000 runs", self.refusal(self.file(dat(**lists)), "--dry-run"))

    def test_bad_options(self) -> None:
        for option in ["--n=1e4", "--n=-3", "--nb=0", "--grid=2", "--grid=0x1", "--precision=half"]:
            self.assertIn(option.partition("=")[2][0], self.refusal(option))

    def test_options_replace_the_files_lists(self) -> None:
        runs = self.runs(*LINPACK, "--n", "010", self.file(dat()), "--grid=3x9", "--dry-run")
        self.assertEqual(runs, [{"n": 10, "nb": 16, "p": 3, "q": 9}] * 2)

    def test_what_does_not_fit_is_refused_before_any_work(self) -> None:
        (self.folder / "report.txt").write_text("earlier results")
        message = self.refusal(self.file(dat(line4="0", line6="90 2000000000")))
        self.assertRegex(
            message, r"line 6: N = 2000000000 does not fit.* largest N that does is \d+"
        )
        self.assertIn(
            "line 11: a 2 x 1 grid needs 2 ranks", self.refusal(self.file(dat(line11="2")))
        )
        self.assertEqual((self.folder / "report.txt").read_text(), "earlier results")

    def test_the_report_never_replaces_the_input(self) -> None:
        path = self.folder / self.file("")
        (self.folder / "symbolic").symlink_to(path)
        (self.folder / "hard").hardlink_to(path)
        for name in ["HPL.dat", "./HPL.dat", str(path), "symbolic", "hard"]:
            text = dat(line3=name, line4="8")
            self.assertIn("line 3: the output file", self.refusal(self.file(text)))
            self.assertEqual(path.read_text(), text)

    def test_no_arguments_choose_a_problem(self) -> None:
        [run] = self.runs(*LINPACK, "--dry-run")
        self.assertGreater(run["n"], 10 * run["nb"])
        self.assertEqual((run["p"], run["q"]), (1, 1))


class OneRank(LinpackTest):
    def test_both_precisions_find_hpls_solution(self) -> None:
        for precision in ["fp64", "mixed"]:
            [run] = self.runs(*LINPACK, "--n=1000", f"--precision={precision}")
            self.assert_hpls_norms(run)
            self.assertLess(run["residual"], 0.01)
            self.assertEqual((run["passed"], run["precision"]), (True, precision))
            self.assertAlmostEqual(run["gflops"] * run["seconds"], 2 / 3 + 0.0015)

    def test_the_report_parses_as_hpls_does(self) -> None:
        lines = self.execute(*LINPACK, self.file(dat())).stdout.splitlines()
        self.assertTrue(lines[1].startswith("HPLinpack 2.3"))
        results = [line for line in lines if line.startswith("W")]
        headed = [lines[k + 2] for k, line in enumerate(lines) if re.match("T/V +N ", line)]
        self.assertEqual(results, headed)
        self.assertEqual([line[:8] for line in results], ["WR05R3L4", "WR05R3C4"] * 2)
        self.assertRegex(
            results[0], r"^WR05R3L4 {10}90    16     1     1 {15}\d\.\d\d {13}\d\.\d{4}e"
        )
        self.assertEqual(sum(line.endswith(" ...... PASSED") for line in lines), 4)
        self.assertIn("N      :      90       41 ", lines)
        self.assertIn("              4 tests completed and passed residual checks,", lines)

    def test_mixed_precision_says_that_it_is_no_top500_run(self) -> None:
        self.assertIn(
            "not a TOP500 run", self.execute(*LINPACK, "--n=9", "--precision=mixed").stdout
        )

    def test_a_failed_residual_exits_1(self) -> None:
        report = self.execute(*LINPACK, self.file(dat(line13="1e-9")), status=1).stdout
        self.assertIn("...... FAILED\n||Ax-b||_oo  . . ", report)
        self.assertIn("4 tests completed and failed", report)

    def test_the_check_can_be_off_and_the_report_in_a_file(self) -> None:
        self.assertEqual(self.execute(*LINPACK, self.file(dat(line4="8", line13="-1"))).stdout, "")
        report = (self.folder / "report.txt").read_text()
        self.assertIn("4 tests completed without checking,", report)
        self.assertNotIn("PASSED", report)


class Slurm(LinpackTest):
    STEP = ("env", "SLURM_NTASKS=4", "SLURM_STEP_NUM_TASKS=4", "SLURM_PROCID=0")

    def test_tasks_that_mpi_does_not_connect_are_refused(self) -> None:
        for launcher in [self.STEP, ("env", "SLURM_NTASKS=4", "SLURM_PROCID=2")]:
            process = self.execute(*launcher, *LINPACK, "--n=9", status=2)
            self.assertEqual(process.stdout, "")
            self.assertIn("srun started 4 tasks", process.stderr)

    def test_separate_runs_and_dry_runs_can_be_requested(self) -> None:
        for option in ["--grid=1x1", "--dry-run"]:
            self.assertEqual(len(self.runs(*self.STEP, *LINPACK, "--n=9", option)), 1)

    def test_a_step_of_one_task_runs_without_a_message(self) -> None:
        process = self.execute(*self.STEP, "SLURM_STEP_NUM_TASKS=1", *LINPACK, "--n=9")
        self.assertEqual(process.stderr, "")

    def test_a_batch_script_or_a_shell_runs_one_rank_with_a_warning(self) -> None:
        for launcher in [("env", "SLURM_NTASKS=4"), (*self.STEP, "SLURM_PTY_PORT=1")]:
            process = self.execute(*launcher, *LINPACK, "--n=9")
            self.assertIn("has 4 tasks, but this run has 1 rank", process.stderr)


@unittest.skipUnless(HAS_MPI, "needs Open MPI")
class Grids(LinpackTest):
    def test_every_grid_solves_awkward_sizes(self) -> None:
        for precision, mapping in [("fp64", "0"), ("mixed", "1")]:
            text = dat(line9=mapping, line14="1")
            runs = self.runs(
                *(*MPIRUN, "-np", "6", *LINPACK, self.file(text), f"--precision={precision}"),
                *("--n=0,1,96,1000", "--nb=96,300", "--grid=1x1,1x2,2x1,2x2,2x3,3x2"),
            )
            self.assertEqual(len(runs), 48)
            for run in runs:
                self.assertTrue(run["passed"] and not run.get("fell_back_to_fp64"), run)
                self.assertEqual(len(run["rank_devices"]), run["p"] * run["q"])
                if run["n"] == 1000:
                    self.assert_hpls_norms(run)

    def test_bad_input_is_reported_once(self) -> None:
        process = self.execute(*MPIRUN, "-np", "3", *LINPACK, "--n=9", "--grid=2x2", status=2)
        self.assertEqual(process.stderr.count("needs 4 ranks, and this job has 3"), 1)

    def test_a_rank_that_cannot_start_ends_all(self) -> None:
        script = '[ "$OMPI_COMM_WORLD_RANK" != 1 ] || export GPULAB_DEVICE=abacus; exec "$@"'
        rank = ["sh", "-c", script, "sh", *LINPACK, "--n=9"]
        process = self.execute(*MPIRUN, "-np", "2", *rank, status=2)
        self.assertIn("rank 1: GPULAB_DEVICE is 'abacus'", process.stderr)

    def test_a_rank_that_fails_midway_ends_all(self) -> None:
        # The report goes to a pipe whose reader leaves, long before the last run.
        os.mkfifo(self.folder / "report.txt")
        sizes = ",".join(["9"] * 2000)
        rank = ["sh", "-c", 'trap "" PIPE; exec "$@"', "sh", *LINPACK, self.file(dat(line4="0"))]
        with subprocess.Popen(
            ["head", "-c60000", "report.txt"], cwd=self.folder, stdout=subprocess.DEVNULL
        ):
            process = self.execute(
                *MPIRUN, "-np", "2", *rank, f"--n={sizes}", "--grid=1x2", status=1
            )
        self.assertIn("rank 0: cannot write the report", process.stderr)


if __name__ == "__main__":
    unittest.main()
