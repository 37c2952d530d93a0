"""A release's programs, module, command lines and files, on today's Lantern.

Usage: test_release.py RELEASE BUILT RHI_PROGRAM RENDERER_PROGRAM TOOL..."""

import json
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import commands
import png_file

RELEASE, BUILT, RHI, RENDERER = (Path(path).resolve() for path in sys.argv[1:5])
FILES = RELEASE / "files"
TOOLS = commands.Programs(sys.argv[5:], FILES)
BACKENDS = ["vulkan", "d3d12", "console"]


class Release(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def succeeds(self, *command):
        done = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr), (0, ""), command)
        return done.stdout

    def test_the_program_draws_with_the_released_packages(self):
        for backend in BACKENDS:
            with self.subTest(backend):
                self.succeeds(RHI, FILES, "draw", backend)

    def test_the_module_is_given_what_the_program_asked_for(self):
        wanted = (RELEASE / "programs/module.txt").read_text().splitlines()
        seen = self.succeeds(RHI, FILES, "draw", BUILT / f"module-{RELEASE.name}.so")
        self.assertEqual([line for line in wanted if f" {line}\n" not in seen], [])

    def test_a_module_built_for_an_older_interface_is_told_to_rebuild(self):
        module = BUILT / "old-module.so"
        done = subprocess.run([TOOLS.paths["lantern-conform"], "--backend", module], capture_output=True, text=True)
        self.assertNotEqual(done.returncode, 0)
        self.assertRegex(done.stdout + done.stderr, "version 1 of the backend interface.*rebuild it")

    def test_the_capture_holds_the_programs_calls(self):
        self.succeeds(RHI, FILES, "compare", self.scratch / "today.capture")

    def test_the_capture_replays(self):
        row = [tuple(map(int, line.split())) for line in (FILES / "frame.txt").read_text().splitlines()]
        for backend in BACKENDS:
            with self.subTest(backend):
                picture = self.scratch / "frame.png"
                self.succeeds(TOOLS.paths["lantern-replay"], FILES / "frame.capture", "--backend", backend,
                              "-o", picture)
                self.assertEqual(png_file.read(picture), [row] * 8)

    def test_the_packages_keep_a_ports_code(self):
        reflection = json.loads(TOOLS.run("lantern-shaderc kinds.lsp --print reflection").stdout)
        self.assertEqual(sorted(reflection["targets"]), ["console", "dxbc", "port", "spirv"])

    def test_the_saved_scene_is_whole(self):
        self.succeeds(RENDERER, FILES, "load", self.scratch / "today.lscene")

    def test_the_script_means_what_it_did(self):
        self.succeeds(RENDERER, FILES, "script", "-")

    def test_the_material_shader_draws_as_a_package_and_from_its_source(self):
        self.succeeds(RENDERER, FILES, "draw", BUILT / f"material-{RELEASE.name}.lsp")

    def test_the_headers_give_the_programs_version(self):
        major, minor, patch = map(int, re.findall(r"(\d+)\.(\d+)\.(\d+)", TOOLS.run("lantern --version").stdout)[0])
        for name, header in ("RHI", "rhi/include/rhi/rhi.h"), ("LN", "renderer/include/lantern/base.h"):
            self.assertRegex((RELEASE.parents[2] / header).read_text(),
                             f"#define {name}_VERSION {10000 * major + 100 * minor + patch}\n")

    def test_flags_and_json_keys_remain(self):
        self.assertEqual(TOOLS.breaks(json.loads((RELEASE / "commands.json").read_text())), [])

    def test_a_lost_flag_choice_or_key_is_named(self):
        lost = {"flags": {name: ["--never-was"] for name in TOOLS.paths} | {"lantern info": ["--pipeline none"]},
                "reports": {"lantern samples --list --json": {"status": 0, "keys": [".never: number"]}}}
        self.assertEqual(len(TOOLS.breaks(lost)), len(TOOLS.paths) + 2)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
