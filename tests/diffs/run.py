"""Runs one diff list on all three backends, with every kind of validation on.

Usage: run.py LANTERN LIST REPORT_FOLDER [DATA_FOLDER]. With DATA_FOLDER, the list's scenes are in that
folder of $LANTERN_TEST_DATA, and the test is skipped without it."""

import os
import subprocess
import sys

SKIPPED = 77


def main() -> int:
    lantern, cases, report, *data_folder = sys.argv[1:]
    command = [lantern, "diff", "--list", cases, "--report", report, "--validate"]
    command += ["--backends", "vulkan,d3d12,console"]
    if data_folder:
        if "LANTERN_TEST_DATA" not in os.environ:
            return SKIPPED
        command += ["--root", os.path.join(os.environ["LANTERN_TEST_DATA"], *data_folder)]
    return subprocess.run(command, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
