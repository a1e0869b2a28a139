"""Fails if a test was skipped that is not expected to be: check_skips.py JUNIT_FILE EXPECTED_FILE.

JUNIT_FILE is CTest's report with each test's whole output. EXPECTED_FILE has one regular
expression a line, which must match all of `TEST: SKIPPED CASE`.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

# How GoogleTest, unittest and the runner of Octave's test blocks report a skipped case.
SKIPPED_CASE = re.compile(
    r"^(?:\[  SKIPPED \] (\S+\.\S+)$|.* \.\.\. skipped (.*)|skipped: (.*))", re.MULTILINE
)


def find_skips(junit_file: Path) -> Iterator[str]:
    for test in ElementTree.parse(junit_file).iter("testcase"):
        output = test.findtext("system-out", "")
        cases = ["".join(groups) for groups in SKIPPED_CASE.findall(output)]
        if not cases and test.get("status") in ("notrun", "disabled"):
            cases = ["every case"]
        yield from (f"{test.get('name')}: {case}" for case in cases)


def main() -> None:
    junit_file, expected_file = map(Path, sys.argv[1:])
    patterns = re.findall(r"^[^#\n].*", expected_file.read_text(), re.MULTILINE)
    skips = set(find_skips(junit_file))
    unexpected = [skip for skip in skips if not any(re.fullmatch(p, skip) for p in patterns)]
    if unexpected:
        sys.exit("\n  ".join([f"Skipped, but not listed in {expected_file}:", *sorted(unexpected)]))
    print(f"All {len(skips)} kinds of skipped case are listed in {expected_file}")


if __name__ == "__main__":
    main()
