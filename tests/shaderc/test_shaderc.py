"""Runs lantern-shaderc, whose path is the first argument."""
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TOOL = str(Path(sys.argv.pop(1)).resolve())
HERE = Path(__file__).resolve().parent
HEAD = "#pragma stages compute\nlayout(set=3, binding=0) buffer Out { int i; float f[]; };\n"


def many(count, declaration):
    return " ".join(declaration.replace("@", str(n)) for n in range(count))


# Part of the message, a declaration and a statement. Both stand on line 3.
REFUSED = [
    ("separate", "layout(binding=0) uniform texture2D t;", ""),
    ("array of descriptors", "layout(binding=0) uniform sampler2D t[2];", ""),
    ("specialisation", "layout(constant_id=0) const int c = 1;", "i = c;"),
    ("other offsets", "layout(push_constant) uniform P { float a[2]; };", ""),
    ("packs structs", "struct S { float a; vec2 b; }; layout(binding=0) uniform U { S s; };", ""),
    ("multi-dimensional", "shared int s[2][2];", "s[i][0] = 1;"),
    ("local array", "", "mat2 m[2]; m[i] = mat2(1); f[0] = m[i][0].x;"),
    ("vector or matrix", "", "vec4 v; v[i] = 1;"),
    ("continue", "", "for (;i < 9; i++) { switch (i) { case 1: continue; } f[i] = 1; }"),
    ("imageSize", "layout(binding=0, r32f) uniform image2D t;", "i = imageSize(t).x;"),
    ("length()", "", "i = f.length();"),
    ("textureGather", "layout(binding=0) uniform sampler2DShadow t;", "textureGather(t, vec2(0), 0.);"),
    ("gl_NumWorkGroups", "", "f[0] = gl_NumWorkGroups.x;"),
    ("doubles", "", "double d = f[0];"),
    ("RHI_MAX_BIND_GROUPS", "layout(set=4, binding=0) uniform sampler2D t;", ""),
    ("RHI_MAX_PUSH_CONSTANT_BYTES", "layout(push_constant) uniform P { vec4 a[9]; };", ""),
    ("RHI_MAX_UNIFORM_RANGE", "layout(binding=0) uniform U { vec4 a[4097]; };", ""),
    ("RHI_MAX_UNIFORM_BUFFERS", many(13, "layout(binding=@) uniform U@ { int u@; };"), ""),
    ("RHI_MAX_STORAGE_BUFFERS", many(16, "layout(binding=@) buffer B@ { int b@; };"), ""),
    ("RHI_MAX_STORAGE_TEXTURES", many(9, "layout(binding=@, r32f) uniform image2D t@;"), ""),
    ("RHI_MAX_SHARED_BYTES", "shared int s[8193];", "s[i] = 1;"),
    ("RHI_MAX_WORKGROUP_THREADS", "layout(local_size_x=64, local_size_y=32) in;", ""),
]


class Shaderc(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_tool(self, *arguments, status=0):
        done = subprocess.run([TOOL, *arguments], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr if status else done.stdout

    def refusal(self, source):
        (self.folder / "a.glsl").write_bytes(source.encode() if isinstance(source, str) else source)
        message = self.run_tool("a.glsl", "-o", "a.lsp", status=2)
        self.assertFalse((self.folder / "a.lsp").exists())
        return message

    def test_refusals_name_the_line(self):
        for reason, declaration, statement in REFUSED:
            with self.subTest(reason):
                message = self.refusal(f"{HEAD}{declaration} void main() {{ {statement} }}\n")
                self.assertIn("a.glsl:3: error: ", message)
                self.assertIn(reason, message)

    def test_hlsl_reads_single_textures_as_arrays(self):
        for kind, lookup, expected in [
            ("2D", "textureLod(t, p.xy, 0.).x", "float3(p.xy, 0.0f), 0.0f)"),
            ("2D", "textureProjLod(t, p, 0.).x", "float3(p.x / p.z, p.y / p.z, 0.0f)"),
            ("2D", "textureSize(t, 0).y", "Texture2DArray<float4>"),
            ("Cube", "textureLod(t, p, 0.).x", "float4(p, 0.0f)"),
            ("Cube", "textureGrad(t, p, p, p).x + textureSize(t, 0).x", "TextureCubeArray"),
            ("2DArray", "textureGrad(t, p, p.xy, p.xy).x", "p, float3(p.xy, 0.0f), float3("),
            ("2DShadow", "textureProjLod(t, vec4(p, 2), 0.)", "Texture2DArray"),
        ]:
            with self.subTest(lookup, kind=kind):
                (self.folder / "a.glsl").write_text(
                    f"{HEAD}layout(binding=0) uniform sampler{kind} t;\n"
                    f"void main() {{ vec3 p = vec3(f[1], f[2], f[3]); f[0] = {lookup}; }}"
                )
                self.run_tool("a.glsl", "-o", "a.lsp")
                hlsl = self.run_tool("a.glsl", "--print", "hlsl")
                self.assertIn(expected, hlsl.replace("u_p", "p"))

    def test_vertex_stage_cannot_write(self):
        message = self.refusal(HEAD.replace("compute", "vertex") + "void main() { i = 1; }")
        self.assertIn("a.glsl:2: error: `Out` is writable", message)

    def test_error_in_an_include_saved_on_windows(self):
        (self.folder / "b.inc").write_bytes(b"\xef\xbb\xbf#pragma once\r\n\r\nint x = y;\r\n")
        self.assertIn("b.inc:3: error: 'y'", self.refusal(HEAD + '#include "b.inc"\n'))

    def test_version_1_package_and_its_source_reflect_alike(self):
        for name in ("version1.lsp", "version1.glsl"):
            found = json.loads(self.run_tool(HERE / name, "--print", "reflection"))
            shadow, camera = found["bindings"]
            self.assertEqual((shadow["group"], shadow["binding"], shadow["shadow"]), (0, 3, True))
            self.assertEqual((camera["binding"], camera["min_size"], camera["dynamic"]), (2, 64, True))
            self.assertEqual(found["push_constant_size"], 16)
            self.assertEqual(found["vertex_inputs"], [{"location": 1, "scalar": "uint"}])
            self.assertEqual((found["reads_vertex_index"], found["reads_instance_index"]), (False, True))

    def test_damaged_packages(self):
        good = (HERE / "version1.lsp").read_bytes()
        self.assertIn("cut off", self.refusal(good[:-1]))
        self.assertIn("checksum", self.refusal(good[:-1] + bytes([good[-1] ^ 1])))
        self.assertIn("version 9", self.refusal(good[:4] + b"\x09" + good[5:]))

    def test_a_target_added_later_gives_the_same_bytes(self):
        target = "mine=cat {hlsl} {glsl} {spirv} {reflection} > {output}"
        self.run_tool(HERE / "version1.glsl", "-o", "at_once", "--target", target)
        self.run_tool(HERE / "version1.glsl", "-o", "later")
        self.run_tool("later", "-o", "later", "--target", target)
        package = (self.folder / "later").read_bytes()
        self.assertEqual(package, (self.folder / "at_once").read_bytes())
        self.assertIn(b"INSTANCEINDEX;", package)
        self.assertEqual(len(list(self.folder.iterdir())), 2)


if __name__ == "__main__":
    unittest.main()
