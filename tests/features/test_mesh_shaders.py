"""Task and mesh shaders, from the compiler to the sample and the replay of a capture.

Usage: test_mesh_shaders.py BUILD_FOLDER SHADERC KIT LANTERN REPLAY FAULTY_BACKEND DXC"""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import png_file
from windows.debian_archive import fetch_lavapipe

BUILD, SHADERC, KIT, LANTERN, REPLAY, FAULTY = map(os.path.abspath, sys.argv[1:7])
DXC = sys.argv[7]
HERE = Path(__file__).resolve().parent

START = "#version 460\n#extension GL_EXT_mesh_shader : require\n"
OUTPUTS = "layout(triangles, max_vertices = 3, max_primitives = 1) out;\n"
RED = "layout(location = 0) out float red[];\n"


def task(declarations="", body=""):
    return f"{START}{declarations}\nvoid main() {{ {body} EmitMeshTasksEXT(1, 1, 1); }}"


def mesh(declarations=OUTPUTS + RED, body=""):
    return f"{START}{declarations}\nvoid main() {{ SetMeshOutputsEXT(0, 0); {body} }}"


def fragment(declaration="layout(location = 0) in float red;"):
    return f"{START}{declaration}\nlayout(location = 0) out vec4 color;\nvoid main() {{ color = vec4(red); }}"


class Test(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.driver = str(fetch_lavapipe(Path(BUILD)))

    def run_program(self, *command, status=0, **variables):
        environment = {**os.environ, "VK_ICD_FILENAMES": self.driver, **variables}
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True, cwd=self.folder, env=environment)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def compile(self, sources, *options, status=0):
        for suffix, text in sources.items():
            (self.folder / f"a.{suffix}").write_text(text)
        names = [f"a.{suffix}" for suffix in sources]
        return self.run_program(SHADERC, *names, "-o", "a.lsp", *options, status=status)


class Compiler(Test):
    def test_other_targets_are_left_out_and_the_feature_is_recorded(self):
        sources = {"task": task("layout(local_size_x = 8) in;"), "mesh": mesh(), "frag": fragment()}
        ports = ["--target", "a=cp {spirv} {output}", "--target", "b=cp {hlsl} {output}", "--target", "c=false {output}"]
        done = self.compile(sources, "--with", "dxil", "--with", "dxbc", *ports, "--print", "reflection")
        found = json.loads(done.stdout)
        self.assertEqual(found["targets"], ["spirv", "a"])
        self.assertEqual(sorted(found["stages"]), ["fragment", "mesh", "task"])
        self.assertEqual((found["features"], found["workgroup_size"]), (["MESH_SHADERS"], [8, 1, 1]))
        self.assertRegex(done.stderr, "(?s)target b is left out.*target c is left out")
        again = self.run_program(SHADERC, "a.lsp", "-o", "b.lsp", "--print", "reflection")
        self.assertEqual(json.loads(again.stdout), found)

    def test_clip_distances_are_counted(self):
        block = "out gl_MeshPerVertexEXT { vec4 gl_Position; float gl_ClipDistance[3]; } gl_MeshVerticesEXT[];"
        source = mesh(OUTPUTS + block, "gl_MeshVerticesEXT[0].gl_ClipDistance[2] = 1.0;")
        found = json.loads(self.compile({"mesh": source}, "--print", "reflection").stdout)
        self.assertEqual((found["clip_distance_count"], found["features"]), (3, ["CLIP_DISTANCES", "MESH_SHADERS"]))

    def test_mistakes_name_their_cause(self):
        def payload(count):
            return f"taskPayloadSharedEXT uint words[{count}];"

        reader = mesh(OUTPUTS + RED + payload(2), "red[0] = words[0];")
        wide = "layout(triangles, max_vertices = 256, max_primitives = 1) out; layout(location = 0) out vec4 many[][8];"
        for sources, words in [
            ({"task": task()}, "needs its mesh stage"),
            ({"vert": "#version 450\nvoid main() {}", "mesh": mesh()}, "takes the place of a vertex stage"),
            ({"mesh": reader}, "there is no task stage"),
            ({"task": task(payload(3), "words[0] = 1;"), "mesh": reader}, "of 8 bytes, and the task stage sends 12"),
            ({"task": task(payload(4097), "words[0] = 1;"), "mesh": mesh()}, "16388 bytes of payload, past"),
            ({"mesh": mesh(OUTPUTS + "layout(local_size_x = 16, local_size_y = 9) in;")}, "144 threads, past"),
            ({"mesh": mesh(OUTPUTS + "shared uint words[7169];", "words[0] = 1;")}, "28676 bytes"),
            ({"mesh": mesh(wide)}, "36864 bytes of outputs"),
            ({"mesh": mesh(OUTPUTS.replace("triangles", "points"))}, "not points"),
            ({"mesh": mesh(), "frag": fragment("layout(location = 5) in float red;")}, "`red` reads location 5"),
            ({"mesh": mesh(), "frag": fragment("layout(location = 0) flat in int red;")}, "of another type"),
            ({"mesh": mesh(), "frag": fragment("layout(location = 0) perprimitiveEXT in float red;")}, "one stage only"),
        ]:
            with self.subTest(words):
                self.assertIn(words, self.compile(sources, status=2).stderr)
                self.assertFalse((self.folder / "a.lsp").exists())


class Languages(Test):
    """The kit checks each, in place of one of its own programs."""

    def check(self, *inputs):
        self.run_program(KIT, "--write-shaders", "kit")
        self.run_program(SHADERC, *inputs, "-o", "kit/tiles_of_tasks.lsp")
        self.run_program(KIT, "--backend=vulkan", "--shaders=kit", "--filter=mesh/tasks-choose")

    def test_spirv(self):
        source = HERE.parent / "conform/shaders/tiles.glsl"
        self.run_program(SHADERC, source, "-DWITH_TASKS", "-o", "a.lsp", "--target", "a=tee {stage}.spv <{spirv} >{output}")
        self.check("task.spv", "mesh.spv", "fragment.spv")

    @unittest.skipUnless(DXC, "needs DXC")
    def test_hlsl(self):
        self.check(HERE / "tiles.hlsl", "--dxc", DXC, "--entry=task=ASMain", "--entry=mesh=MSMain", "--entry=fragment=PSMain")


class Tools(Test):
    def test_a_capture_replays_and_bisecting_finds_the_draw(self):
        bisect = [REPLAY, "kit.capture", "--bisect", f"vulkan,{FAULTY}"]
        for case, fault in [("workgroups", "flat_mesh_draws"), ("indirect", "mesh_arguments_from_the_start"), ("counts", "no_mesh_count")]:
            with self.subTest(fault):
                self.run_program(KIT, "--backend=vulkan", "--capture=kit.capture", f"--filter=mesh/{case}")
                self.run_program(*bisect, LANTERN_FAULT="none")
                self.assertRegex(self.run_program(*bisect, status=1, LANTERN_FAULT=fault).stdout, r"draw \d")

    def test_the_sample_culls_only_what_faces_away(self):
        self.run_program(LANTERN, "samples", "meshlets", "--backend=vulkan", "--validate", "--size=320x180", "-o", "a.png")
        rows = png_file.read(self.folder / "a.png")[:160]
        knot = [[max(pixel[:3]) for row in rows for pixel in row[start : start + 160] if pixel != rows[0][0]] for start in (0, 160)]
        # Only the insides of triangles are this dark, and they show where the near side was culled.
        dark = [sum(value < 76 for value in half) / len(half) for half in knot]
        self.assertGreater(min(map(len, knot)), 5000)
        self.assertLess(dark[0], 0.1)
        self.assertGreater(dark[1], 0.4)

    def test_the_sample_says_why_it_cannot_run(self):
        done = self.run_program(LANTERN, "samples", "meshlets", "--backend=d3d12", "-o", "a.png", status=3)
        self.assertIn("needs task and mesh shaders, which d3d12 lacks", done.stderr)

    def test_a_diff_leaves_out_backends_without_the_feature(self):
        diff = [LANTERN, "diff", "--sample=meshlets", "--size=64x36", "--frames=1", "--json", "--backends"]
        done = self.run_program(*diff, "d3d12,vulkan,vulkan")
        self.assertEqual([(pair["a"], pair["b"]) for pair in json.loads(done.stdout)["comparisons"]], [("vulkan", "vulkan")])
        self.assertIn("d3d12 is left out, since it lacks task and mesh shaders", done.stderr)
        report = json.loads(self.run_program(*diff, "d3d12,vulkan", status=1).stdout)
        self.assertEqual((report["agree"], report["cases"][0]["skipped"]), (False, True))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
