"""Today's headers keep all that a release declared. Usage: test_headers.py RELEASE VERSION CC..."""

import re
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

import headers

ROOT = Path(__file__).resolve().parents[2]
RELEASE, VERSION, COMPILER = Path(sys.argv[1]), sys.argv[2], sys.argv[3:]
RELEASED = headers.read(COMPILER, [RELEASE / "include"])
TODAY = headers.read(COMPILER, [ROOT / "rhi/include", ROOT / "renderer/include"])
NEWER_BACKEND = ("#define RHI_BACKEND_VERSION 1", "#define RHI_BACKEND_VERSION 2")


def breaks_after(*edits):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(RELEASE / "include", Path(scratch) / "include"))
        for old, new in edits:
            (header,) = [path for path in folder.rglob("*.h") if old in path.read_text()]
            header.write_text(header.read_text().replace(old, new, 1))
        return headers.breaks(RELEASED, headers.read(COMPILER, [folder]))


def grown(struct):
    return f"}} {struct};", f"uint32_t later; }} {struct};"


class Headers(unittest.TestCase):
    def test_nothing_released_has_changed(self):
        self.assertEqual(headers.breaks(RELEASED, TODAY), [])

    def test_the_headers_give_the_version(self):
        major, minor, patch = map(int, VERSION.split("."))
        for name in "RHI_VERSION", "LN_VERSION":
            self.assertEqual(TODAY.constants[name], 10000 * major + 100 * minor + patch)

    def test_the_released_programs_call_every_function(self):
        sources = "".join(path.read_text() for path in (RELEASE / "programs").glob("*.c"))
        self.assertEqual(RELEASED.functions.keys() - set(re.findall(r"\w+", sources)), set())

    def test_the_shader_includes_take_no_new_name_without_the_prefix(self):
        released = set((RELEASE / "shader_names.txt").read_text().split())
        self.assertLessEqual({"base_color_map", "frame", "Surface", "view_depth", "SLOT_UV"}, released)
        self.assertEqual(headers.shader_names(ROOT / "shaders/include") - released, set())

    def test_each_kind_of_break_is_named(self):
        for cause, *edits in [
            ("ln_clip_stop is gone", ("ln_clip_stop(", "ln_clip_halt(")),
            ("rhi_list_end has changed", ("rhi_result rhi_list_end", "void rhi_list_end")),
            ("rhi_cmd_dispatch has changed", ("uint32_t y, uint32_t z);", "uint32_t y, int z);")),
            ("RHI_CULL_FRONT was 2, and is 3", ("RHI_CULL_BACK,", "RHI_CULL_BACK, RHI_CULL_ALL,")),
            ("RHI_QUEUE_COUNT was 3", ("    RHI_QUEUE_COUNT ", "RHI_QUEUE_VIDEO, RHI_QUEUE_COUNT ")),
            ("RHI_MESSAGE_LEAK was 122", ("X(LEAK, 122", "X(LEAK, 99")),
            ("ln_lens.ortho_height is gone", ("float ortho_height;", "")),
            ("ln_playback.start is gone", ("double start;\n", "float start;\n")),
            ("ln_sampler.no_mips is gone", ("bool no_mips;", "bool compares, no_mips;")),
            ("rhi_call.as.query.first is gone", ("uint32_t first, count;", "uint32_t count, first;")),
            ("rhi_state has changed", ("uint32_t rhi_state;", "uint64_t rhi_state;")),
            ("LN_ZERO has changed", ("(-0.0F)", "(0.0F)")),
            ("RHI_FORMATS has changed", ("X(BC7_SRGB, 16, 4, 4, SRGB)", "X(BC7_SRGB, 16, 4, 4, SRGB) X(A8, 1, 1, 1, UNORM)")),
            ("rhi_backend.cmd_end_pass is gone", ("X(void, cmd_end_pass", "X(rhi_result, cmd_end_pass")),
            ("RHI_BACKEND_VERSION must rise", grown("rhi_sampler_desc")),
            ("RHI_BACKEND_VERSION must rise", grown("rhi_be_barrier")),
        ]:
            with self.subTest(cause):
                self.assertIn(cause, "\n".join(breaks_after(*edits)))

    def test_growth_is_no_break(self):
        self.assertEqual(breaks_after(
            NEWER_BACKEND, grown("rhi_sampler_desc"), grown("rhi_limits"), grown("rhi_backend"),
            grown("rhi_binding"), grown("ln_sampler"), grown("rhi_be_barrier"), grown("rhi_be_device_info"),
            ("    RHI_STAGE_COUNT\n", "RHI_STAGE_MESH, RHI_STAGE_COUNT\n"),
            ("RHI_CULL_FRONT,", "RHI_CULL_FRONT, RHI_CULL_ALL,"),
            ("X(LEAK, 122", 'X(LATER, 999, "") X(LEAK, 122'),
            ("ln_clip_stop(ln_scene *scene", "ln_clip_stop(ln_scene *world"),
        ), [])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
