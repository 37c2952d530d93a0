"""Usage: test_names.py LANTERN LANTERN_REPLAY LANTERN_BENCH

Names from files reach the terminal as text.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import unicodedata
import unittest
from pathlib import Path

from made_files import *

LANTERN, REPLAY, BENCH = (os.path.abspath(path) for path in sys.argv[1:4])
NAME = "č字🕯\x1b[2J\x07\r\nforged\x7f\x9b\u202e\u2066"
SHOWN = r"č字🕯\x1b[2J\x07\x0d\nforged\x7f\u009b\u202e\u2066"
NOT_UTF8 = b"\xff\xc0\x9b\xed\xa0\x80\xe2\x80"
DRAWING = ["--backend", "null", "--size", "8x8"]


class Names(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.model = self.folder / "a.gltf"
        self.model.write_text(gltf(
            bytes(36), accessors=[accessor(3, bufferView=0)], extensionsUsed=[NAME],
            cameras=[{"name": NAME, "perspective": {"yfov": 1}}], nodes=[{"camera": 0, "mesh": 0}],
            images=[{"uri": NAME}], textures=[{"source": 0}],
            materials=[{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
            meshes=[{"primitives": [{"material": 0, "attributes": {"POSITION": 0}}]}]))

    def said(self, *command):
        done = subprocess.run(command, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        text = done.stdout.decode()
        controls = {letter for letter in text if unicodedata.category(letter) in ("Cc", "Cf")}
        self.assertLessEqual(controls, {"\n", "\t"}, text)
        self.assertNotIn("\nforged", text)
        return text

    def test_info_and_warnings(self):
        text = self.said(LANTERN, "info", self.model)
        self.assertEqual(text.count(SHOWN), 3)
        self.assertIn(f"cameras           {SHOWN}\n", text)
        self.assertEqual(self.said(LANTERN, "render", self.model, *DRAWING, "-o", "a.png").count(SHOWN), 2)
        self.assertIn(SHOWN, self.said(LANTERN, "bench", self.model, *DRAWING, "--frames", "1", "--start", "all"))

    def test_json_keeps_the_value(self):
        self.assertEqual(json.loads(self.said(LANTERN, "info", self.model, "--json"))["cameras"], [NAME])

    def test_bytes_that_are_not_utf8(self):
        self.model.write_bytes(self.model.read_bytes().replace(json.dumps(NAME).encode(), b'"%s"' % NOT_UTF8))
        self.assertIn("".join(f"\\x{byte:02x}" for byte in NOT_UTF8) + "\n", self.said(LANTERN, "info", self.model))
        self.assertEqual(json.loads(self.said(LANTERN, "info", self.model, "--json"))["cameras"], ["\ufffd" * 8])

    def test_a_long_name_is_whole(self):
        self.model.write_text(gltf(cameras=[{"name": NAME * 500, "perspective": {"yfov": 1}}], nodes=[{"camera": 0}]))
        self.assertIn(SHOWN * 500 + "\n", self.said(LANTERN, "info", self.model))

    def test_names_of_files(self):
        self.model = self.model.rename(self.folder / f"{NAME}.gltf")
        self.assertIn(f"asked for by {self.folder}/{SHOWN}.gltf\n", self.said(LANTERN, "info", self.model))
        self.assertIn(SHOWN, self.said(LANTERN, "render", self.model, *DRAWING, "--clip", "none", "-o", "a.png"))
        self.assertIn(SHOWN, self.said(REPLAY, NAME, "--backend", "null"))

    def test_labels_of_a_capture(self):
        empty_buffer = call(1, 1, NAME.encode() + b"\0", 0, 0, 0, b"")
        (self.folder / "a.capture").write_bytes(capture(empty_buffer))
        self.assertIn(SHOWN, self.said(REPLAY, "a.capture", "--backend", "null"))

    def test_the_default_message_sink(self):
        self.assertRegex(self.said(BENCH, "draws", "--backend", NAME), "rhi error .*" + re.escape(SHOWN))

    def test_materials_of_scripts(self):
        (self.folder / "a.lmat").write_text('lantern-materials 1\nmaterial "\u202e\x9b" {}', encoding="utf-8")
        self.assertIn(r"\u202e\u009b", self.said(LANTERN, "info", self.model, "--materials", "a.lmat"))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
