"""The kit catches each planted fault, and passes the same cases when none is planted."""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CONFORM, MODULE, COUNTING = sys.argv[1:4]

# A case that must fail for each fault, on Vulkan; for a race, a stage in which one must.
CAUGHT_BY = {
    "small_limits": "device/limits-reach-the-portable-ones",
    "early_fence": "queue/",
    "copy_in_words": "buffer/copy-unaligned-ranges",
    "least_row_pitch": "texture/padded-rectangle-on-the-copy-queue",
    "tight_slices": "texture/padded-box",
    "size_without_mips": "memory/textures-packed-in-a-heap",
    "no_srgb": "pass/clear-srgb-encodes",
    "bgra_as_rgba": "format/BGRA8_UNORM",
    "clear_in_bgra": "pass/clear-eight-targets",
    "always_clear": "pass/load-keeps-contents",
    "no_stencil_clear_value": "stencil/cleared-written-and-kept-D32_FLOAT_S8",
    "viewport_from_bottom": "draw/viewport-off-centre",
    "scissor_from_bottom": "draw/scissor-off-centre-and-empty",
    "bottom_edges_inside": "draw/top-and-left-edges-are-inside",
    "front_face_flipped": "draw/cull-back-clockwise",
    "no_first_instance": "vertex/bases-move-attributes",
    "no_base_vertex": "vertex/indexed-bases-move-attributes",
    "no_index_offset": "vertex/16-bit-indices-at-an-offset",
    "stride_of_first_slot": "vertex/slots-with-gaps",
    "no_push_offset": "compute/push-constants-in-parts",
    "no_binding_offset": "compute/storage-range-at-an-offset",
    "dynamic_offsets_reversed": "binding/dynamic-offsets-in-binding-order",
    "view_from_first_mip": "sample/view-of-mips",
    "view_from_first_layer": "sample/view-of-layers",
    "mirror_repeats": "sample/mirror",
    "filters_swapped": "sample/linear-only-when-minifying",
    "one_border_color": "sample/border-white",
    "no_lod_bias": "sample/lod-bias",
    "shadow_compare_reversed": "sample/shadow-less",
    "less_is_less_equal": "depth/less",
    "depth_bias_negated": "depth/bias-in-float-steps",
    "no_bias_clamp": "depth/bias-clamp",
    "stencil_faces_swapped": "stencil/two-sided",
    "stencil_always_wraps": "stencil/increment-clamp",
    "subtract_reversed": "blend/subtract",
    "one_blend_state": "blend/eight-targets-each-its-own-way",
    "no_alpha_to_coverage": "multisample/alpha-to-coverage",
    "one_indirect_draw": "indirect/many-draws",
    "no_indirect_count": "indirect/count-of-zero",
    "frequency_as_period": "query/timestamps-measure-work",
    "resolve_at_start": "query/resolve-a-range-into-device-memory",
    "leaked_views": "lifetime/host-memory-stays-flat",
    "unorm_swapchain": "present/srgb-window",
    "crash_on_volumes": "texture/round-trip-3d",
    "hang_on_indirect_dispatch": "indirect/dispatch-of-nothing",
}

# A software Vulkan driver runs everything in order, so these need the console simulator.
CAUGHT_ON_CONSOLE_BY = {
    "no_queue_waits": "queue/buffers-between-graphics-and-compute",
    "no_same_state_barriers": "barrier/64-dependent-dispatches-the-last-indirect",
    "no_buffer_barriers": "barrier/buffer-compute-and-copy",
}

HAS_DISPLAY = bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def filters(names):
    return [word for name in names for word in ("--filter", name)]


class Faults(unittest.TestCase):
    def setUp(self):
        self.pictures = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_kit(self, fault, names, backend="vulkan", options=("--timeout=300",)):
        """Returns the exit status and each case's result by name."""
        command = [CONFORM, "--backend", MODULE, "--json", "--output", str(self.pictures)]
        run = subprocess.run(
            command + list(options) + filters(names),
            env={**os.environ, "LANTERN_FAULT": fault, "LANTERN_FAULT_BACKEND": backend},
            capture_output=True,
            text=True,
        )
        self.assertIn(run.returncode, (0, 1), run.stderr)
        return run.returncode, {case["name"]: case for case in json.loads(run.stdout)["cases"]}

    def check_faults(self, caught_by, backend):
        caught_by = {
            fault: name
            for fault, name in caught_by.items()
            if HAS_DISPLAY or not name.startswith("present/")
        }
        _, results = self.run_kit("none", caught_by.values(), backend)
        self.assertEqual([case for case in results.values() if case["outcome"] == "failed"], [])
        for fault, name in caught_by.items():
            if fault.startswith("hang"):  # That one has a test of its own.
                continue
            with self.subTest(fault):
                status, planted = self.run_kit(fault, [name], backend, ["--timeout=300", "--stop"])
                last = list(planted.values())[-1]
                self.assertEqual((status, last["outcome"]), (1, "failed"))
                self.assertTrue(last["name"].startswith(name))
                self.assertEqual("crashed" in last["detail"], fault.startswith("crash"), last)

    def test_every_fault_is_tried(self):
        header = Path(__file__).with_name("faults.h").read_text()
        listed = set(re.findall(r'X\((\w+),[\s\\]+"', header))
        self.assertEqual(listed, {"none", *CAUGHT_BY, *CAUGHT_ON_CONSOLE_BY})

    def test_each_fault_is_caught(self):
        self.check_faults(CAUGHT_BY, "vulkan")

    def test_each_missing_order_is_caught(self):
        self.check_faults(CAUGHT_ON_CONSOLE_BY, "console")

    def test_a_crash_fails_only_its_case(self):
        _, results = self.run_kit("crash_on_volumes", ["round-trip-3d", "round-trip-widest"])
        self.assertEqual([case["outcome"] for case in results.values()], ["failed", "passed"])
        self.assertIn("crashed", results["texture/round-trip-3d"]["detail"])

    def test_a_hang_fails_only_its_case(self):
        names = ["indirect/dispatch-of-nothing", "memory/statistics"]
        _, results = self.run_kit("hang_on_indirect_dispatch", names, options=["--timeout=15"])
        self.assertEqual([case["outcome"] for case in results.values()], ["failed", "passed"])
        self.assertIn("hung", results[names[0]]["detail"])

    def test_a_failure_gives_values_and_pictures(self):
        name = "draw/viewport-off-centre"
        _, results = self.run_kit("viewport_from_bottom", [name])
        self.assertIn("(3, 2): expected 1 0 0 1, got 0 0 0 1", results[name]["detail"])
        for kind in ("expected", "actual", "wrong"):
            picture = self.pictures / f"draw.viewport-off-centre.{kind}.png"
            self.assertEqual(picture.read_bytes()[:4], b"\x89PNG")

    @unittest.skipUnless(HAS_DISPLAY, "the swapchain functions need a display")
    def test_the_kit_calls_every_function_of_the_table(self):
        names = [
            "device/",
            "submit/markers",
            "texture/copy-box",
            "compute/no-workgroups",
            "compute/thread-and-group-ids",
            "draw/without-validation",
            "sample/fetch",
            "indirect/draw",
            "indirect/dispatch",
            "vertex/indexed-bases-move-attributes",
            "query/occlusion-counts-exactly",
            "lifetime/pipeline-cache",
            "present/frame-copied-in",
        ]
        run = subprocess.run(
            [COUNTING, "--timeout", "300"] + filters(names),
            env={**os.environ, "LANTERN_BACKEND": "vulkan"},
            capture_output=True,
            text=True,
        )
        self.assertEqual(run.returncode, 0, run.stdout)
        calls = dict(re.findall(r"^calls (\w+) (\d+)$", run.stderr, re.M))
        self.assertGreater(len(calls), 50)
        self.assertEqual([name for name, count in calls.items() if count == "0"], [])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1] + sys.argv[4:])
