"""Usage: test_replay.py LANTERN_REPLAY RECORD FAULTY_BACKEND BACKEND..."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import png_file

REPLAY, RECORD, FAULTY = (os.path.abspath(path) for path in sys.argv[1:4])
BACKENDS = sys.argv[4:]
FIXTURE = Path(__file__).resolve().parent / "version1.capture"


def expected_pixel(x, y):
    if y >= 16:
        return (255, 0, 0) if x < 16 else (0, 255, 0)
    if y < 8 and x < 8:
        return (255, 255, 255)
    return (255, 255, 0) if y < 8 and x >= 24 else (0, 0, 255)


EXPECTED = [[expected_pixel(x, y) for x in range(32)] for y in range(32)]


class Replay(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.capture = self.folder / "frames.capture"
        subprocess.run([RECORD, self.capture], check=True)

    def replay(self, *arguments, status=0, fault="none"):
        done = subprocess.run([REPLAY, *arguments], capture_output=True, text=True, cwd=self.folder,
                              env=dict(os.environ, LANTERN_FAULT=fault))
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def test_captures_of_today_and_of_version_1_replay_on_each_backend(self):
        for capture in self.capture, FIXTURE:
            for backend in BACKENDS:
                with self.subTest(capture=capture.name, backend=backend):
                    done = self.replay(capture, "--backend", backend, "-o", "out.png")
                    self.assertEqual(done.stderr, "")
                    self.assertEqual(png_file.read(self.folder / "out.png"), EXPECTED)

    def test_sound_backends_do_not_part(self):
        done = self.replay(self.capture, "--bisect", f"{BACKENDS[0]},{BACKENDS[-1]}")
        self.assertIn("agree", done.stdout)
        self.assertEqual(list(self.folder.glob("*.png")), [])

    def test_bisecting_names_each_planted_fault(self):
        for fault, place in {
            "no_push_offset": 'dispatch 1, with pipeline "paint"',
            "clear_in_bgra": 'pass 2 "shapes", in its clears',
            "no_first_instance": 'pass 2 "shapes", draw 2 of 3, with pipeline "shape", under "frame"',
            "scissor_from_bottom": 'pass 2 "shapes", draw 3 of 3',
        }.items():
            with self.subTest(fault):
                done = self.replay(self.capture, "--bisect", f"vulkan,{FAULTY}", status=1, fault=fault)
                self.assertIn(place, done.stdout)
                self.assertEqual(done.stderr, "")
                right, wrong = (png_file.read(self.folder / f"bisect-{side}.png") for side in "ab")
                self.assertNotEqual(right, wrong)
        self.assertEqual(right, EXPECTED)

    def test_damaged_files_are_refused_with_the_cause(self):
        whole = self.capture.read_bytes()
        for data, cause in [
            (b"", "not a capture"),
            (whole[: len(whole) // 2], "cut off"),
            (whole[:100] + bytes([whole[100] ^ 1]) + whole[101:], "damaged"),
            (whole[:7] + b"\2" + whole[8:], "newer Lantern"),
        ]:
            with self.subTest(cause):
                self.capture.write_bytes(data)
                done = self.replay(self.capture, "--backend", "null", "-o", "out.png", status=2)
                (message,) = done.stderr.splitlines()
                self.assertIn(cause, message)
                self.assertIn(self.capture.name, message)
                self.assertFalse((self.folder / "out.png").exists())


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
