"""The kit's stages for optional features, on a lavapipe that has them and on one that does not.

Usage: test_features.py KIT BUILD_FOLDER BACKEND"""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from windows.debian_archive import fetch_lavapipe

KIT, BUILD, BACKEND = os.path.abspath(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]

STAGES = ["bindless/", "subgroup/", "ray/", "mesh/"]

# The stages that a backend skips even on the newer lavapipe. Every other case must pass.
NEVER_RUN = {"vulkan": [], "d3d12": ["mesh/"]}[BACKEND]

# The stages that Debian 12's own lavapipe cannot run, and the feature that it must not report.
ABSENT_ON_DEBIAN_12 = {"bindless/": "RHI_FEATURE_BINDLESS", "mesh/": "RHI_FEATURE_MESH_SHADERS"}


def run_kit(stages, **variables):
    # With one case that always passes, a run in which all others skip still succeeds.
    filters = [f"--filter={text}" for text in ["device/starts", *stages]]
    with tempfile.TemporaryDirectory() as folder:
        command = [KIT, "--backend", BACKEND, "--json", "--timeout=300", "--output", folder, *filters]
        run = subprocess.run(command, env={**os.environ, **variables}, capture_output=True, text=True)
    if run.returncode not in (0, 1):
        raise AssertionError(run.stderr)
    return json.loads(run.stdout)


class Features(unittest.TestCase):
    def test_they_pass_on_the_newer_lavapipe(self):
        report = run_kit(STAGES, VK_ICD_FILENAMES=str(fetch_lavapipe(BUILD)))
        self.assertEqual(report["not_run"], 0)
        self.assertGreater(report["passed"], 1)
        for case in report["cases"]:
            with self.subTest(case["name"]):
                expected = "skipped" if case["name"].startswith(tuple(NEVER_RUN)) else "passed"
                self.assertEqual(case["outcome"], expected, case.get("detail"))

    @unittest.skipUnless(BACKEND == "vulkan", "only Vulkan has rays of its own")
    def test_native_rays_pass_but_for_lavapipes_leaks(self):
        report = run_kit(["ray/"], VK_ICD_FILENAMES=str(fetch_lavapipe(BUILD)), LANTERN_VULKAN_RAYS="native")
        self.assertGreater(report["passed"], 5)
        others = [case["name"] for case in report["cases"] if case["outcome"] != "passed"]
        self.assertLessEqual(set(others), {"ray/watertight-edges-and-vertices"})

    def test_they_are_reported_absent_on_debian_12(self):
        report = run_kit(ABSENT_ON_DEBIAN_12)
        if "Mesa 22" not in report["driver"]:
            self.skipTest("the default driver is not Debian 12's lavapipe")
        for case in report["cases"][1:]:
            with self.subTest(case["name"]):
                self.assertEqual(case["outcome"], "skipped", case.get("detail"))
                self.assertIn(ABSENT_ON_DEBIAN_12[case["name"].partition("/")[0] + "/"], case["detail"])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
