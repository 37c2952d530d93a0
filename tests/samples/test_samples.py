"""`lantern samples`, as it is typed. Usage: test_samples.py LANTERN [TRIANGLE]"""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import png_file
from window.desktop import Desktop, Window

LANTERN, *TRIANGLE = map(os.path.abspath, sys.argv[1:])
ROOT = Path(__file__).resolve().parents[2]


def lantern(*arguments):
    return subprocess.run([LANTERN, *map(str, arguments)], capture_output=True, text=True, timeout=300)


class Samples(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def draw(self, name, size, *arguments):
        path = self.folder / "sample.png"
        done = lantern("samples", name, "-o", path, "--size", size, "--validate", *arguments)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return png_file.read(path)

    def test_each_is_listed_documented_and_in_the_diffs(self):
        names = [row["name"] for row in json.loads(lantern("samples", "--list", "--json").stdout)["samples"]]
        self.assertGreaterEqual(len(names), 11)
        self.assertEqual([line.split()[0] for line in lantern("samples", "--list").stdout.splitlines()], names)
        cases = json.loads((ROOT / "tests/diffs/samples.json").read_text())["cases"]
        self.assertLessEqual(set(names), {case["sample"] for case in cases})
        for name in names:
            self.assertIn(f"| `{name}` |", (ROOT / "docs/samples.md").read_text(encoding="utf-8"))

    def test_mistakes_name_their_cause(self):
        for arguments, words in [
            (["samples", "teapot"], "they are: triangle cube"),
            (["samples", "-o", self.folder / "x.png"], "name the sample"),
            (["samples", "cube", "--list"], "not both"),
            (["samples", "cube", "--eye", "1,2,3"], "not an option of `lantern samples`"),
            (["diff", "--list"], "needs a value"),
            (["diff", "a.obj", "--sample", "cube", "--backends", "null,null"], "not both"),
        ]:
            done = lantern(*arguments)
            self.assertEqual(done.returncode, 2, arguments)
            self.assertIn(words, done.stderr)

    def test_the_triangle_has_red_on_top_then_green_and_blue(self):
        rows = self.draw("triangle", "200x200")
        for channel, (x, y) in enumerate([(100, 30), (42, 135), (158, 135)]):
            self.assertEqual(rows[y][x].index(max(rows[y][x])), channel)
            self.assertGreater(max(rows[y][x]), 150)

    def test_the_last_mip_is_the_mean_light_of_the_first(self):
        rows = self.draw("mipmaps", "700x400")
        first = [rows[y][x] for y in range(40, 108) for x in range(12, 80)]
        for channel in range(3):
            mean = sum(pixel[channel] ** 2.2 for pixel in first) / len(first)
            self.assertAlmostEqual(rows[74][654][channel], mean ** (1 / 2.2), delta=4)

    def test_threads_give_one_picture_for_a_time(self):
        first, again, later = (self.draw("threads", "96x54", "--time", time) for time in (1, 1, 2))
        self.assertEqual(first, again)
        self.assertNotEqual(first, later)

    def test_the_whole_triangle_program_is_short(self):
        self.assertLess(len((ROOT / "samples/triangle/main.c").read_text().splitlines()), 100)

    if TRIANGLE:

        def test_keys_step_through_the_samples_in_a_window(self):
            command = [LANTERN, "samples", "--time", "0", "--size", "160x120", "--validate"]
            cube = self.draw("cube", "160x120")
            with Desktop() as desktop, Window(desktop, command, self.folder) as window:
                window.is_titled("triangle")
                window.press("Right")
                window.shows("the cube as it is drawn headless", lambda seen: seen.rows()[20:] == cube[20:])
                window.xdotool("windowsize", window.id, 200, 100)
                window.press("Right", "Right", "Left")
                window.is_titled("mipmaps")
                self.assertEqual(window.quit(), 0, window.messages)
                self.assertNotIn("lantern: ", window.messages)

        def test_a_sample_that_cannot_run_says_so_in_the_window(self):
            command = [LANTERN, "samples", "meshlets", "--backend", "console", "--size", "480x270", "--validate"]
            with Desktop() as desktop, Window(desktop, command, self.folder) as window:
                window.shows(
                    "light text in the middle of a dark picture",
                    lambda seen: any(min(pixel[:3]) > 150 for row in seen.rows()[120:150] for pixel in row)
                    and max(seen.pixel(5, 100)[:3]) < 60,
                )
                self.assertEqual(window.quit(), 0, window.messages)
                self.assertNotIn("lantern: ", window.messages)

        def test_the_triangle_program_draws_in_its_window(self):
            with Desktop() as desktop, Window(desktop, TRIANGLE, self.folder) as window:
                window.shows("a triangle on black", lambda seen: min(seen.centre) > 60 and not any(seen.pixel(3, 3)))
                self.assertEqual(window.quit(), 0, window.messages)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
