"""Runs clang-format, clang-tidy and mypy over the tree. Usage: lint.py BUILD_FOLDER"""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WINDOWS_ONLY = re.compile(r"win32\.c$|/windows/")


def tracked(*patterns: str) -> list[str]:
    command = ["git", "ls-files", "--cached", "--others", "--exclude-standard", *patterns]
    return subprocess.check_output(command, cwd=ROOT, text=True).splitlines()


def passes(command: list[str]) -> bool:
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if done.returncode:
        print(done.stdout + done.stderr, flush=True)
    return done.returncode == 0


def write_database(build: Path) -> Path:
    """One entry a file, since clang-tidy would check a file once for each."""
    entries = json.loads((build / "compile_commands.json").read_text())
    folder = build / "lint"
    folder.mkdir(exist_ok=True)
    unique = {entry["file"]: entry for entry in entries}
    (folder / "compile_commands.json").write_text(json.dumps(list(unique.values())))
    return folder


def tidy_command(database: Path, source: str) -> list[str]:
    """A file that this build leaves out borrows the flags of its nearest neighbour."""
    flags = ["-Wno-everything", f"-I{ROOT}/rhi/include", f"-I{ROOT}/renderer/include"]
    if WINDOWS_ONLY.search(source):
        flags.append("--target=x86_64-w64-mingw32")
    return ["clang-tidy", "--quiet", "-p", str(database), source] + [
        f"--extra-arg={flag}" for flag in flags
    ]


def main() -> int:
    build = Path(sys.argv[1])
    database = write_database(build)
    sources = tracked("*.c", "*.cpp")
    # The benchmark's optional peers need headers that only a build with them has.
    built = (database / "compile_commands.json").read_text()
    tidied = [path for path in sources if "/peer_" not in path or path in built]
    scripts = [path for path in tracked("*.py") if not Path(path).name.startswith("test_")]
    commands = [
        ["clang-format", "--dry-run", "--Werror", *sources, *tracked("*.h")],
        *(tidy_command(database, source) for source in tidied),
    ]
    # A folder at a time, since scripts in different folders may share a name.
    for folder in sorted({Path(script).parent for script in scripts}):
        cache = build / "lint" / "mypy" / folder
        beside = [script for script in scripts if Path(script).parent == folder]
        commands.append(["mypy", "--strict", "--cache-dir", str(cache), *beside])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = list(pool.map(passes, commands)).count(False)
    print(f"lint: {len(sources)} sources and {len(scripts)} scripts; {failures} checks failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
