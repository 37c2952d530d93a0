"""The dxc command that runs under Wine, and its set-up. Usage: test_dxc.py SETUP_SCRIPT DXC"""

import os
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SETUP, DXC = (Path(argument).resolve() for argument in sys.argv[1:3])
COMPUTE = "RWStructuredBuffer<uint> o;\n[numthreads(8, 1, 1)] void main(uint i : SV_GroupIndex) { %s }\n"
# The preprocessor needs 8^12 steps for it, and little memory.
ENDLESS = "#define A0\n" + "".join(f"#define A{n + 1} {f'A{n} ' * 8}\n" for n in range(12)) + "A12\n"


class Dxc(unittest.TestCase):
    def setUp(self):
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.folder = scratch / "é 日本: 'a' *?"
        self.temporary = scratch / "tmp é"
        self.folder.mkdir()
        self.temporary.mkdir()
        self.environment = {"LC_ALL": "C", "TMPDIR": str(self.temporary), "HOME": str(self.temporary)}

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def dxc(self, *arguments, status=0, program=DXC, cwd=None):
        cwd = cwd or self.folder
        done = subprocess.run([program, *arguments], cwd=cwd, env=dict(self.environment, PWD=str(cwd)),
                              capture_output=True, encoding="utf-8")
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def compiled(self, source, *arguments, name="out.dxil", **options):
        self.assertEqual(self.dxc("-T", "cs_6_0", "-Fo", self.folder / name, *arguments, source, **options).stderr, "")
        return (self.folder / name).read_bytes()

    def processes(self):
        found = {}
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if os.fsencode(f"WINEPREFIX={self.temporary}") in (process / "environ").read_bytes():
                    found[(process / "comm").read_text().strip()] = process
            except OSError:
                pass
        return found

    def test_dxil_is_validated_and_signed(self):
        code = self.compiled(self.write("good.hlsl", COMPUTE % "o[i] = i;"))
        self.assertEqual(code[:4], b"DXBC")
        self.assertNotEqual(code[4:20], bytes(16))
        bad = self.write("bad.hlsl", "groupshared uint g[9000];" + COMPUTE % "g[i] = o[i]; o[i] = g[o[0]];")
        self.assertIn("Validation failed", self.dxc("-T", "cs_6_0", "-Fo", "bad.dxil", bad, status=1).stderr)
        self.assertFalse((self.folder / "bad.dxil").exists())
        self.assertEqual(self.compiled(bad, "-Vd")[4:20], bytes(16))

    def test_options_reach_the_compiler(self):
        source = self.write("a.hlsl", COMPUTE % "o[i] = VALUE;")
        code = self.compiled(source, "-spirv", "-D", "VALUE=(0x12345600 + 0x78)")
        self.assertEqual(code[:4], (0x07230203).to_bytes(4, "little"))
        self.assertIn((0x12345678).to_bytes(4, "little"), code)
        self.assertIn("i32 4242", self.dxc("-T", "cs_6_0", "-DVALUE=4242", source).stdout)
        self.assertIn("-bogus", self.dxc("-bogus", source, status=1).stderr)

    def test_paths_come_back_as_they_were_given(self):
        absolute = self.write("other/absolute.h", "static int x;\n")
        self.write("src/a.hlsl", f'#include "sub/ç.h"\n#include "{absolute}"\n')
        self.write("inc/sub/ç.h", "\nstatic int y = unknown;\n")
        for start in ["", "./", f"{self.folder}/", f"../{self.folder.name}/"]:
            with self.subTest(start):
                paths = ["-I", f"{start}inc", f"{start}src/a.hlsl"]
                errors = self.dxc("-T", "cs_6_0", *paths, status=1).stderr.splitlines()
                self.assertEqual(errors[:2], [
                    f"In file included from {start}src/a.hlsl:1:",
                    f"{start}inc/sub/ç.h:2:16: error: use of undeclared identifier 'unknown'"])
                self.dxc("-P", "-Fi", f"{start}ö.i", *paths)
                lines = (self.folder / "ö.i").read_text(encoding="utf-8").splitlines()
                self.assertEqual({line.split('"')[1] for line in lines if line.startswith("#line")},
                                 {f"{start}src/a.hlsl", f"{start}inc/sub/ç.h", str(absolute)})

    def test_long_paths_and_links_mean_what_they_do_to_linux(self):
        deep = self.write("/".join(["d" * 100] * 4) + "/a.hlsl", COMPUTE % "o[i] = i;")
        (deep.parent / "build").mkdir()
        (self.folder / "link").symlink_to(deep.parent / "build")
        self.assertEqual(self.compiled("../a.hlsl", cwd=self.folder / "link"), self.compiled(deep))

    def test_files_that_cannot_be_used_are_named(self):
        source = self.write("a.hlsl", COMPUTE % "")
        self.assertIn("nö.hlsl", self.dxc("-T", "cs_6_0", "nö.hlsl", status=1).stderr)
        self.assertIn("cannot write no/a", self.dxc("-T", "cs_6_0", "-Fo", "no/a", source, status=1).stderr)
        self.assertIn("must come last", self.dxc("-T", "cs_6_0", source, "-Fo", "a", status=1).stderr)

    def test_a_crash_is_reported(self):
        source = self.write("deep.hlsl", COMPUTE % f"o[i] = {'-~' * 300000}1;")
        self.assertIn("the compiler crashed", self.dxc("-T", "cs_6_0", source, status=1).stderr)

    def test_a_moved_copy_runs_many_times_at_once_and_leaves_nothing(self):
        moved = shutil.copytree(DXC.parent, self.folder / "moved") / "dxc"
        source = self.write("a.hlsl", COMPUTE % "o[i] = i;")
        with ThreadPoolExecutor(8) as pool:
            codes = set(pool.map(lambda n: self.compiled(source, name=f"{n}.dxil", program=moved), range(8)))
        self.assertEqual(len(codes), 1)
        self.assertEqual((self.processes(), list(self.temporary.iterdir())), ({}, []))

    def test_the_heap_is_clear_of_the_addresses_that_windows_fixes(self):
        source = self.write("endless.hlsl", ENDLESS)
        with subprocess.Popen([DXC, "-T", "cs_6_0", source], env=self.environment) as child:
            while not (compiler := self.processes().get("dxc.exe")):
                self.assertIsNone(child.poll())
                time.sleep(0.01)
            maps = (compiler / "maps").read_text().splitlines()
            child.terminate()
        heap = next(line for line in maps if line.endswith("[heap]"))
        self.assertGreater(int(heap.split("-")[0], 16), 1 << 32)

    def test_a_signal_ends_the_compile(self):
        source = self.write("endless.hlsl", ENDLESS)
        for send, number in [(os.kill, signal.SIGTERM), (os.killpg, signal.SIGTERM), (os.killpg, signal.SIGKILL)]:
            with subprocess.Popen([DXC, "-T", "cs_6_0", source], env=self.environment, start_new_session=True,
                                  stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
                while "dxc.exe" not in self.processes():
                    self.assertIsNone(child.poll())
                    time.sleep(0.01)
                send(child.pid, number)
                child.communicate()
            while self.processes():
                time.sleep(0.01)
            if number != signal.SIGKILL:
                self.assertEqual(list(self.temporary.iterdir()), [])

    def test_a_download_with_another_hash_is_refused(self):
        with tarfile.open(self.folder / "package.tgz", "w:gz") as package:
            package.add(self.write("fake.dll", "MZ"), "package/bin/napi-v6/win32/x64/dxcompiler.dll")
        self.write("../bin/npm", '#!/bin/sh\ncp "$PACKAGE" .\n').chmod(0o755)
        environment = dict(os.environ, PATH=f"{self.folder.parent}/bin:{os.environ['PATH']}",
                           PACKAGE=str(self.folder / "package.tgz"))
        done = subprocess.run([SETUP, self.temporary / "dxc"], env=environment, capture_output=True, text=True)
        self.assertEqual(done.returncode, 1)
        self.assertIn("is not the pinned one", done.stderr)
        self.assertEqual(list(self.temporary.iterdir()), [])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
