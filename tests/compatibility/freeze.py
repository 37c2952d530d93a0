"""Writes tests/compatibility/RELEASE from the tree and its build. For a release that is not out yet.

Usage: freeze.py BUILD_FOLDER RELEASE"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import commands
import headers

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
PROGRAMS = ["samples/viewer/lantern", "samples/replay/lantern-replay", "backends/bench/lantern-bench",
            "tests/conform/lantern-conform", "shaders/compiler/lantern-shaderc"]


def run(*command: object) -> None:
    subprocess.run([str(word) for word in command], check=True)


def main() -> None:
    build, release = Path(sys.argv[1]).resolve(), HERE / sys.argv[2]
    files = release / "files"
    shutil.rmtree(release / "include", ignore_errors=True)
    for library in "rhi", "renderer":
        shutil.copytree(ROOT / library / "include", release / "include", dirs_exist_ok=True)
    names = sorted(headers.shader_names(ROOT / "shaders/include"))
    (release / "shader_names.txt").write_text("".join(f"{name}\n" for name in names))

    rhi, renderer = (f"tests/compatibility/{name}-{release.name}" for name in ("rhi", "renderer"))
    run("ninja", "-C", build, rhi, renderer, *PROGRAMS)
    for source in files.glob("*.glsl"):
        run(build / PROGRAMS[-1], source, "-I", ROOT / "shaders/include", "-o", source.with_suffix(".lsp"))
    run(build / PROGRAMS[-1], files / "kinds.lsp", "-o", files / "kinds.lsp",
        "--target", "port=echo {stage} > {output}")
    run(build / rhi, files, "record", files / "frame.capture")
    run(build / renderer, files, "save", files / "scene.lscene")

    described = commands.Programs([str(build / path) for path in PROGRAMS], files).describe()
    (release / "commands.json").write_text(json.dumps(described, indent=1) + "\n")


if __name__ == "__main__":
    main()
