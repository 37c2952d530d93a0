"""Works the viewer's real window. Usage: test_window.py LANTERN BACKEND..."""

import os
import sys
import tempfile
import unittest
from pathlib import Path

from desktop import Desktop, Window

LANTERN = os.path.abspath(sys.argv[1])
BACKENDS = sys.argv[2:]
MAP = Path(__file__).resolve().parent / "game" / "wall.map"
GLOW = (102, 0, 0)  # the box light's 0.4


def wall_is_ahead(width, height):
    """At 90 degrees, a wall as tall as it is far away takes half of the picture's height."""
    edges = (width // 2 - height // 4, height // 4, width // 2 + height // 4, height * 3 // 4)
    return lambda seen: (seen.width, seen.height) == (width, height) and seen.cross == edges


class Viewer(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.desktop = cls.enterClassContext(Desktop())

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def open(self, *arguments, **environment):
        command = [LANTERN, *arguments, "--validate", "--time", "0", "--msaa", "1", "--no-bloom"]
        return Window(self.desktop, command, self.folder, **environment)

    def assert_quits_in_silence(self, window):
        self.assertEqual(window.quit(), 0, window.messages)
        self.assertNotIn("lantern: ", window.messages)

    def walk_through(self, window):
        ahead = wall_is_ahead(128, 96)
        window.shows("the wall in the lantern's yellow", lambda seen: ahead(seen) and seen.centre[1] > 20)
        window.press("f")
        window.shows("the lamp's blue alone", lambda seen: seen.centre[:2] == GLOW[:2] and seen.centre[2] > 100)
        window.press("l")
        window.shows("the lamp put out", lambda seen: seen.centre == GLOW)
        window.press("l")
        window.shows("the lamp lit again", lambda seen: seen.centre[2] > 100)

        window.xdotool("windowsize", window.id, 200, 120)
        window.shows("the wall in a larger window", wall_is_ahead(200, 120))
        window.hold("s", "the wall recede", lambda seen: seen.cross[0] > 70 and seen.cross[1] > 30)

    def test_each_backend(self):
        for backend in BACKENDS:
            with self.subTest(backend), self.open(MAP, "--backend", backend, "--size", "128x96") as window:
                window.is_titled(backend)
                self.walk_through(window)
                self.assert_quits_in_silence(window)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
