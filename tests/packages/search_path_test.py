"""No binary of the build looks for libraries in the working directory."""

import re
import subprocess
import unittest

from packaged import BUILD


class SearchPath(unittest.TestCase):
    def test_every_entry_is_absolute_or_relative_to_the_binary(self):
        patterns = ("bin/*", "lib/*.so", "toolbox/*.oct", "matlab/*.so", "matlab/*.mex*")
        binaries = [file for pattern in patterns for file in BUILD.glob(pattern)]
        self.assertIn(BUILD / "lib/libgpulab_blas.so", binaries)
        for binary in binaries:
            dynamic_section = subprocess.check_output(["readelf", "-d", binary], text=True)
            for search_path in re.findall(r"\(R(?:UN)?PATH\).*\[(.*)\]", dynamic_section):
                for entry in search_path.split(":"):
                    self.assertRegex(entry, r"^(/|\$ORIGIN)", f"{binary} searches {search_path}")


if __name__ == "__main__":
    unittest.main()
