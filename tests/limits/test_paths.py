"""Usage: test_paths.py LANTERN LANTERN_REPLAY LANTERN_CONFORM LANTERN_BENCH MODULE [LANTERN_SHADERC]

Every program, in and with paths that hold spaces and letters of no single code page. Programs that
end in .exe run under Wine.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from made_files import TESTS, entities

LANTERN, REPLAY, CONFORM, BENCH, MODULE, *SHADERC = (os.path.abspath(path) for path in sys.argv[1:])
ODD = "č ж 字 🕯"
NULL = ["--backend", "null"]
COPY = "copy /b" if LANTERN.endswith(".exe") else "cp"


class Paths(unittest.TestCase):
    def setUp(self):
        self.top = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=ODD)))
        self.folder = self.top / ODD
        self.folder.mkdir()

    def copy(self, source, name):
        shutil.copy(TESTS / source, self.folder / name)

    def run_program(self, program, *arguments, status=0):
        launcher = ["wine"] if program.endswith(".exe") else []
        # A file, since the services that Wine leaves running would hold a pipe open.
        with tempfile.TemporaryFile("w+", encoding="utf-8") as log:
            done = subprocess.run([*launcher, program, *arguments], cwd=self.top, stdout=log, stderr=log,
                                  env=dict(os.environ, LC_ALL="C.UTF-8"))
            log.seek(0)
            said = log.read()
        self.assertEqual(done.returncode, status, said)
        return said

    def info(self, *arguments):
        info = json.loads(self.run_program(LANTERN, "info", *arguments, "--json"))
        self.assertEqual((info["missing"], info["warnings"]), ([], []))
        return info

    def test_models_scripts_and_saved_scenes(self):
        self.copy("formats/files/ramp.png", f"{ODD}.png")
        for extension, text in {
            "obj": f"mtllib {ODD}.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3\n",
            "mtl": f"newmtl a\nmap_Kd {ODD}.png\n",
            "lmat": f'lantern-materials 1\nmaterial a {{ texture emissive "{ODD}.png" }}\n',
        }.items():
            (self.folder / f"{ODD}.{extension}").write_text(text, encoding="utf-8")
        stem = f"{ODD}/{ODD}"
        self.run_program(LANTERN, "save", f"{stem}.obj", "--materials", f"{stem}.lmat",
                         "--reference-images", "-o", f"{stem}.lscene")
        self.assertIn(f"{ODD}.png".encode(), (self.folder / f"{ODD}.lscene").read_bytes())
        self.assertEqual(self.info(f"{stem}.lscene")["triangles"], 1)
        self.assertIn(f"{stem}.gltf", self.run_program(LANTERN, "info", f"{stem}.gltf", status=2))

    def test_maps(self):
        shutil.copytree(TESTS / "amnesia/files/game/assets", self.folder / ODD)
        (self.folder / ODD / "sparks.ps").rename(self.folder / ODD / f"{ODD}.ps")
        (self.top / "level").mkdir()
        (self.top / "level" / f"{ODD}.map").write_text(entities(f'<ParticleSystem File="{ODD}.ps"/>'), encoding="utf-8")
        self.info(f"level/{ODD}.map", "--assets", ODD)

    def test_pictures_and_captures(self):
        self.copy("cli/square.gltf", f"{ODD}.gltf")
        stem = f"{ODD}/{ODD}"
        self.run_program(LANTERN, "render", f"{stem}.gltf", *NULL, "--size", "8x8", "-o", f"{stem}.png",
                         "--capture", f"{stem}.capture")
        self.run_program(REPLAY, f"{stem}.capture", *NULL, "-o", f"{stem} 2.png")
        self.assertEqual({path.name for path in self.folder.glob("*.png")}, {f"{ODD}.png", f"{ODD} 2.png"})

    def test_diff_lists(self):
        self.copy("cli/square.gltf", f"{ODD}.gltf")
        cases = [{"name": ODD, "scene": f"{ODD}.gltf", "size": "8x8"}]
        (self.folder / f"{ODD}.json").write_text(json.dumps({"version": 1, "cases": cases}))
        slash = "\\" if LANTERN.endswith(".exe") else "/"
        self.run_program(LANTERN, "diff", "--list", f"{ODD}{slash}{ODD}.json", "--backends", "null,null",
                         "--report", f"{ODD}{slash}{ODD}", status=1)
        self.assertTrue((self.folder / ODD / "index.html").exists())

    def test_conformance_kit(self):
        self.run_program(CONFORM, "--write-shaders", ODD)
        self.assertTrue(list(self.folder.glob("*.lsp")))
        self.run_program(CONFORM, *NULL, "--filter", "device/limits", "--shaders", ODD,
                         "--junit", f"{ODD}/{ODD}.xml")
        self.assertIn("<testcase", (self.folder / f"{ODD}.xml").read_text())

    def test_backend_modules(self):
        module = f"{ODD}/{ODD}{Path(MODULE).suffix}"
        shutil.copy(MODULE, self.top / module)
        self.assertIn(f"{module} 0:", self.run_program(LANTERN, "backends", "--backend", module))
        self.assertIn("every byte is right", self.run_program(
            BENCH, "uploads", "--backend", module, "--frames", "1", "--mebibytes", "1"))

    if SHADERC:
        def test_shader_compiler(self):
            self.copy("replay/paint.glsl", f"{ODD}.glsl")
            (self.top / f"{ODD} 2.glsl").write_text(f'#include "{ODD}.glsl"\n', encoding="utf-8")
            self.run_program(*SHADERC, f"{ODD} 2.glsl", "-I", ODD, "-o", f"{ODD}/{ODD}.lsp",
                             "--without", "dxbc",  # Wine's HLSL compiler takes too little
                             "--target", f"copy={COPY} {{spirv}} {{output}}")
            self.assertIn(b"copy", (self.folder / f"{ODD}.lsp").read_bytes())


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
