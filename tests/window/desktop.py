"""A private X server, and a program's window on it that is worked through xdotool and seen through xwd."""

import os
import struct
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Self, TypeVar

PATIENCE_SECONDS = 180
SCREEN = (480, 360)
Seen = TypeVar("Seen")


class Desktop:
    def __enter__(self) -> Self:
        reader, writer = os.pipe()
        self.server = subprocess.Popen(
            ["Xvfb", "-displayfd", str(writer), "-screen", "0", "%dx%dx24" % SCREEN, "-noreset", "-nolisten", "tcp"],
            pass_fds=[writer], stderr=subprocess.DEVNULL)
        os.close(writer)
        with open(reader) as announcement:
            number = announcement.readline().strip()
        if not number:
            raise RuntimeError("Xvfb did not start")
        self.environment = dict(os.environ, DISPLAY=":" + number)
        self.environment.pop("WAYLAND_DISPLAY", None)
        return self

    def __exit__(self, *_: object) -> None:
        self.server.terminate()
        self.server.wait()

    def run(self, *command: object) -> bytes:
        """What it prints; nothing if it fails, as it may while a window is being made or resized."""
        done = subprocess.run([str(word) for word in command], env=self.environment, capture_output=True,
                              timeout=PATIENCE_SECONDS)
        return b"" if done.returncode else done.stdout


class Screenshot:
    def __init__(self, dump: bytes):
        fields = struct.unpack(">25I", dump[:100])
        self.width, self.height, self.pitch = fields[4], fields[5], fields[12]
        self.size = fields[11] // 8
        self.data = dump[fields[0] + 12 * fields[19] :]

    def pixel(self, x: int, y: int) -> tuple[int, ...]:
        at = y * self.pitch + x * self.size
        return tuple(reversed(self.data[at : at + 3]))

    def rows(self) -> list[list[tuple[int, ...]]]:
        return [[self.pixel(x, y) for x in range(self.width)] for y in range(self.height)]

    @property
    def centre(self) -> tuple[int, ...]:
        return self.pixel(self.width // 2, self.height // 2)

    @property
    def cross(self) -> tuple[int, ...]:
        """Where the middle row and column are not black: left, top, right, bottom."""
        across = [x for x in range(self.width) if any(self.pixel(x, self.height // 2))] or [0]
        down = [y for y in range(self.height) if any(self.pixel(self.width // 2, y))] or [0]
        return across[0], down[0], across[-1] + 1, down[-1] + 1

    def __repr__(self) -> str:
        return f"{self.width}x{self.height} with {self.centre} in the centre, lit over {self.cross}"


class Window:
    def __init__(self, desktop: Desktop, command: list[str], folder: Path, **environment: str):
        self.desktop = desktop
        self.found = ""
        self.log = tempfile.TemporaryFile("a+")
        self.program = subprocess.Popen(command, cwd=folder, stderr=self.log,
                                        env=dict(desktop.environment, **environment))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.program.kill()
        self.program.wait()
        self.log.close()

    @property
    def messages(self) -> str:
        return os.pread(self.log.fileno(), 1 << 20, 0).decode()

    @property
    def id(self) -> str:
        if not self.found:
            self.found = self.wait("a window", lambda: self.xdotool("search", "--onlyvisible", "--name", "Lantern"), bool)
        return self.found.split()[0]

    def xdotool(self, *words: object) -> str:
        return self.desktop.run("xdotool", *words).decode()

    def wait(self, what: str, look: Callable[[], Seen | None], condition: Callable[[Seen], bool]) -> Seen:
        """Returns the first result of `look` that meets the condition."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            seen = look()
            if seen and condition(seen):
                return seen
            if self.program.poll() is not None or time.monotonic() > deadline:
                raise AssertionError(f"never saw {what}, but {seen!r}; exit status {self.program.poll()}\n"
                                     + self.messages)
            time.sleep(0.2)

    def screenshot(self) -> Screenshot | None:
        dump = self.desktop.run("xwd", "-silent", "-id", self.id)
        return Screenshot(dump) if dump else None

    def shows(self, what: str, condition: Callable[[Screenshot], bool]) -> Screenshot:
        return self.wait(what, self.screenshot, condition)

    def is_titled(self, words: str) -> None:
        self.wait(f"'{words}' in the title", lambda: words in self.xdotool("getwindowname", self.id), bool)

    def says(self, words: str) -> None:
        self.wait(f"the message '{words}'", lambda: words in self.messages, bool)

    def press(self, *keys: str) -> None:
        # With no window manager, nothing else gives it the focus.
        self.xdotool("windowfocus", self.id, "key", *keys)

    def point(self, x: int, y: int, *words: object) -> None:
        self.xdotool("windowfocus", self.id, "mousemove", "--window", self.id, x, y, *words)

    def hold(self, key: str, what: str, condition: Callable[[Screenshot], bool]) -> None:
        self.xdotool("windowfocus", self.id, "keydown", key)
        try:
            self.shows(what, condition)
        finally:
            self.xdotool("keyup", key)

    def quit(self) -> int:
        self.press("Escape")
        return self.program.wait(PATIENCE_SECONDS)
