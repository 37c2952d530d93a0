"""Shares native objects with the RHI, and replays the captures. Usage: test_native.py PROGRAM REPLAY"""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import png_file

PROGRAM, REPLAY = map(os.path.abspath, sys.argv[1:])


class Native(unittest.TestCase):
    def test_what_native_code_wrote_replays_on_a_backend_that_imports_nothing(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        subprocess.run([PROGRAM], cwd=folder, check=True)
        for backend in ["vulkan", "d3d12"]:
            with self.subTest(backend):
                subprocess.run([REPLAY, f"{backend}.capture", "--backend=console", "-o", "a.png"], cwd=folder, check=True)
                row = png_file.read(folder / "a.png")[3]
                self.assertEqual([tuple(row[x][:3]) for x in (3, 11)], [(255, 0, 0), (0, 255, 0)])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
