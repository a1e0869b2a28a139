"""scripts/check_skips.py on a report with each test runner's form of a skip."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "scripts/check_skips.py"
REPORT = """<testsuite>
<testcase name="cpp" status="run"><system-out>[  SKIPPED ] 1 test, listed below:
[  SKIPPED ] Suite.Case
</system-out></testcase>
<testcase name="python" status="run"><system-out>test_a (X) ... skipped 'no MPI'
</system-out></testcase>
<testcase name="octave" status="run"><system-out>skipped: ; false
</system-out></testcase>
<testcase name="silent" status="notrun"/>
</testsuite>"""
SKIPS = ["cpp: Suite.Case", "octave: ; false", "python: 'no MPI'", "silent: every case"]


def run_check(expected_lines):
    with tempfile.TemporaryDirectory() as directory:
        report, expected = Path(directory, "report.xml"), Path(directory, "expected.txt")
        report.write_text(REPORT)
        expected.write_text("\n".join(["# a comment", *expected_lines]))
        command = [sys.executable, *map(str, (SCRIPT, report, expected))]
        return subprocess.run(command, capture_output=True, text=True, check=False)


class CheckSkips(unittest.TestCase):
    def test_accepts_listed_skips(self):
        self.assertEqual(run_check(SKIPS).returncode, 0)

    def test_names_each_unlisted_skip(self):
        for skip in SKIPS:
            result = run_check(set(SKIPS) - {skip})
            self.assertEqual(
                (result.returncode, result.stderr.splitlines()[1:]), (1, [f"  {skip}"])
            )


if __name__ == "__main__":
    unittest.main()
