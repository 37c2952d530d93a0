"""Runs the kit on a backend, or checks its command line: test_conform.py KIT TEST_CLASS."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
import xml.etree.ElementTree as ElementTree
from pathlib import Path

CONFORM = str(Path(sys.argv[1]).resolve())
BACKEND = os.environ.get("LANTERN_BACKEND")

# What a built-in backend may skip cases for want of, and what it may not.
OPTIONAL_IN_SHADERS = "MESH_SHADERS|TEXTURE_IMPORT|BINDLESS|DRAW_INDEX|SUBGROUPS|16_BIT_TYPES|INT64|FLOAT64"
REQUIRED_IN_SHADERS = (
    "SEPARATE_SAMPLERS|TEXEL_BUFFERS|SPECIALIZATION|_DISTANCES|WORKGROUP_COUNT|DRAW_BASES|PRIMITIVE_INDEX"
    "|FORMATLESS_STORES|POINT_SPRITES|has no code|INDIRECT_COUNT|STENCIL|WITHOUT_TARGETS|RESTART|DUAL_SOURCE"
)


class KitTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def kit(self, *arguments, **variables):
        return subprocess.run(
            [CONFORM, "--timeout=300", *map(str, arguments)],
            env={**os.environ, **variables},
            capture_output=True,
            text=True,
            cwd=self.folder,
        )

    def passing_report(self, *arguments, **variables):
        pictures = Path.cwd() / "conform-failures" / BACKEND
        pictures.parent.mkdir(exist_ok=True)
        run = self.kit("--json", "--output", pictures, *arguments, **variables)
        self.assertIn(run.returncode, (0, 1), run.stderr)
        report = json.loads(run.stdout)
        failures = [case for case in report["cases"] if case["outcome"] == "failed"]
        self.assertFalse(failures, "\n".join(f"{c['name']}: {c['detail']}" for c in failures))
        self.assertEqual((run.returncode, report["backend"]), (0, BACKEND))
        return report


class Backend(KitTest):
    def test_passes_with_few_skips(self):
        report = self.passing_report()
        may_lack = OPTIONAL_IN_SHADERS + "|ETC2|ASTC"
        if os.environ.get("LANTERN_D3D12_SHADERS") == "dxbc":
            may_lack += "|POINT_SPRITES|has no code"
        without_display = [
            case
            for case in report["cases"]
            if case["outcome"] == "skipped" and not re.search(may_lack, case["detail"]) or "present" in case["name"]
        ]
        self.assertGreaterEqual(report["passed"], 200)
        self.assertLessEqual(len(without_display), 0.05 * len(report["cases"]))
        for case in without_display:
            self.assertNotRegex(case.get("detail", ""), REQUIRED_IN_SHADERS, case["name"])
        print(BACKEND, {key: report[key] for key in ("passed", "failed", "skipped")})

    @unittest.skipUnless(shutil.which("weston"), "needs weston")
    def test_presents_on_wayland(self):
        variables = {"XDG_RUNTIME_DIR": str(self.folder), "WAYLAND_DISPLAY": "kit", "DISPLAY": ""}
        weston = subprocess.Popen(
            ["weston", "--backend=headless-backend.so", "--use-pixman", "--no-config"]
            + ["--socket=kit", "--idle-time=0"],
            env={**os.environ, **variables},
            stderr=subprocess.DEVNULL,
        )
        self.addCleanup(weston.wait)
        self.addCleanup(weston.terminate)
        while weston.poll() is None and not (self.folder / "kit").exists():
            time.sleep(0.05)
        self.assertIsNone(weston.poll(), "weston did not start")
        report = self.passing_report("--filter", "present", "--stop", **variables)
        self.assertEqual(report["skipped"], 0)


class Dxbc(KitTest):
    """The code that D3D12 runs where it has no DXIL."""

    def test_passes_the_stages_that_lean_most_on_shaders(self):
        stages = "draw vertex compute storage language resource constant builtin".split()
        report = self.passing_report(*(f"--filter={stage}/" for stage in stages), LANTERN_D3D12_SHADERS="dxbc")
        outcomes = {case["name"]: case["outcome"] for case in report["cases"]}
        self.assertEqual(outcomes["builtin/point-sizes-and-coordinates"], "skipped", "DXIL was used")
        self.assertGreaterEqual(report["passed"], 100)


class CommandLine(KitTest):
    """On the null backend, which starts anywhere and draws nothing."""

    def null(self, *arguments, **variables):
        return self.kit("--backend", "null", *arguments, **variables)

    def test_lists_distinct_cases_without_a_backend(self):
        names = self.kit("--list", "--backend", "none-such").stdout.split()
        self.assertEqual(names[0], "device/starts")
        self.assertEqual(len(names), len(set(names)))
        self.assertEqual(json.loads(self.kit("--list", "--json").stdout), {"cases": [{"name": name} for name in names]})

    def test_bad_usage(self):
        for arguments, cause in [
            (["--frobnicate"], "--frobnicate"),
            (["--adapter", "-1"], "whole number"),
            (["--filter"], "needs a value"),
            (["--filter", "no such case"], "no case matches"),
            (["--backend", "none-such"], "none-such"),
            (["--shaders", "missing"], "missing"),
            (["--filter", "starts", "--junit", "missing/out.xml"], "missing/out.xml"),
        ]:
            with self.subTest(arguments):
                run = self.null(*arguments)
                self.assertEqual(run.returncode, 2)
                self.assertIn(cause, run.stderr)

    def test_a_backend_that_cannot_start(self):
        run = self.null("--adapter", "7", "--json")
        self.assertEqual((run.returncode, run.stdout), (3, ""))
        self.assertIn("adapter", run.stderr)

    def test_reports(self):
        names = ["device/starts", "pass/clear-srgb", "present/srgb"]
        arguments = [f"--filter={name}" for name in names] + ["--json", "--junit", "out.xml"]
        run = self.null(*arguments, DISPLAY="", WAYLAND_DISPLAY="")
        report = json.loads(run.stdout)
        self.assertEqual(run.returncode, 1)
        self.assertEqual([report[key] for key in ("passed", "failed", "skipped")], [1, 1, 1])
        suite = ElementTree.parse(self.folder / "out.xml").getroot()
        self.assertEqual([suite.get(key) for key in ("tests", "failures", "skipped")], list("311"))
        self.assertEqual(suite[1].find("failure").get("message"), report["cases"][1]["detail"])

    def test_stops_at_the_first_failure(self):
        report = json.loads(self.null("--filter", "draw/", "--stop", "--json").stdout)
        self.assertEqual((report["passed"], report["failed"]), (0, 1))
        self.assertGreater(report["not_run"], 20)

    def test_a_run_in_which_no_case_passed_fails(self):
        for arguments, status in [
            (["--filter", "present/srgb"], 1),
            (["--filter", "present/srgb", "--json"], 1),
            (["--filter", "present/srgb", "--in-process"], 1),
            (["--filter", "pass/clear-srgb"], 1),
            (["--filter", "no such case"], 2),
        ]:
            with self.subTest(arguments):
                run = self.null(*arguments, DISPLAY="", WAYLAND_DISPLAY="")
                self.assertEqual(run.returncode, status)
                self.assertIn("no case passed", run.stderr)

    def test_in_process(self):
        self.assertEqual(self.null("--in-process", "--filter", "device/starts").returncode, 0)
        self.assertEqual(self.null("--in-process", "--filter", "draw/").returncode, 1)

    def test_shaders_come_from_the_folder(self):
        self.assertEqual(self.kit("--write-shaders", "packages").returncode, 0)
        arguments = ["--shaders", "packages", "--filter", "lifetime/host-memory-stays-flat"]
        self.assertEqual(self.null(*arguments).returncode, 0)
        (self.folder / "packages" / "textured.lsp").write_bytes(b"damaged")
        self.assertIn("BAD_SHADER_PACKAGE", self.null(*arguments).stdout)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1] + sys.argv[2:])
