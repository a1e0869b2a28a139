"""Which toolkit scripts/setup takes for a driver, a GPU and an installed nvcc."""

import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

sys.path.insert(0, str(Path(__file__).parents[2] / "scripts"))
from choose_cuda import Machine, Toolkit, choose_toolkit, get_newest_gcc  # noqa: E402


def choose(driver_version, architecture, installed_version=None, requested_version=""):
    """Returns "installed", the version to fetch, or None."""
    machine = Machine(driver_version, (architecture,)) if driver_version else None
    with tempfile.TemporaryDirectory() as directory:
        nvcc = Path(directory) / "nvcc"
        nvcc.write_text(f"#!/bin/sh\necho 'release {installed_version}, sm_61 sm_75 sm_90'\n")
        nvcc.chmod(0o755)
        with mock.patch("shutil.which", return_value=str(nvcc) if installed_version else None):
            toolkit = choose_toolkit(machine, requested_version)
    return toolkit and ("installed" if toolkit.nvcc else toolkit.version)


class ToolkitSelection(unittest.TestCase):
    def test_fetches_nothing_without_a_gpu(self):
        self.assertIsNone(choose(None, None))
        self.assertIsNone(choose(None, None, "11.5"))
        self.assertEqual(choose(None, None, "12.0"), "installed")

    def test_fetches_the_newest_release_that_driver_and_gpu_support(self):
        self.assertEqual(choose((13, 0), 90), (13, 0))
        self.assertEqual(choose((13, 2), 90), (13, 2))
        self.assertEqual(choose((13, 9), 90), (13, 4))
        self.assertEqual(choose((14, 0), 90), (13, 4))
        self.assertEqual(choose((12, 4), 90), (12, 9))
        self.assertEqual(choose((13, 0), 61), (12, 9))
        self.assertIsNone(choose((11, 8), 75))

    def test_uses_an_installed_toolkit_that_has_machine_code(self):
        self.assertEqual(choose((13, 0), 90, "12.4"), "installed")
        self.assertEqual(choose((13, 0), 90, "13.2"), "installed")
        self.assertEqual(choose((12, 4), 90, "13.0"), (12, 9))

    def test_uses_ptx_only_if_no_newer_toolkit_can_be_fetched(self):
        self.assertEqual(choose((13, 0), 120, "12.4"), (13, 0))
        self.assertEqual(choose((13, 0), 120, "12.4", "no"), "installed")
        self.assertEqual(choose((13, 4), 130, "13.4"), "installed")
        self.assertIsNone(choose((13, 0), 130, "13.2", "no"))

    def test_follows_the_requested_version(self):
        self.assertEqual(choose(None, None, "13.0", "12"), (12, 9))
        self.assertEqual(choose(None, None, None, "13"), (13, 4))
        self.assertEqual(choose((13, 1), 90, None, "13"), (13, 1))
        self.assertIsNone(choose((13, 0), 90, None, "no"))

    def test_knows_the_newest_gcc_of_each_release(self):
        for version, expected in {(12, 3): 12, (12, 6): 13, (12, 9): 14, (13, 0): 15}.items():
            self.assertEqual(get_newest_gcc(Toolkit(version)), expected)


if __name__ == "__main__":
    unittest.main()
