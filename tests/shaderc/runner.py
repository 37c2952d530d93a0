"""Compiles programs, and runs them through run_shaders.c, which describes the exchange."""

import struct
import subprocess
import tempfile
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Sequence

TARGET_BYTES = 4 * 4 * 16
TIME_LIMIT = 120


class Failure(Exception):
    """A program was refused, or the runner died of it."""


@dataclass
class Inputs:
    buffers: dict[str, bytes] = field(default_factory=dict)  # by the name of the block
    push: bytes = b""
    constants: dict[int, float] = field(default_factory=dict)
    targets: int = 0
    runs: int = 1


def compile_program(shaderc: str, sources: dict[str, str], options: Sequence[str] = ()) -> bytes:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, text in sources.items():
            (folder / file).write_text(text)
        done = subprocess.run([Path(shaderc).resolve(), *sources, "-o", "package", *options], cwd=folder,
                              capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise Failure(done.stderr.strip() or f"the compiler ended with status {done.returncode}")
        return (folder / "package").read_bytes()


class Runner:
    """One device of a backend. It is started again after a failure."""

    def __init__(self, program: str, backend: str) -> None:
        self.command = [program, backend]
        self.process: subprocess.Popen[bytes] | None = None

    def run(self, package: bytes, inputs: Inputs) -> dict[str, bytes]:
        """Each buffer's contents afterwards, and under "targets" the texels of one target after another."""
        if not self.process:
            self.log = tempfile.TemporaryFile()
            self.process = subprocess.Popen(self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                            stderr=self.log)
        assert self.process.stdin and self.process.stdout
        fields = [package, str(inputs.runs).encode(), inputs.push,
                  b"".join(struct.pack("2d", *pair) for pair in inputs.constants.items())]
        for name, data in inputs.buffers.items():
            fields += [name.encode(), data]
        sizes = {name: len(data) for name, data in inputs.buffers.items()} | {"targets": inputs.targets * TARGET_BYTES}
        watchdog = threading.Timer(TIME_LIMIT, self.process.kill)
        watchdog.start()
        try:
            self.process.stdin.write(b"".join(struct.pack("I", len(data)) + data for data in fields + [b""]))
            self.process.stdin.flush()
            answer = {name: self.process.stdout.read(size) for name, size in sizes.items()}
        except BrokenPipeError:
            answer = {}
        finally:
            watchdog.cancel()
        if {name: len(data) for name, data in answer.items()} != sizes:
            raise Failure(self.close())
        return answer

    def close(self) -> str:
        """Returns how the runner ended, and its last words."""
        process, self.process = self.process, None
        if not process:
            return ""
        process.communicate()
        with self.log:
            self.log.seek(0)
            return f"status {process.returncode}: {self.log.read().decode(errors='replace')[-2000:].strip()}"
