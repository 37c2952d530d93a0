"""Programs that a compiler or a driver once got wrong. Usage: test_cases.py SHADERC RUN_SHADERS BACKEND..."""

import itertools
import re
import struct
import sys
import unittest
from pathlib import Path

from runner import Inputs, Runner, compile_program

SHADERC, RUN, BACKENDS = sys.argv[1], sys.argv[2], sys.argv[3:]
CASES = Path(__file__).parent / "cases"
RAMP = struct.pack("256f", *range(256))
LIGHTS = RAMP[:144] + struct.pack("4i", 3, 0, 0, 0)

# Each leaves 24 in c.x. Lavapipe 22 keeps compiling a shader that grows, or halves, when it knows `p`.
LONG = "c = sin(c.yzwx) * x + p.light[1]; " * 16
USES_OF_UNIFORMS = {
    "for": "for (int i = 0; i < p.count; i++) c += p.light[i] * vec4(1, x, x, x);",
    "while": "int i = 0; while (i != p.count) c = c * vec4(1, x, x, x) + p.light[i++];",
    "if": f"if (p.tint.x > 0) {{ {LONG} }} else c.x = 24;",
    "switch": f"switch (int(p.tint.x)) {{ case 1: {LONG} case 0: c.x += 24; }}",
}
BLOCKS = {"uniform": "set = 0, binding = 0", "push": "push_constant"}
STAGES = {
    "compute": """#pragma stages compute
        layout(local_size_x = 1) in;
        layout(set = 0, binding = 1) buffer Result { vec4 result; };
        void main() { result = work(gl_GlobalInvocationID.x); }""",
    "draw": """#pragma stages vertex fragment
        #ifdef VERTEX
        layout(location = 0) in vec2 corner;
        layout(location = 0) flat out vec4 passed;
        void main() { gl_Position = vec4(corner, 0, 1); passed = work(corner.x); }
        #else
        layout(location = 0) flat in vec4 passed;
        layout(location = 0) out vec4 result;
        void main() { result = (passed + work(gl_FragCoord.x)) / 2; }
        #endif""",
}


def texel(answer):
    """Column 1 of row 2."""
    return struct.unpack_from("4f", answer["targets"], 16 * (2 * 4 + 1))


def resident_mb(runner):
    status = Path(f"/proc/{runner.process.pid}/status").read_text()
    return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1024


class Cases(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.runners = {backend: Runner(RUN, backend) for backend in BACKENDS}
        for runner in cls.runners.values():
            cls.addClassCleanup(runner.close)

    def check(self, name, expected, source=None, push=RAMP):
        package = compile_program(SHADERC, {name: source or (CASES / name).read_text()})
        for backend, runner in self.runners.items():
            with self.subTest(name=name, backend=backend):
                inputs = Inputs({"U": RAMP, "B": RAMP, "Params": LIGHTS}, push, targets=1)
                self.assertEqual(texel(runner.run(package, inputs)), expected)

    def test_what_release_1_0_got_wrong(self):
        self.check("switch_on_converted.glsl", (32, 0, 0, 1))
        self.check("struct_matrix_uniform.glsl", (33, 70, 25, 68))
        self.check("inout_array.glsl", (1, 7, 3, 7))
        self.check("continue_in_switch.glsl", (9, 0, 0, 1))
        self.check("light_loop.glsl", tuple(k + 1.5 * (4 + 8 + 12 + 3 * k) for k in range(4)))

    def test_a_texture_is_sampled_in_a_loop(self):
        source = (CASES / "parallax_while.glsl").read_text()
        self.check("parallax_while.glsl", (0, 0, 0, 0), source)  # its triangle has no area
        # From the last texel, whose height is 12, two steps up by 2 and left by one reach the height of 4.
        covering = source.replace("uv=vec2(gl_VertexIndex);gl_Position=vec4(uv,0,1);",
                                  "uv=vec2(.875);gl_Position=vec4(gl_VertexIndex%2*4-1,gl_VertexIndex/2*4-1,0,1);")
        self.check("parallax_while.glsl", (4, 5, 6, 7), covering, struct.pack("4fi", 0.25, 0, 2, 0, 0))

    def check_flat_memory(self, name, package, inputs, expected):
        for backend in sorted({"vulkan", "d3d12"} & set(BACKENDS)):
            with self.subTest(name=name, backend=backend):
                runner = self.runners[backend]
                inputs.runs = 1
                runner.run(package, inputs)
                before, inputs.runs = resident_mb(runner), 60
                answer = runner.run(package, inputs)
                self.assertLess(resident_mb(runner), before + 4)
                self.assertEqual(texel(answer)[0] if inputs.targets else struct.unpack("4f", answer["Result"])[0], expected)

    @unittest.skipUnless(sys.platform == "linux", "reads /proc")
    def test_branching_on_uniforms_takes_no_memory_at_each_draw(self):
        package = compile_program(SHADERC, {"a.glsl": (CASES / "light_loop.glsl").read_text()})
        self.check_flat_memory("light loop", package, Inputs({"Params": LIGHTS}, targets=1), 36)
        data = RAMP[:112] + struct.pack("4i", 3, 0, 0, 0)
        for use, code in USES_OF_UNIFORMS.items():
            for block, stage in itertools.product(BLOCKS, STAGES) if use == "if" else [("uniform", "draw")]:
                source = f"""#version 450
                    layout({BLOCKS[block]}) uniform Params {{ vec4 tint; vec4 light[6]; int count; }} p;
                    vec4 work(float x) {{ vec4 c = p.tint; {code} return c; }}
                    {STAGES[stage]}\n"""
                inputs = Inputs({"Params": data, "Result": bytes(16)}, data, targets=int(stage == "draw"))
                package = compile_program(SHADERC, {"a.glsl": source}, ["--without", "console"])
                self.check_flat_memory(f"{use}, {block}, {stage}", package, inputs, 24)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
