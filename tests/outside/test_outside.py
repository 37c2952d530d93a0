"""Uses Lantern as strangers would: from an archive, as a subproject, installed, and to port.

Usage: test_outside.py SOURCE BUILD VKD3D_PREFIX DXC BACKEND... The archive and the subproject hold
the last commit, not the working tree."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
import unittest
from pathlib import Path

SOURCE, BUILD = Path(sys.argv[1]), Path(sys.argv[2])
VKD3D, DXC, BACKENDS = sys.argv[3], sys.argv[4], sys.argv[5:]
ONLY_THE_RHI = ["dxbc=false", "renderer=false", "samples=false", "tests=disabled", f"vkd3d_prefix={VKD3D}", f"dxc={DXC}"]
# The top left half of the left half: pixel centres with 2x + y < 4.
TRIANGLE = "##..\n#...\n#...\n....\n"


def run(*command, status=0, **options):
    done = subprocess.run([str(part) for part in command], capture_output=True, text=True, **options)
    if done.returncode != status:
        raise AssertionError(f"{command} gave {done.returncode}:\n{done.stdout}{done.stderr}")
    return done


def reuse_packages(build):
    """Spares compiling the kit's shaders again, if BUILD has them from the same sources as the archive."""
    if run("git", "-C", SOURCE, "status", "--porcelain", "rhi", "backends", "shaders", "tests/conform").stdout:
        return
    stand_in = shlex.join([str(SOURCE / "tests/reuse_shader.sh"), str(BUILD)]).replace("$", "$$")
    rules, count = re.subn(r"(?m)^ COMMAND = (?=\S*lantern-shaderc )", lambda start: f"{start[0]}{stand_in} ",
                           (build / "build.ninja").read_text())
    assert count, "build.ninja has no command that compiles a shader"
    (build / "build.ninja").write_text(rules)


class Scratch(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp(prefix="lantern-outside-"))
        cls.addClassCleanup(shutil.rmtree, cls.folder)

    def copy_project(self, source):
        return Path(shutil.copytree(source, self.folder / source.name))

    def assert_triangles(self, build):
        for backend in BACKENDS:
            with self.subTest(backend):
                done = run(build / "triangle", backend, build / "triangle.lsp")
                self.assertEqual((done.stdout, done.stderr), (TRIANGLE, ""))


class FromAnArchive(Scratch):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run("meson", "dist", "-C", BUILD, "--no-tests", "--allow-dirty", "--formats", "gztar")
        (archive,) = (BUILD / "meson-dist").glob("*.tar.gz")
        with tarfile.open(archive) as unpacked:
            unpacked.extractall(cls.folder)
        (cls.source,) = cls.folder.glob("lantern-*")
        cls.prefix = cls.folder / "prefix"
        settings = [f"-D{setting}" for setting in ONLY_THE_RHI]
        build = cls.folder / "build"
        run("meson", "setup", build, cls.source, "--buildtype=plain", "--libdir=lib",
            f"--prefix={cls.prefix}", *settings)
        reuse_packages(build)
        run("meson", "install", "-C", build)
        shutil.rmtree(build)
        cls.kit = cls.prefix / "bin/lantern-conform"
        cls.environment = dict(os.environ, PKG_CONFIG_PATH=str(cls.prefix / "lib/pkgconfig"),
                               PATH=f"{cls.prefix}/bin:{os.environ['PATH']}")
        cls.template = cls.build_project(cls.prefix / "share/lantern/port") / "lantern-backend-template.so"

    @classmethod
    def build_project(cls, source):
        project = Path(shutil.copytree(source, cls.folder / source.name))
        run("meson", "setup", project / "build", project, "--werror", env=cls.environment)
        run("meson", "compile", "-C", project / "build", env=cls.environment)
        return project / "build"

    def conform(self, module, *arguments, status=0):
        done = run(self.kit, "--backend", module, "--json", *arguments, status=status, cwd=self.folder)
        return json.loads(done.stdout)

    def build_module(self, name, *arguments):
        module = self.folder / f"{name}.so"
        run("cc", "-std=c11", "-shared", "-fPIC", "-Wl,--no-undefined", f"-I{self.prefix}/include",
            *arguments, "-o", module)
        return module

    def altered_template(self, name, old, new):
        port = Path(shutil.copytree(self.source / "samples/port", self.folder / name))
        text = (port / "device.c").read_text()
        self.assertIn(old, text)
        (port / "device.c").write_text(text.replace(old, new))
        return self.build_module(name, *port.glob("*.c"))

    def test_a_program_draws_on_each_backend(self):
        self.assert_triangles(self.build_project(self.source / "tests/outside/triangle"))

    def test_the_template_passes_the_first_stages_and_then_says_what_is_next(self):
        report = self.conform(self.template, "--stop", status=1)
        stages = {case["name"].split("/")[0] for case in report["cases"] if case["outcome"] == "passed"}
        self.assertLessEqual({"device", "submit", "buffer", "texture"}, stages)
        (failed,) = [case for case in report["cases"] if case["outcome"] == "failed"]
        self.assertTrue(failed["name"].startswith("pass/"), failed)
        self.assertIn("cmd_begin_pass is not ported yet", failed["detail"])

    def test_a_port_adds_its_shader_target(self):
        draw = ["--filter", "draw/", "--stop"]
        self.assertIn("template", json.dumps(self.conform(self.template, *draw, status=1)["cases"]))
        packages = self.folder / "packages"
        run(self.kit, "--write-shaders", packages)
        for package in packages.glob("*.lsp"):
            run("lantern-shaderc", package, "-o", package, "--target", "template=cp {spirv} {output}",
                env=self.environment)
        report = self.conform(self.template, "--filter", "compute/", "--stop", "--shaders", packages, status=1)
        self.assertIn("layout_create is not ported yet", json.dumps(report["cases"]))

    def test_a_module_is_found_by_its_name(self):
        run(self.kit, "--backend", "template", "--filter", "submit/",
            env=dict(os.environ, LD_LIBRARY_PATH=str(self.template.parent)))

    def test_a_module_with_a_smaller_table_loads(self):
        module = self.altered_template("smaller", "sizeof table", "offsetof(rhi_backend, query_pool_create)")
        report = self.conform(module, "--filter", "submit/")
        self.assertGreater(report["passed"], 0)

    def test_incompatible_modules_are_refused(self):
        for name, old, new, cause in [
            ("newer", "RHI_BACKEND_VERSION", "RHI_BACKEND_VERSION + 1", "rebuild it"),
            ("stunted", "sizeof table", "offsetof(rhi_backend, cmd_draw)", "lacks `cmd_draw`"),
            ("nameless", "*rhi_backend_entry", "*some_entry", "no rhi_backend_entry"),
        ]:
            with self.subTest(name):
                done = run(self.kit, "--backend", self.altered_template(name, old, new), status=3)
                self.assertIn(cause, done.stderr)

    def test_the_console_passes_the_kit_as_an_outside_module(self):
        console = self.source / "backends/console"
        headers = {f"-I{header.parent}" for header in console.rglob("*.h")}
        sources = [path for path in console.rglob("*.c") if path.name != "compiler.c"]
        # The simulator stands for a console's SDK, and takes its threads from the OS layer.
        headers.add(f"-I{self.source}/rhi/os/include")
        sources += [self.source / f"rhi/os/platform/{part}_posix.c" for part in ("library", "thread")]
        module = self.build_module("console", "-D_GNU_SOURCE", "-DRHI_BACKEND_MODULE", *headers, *sources,
                                   "-lm", "-pthread")
        report = self.conform(module)
        self.assertGreaterEqual(report["passed"], 200)
        optional = ("builtin/draw-index", "feature/astc", "feature/etc2", "number/", "subgroup/")
        skipped = [case for case in report["cases"] if case["outcome"] == "skipped"]
        self.assertLessEqual(sum(not case["name"].startswith(optional) for case in skipped), report["passed"] // 20)


class AsASubproject(Scratch):
    def test_a_program_draws_on_each_backend(self):
        project = self.copy_project(SOURCE / "tests/outside/triangle")
        revision = run("git", "-C", SOURCE, "rev-parse", "HEAD").stdout.strip()
        (project / "subprojects").mkdir()
        (project / "subprojects/lantern.wrap").write_text(
            f"[wrap-git]\nurl = {SOURCE.as_uri()}\nrevision = {revision}\n"
            "[provide]\ndependency_names = lantern-rhi\nprogram_names = lantern-shaderc\n")
        build = project / "build"
        run("meson", "setup", build, project, "--buildtype=plain", "--force-fallback-for=lantern",
            "-Dlantern:renderer=false", f"-Dlantern:vkd3d_prefix={VKD3D}", f"-Dlantern:dxc={DXC}")
        run("ninja", "-C", build, "triangle", "triangle.lsp")
        self.assert_triangles(build)


class Installed(Scratch):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", cls.folder / "moved")
        (cls.lantern,) = cls.folder.glob("moved/**/bin/lantern")

    def test_the_demo_level_is_found_from_anywhere(self):
        info = json.loads(run(self.lantern, "info", "--json", cwd="/", env={}).stdout)
        self.assertGreater(info["triangles"], 0)
        self.assertEqual(info["missing"], [])

    def test_dxc_is_installed_if_it_is_ours(self):
        dxc = self.lantern.parent.parent / "libexec/lantern/dxc/dxc"
        if DXC and Path(DXC).resolve().with_name("lantern.stamp").exists():
            self.assertEqual([path for path in dxc.parent.iterdir() if path.is_symlink()], [])
            self.assertIn("dxcompiler.dll: 1.", run(dxc, "--version", cwd="/", env={}).stdout)
        else:
            self.assertFalse(dxc.parent.exists())

    def test_a_cpp_program_links_the_renderer_alone(self):
        (package,) = self.folder.glob("moved/**/lantern-renderer.pc")
        flags = run("pkg-config", f"--define-variable=prefix={self.lantern.parent.parent}", "--cflags",
                    "--libs", "lantern-renderer", env=dict(os.environ, PKG_CONFIG_PATH=str(package.parent))).stdout
        self.assertNotRegex(flags, "glfw|imgui")
        archives = [flag for flag in shlex.split(flags) if flag.endswith(".a")]
        self.assertEqual([path for path in archives if not path.startswith(str(self.folder))], [])
        run("c++", "-Wall", "-Wextra", "-Wpedantic", "-Werror", SOURCE / "tests/outside/scene.cpp",
            *shlex.split(flags), "-o", self.folder / "scene")
        self.assertEqual(run(self.folder / "scene").stdout, "51 0 0\n")


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *os.environ.get("CASES", "").split()])
