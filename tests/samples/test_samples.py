"""`lantern samples`, as it is typed. Usage: test_samples.py LANTERN [TRIANGLE]"""

import json
import math
import os
import re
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


def project(point, eye, target, degrees):
    """Where a camera sees a point: right of and below its picture's centre, in heights of the picture."""
    x, y, z = (t - e for t, e in zip(target, eye))
    yaw, pitch = math.atan2(x, -z), math.atan2(y, math.hypot(x, z))
    x, y, z = (p - e for p, e in zip(point, eye))
    right, ahead = x * math.cos(yaw) + z * math.sin(yaw), x * math.sin(yaw) - z * math.cos(yaw)
    up, depth = y * math.cos(pitch) - ahead * math.sin(pitch), y * math.sin(pitch) + ahead * math.cos(pitch)
    height = 2 * depth * math.tan(math.radians(degrees / 2))
    return right / height, -up / height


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

    def test_the_cape_that_a_compute_pass_writes_hangs_then_streams_back(self):
        if "kick" not in lantern("samples", "--list").stdout:
            self.skipTest("built without libccd")

        def extent_of_blue(time):
            rows = self.draw("kick", "160x90", "--time", time)
            blue = [(x, y) for y in range(80) for x in range(160) if rows[y][x][2] > 2 * rows[y][x][1] + 30]
            return [max(axis) - min(axis) for axis in zip(*blue)]

        # The camera is 4.4 m away with a lens of 32 degrees, so a metre is 36 pixels. The cape is
        # blue for 0.85 m, from the collar to the gold band at its hem.
        width, height = extent_of_blue(0)
        self.assertAlmostEqual(height, 0.85 * 36, delta=3)
        self.assertLess(width, 0.7 * height)
        width, height = extent_of_blue(1.3)
        self.assertGreater(width, height)

    def test_a_still_of_post_is_reproducible(self):
        still = self.draw("post", "96x54", "--time", 1)
        self.assertEqual(still, self.draw("post", "96x54", "--time", 1))

    def test_views_show_each_thing_where_geometry_puts_it(self):
        rows = self.draw("views", "480x270", "--time", 0)
        eyes, sights = [(-1.5, 1.6, 1.3), (1.2, 1.6, 1.5)], [(-0.75, 1.1, -1.9), (1.4, 0.9, -3)]

        def seen(player, *point):
            x, y = project(point, eyes[player], sights[player], 62)
            return rows[int(135 + 270 * y)][int(120 + 240 * player + 270 * x)][:3]

        for player, (x, y, z) in enumerate(eyes):
            with self.subTest("a hidden head casts its shadow", player=player):
                x, z = x - y * 0.5 / 4, z - y * 7 / 4
                self.assertLess(sum(seen(player, x, 0, z)), 0.8 * sum(seen(player, x - 0.3, 0, z)))
        with self.subTest("the wall mirror shows that head"):
            red, green, blue = seen(0, -1.5, 1.5, 2 * -2.95 - 1.2)
            self.assertGreater(red, 2 * blue)
        with self.subTest("the green orb is picked and turns yellow"):
            red, green, blue = seen(0, -0.75, 1.2, -1.9)
            self.assertGreater(min(red, green), max(180, 1.5 * blue))
        with self.subTest("a teal decal is on the wall, and so in the polished floor"):
            for height, least in (0.3, 80), (-0.3, 15):
                red, green, blue = seen(1, 0.55, height, -3)
                self.assertGreater(green - red, least)
            red, green, blue = seen(1, 1.4, -0.3, -3)
            self.assertLess(green, red)
        with self.subTest("the screen shows player 1's dark leg, in green"):

            def on_screen(*point):
                x, y = project(point, (0.1, 2.85, -2.6), (0.1, 0.7, 0.6), 50)
                return seen(1, 1.7 + 1.35 * x, 1.85 - 1.35 * y, -2.93)

            red, green, blue = on_screen(-1.5, 1.07, 1.2)
            self.assertGreater(green, 1.3 * red)
            self.assertLess(on_screen(-1.39, 0.5, 1.3)[1], 0.7 * on_screen(-2.2, 0.5, 1.3)[1])

    def test_the_manuals_custom_pass_is_the_one_that_views_runs(self):
        page = (ROOT / "docs/custom-passes.md").read_text(encoding="utf-8")
        blocks = re.findall(r"(?ms)^```\w+\n(.*?)^```$", page.split("\n## ")[1])
        source = "".join(path.read_text() for path in (ROOT / "samples/gallery/views").iterdir())
        self.assertEqual(len(blocks), 4)
        for block in blocks:
            self.assertIn(block, source)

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
