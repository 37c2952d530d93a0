"""Usage: test_outputs.py LANTERN LANTERN_REPLAY LANTERN_SHADERC LANTERN_CONFORM MODULE

How every program writes its files. All of them are in a scratch folder.
"""

import json
import os
import resource
import shutil
import signal
import stat
import subprocess
import sys
import tempfile
import threading
import time
import unittest
import unittest.mock
from pathlib import Path

LANTERN, REPLAY, SHADERC, CONFORM, MODULE = (os.path.abspath(path) for path in sys.argv[1:6])
TESTS = Path(__file__).resolve().parents[1]
NULL = ["--backend", "null"]
SMALL = [*NULL, "--size", "8x8"]
RENDER = [LANTERN, "render", "square.gltf", *SMALL]
BENCH = [LANTERN, "bench", "square.gltf", *SMALL, "--frames", "2"]

# Each command lacks only the output's path. Then come the output's extension and first bytes.
WRITERS = {
    "picture": ([*RENDER, "-o"], ".png", b"\x89PNG"),
    "capture": ([*RENDER, "-o", "picture.png", "--capture"], ".capture", b"LNCAPTR"),
    "trace": ([*BENCH, "--trace"], ".json", b"["),
    "scene": ([LANTERN, "save", "square.gltf", "--force", "-o"], ".lscene", b"LN"),
    "replay": ([REPLAY, "old.capture", *NULL, "-o"], ".png", b"\x89PNG"),
    "package": ([SHADERC, "paint.glsl", "--without", "dxbc", "-o"], ".lsp", b"LNSH"),
    "junit": ([CONFORM, *NULL, "--filter", "device/limits", "--junit"], ".xml", b"<?xml"),
}
OLD = b"old " * 100000


class Scratch(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.cache = self.enterContext(tempfile.TemporaryDirectory())
        shutil.copy(TESTS / "cli/square.gltf", self.folder)
        shutil.copy(TESTS / "replay/paint.glsl", self.folder)
        shutil.copy(TESTS / "replay/version1.capture", self.folder / "old.capture")

    def run_program(self, *command, status=0, **options):
        options.setdefault("stdout", subprocess.DEVNULL)
        done = subprocess.run(command, cwd=self.folder, stderr=subprocess.PIPE, text=True, timeout=120,
                              env=dict(os.environ, XDG_CACHE_HOME=self.cache), **options)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr

    def contents(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def assert_refused(self, *command, words=("cannot write",), status=2, **options):
        before = self.contents()
        said = self.run_program(*command, status=status, **options)
        for word in words:
            self.assertIn(word, said)
        self.assertEqual(self.contents(), before)


def for_each_writer(test):
    """Calls test(self, path, write, is_whole), where write(path) runs the program."""
    def run(self):
        for name, (command, extension, start) in WRITERS.items():
            def write(path, command=command, **options):
                return self.run_program(*command, path, **options)

            def is_whole(data, start=start):
                return data.startswith(start) and not data.endswith(b"old ")

            with self.subTest(name):
                test(self, self.folder / (name + "-out" + extension), write, is_whole)
                self.assertEqual(list(self.folder.rglob("*.part")), [])
    return run


class Writing(Scratch):
    @for_each_writer
    def test_chained_and_dangling_links_are_written_through(self, path, write, is_whole):
        far = self.folder / "far" / path.name
        far.parent.mkdir(exist_ok=True)
        path.symlink_to(f"far/{path.name}")
        far.symlink_to(f"{path.name}.end")
        end = far.with_name(f"{path.name}.end")
        for _ in "dangling", "existing":
            write(path.name)
            self.assertTrue(path.is_symlink() and far.is_symlink() and is_whole(end.read_bytes()))
            end.write_bytes(OLD)

    @for_each_writer
    def test_hard_links_stay_one_file(self, path, write, is_whole):
        path.write_bytes(OLD)
        twin = path.with_suffix(path.suffix + ".twin")
        twin.hardlink_to(path)
        write(path)
        self.assertTrue(twin.samefile(path) and is_whole(twin.read_bytes()))

    @for_each_writer
    def test_a_fifo_is_written_through(self, path, write, is_whole):
        os.mkfifo(path)
        heard = []
        reader = threading.Thread(target=lambda: heard.append(path.read_bytes()), daemon=True)
        reader.start()
        write(path)
        reader.join(60)
        self.assertTrue(path.is_fifo() and is_whole(heard[0]))

    @for_each_writer
    def test_a_file_keeps_its_mode_and_owner(self, path, write, is_whole):
        owner = (12345, 23456) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
        for mode in 0o600, 0o666:
            path.write_bytes(OLD)
            os.chown(path, *owner)
            path.chmod(mode)
            write(path, umask=0o022)
            facts = path.stat()
            self.assertEqual((stat.S_IMODE(facts.st_mode), facts.st_uid, facts.st_gid), (mode, *owner))
            self.assertTrue(is_whole(path.read_bytes()))

    @for_each_writer
    def test_a_read_only_file_is_refused(self, path, write, _):
        path.write_bytes(OLD)
        path.chmod(0o444)
        self.assertIn(path.name, write(path, status=2))
        self.assertEqual(path.read_bytes(), OLD)

    @for_each_writer
    def test_a_full_disk_leaves_the_old_file(self, path, write, _):
        def fill_the_disk():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40))

        path.write_bytes(OLD)
        write(path, status=2, preexec_fn=fill_the_disk)
        self.assertEqual(path.read_bytes(), OLD)

    @for_each_writer
    def test_the_longest_name_works(self, path, write, is_whole):
        path = path.with_name((path.stem + "字" * 255).encode()[: 255 - len(path.suffix)].decode(errors="ignore")
                              + path.suffix)
        path.write_bytes(OLD)
        write(path)
        self.assertTrue(is_whole(path.read_bytes()))

    def test_the_longest_path_works(self):
        deep = self.folder
        while len(str(deep)) < 3900:
            deep /= "d" * 100
        deep /= "e" * (4095 - len(str(deep)) - len("//a.png"))
        deep.mkdir(parents=True)
        for _ in "new", "existing":
            self.run_program(*RENDER, "-o", deep / "a.png")
            self.assertEqual([path.read_bytes()[:4] for path in deep.iterdir()], [b"\x89PNG"])

    def test_a_file_named_like_a_draft_is_left_alone(self):
        (self.folder / "a.png.1.part").write_bytes(OLD)
        self.run_program(*RENDER, "-o", "a.png")
        self.assertEqual((self.folder / "a.png.1.part").read_bytes(), OLD)

    def test_a_link_to_an_open_descriptor_is_written_at_its_position(self):
        log = self.folder / "log"
        log.write_bytes(b"before")
        with log.open("ab") as stream:
            (self.folder / "stream.png").symlink_to(f"/proc/self/fd/{stream.fileno()}")
            self.run_program(*RENDER, "-o", "stream.png", pass_fds=[stream.fileno()])
        self.assertEqual(log.read_bytes()[:10], b"before\x89PNG")


class Clashes(Scratch):
    def spellings(self, name):
        """Of an existing file."""
        suffix = Path(name).suffix
        (self.folder / f"soft{suffix}").symlink_to(name)
        (self.folder / f"hard{suffix}").hardlink_to(self.folder / name)
        return name, f"../{self.folder.name}/./{name}", f"soft{suffix}", f"hard{suffix}"

    def test_the_compiler_keeps_its_source_and_includes(self):
        (self.folder / "part.h").write_text("// included\n")
        with (self.folder / "paint.glsl").open("a") as source:
            source.write('#include "part.h"\n')
        compile_to = [SHADERC, "paint.glsl", "--without", "dxbc", "-o"]
        for name in *self.spellings("paint.glsl"), "part.h":
            self.assert_refused(*compile_to, name, words=["an input"])
        self.assert_refused(*compile_to, "a.lsp", "--depfile", "paint.glsl", words=["an input"])
        self.assert_refused(*compile_to, "a.lsp", "--depfile", "./a.lsp", words=["another output"])

    def test_replay_keeps_its_capture(self):
        for name in self.spellings("old.capture"):
            self.assert_refused(REPLAY, "old.capture", *NULL, "-o", name, words=["an input"])
        shutil.copy(self.folder / "old.capture", self.folder / "x-b.png")
        self.assert_refused(REPLAY, "x-b.png", "--bisect", "null,null", "-o", "x.png", words=["an input"])

    def test_the_viewer_keeps_its_scene(self):
        for name in self.spellings("square.gltf"):
            for command in [*RENDER, "-o"], [*RENDER, "-o", "a.png", "--capture"], [*BENCH, "--trace"]:
                self.assert_refused(*command, name, words=["an input"])
        self.run_program(LANTERN, "save", "square.gltf", "-o", "a.lscene")
        self.assert_refused(LANTERN, "save", "a.lscene", "--force", "-o", "a.lscene", words=["an input"])

    def test_the_viewer_keeps_what_it_reads_on_the_way(self):
        for name in "paint.png", "glow.png", "sky.png":
            shutil.copy(TESTS / "formats/files/ramp.png", self.folder / name)
        shutil.copy(MODULE, self.folder / "port.so")
        (self.folder / "a.obj").write_text("mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3\n")
        (self.folder / "a.mtl").write_text("newmtl a\nmap_Kd paint.png\n")
        (self.folder / "a.lmat").write_text('lantern-materials 1\nmaterial a { texture emissive "glow.png" }\n')
        render = [LANTERN, "render", "a.obj", *SMALL, "--materials", "a.lmat", "--env", "sky.png"]
        for name in "a.mtl", "paint.png", "a.lmat", "glow.png", "sky.png":
            self.assert_refused(*render, "-o", name, "--capture", "new.capture", words=["an input"])
            self.assert_refused(*render, "-o", "new.png", "--capture", name, words=["an input"])
        for command in [*render, "-o"], [REPLAY, "old.capture", "-o"], [CONFORM, "--junit"]:
            self.assert_refused(*command, "port.so", "--backend", "./port.so", words=["an input"])

    def test_a_diff_keeps_its_list_and_the_files_of_later_cases(self):
        def diff(list_name, **later):
            cases = [{"name": "a", "scene": "square.gltf"}, {"name": "b", "scene": "square.gltf", **later}]
            (self.folder / list_name).write_text(json.dumps({"version": 1, "cases": cases}))
            before = self.contents()
            self.assertIn("an input", self.run_program(
                LANTERN, "diff", "--list", list_name, "--backends", "null,null", "--size", "8x8", "--report", ".", status=2))
            self.assertEqual({path: path.read_bytes() for path in before}, before)

        diff("index.html")
        shutil.copy(TESTS / "formats/files/ramp.png", self.folder / "a-null.png")
        diff("list.json", env="a-null.png")

    def test_two_outputs_are_not_one_file(self):
        (self.folder / "dangling").symlink_to("new")
        (self.folder / "here").symlink_to(".")
        for name in "new", "./new", "dangling", "here/new":
            self.assert_refused(*RENDER, "-o", "new", "--capture", name, words=["another output"])
        for name in self.spellings("old.capture"):
            self.assert_refused(*BENCH, "--trace", name, "--capture", "old.capture", words=["another output"])


class FailedRuns(Scratch):
    def test_bad_input_leaves_the_capture_and_the_trace(self):
        (self.folder / "trace.json").write_bytes(OLD)
        for capture in "old.capture", "new.capture":
            outputs = ["--capture", capture, "--trace", "trace.json"]
            self.assert_refused(LANTERN, "bench", "absent.gltf", *SMALL, *outputs, words=["absent.gltf"])
            self.assert_refused(*BENCH, "--start", "nowhere", *outputs, words=["nowhere"])
            self.assert_refused(*BENCH, "-o", "absent/a.png", *outputs, words=["absent/a.png"])

    def test_a_lost_device_leaves_its_capture_beside_the_older_one(self):
        before = self.contents()
        trigger = self.folder / "lose"
        trigger.touch()
        with unittest.mock.patch.dict(os.environ, LANTERN_FAULT="none", LANTERN_FAULT_LOSS=str(trigger)):
            said = self.run_program(*RENDER, "--backend", MODULE, "-o", "a.png", "--capture", "old.capture", status=3)
        draft = self.folder / "old.capture.1.part"
        self.assertIn(draft.name, said)
        self.run_program(REPLAY, draft, *NULL)
        draft.unlink()
        self.assertEqual(self.contents(), before)

    def test_a_full_disk_leaves_what_was_captured(self):
        self.run_program(*RENDER, "-o", "a.png", "--capture", "one.capture")
        room = (self.folder / "one.capture").stat().st_size + 100000

        def fill_the_disk():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

        old = (self.folder / "old.capture").read_bytes()
        for name, kept, others in [("new.capture", "new.capture", []), ("old.capture", "old.capture.1.part", []),
                                   ("traced.capture", "traced.capture", ["--trace", "trace.json"])]:
            with self.subTest(name):
                said = self.run_program(*BENCH, "--frames", "5000" if others else "500", "--capture", name, *others,
                                        status=2, preexec_fn=fill_the_disk)
                self.assertIn(f"what was written is in {self.folder.resolve() / kept}", said)
                self.assertEqual("trace.json" in said, bool(others), said)
                self.assertEqual((self.folder / kept).stat().st_size, room)
                self.assertIn("last whole submission", self.run_program(REPLAY, kept, *NULL, "-o", "a.png"))
        self.assertEqual((self.folder / "old.capture").read_bytes(), old)

    def test_a_killed_run_leaves_its_capture_at_a_new_path(self):
        capture = self.folder / "new.capture"
        with subprocess.Popen([*BENCH, "--frames", "100000", "--capture", capture], cwd=self.folder) as run:
            while run.poll() is None and not (capture.exists() and capture.stat().st_size > 4 << 20):
                time.sleep(0.01)
            run.kill()
        self.assertIn("last whole submission", self.run_program(REPLAY, capture, *NULL, "-o", "a.png"))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1] + sys.argv[6:])
