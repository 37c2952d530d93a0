"""What the programs accept and print: their flags, and the keys of their JSON."""

import json
import subprocess
from pathlib import Path
from typing import Any


class Programs:
    def __init__(self, paths: list[str], folder: Path) -> None:
        self.paths = {Path(path).name: str(Path(path).resolve()) for path in paths}
        self.folder = folder

    def run(self, command: str) -> subprocess.CompletedProcess[str]:
        name, *arguments = command.split()
        return subprocess.run([self.paths[name], *arguments], cwd=self.folder, capture_output=True,
                              text=True, check=False)

    def accepts(self, command: str, flags: list[str]) -> bool:
        """Every program reads the flags before --help, and then does nothing else."""
        return self.run(f"{command} {' '.join(flags)} --help").returncode == 0

    def keys(self, command: str, status: int) -> list[str]:
        done = self.run(command)
        if done.returncode != status:
            raise RuntimeError(f"`{command}` gave {done.returncode}:\n{done.stderr}")
        return sorted(shape(json.loads(done.stdout), ""))

    def breaks(self, released: dict[str, Any]) -> list[str]:
        found = []
        for command, flags in released["flags"].items():
            refused = [flag for flag in flags if not self.accepts(command, [flag])]
            found += [f"`{command}` refuses {flag}" for flag in refused]
        for command, report in released["reports"].items():
            lost = set(report["keys"]) - set(self.keys(command, report["status"]))
            found += [f"`{command}` no longer gives {key}" for key in sorted(lost)]
        return found


def shape(value: object, path: str) -> set[str]:
    """The path and type of everything in a JSON value."""
    if isinstance(value, dict):
        return {f"{path}: object"}.union(*(shape(item, f"{path}.{name}") for name, item in value.items()))
    if isinstance(value, list):
        return {f"{path}: list"}.union(*(shape(item, f"{path}[]") for item in value))
    kinds = {bool: "boolean", str: "string", int: "number", float: "number"}
    return {f"{path}: {kinds.get(type(value), 'null')}"}
