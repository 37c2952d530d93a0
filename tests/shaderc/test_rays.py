"""Ray queries from GLSL, HLSL and a stored package give values worked out by hand, on every backend.
run_shaders.c describes the scene. Usage: test_rays.py SHADERC RUN_SHADERS BACKEND..."""

import struct
import sys
import unittest
from pathlib import Path

from runner import Failure, Inputs, Runner, compile_program

SHADERC, RUN, BACKENDS = sys.argv[1], sys.argv[2], sys.argv[3:]
HERE = Path(__file__).resolve().parent

HLSL = """
RaytracingAccelerationStructure scene : register(t0);
RWStructuredBuffer<float> Data : register(u1);

[numthreads(1, 1, 1)] void main() {
    RayDesc ray = {float3(1, 0, 9), 0.5, float3(0, 0, -2), 100};
    RayQuery<RAY_FLAG_CULL_BACK_FACING_TRIANGLES | RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES> query;
    query.TraceRayInline(scene, RAY_FLAG_FORCE_NON_OPAQUE, 0xff, ray);
    while (query.Proceed()) {
        Data[0] = query.CandidateType() == CANDIDATE_NON_OPAQUE_TRIANGLE ? query.CandidateTriangleRayT() : -1;
        query.CommitNonOpaqueTriangleHit();
    }
    Data[1] = query.CommittedStatus() == COMMITTED_TRIANGLE_HIT ? query.CommittedRayT() : -1;
    Data[2] = query.CommittedTriangleBarycentrics().x;
    Data[3] = query.CommittedTriangleBarycentrics().y;
    Data[4] = query.CommittedInstanceIndex();
    Data[5] = query.CommittedInstanceID();
    Data[6] = query.CommittedPrimitiveIndex();
    Data[7] = query.CommittedTriangleFrontFace();
    Data[8] = query.CommittedObjectToWorld3x4()[2][3];
    Data[9] = query.CommittedWorldToObject3x4()[0][0];
    Data[10] = query.CommittedObjectRayOrigin().z;
    Data[11] = query.RayTMin() + query.WorldRayOrigin().z + query.WorldRayDirection().z;
    query.TraceRayInline(scene, RAY_FLAG_FORCE_NON_OPAQUE, 0xff, ray);
    while (query.Proceed())
        query.Abort();
    Data[12] = query.CommittedStatus();
}
"""
EXPECTED = [3, 3, 0.375, 0.25, 1, 7, 1, 1, 3, 0.5, 3, 7.5, 0]

REFUSED = [
    ("array of acceleration structures", "accelerationStructureEXT all[2]", "rayQueryEXT q", "q, all[i]"),
    ("variable of its own", "accelerationStructureEXT scene", "rayQueryEXT q[2]", "q[i], scene"),
]


class Rays(unittest.TestCase):
    def test_values(self):
        # A package holds code that reads the RHI's tree, so this one keeps that layout from changing.
        packages = {"stored": (HERE / "rays.lsp").read_bytes()}
        options = [] if "d3d12" in BACKENDS else ["--without", "dxil"]
        packages["glsl"] = compile_program(SHADERC, {"a.glsl": (HERE / "rays.glsl").read_text()}, options)
        if "d3d12" in BACKENDS:
            packages["hlsl"] = compile_program(SHADERC, {"a.comp.hlsl": HLSL})
        for backend in BACKENDS:
            runner = Runner(RUN, backend)
            self.addCleanup(runner.close)
            for name, package in packages.items():
                with self.subTest(backend=backend, package=name):
                    answer = runner.run(package, Inputs({"Data": b"\xff" * 4 * len(EXPECTED)}))["Data"]
                    for value, expected in zip(struct.unpack(f"<{len(EXPECTED)}f", answer), EXPECTED):
                        self.assertAlmostEqual(value, expected, 5)

    def test_what_cannot_be_lowered_is_refused(self):
        for words, resource, query, arguments in REFUSED:
            source = f"""#version 460
                #extension GL_EXT_ray_query : require
                layout(binding = 0) uniform {resource};
                layout(binding = 1) buffer Data {{ int i; }};
                void main() {{ {query}; rayQueryInitializeEXT({arguments}, 0, 1, vec3(0), 0, vec3(1), 1); }}"""
            with self.subTest(words), self.assertRaisesRegex(Failure, rf"a\.comp:\d.*{words}"):
                compile_program(SHADERC, {"a.comp": source}, ["--without", "dxil"])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
