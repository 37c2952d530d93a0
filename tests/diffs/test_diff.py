"""What `lantern diff` must not pass. Usage: test_diff.py LANTERN LANTERN_REPLAY STALE_BACKEND"""

import base64
import json
import os
import re
import struct
import subprocess
import sys
import tempfile
import unittest
import zlib
from pathlib import Path

import png_file

LANTERN, REPLAY, STALE = (os.path.abspath(path) for path in sys.argv[1:4])
FILES = Path(__file__).resolve().parent / "files"
SQUARE = FILES.parents[1] / "cli/square.gltf"
STILL = {"scene": str(SQUARE), "size": "32x32", "eye": "0,0,1", "look-at": "0,0,0", "fov": 90, "msaa": 1,
         "no-ssao": True, "no-shadows": True, "no-bloom": True}
GREY, RGB, PALETTE, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6
SIDE = 96


def png(color_type, pixel, depth=8, side=SIDE, **chunks):
    """`pixel` gives the stored values at x, y."""
    rows = (b"".join(value.to_bytes(depth // 8, "big") for x in range(side) for value in pixel(x, y))
            for y in range(side))
    chunks = {"IHDR": struct.pack(">IIBBBBB", side, side, depth, color_type, 0, 0, 0), **chunks,
              "IDAT": zlib.compress(b"".join(b"\0" + row for row in rows)), "IEND": b""}
    named = (name.encode() + body for name, body in chunks.items())
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in named)


def shade(x, y):
    return 1 + (x * 7 + y * 13) % 200


class Diff(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_program(self, *command, status, **environment):
        done = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=self.folder,
                              env=dict(os.environ, **environment))
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def diff(self, *arguments, status=0, **environment):
        return self.run_program(LANTERN, "diff", *arguments, status=status, **environment)

    def compare(self, a, b, *arguments, status):
        (self.folder / "a.png").write_bytes(a)
        (self.folder / "b.png").write_bytes(b)
        result = json.loads(self.diff("a.png", "b.png", "--json", *arguments, status=status).stdout)
        self.assertEqual(result["agree"], status == 0)
        return result["comparisons"][0]

    def listing(self, *cases, backends="vulkan", defaults=STILL):
        (self.folder / "list.json").write_text(json.dumps({"version": 1, "defaults": defaults, "cases": cases}))
        return ["--list", "list.json", "--backends", backends]


class Files(Diff):
    def test_a_missing_crate_differs(self):
        done = self.diff(FILES / "room.png", FILES / "room_without_crate.png", status=1)
        self.assertIn("DIFFER: worst patch at", done.stdout)

    def test_every_kind_of_png_holds_the_same_picture(self):
        plain = png(RGB, lambda x, y: [shade(x, y)] * 3)
        for kind, other in {
            "grey": png(GREY, lambda x, y: [shade(x, y)]),
            "grey and alpha": png(GREY_ALPHA, lambda x, y: [shade(x, y), 255]),
            "palette": png(PALETTE, lambda x, y: [255 - shade(x, y)], PLTE=bytes(255 - i // 3 for i in range(768))),
            "alpha": png(RGBA, lambda x, y: [shade(x, y)] * 3 + [255]),
            "16 bits": png(RGBA, lambda x, y: [257 * shade(x, y) + (128 if x % 2 else -128)] * 3 + [65535], 16),
        }.items():
            with self.subTest(kind):
                self.assertEqual(self.compare(plain, other, status=0)["max_error"], 0)

    def test_opaque_and_transparent_differ(self):
        for kind, other in {
            "alpha": png(RGBA, lambda x, y: [shade(x, y)] * 3 + [0]),
            "palette": png(PALETTE, lambda x, y: [shade(x, y)], PLTE=bytes(i // 3 for i in range(768)),
                           tRNS=bytes(256)),
        }.items():
            with self.subTest(kind):
                found = self.compare(png(GREY, lambda x, y: [shade(x, y)]), other, status=1)
                self.assertEqual(found["max_error"], 255)

    def test_the_worst_patch_is_given_and_marked(self):
        changed = png(GREY, lambda x, y: [shade(x, y) + 32 * (41 <= x < 47 and 15 <= y < 21)])
        found = self.compare(png(GREY, lambda x, y: [shade(x, y)]), changed, "--report", "out", status=1)
        self.assertEqual(found["worst_patch"], {"x": 41, "y": 15, "width": 6, "height": 6, "error": 32})
        self.assertEqual(found["reason"], "worst patch")
        page = (self.folder / "out/index.html").read_text()
        self.assertIn("at 41,15", page)
        (self.folder / "heat.png").write_bytes(base64.b64decode(re.findall("base64,([^']*)", page)[2]))
        xs, ys = zip(*((x, y) for y, row in enumerate(png_file.read(self.folder / "heat.png"))
                       for x, pixel in enumerate(row) if pixel == (0, 255, 255)))
        self.assertEqual((min(xs), max(xs), min(ys), max(ys)), (38, 49, 12, 23))

    def test_different_sizes_differ(self):
        pictures = (png(GREY, lambda x, y: [shade(x, y)], side=side) for side in (9, 4))
        self.assertEqual(self.compare(*pictures, "--report", "out", status=1)["reason"], "different sizes")


class Nothing(Diff):
    def test_two_blank_files_fail(self):
        blank = png(GREY, lambda x, y: [90])
        self.assertEqual(self.compare(blank, blank, status=1)["reason"], "blank picture")

    def test_null_fails(self):
        for backends in "null,null", "vulkan,null":
            done = self.diff(*self.listing({"name": "a"}, backends=backends), "--json", status=1)
            self.assertIn("null is blank (that backend draws nothing)", done.stderr)
            self.assertFalse(json.loads(done.stdout)["agree"])

    def test_a_blank_picture_fails_and_is_not_accepted(self):
        away = {"name": "away", "look-at": "0,0,2", "reference": "away"}
        shown = {"name": "shown", "reference": "shown"}
        done = self.diff(*self.listing(away, shown), "--accept", "--json", status=1)
        self.assertRegex(done.stderr, "away: .* blank")
        result = json.loads(done.stdout)
        self.assertEqual([result["agree"], *("problem" in case for case in result["cases"])], [False, True, False])
        self.assertEqual([path.name for path in self.folder.rglob("*.png")], ["shown.png"])
        self.assertIn("blank", self.diff(*self.listing(away, backends="vulkan,console"), "--no-references",
                                         status=1).stdout)

    def test_one_backend_alone_and_an_empty_list_are_refused(self):
        self.assertIn("nothing to be compared", self.diff(*self.listing({"name": "a"}), status=2).stderr)
        self.assertIn("empty", self.diff(*self.listing(), status=2).stderr)

    def test_a_case_says_which_files_are_missing(self):
        (self.folder / "a.obj").write_text("mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n")
        (self.folder / "a.mtl").write_text("newmtl a\nmap_Kd gone.png\n")
        arguments = self.listing({"name": "bare", "scene": "a.obj"}, backends="vulkan,vulkan")
        done = self.diff(*arguments, "--json", "--report", "out")
        self.assertIn("bare: missing files", done.stderr)
        self.assertEqual(json.loads(done.stdout)["cases"], [{"name": "bare", "missing": ["gone.png"]}])
        self.assertIn("gone.png", (self.folder / "out/index.html").read_text())
        (self.folder / "a.obj").unlink()
        self.assertRegex(self.diff(*arguments, status=2).stderr, "a.obj.*\n.*bare")

    def test_a_map_says_which_meshes_are_missing(self):
        (self.folder / "a.map").write_text(
            '<Level><MapData><MapContents><FileIndex_StaticObjects NumOfFiles="1"><File Id="0" Path="wall.dae"/>'
            '</FileIndex_StaticObjects><StaticObjects><StaticObject FileIndex="0" ID="1"/></StaticObjects>'
            "</MapContents></MapData></Level>")
        done = self.diff(*self.listing({"name": "empty", "scene": "a.map"}, backends="null,null"), status=1)
        self.assertRegex(done.stderr, "missing: wall.dae(.|\n)*empty: missing files")

    def test_bisecting_nothing_fails(self):
        self.run_program(LANTERN, "render", SQUARE, "--size", "8x8", "--backend", "null", "--capture", "c",
                         "-o", "a.png", status=0)
        self.assertIn("nothing was compared", self.run_program(REPLAY, "c", "--bisect", "null,null", status=1).stderr)


class Frames(Diff):
    def test_a_port_that_goes_stale_fails_on_a_still_scene(self):
        for fault in "uploads", "copies":
            with self.subTest(fault):
                arguments = self.listing({"name": "still"}, backends=f"vulkan,{STALE}")
                self.diff(*arguments, status=1, LANTERN_STALE=fault)
                self.diff(*arguments, "--frames", "1", LANTERN_STALE=fault)
        self.diff(*arguments)

    def test_it_fails_on_a_sample(self):
        case = {"name": "moving", "sample": "obj", "size": "64x36"}
        for frames, status in ({}, 1), ({"frames": 1}, 0):
            self.diff(*self.listing(case | frames, backends=f"vulkan,{STALE}", defaults={}), status=status,
                      LANTERN_STALE="uploads")

    def test_the_last_frame_is_what_render_draws(self):
        """A reference without alpha is also what release 1.0 stored."""
        (self.folder / "references").mkdir()
        common = ["--backend", "vulkan", "--size", "96x54", "--time", "0.6"]
        self.run_program(LANTERN, "render", SQUARE, *common, "-o", "references/a.png", status=0)
        self.run_program(LANTERN, "samples", "cube", *common, "-o", "references/b.png", status=0)
        cases = {"name": "a", "scene": str(SQUARE), "reference": "a"}, {"name": "b", "sample": "cube", "reference": "b"}
        done = self.diff(*self.listing(*cases, defaults={"size": "96x54", "time": 0.6, "frames": 7}), "--json")
        self.assertEqual([pair["max_error"] for pair in json.loads(done.stdout)["comparisons"]], [0, 0])


class Stored(Diff):
    def test_alpha_counts_in_a_reference(self):
        arguments = self.listing({"name": "a", "reference": "a"})
        self.diff(*arguments, "--accept")
        path = self.folder / "references/a.png"
        self.assertEqual(path.read_bytes()[25], RGBA)
        rows = png_file.read(path)
        for alpha, status in (255, 0), (200, 1):
            path.write_bytes(png(RGBA, lambda x, y: [*rows[y][x], alpha], side=32))
            self.diff(*arguments, status=status)

    def test_each_picture_has_its_own_file(self):
        names = ["зал", "дом", "a b", "a.b", "A_B", "a b", "x" * 100 + "1", "x" * 100 + "2"]
        self.diff(*self.listing(*({"name": name} for name in names), backends="vulkan,vulkan"), "--frames", "1",
                  "--report", "out")
        files = {path.name.lower() for path in self.folder.glob("out/*.png")}
        self.assertEqual(len(files), 2 * len(names))
        self.assertIn("a_b-vulkan.png", files)

    def test_names_stay_text(self):
        arguments = self.listing({"name": "зал\x1b[2J\x9b2J\r\n<b>"}, backends="null,null")
        done = self.diff(*arguments, "--report", "out", status=1)
        page = (self.folder / "out/index.html").read_text(encoding="utf-8")
        for text in done.stdout, done.stderr, page:
            self.assertRegex(text, "зал.+\\[2J.*2J.*b")
            self.assertNotRegex(text, "[\x1b\x9b\r]")
        self.assertNotIn("<b>", page)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
