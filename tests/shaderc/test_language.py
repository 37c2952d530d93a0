"""GLSL means the same on every backend: each expression, on inputs that no compiler can fold, against
its value by the specification. Usage: test_language.py SHADERC RUN_SHADERS BACKEND..."""

import math
import struct
import sys
import unittest

from runner import Inputs, Runner, compile_program

SHADERC, RUN, BACKENDS = sys.argv[1], sys.argv[2], sys.argv[3:]

INPUTS = struct.pack("<4i2I6f", 0, 2, 7, -7, 0x80000003, 0xF0, 0.25, 2.5, -1.75, 3.0, math.inf, math.nan)
PRELUDE = """#version 450
#pragma stages compute
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Data {
    int zero, two, seven, minus_seven;
    uint big, byte;
    float quarter, two_and_a_half, negative, three, infinite, not_a_number;
    float results[];
};
struct Pair { vec2 v; int n; };
const Pair PAIRS[3] = Pair[](Pair(vec2(1, 2), 3), Pair(vec2(4, 5), 6), Pair(vec2(7, 8), 9));
shared uint tile[4];
mat2 m2() { return mat2(quarter, three, negative, two_and_a_half); }
mat3 m3() { return mat3(three, 1, 0, 0, two, 1, 1, 0, quarter); }
vec3 v3() { return vec3(three, negative, quarter); }
void swap(inout int a, inout int b) { int t = a; a = b; b = t; }
float first_above(float limit) { for (int i = 0; i < seven; i++) if (i * i > limit) return i; return -1; }
"""

# A case is an expression, or statements and then an expression after the last semicolon.
GROUPS = {
    "integers": [
        ("minus_seven / two", -3), ("seven % two", 1), ("minus_seven >> 1", -4), ("big >> 30", 2),
        ("seven << two", 28), ("abs(minus_seven) * sign(minus_seven)", -7), ("~seven", -8),
        ("min(minus_seven, two)", -7), ("max(big, byte) - big", 0), ("clamp(minus_seven, -3, two)", -3),
        ("big / byte % 1000u", 0x80000003 // 0xF0 % 1000), ("big", 0x80000003), ("int(big)", -0x7FFFFFFD),
        ("int(negative)", -1), ("uint(two_and_a_half)", 2), ("big > byte", 1), ("minus_seven < two", 1),
        ("int i = minus_seven; float(uint(i) >> 28) + float(i)", 8), ("-minus_seven * (seven ^ two)", 35),
        ("ivec2 v = ivec2(seven, minus_seven) / two; v.x * 10 + v.y", 27),
    ],
    "bits": [
        ("findMSB(byte)", 7), ("findMSB(zero)", -1), ("findMSB(uint(zero))", -1), ("findMSB(minus_seven)", 2),
        ("findMSB(zero - 1)", -1), ("findLSB(byte)", 4), ("findLSB(zero)", -1), ("bitCount(big)", 3),
        ("bitCount(minus_seven)", 30), ("bitfieldExtract(byte, two, 4)", 12),
        ("bitfieldExtract(minus_seven, zero, 4)", -7), ("bitfieldInsert(byte, 5u, zero, 3)", 0xF5),
        ("floatBitsToUint(three) >> 22", 0x101), ("intBitsToFloat(floatBitsToInt(negative))", -1.75),
        ("floatBitsToUint(-three) >> 22", 0x301), ("floatBitsToUint(abs(negative)) >> 22", 0xFF),
        ("floatBitsToInt(-three) < 0", 1), ("(floatBitsToUint(-abs(negative)) & 0xff000000u) >> 24", 0xBF),
        ("intBitsToFloat(-(minus_seven << 27)) * 2", 2.0**-14), ("findMSB(ivec2(zero, seven)).x", -1),
        ("unpackHalf2x16(packHalf2x16(-vec2(three, negative))).x", -3), ("sign(v3()).y / 2", -0.5),
        ("unpackHalf2x16(packHalf2x16(vec2(three, negative))).y", -1.75),
        ("packUnorm4x8(vec4(quarter, three, 0, 0))", 0xFF40), ("unpackUnorm4x8(byte).x", 240 / 255),
        ("unpackSnorm4x8(byte).x", -16 / 127), ("packSnorm2x16(vec2(negative, 0))", 0x8001),
        ("unpackUnorm2x16(big).y", 0x8000 / 0xFFFF), ("unpackSnorm2x16(big).y", -1),
    ],
    "floats": [
        ("mod(negative, three)", 1.25), ("fract(negative)", 0.25), ("floor(negative)", -2), ("ceil(negative)", -1),
        ("trunc(negative)", -1), ("roundEven(two_and_a_half)", 2), ("round(negative)", -2), ("sign(negative)", -1),
        ("step(three, three)", 1), ("smoothstep(0, 1, quarter)", 0.15625), ("mix(three, negative, quarter)", 1.8125),
        ("mix(three, negative, seven > two)", -1.75), ("fma(three, quarter, negative)", -1),
        ("pow(three, two_and_a_half)", 3**2.5), ("exp(negative)", math.exp(-1.75)), ("log(three)", math.log(3)),
        ("inversesqrt(quarter)", 2), ("atan(negative, -three)", math.atan2(-1.75, -3)), ("atan(three)", math.atan(3)),
        ("asin(quarter)", math.asin(0.25)), ("acos(-quarter)", math.acos(-0.25)), ("tan(quarter)", math.tan(0.25)),
        ("sinh(quarter) + cosh(negative)", math.sinh(0.25) + math.cosh(1.75)), ("tanh(negative)", math.tanh(-1.75)),
        ("degrees(quarter)", math.degrees(0.25)), ("ldexp(three, two)", 12),
        ("float whole; float part = modf(negative, whole); whole * 10 + part", -10.75),
        ("int e; float m = frexp(three, e); e * 10 + m", 20.75),
        ("isnan(not_a_number)", 1), ("isnan(infinite)", 0), ("isinf(-infinite)", 1), ("isinf(three)", 0),
    ],
    "vectors and matrices": [
        ("cross(v3(), vec3(0, 1, 0)).x", -0.25), ("length(v3().xx)", math.sqrt(18)),
        ("reflect(v3(), vec3(0, 1, 0)).y", 1.75), ("faceforward(v3(), v3(), v3()).x", -3),
        ("refract(vec2(0.6, -0.8), vec2(0, 1), quarter).y", -math.sqrt(1 - 0.0625 * 0.36)),
        ("v3()[two]", 0.25), ("any(lessThan(v3(), vec3(0))) && !all(equal(v3(), vec3(3)))", 1),
        ("mix(v3(), vec3(9), greaterThan(v3(), vec3(1))).x", 9), ("vec3 v = v3(); v.zx = v.xy; v.x * 10 + v.z", -14.5),
        ("(m2() * vec2(1, 2)).x", -3.25), ("(vec2(1, 2) * m2()).x", 6.25), ("(m2() * transpose(m2()))[1][0]", -3.625),
        ("determinant(m2())", 5.875), ("determinant(m3())", 2.5), ("inverse(m2())[0][1]", -3 / 5.875),
        ("(inverse(m3()) * m3())[2][2]", 1), ("inverse(mat4(m3()))[0][0]", 0.2), ("m3()[two][zero]", 1),
        ("outerProduct(v3().xy, v3())[2][1]", -0.4375), ("matrixCompMult(m2(), m2())[0][1]", 9),
        ("(mat3x2(m3()) * v3()).y", -0.5), ("mat2 m = m2(); m[1] = vec2(5, 6); (m * 2 + m)[1].y", 18),
    ],
    "control flow and data": [
        ("first_above(three)", 2), ("int a = two, b = seven; swap(a, b); a * 10 + b", 72),
        ("int n = 0; for (int i = 0; i < seven; i++) { if (i == two) continue; if (i == 5) break; n += i; } n", 8),
        ("int n = 0; do n += two; while (n < seven); n", 8), ("int n = seven, k = 0; while (n-- > two) k++; k", 5),
        ("int n = 0; for (int i = 0; i < two; i++) for (int j = i; j < seven; j++) n++; n", 13),
        ("int n = 0; switch (two) { case 1: n = 1; break; case 2: n += 2; case 3: n += 3; break; default: n = 9; } n", 5),
        ("int n = 0; switch (minus_seven) { case -7: n = 4; break; default: n = 9; } n", 4),
        ("int n = 0; bool b = zero > 0 && ++n > 0; b = b || (two > 0 || ++n > 0); n", 0),
        ("int n = 0; float f = two > 0 ? ++n : --n; f + n", 2), ("PAIRS[two].v.y + PAIRS[zero].n", 11),
        ("float a[4] = float[](1, 2, 3, 4); a[two] = 9; a[zero] + a[2] + a[two + 1]", 14),
        ("vec2 a[3] = vec2[](vec2(1), vec2(2), vec2(3)); a[two].y = 8; a[2].x * 10 + a[two].y", 38),
        ("int a[2][3]; for (int i = 0; i < 6; i++) a[i / 3][i % 3] = i; a[two - 1][two]", 5),
        ("Pair p = PAIRS[two], q = p; q.n++; p == q ? -1 : q.n", 10),
        ("tile[two] = byte; atomicAdd(tile[two], 3u) + tile[2]", 483),
        ("atomicMin(seven, minus_seven) * 100 + atomicMax(seven, 7)", 693),
    ],
}

# The targets are as wide as the texture, whose mips start with 0, 16 and 24.
STAGES = {"a.vert": """#version 450
layout(location = 0) in vec2 corner;
layout(location = 1) out float seven;
void main() { seven = 7; gl_Position = vec4(corner, 0, 1); }
""", "a.frag": """#version 450
#extension GL_ARB_sparse_texture_clamp : require
#extension GL_EXT_fragment_invocation_density : require
layout(binding = 0) uniform sampler2D ramp;
layout(binding = 0) uniform sampler2D alias;
layout(location = 1) flat in float seven;
layout(location = 0) in vec2 unwritten;
layout(location = 2) flat in ivec2 unwritten_list[2];
layout(location = 0) out vec4 inputs;
layout(location = 1) out vec4 levels;
void main() {
    inputs = vec4(seven + unwritten.y, unwritten_list[1].x + 1, gl_FragSizeEXT.y, gl_FragInvocationCountEXT);
    vec2 uv = gl_FragCoord.xy / vec2(4, 8);
    levels = vec4(textureClampARB(ramp, uv, seven - 6).r, textureClampARB(ramp, uv, 1, 2).r,
                  textureClampARB(ramp, vec2(0.1), 1).r, textureClampARB(alias, uv, 0.25).g);
}
"""}


def source_of(cases):
    blocks = []
    for index, (text, _) in enumerate(cases):
        ends = max(text.rfind(";"), text.rfind("}")) + 1
        blocks.append(f"{{ {text[:ends]} results[{index}] = float({text[ends:]}); }}")
    return PRELUDE + "void main() {\n" + "\n".join(blocks) + "\n}\n"


class Language(unittest.TestCase):
    def test_each_expression_has_its_value_on_each_backend(self):
        runners = {backend: Runner(RUN, backend) for backend in BACKENDS}
        for runner in runners.values():
            self.addCleanup(runner.close)
        wrong = []
        for cases in GROUPS.values():
            package = compile_program(SHADERC, {"cases.glsl": source_of(cases)})
            for backend, runner in runners.items():
                output = runner.run(package, Inputs({"Data": INPUTS + b"\xff" * 4 * len(cases)}))["Data"]
                values = struct.unpack(f"<{len(cases)}f", output[len(INPUTS):])
                wrong += [f"{backend}: {text} is {value}, not {expected}"
                          for (text, expected), value in zip(cases, values)
                          if not math.isclose(value, expected, rel_tol=1e-6 if expected % 1 == 0 else 2e-3, abs_tol=1e-6)]
        self.assertFalse(wrong, "\n" + "\n".join(wrong))

    def test_absent_inputs_and_lowest_levels(self):
        package = compile_program(SHADERC, STAGES)
        for backend in BACKENDS:
            runner = Runner(RUN, backend)
            self.addCleanup(runner.close)
            texels = list(struct.iter_unpack("4f", runner.run(package, Inputs(targets=2))["targets"]))
            self.assertEqual((texels[0], texels[16]), ((7, 1, 1, 1), (16, 24, 16, 1)), backend)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
