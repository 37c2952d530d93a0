"""lantern-bench's reports and checks. Arguments: the program, a faulty backend, backend names."""

import json
import os
import subprocess
import sys
import unittest

BENCH, FAULTY_BACKEND = (os.path.abspath(path) for path in sys.argv[1:3])
BACKENDS = sys.argv[3:]
# 3,008 draws reach all four pipelines.
SMALL = ["--frames", "1", "--draws", "3008", "--threads", "2", "--mebibytes", "2"]


def run(*arguments, **environment):
    return subprocess.run(
        [BENCH, *SMALL, *arguments],
        capture_output=True,
        text=True,
        env={**os.environ, **environment},
        timeout=300,
    )


class Bench(unittest.TestCase):
    def report(self, command, backend, *arguments):
        result = run(command, "--backend", backend, "--json", *arguments)
        self.assertEqual(result.returncode, 0, result.stderr)
        report = json.loads(result.stdout)
        if "wgpu" not in report.get("ns_per_draw", {}):  # the peers may print what they like
            self.assertEqual(result.stderr, "")
        self.assertEqual(report["backend"], backend)
        self.assertEqual(report["checked"], backend != "null")
        return report

    def assert_measured(self, figures, backend, names):
        for name in names:
            if name.startswith("raw") and backend not in ("vulkan", "d3d12"):
                self.assertIsNone(figures[name])
            else:
                self.assertGreater(figures[name], 0)

    def assert_fails(self, result, status, words):
        self.assertEqual((result.returncode, result.stdout), (status, ""))
        self.assertEqual(len(result.stderr.splitlines()), 1, result.stderr)
        self.assertIn(words, result.stderr)

    def test_draws(self):
        for backend in BACKENDS:
            with self.subTest(backend):
                report = self.report("draws", backend)
                names = ["raw", "rhi", "rhi_validated", "rhi_batched"]
                self.assert_measured(report["ns_per_draw"], backend, names)
                self.assertEqual(
                    report["ns_per_draw_spread"]["rhi"]["q1"], report["ns_per_draw"]["rhi"]
                )

    def test_threads(self):
        for backend in BACKENDS:
            with self.subTest(backend):
                report = self.report("threads", backend, "--draws=64")
                self.assert_measured(report["ns_per_draw"], backend, ["raw_threaded", "rhi"])
                self.assertGreater(report["speedup"]["rhi"], 0)

    def test_rays(self):
        result = run("rays", "--backend=vulkan", "--json", "--side=16", "--instances=300")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        report = json.loads(result.stdout)
        self.assertGreater(report["builds"]["portable"]["microseconds"]["scene_build"], 0)
        for kind in ("primary", "diffuse"):
            self.assertGreater(report[kind]["microseconds"]["portable"], 0)
            self.assertGreater(report[kind]["hits"], 16)
        result = run("rays", "--backend=vulkan", "--json", "--triangles", __file__ + ".absent")
        self.assert_fails(result, 2, "cannot read")

    def test_uploads(self):
        for backend in BACKENDS:
            with self.subTest(backend):
                report = self.report("uploads", backend)
                self.assert_measured(report["gigabytes_per_second"], backend, ["raw", "rhi"])

    def test_hand_written_vulkan_is_valid(self):
        self.report("draws", "vulkan", "--only=raw", "--draws=64", "--native-validation")
        self.report("uploads", "vulkan", "--native-validation")

    def test_wrong_results_fail(self):
        # Draw 1 has the second shape, which is one shade lighter: 36 + 6 + 2 in green.
        self.assert_fails(
            run("draws", "--json", "--only=rhi", "--backend", FAULTY_BACKEND),
            1,
            "rhi drew the wrong picture: G of pixel 1,0 is 43, not 44",
        )
        self.assert_fails(run("uploads", "--json", "--backend", FAULTY_BACKEND), 1, "wrong bytes")

    def test_bad_usage(self):
        self.assert_fails(run(), 2, "give a command")
        self.assert_fails(run("paint"), 2, '"paint" is not')
        self.assert_fails(run("draws", "--frames", "0"), 2, "--frames takes a whole number from 1")
        self.assert_fails(run("draws", "--draws=12"), 2, "a multiple of 8")
        self.assert_fails(run("draws", "--backend"), 2, "needs a value")
        self.assert_fails(run("draws", "--backend=metal"), 2, "metal")
        self.assert_fails(run("draws", "--backend=null", "--only=raw", "--json"), 2, "no variant")

    def test_missing_driver(self):
        result = run("draws", "--backend=vulkan", VK_DRIVER_FILES="/nonexistent.json")
        self.assert_fails(result, 3, "no Vulkan driver")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
