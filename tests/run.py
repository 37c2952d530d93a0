"""Runs Meson's tests on a private display, and totals them.

Usage: run.py BUILD_FOLDER [--quick] [ARGS]. --quick leaves out the suite "slow"."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path


def may_skip(name: str) -> bool:
    """Only tests of outside data may skip, and only when there is none."""
    return "data" in name and "LANTERN_TEST_DATA" not in os.environ


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    log = build / "meson-logs" / "testlog.json"
    log.unlink(missing_ok=True)
    environment = dict(os.environ, XDG_CACHE_HOME=str(build / "cache"))
    for name in ("LANTERN_BACKEND", "WAYLAND_DISPLAY"):
        environment.pop(name, None)
    if "LANTERN_TEST_DATA" in environment:
        environment["LANTERN_TEST_DATA"] = os.path.abspath(environment["LANTERN_TEST_DATA"])

    arguments = ["--no-suite=slow" if word == "--quick" else word for word in sys.argv[2:]]
    command = ["meson", "test", "-C", str(build), "--no-rebuild", "--print-errorlogs", *arguments]
    if shutil.which("xvfb-run"):
        command = ["xvfb-run", "-a", "-s", "-screen 0 1280x800x24 -noreset", *command]
    status = subprocess.run(command, env=environment, check=False).returncode

    lines = log.read_text().splitlines() if log.exists() else []
    results = [json.loads(line) for line in lines]
    passed = sum(result["result"] == "OK" for result in results)
    skips = [result["name"] for result in results if result["result"] == "SKIP"]
    for name in skips:
        if not may_skip(name):
            print(f"{name} was skipped, which counts as a failure")
    skipped = sum(map(may_skip, skips))
    failed = max(len(results) - passed - skipped, status != 0, not results)
    print(f"{passed} passed, {int(failed)} failed" + (f", {skipped} skipped" if skipped else ""))
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
