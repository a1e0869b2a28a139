"""`gpulab offload` and its library, as programs and users meet them."""

import shutil
import signal
import subprocess
import sys
import unittest

from offload_runner import BUILD, ENVIRONMENT, FORCED, GPULAB, OffloadTest

TESTS = BUILD / "tests"
CLIENT = TESTS / "offload_client"
TILED = [*FORCED, "--tile", "16"]
ON_GPU = ENVIRONMENT["GPULAB_DEVICE"] != "cpu"


class Programs(OffloadTest):
    def test_threads(self) -> None:
        run = self.offload(TILED, CLIENT, "threads", 50)
        self.assertEqual(run.calls("dgemm"), {"device": 8})

    def test_only_a_child_forked_after_the_start_stays_on_the_cpu(self) -> None:
        run = self.offload(TILED, CLIENT, "fork", 50)
        self.assertEqual(run.calls("dgemm"), {"device": 6, "forked": 2})

    def test_no_room_on_the_device(self) -> None:
        run = self.offload([*FORCED, "--memory", "100"], CLIENT, "plain", 50)
        self.assertEqual(run.calls("dgemm"), {"out-of-memory": 2})

    def test_modules_opened_later_each_keep_their_own_blas(self) -> None:
        script = "import ctypes, sys; assert all(ctypes.CDLL(m).check() for m in sys.argv[1:])"
        modules = [TESTS / "liboffload_wide_module.so", TESTS / "liboffload_module.so"]
        run = self.offload(TILED, sys.executable, "-c", script, *modules)
        self.assertEqual(run.calls("dgemm"), {"device": 2, "wide-integers": 2})

    def test_linking_needs_no_command_and_no_other_blas(self) -> None:
        for mode in ["auto", "always"]:
            process = self.execute(
                TESTS / "offload_linked_client", "plain", 50, GPULAB_OFFLOAD=mode
            )
            self.assertEqual((process.returncode, process.stderr), (0, ""))

    def test_octave(self) -> None:
        script = """
            rand('seed', 1); a = rand(700) + i * rand(700); b = rand(700, 3); s = a' * a + eye(700);
            r = chol(s); assert(norm(r' * r - s, 1) < 1e-13 * norm(s, 1));
            assert(norm(a * (a \\ b) - b, 1) < 1e-8);
            s(500, 500) = -1; [r, p] = chol(s); assert(p, 500);
            assert(norm(r' * r - s(1:499, 1:499), 1) < 1e-13 * norm(s, 1));"""
        for memory in ["1GB", "3MB"]:
            options = [*FORCED, "--memory", memory]
            run = self.offload(options, "octave-cli", "--norc", "--no-history", "--eval", script)
            for routine in ["zgemm", "zherk", "zgetrf", "zgetrs", "zpotrf"]:
                self.assertGreater(run.calls(routine)["device"], 0, routine)

    @unittest.skipUnless(ON_GPU, "needs GPULAB_DEVICE=cuda")
    def test_a_large_call_goes_to_the_gpu_unasked(self) -> None:
        run = self.offload([], CLIENT, "plain", 2500, OPENBLAS_NUM_THREADS="1")
        self.assertEqual(run.calls("dgemm"), {"device": 2})


class Reports(OffloadTest):
    def test_small_calls_start_nothing(self) -> None:
        run = self.offload([], CLIENT, "plain", 50)
        self.assertEqual(run.calls("dgemm"), {"small": 2})
        self.assertEqual(run.report["start_seconds"], 0)
        self.assertIn("too small", run.report["why_nothing"])

    def test_a_missing_gpu_is_explained(self) -> None:
        run = self.offload(FORCED, CLIENT, "plain", 50, GPULAB_DEVICE="cuda:999")
        self.assertEqual(run.calls("dgemm"), {"no-device": 2})
        self.assertIn("The GPU cannot be used", run.report["problem"])

    def test_bad_settings_are_named_and_harmless(self) -> None:
        for name in ["GPULAB_OFFLOAD", "GPULAB_OFFLOAD_TILE", "GPULAB_OFFLOAD_MEMORY"]:
            variables = {"GPULAB_OFFLOAD": "always", name: "4x"}
            run = self.offload([], CLIENT, "plain", 50, **variables)
            self.assertIn(name + " ", run.report["problem"])

    def test_programs_that_make_no_call(self) -> None:
        self.assertIn("no BLAS library", self.offload([], "true").report["why_nothing"])
        static = self.offload([], TESTS / "offload_static_client", "plain", 50)
        self.assertIn("did not load our library", static.report["why_nothing"])

    def test_only_a_blas_named_for_64_bit_integers_is_blamed_for_them(self) -> None:
        script = "import ctypes, sys; ctypes.CDLL(sys.argv[1])"
        for name, expected in [
            ("libopenblas64_.so", "64-bit integers"),
            ("libopenblas-a64f.so", "by the usual names"),
            ("libscipy_openblas64_-a1.so", "export other names"),
            ("libblas\x1b[2J.so", "libblas?[2J.so"),
        ]:
            library = shutil.copy(TESTS / "liboffload_wide_blas.so", self.folder / name)
            run = self.offload([], sys.executable, "-c", script, library)
            self.assertIn(expected, run.report["why_nothing"])

    def test_the_text_report(self) -> None:
        process = self.execute(GPULAB, "offload", *FORCED, "--", CLIENT, "plain", 100)
        self.assertEqual(process.stdout, "")
        self.assertRegex(process.stderr, r"100\.0% of the flops ran on .*\n.*\n +dgemm +2 +0\.004 ")


class Command(OffloadTest):
    def test_arguments_streams_and_status_pass_through(self) -> None:
        script = 'cat; printf "[%s]" "$@"; exit 7'
        words = ["--json", "", "a b", "[1,2]", "--", "++", "doctor"]
        process = self.execute(GPULAB, "offload", "--", "sh", "-c", script, "sh", *words, text="in")
        self.assertEqual(process.stdout, "in" + "".join(f"[{word}]" for word in words))
        self.assertEqual(process.returncode, 7)

    def test_a_signal_reaches_the_program_and_ends_the_command_alike(self) -> None:
        command = [str(GPULAB), "offload", "--", "sh", "-c", "echo; exec sleep 60"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            assert process.stdout
            process.stdout.readline()
            process.terminate()
            self.assertIn(b"nothing reached the GPU", process.communicate(timeout=20)[1])
        self.assertEqual(process.returncode, -signal.SIGTERM)

    def test_bad_usage(self) -> None:
        self.assertEqual(self.execute(GPULAB, "offload", "--", "no-such-program").returncode, 127)
        for words in [
            "",
            "--",
            "true",
            "--mode fast -- true",
            "--tile 0 -- true",
            "--fast -- true",
        ]:
            self.assertEqual(self.execute(GPULAB, "offload", *words.split()).returncode, 2, words)


if __name__ == "__main__":
    unittest.main()
