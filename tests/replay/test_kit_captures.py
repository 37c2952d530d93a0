"""Usage: test_kit_captures.py LANTERN_REPLAY KIT FAULTY_BACKEND BACKEND..."""

import os
import subprocess
import sys
import tempfile
import unittest

REPLAY, KIT, FAULTY = (os.path.abspath(path) for path in sys.argv[1:4])
BACKENDS = sys.argv[4:]

# Each case, and a planted fault that changes its last picture only if the capture kept the feature.
CASES = {
    "constant/set-by-name-and-id-in-vertices-and-fragments": "no_constants",
    "resource/separate-shadow-samplers-in-vertices-and-fragments": "one_separate_sampler",
    "feature/stencil-cleared-and-depth-kept": "stencil_loads_as_depth",
    "feature/pass-without-targets": "draws_need_a_target",
    "feature/restart-at-16-bits": "restart_only_at_32_bits",
    "feature/dual-source-factors": "second_source_is_the_first",
    "utility/filled-words-become-a-picture": "fill_by_bytes",
    "utility/depth-resolve-modes": "depth_needs_color",
    "resource/texel-buffers-in-vertices-and-fragments": "no_texel_offset",
}


class KitCaptures(unittest.TestCase):
    def setUp(self):
        self.folder = self.enterContext(tempfile.TemporaryDirectory())

    def run_program(self, *command, status=0, fault="none"):
        done = subprocess.run(command, capture_output=True, text=True, cwd=self.folder,
                              env=dict(os.environ, LANTERN_FAULT=fault))
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)

    def capture(self, *filters):
        self.run_program(KIT, "--backend=vulkan", "--capture=kit.capture", *(f"--filter={text}" for text in filters))

    def test_features_of_shaders_replay_on_each_backend(self):
        self.capture("language/", "resource/", "constant/set", "builtin/workgroup", "builtin/bases",
                     "builtin/primitive", "-distances", "builtin/point", "feature/restart", "feature/dual", "feature/pass",
                     "utility/linear-blits")
        for backend in BACKENDS:
            with self.subTest(backend):
                self.run_program(REPLAY, "kit.capture", "--bisect", f"vulkan,{backend}")

    def test_rays_replay_on_each_backend(self):
        self.capture("ray/two-scenes")
        for backend in BACKENDS:
            with self.subTest(backend):
                self.run_program(REPLAY, "kit.capture", "--bisect", f"vulkan,{backend}")
        self.run_program(REPLAY, "kit.capture", "--bisect", f"vulkan,{FAULTY}", fault="short_pushes", status=1)

    def test_a_capture_keeps_constants_samplers_and_texel_buffers(self):
        for case, fault in CASES.items():
            with self.subTest(case):
                self.capture(case)
                bisect = [REPLAY, "kit.capture", "--bisect", f"vulkan,{FAULTY}"]
                self.run_program(*bisect)
                self.run_program(*bisect, fault=fault, status=1)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
