"""Usage: test_downloads.py LANTERN [UNITTEST_ARGUMENTS]

A download cannot put the user's other files, or their paths, into what the user shares.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from made_files import *

LANTERN = os.path.abspath(sys.argv[1])
SECRET = b"a secret of exactly thirty-six bytes"
# Four grey pixels that spell a word, which a saved scene or a capture holds four bytes apart.
PHOTO = struct.pack("<3B9x2H2B", 0, 0, 3, 4, 1, 8, 32) + b"MINE"
PIXELS = [bytes([letter] * 3) for letter in b"MINE"]
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n"
REFUSAL = "lies outside"


def buffer_model(uri):
    return gltf(buffers=[{"uri": uri, "byteLength": 36}], bufferViews=[{"buffer": 0, "byteLength": 36}],
                accessors=[accessor(3, bufferView=0)], nodes=[{"mesh": 0}],
                meshes=[{"primitives": [{"mode": 0, "attributes": {"POSITION": 0}}]}])


def image_model(uri):
    return gltf(struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 1, 0), accessors=[accessor(3, bufferView=0)],
                images=[{"uri": uri}], textures=[{"source": 0}], nodes=[{"mesh": 0}],
                materials=[{"name": "a", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
                meshes=[{"primitives": [{"material": 0, "attributes": {"POSITION": 0}}]}])


def image_collada(uri):
    return collada("", f'<image id="i"><init_from>{uri}</init_from></image><effect id="e"><profile_COMMON>'
                   '<technique><phong><diffuse><texture texture="i"/></diffuse></phong></technique>'
                   '</profile_COMMON></effect><material id="m"><instance_effect url="#e"/></material>')


def gobo_map(name):
    return entities(f'<SpotLight Gobo="{name}"/>')


class Case(unittest.TestCase):
    def setUp(self):
        self.top = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.home = self.top / "alice"
        # Its name starts with the download's.
        self.private = self.home / "model-private"
        self.write("model-private/secret.bin", SECRET)
        self.write("model-private/photo.tga", PHOTO)
        (self.home / "model").mkdir()

    def write(self, name, data):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    def lantern(self, *arguments, status=0):
        done = subprocess.run([LANTERN, *arguments], cwd=self.home, capture_output=True, text=True,
                              env=dict(os.environ, HOME=str(self.home)))
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr if status else done.stdout

    def info(self, *arguments):
        return json.loads(self.lantern("info", *arguments, "--json"))

    def share(self, *arguments, status=0):
        """Saves and captures. Returns what they said on failure, or else what they wrote."""
        results = []
        for name, command in {
            "out.lscene": ["save", "-o"],
            "out.capture": ["render", "--backend", "null", "--size", "8x8", "-o", "out.png", "--capture"],
        }.items():
            path = self.home / name
            path.unlink(missing_ok=True)
            said = self.lantern(*command, name, *arguments, status=status)
            written = path.read_bytes() if path.exists() else b""
            self.assertNotIn(self.top.name.encode(), written)
            if status:
                self.assertFalse(SECRET in written or all(pixel in written for pixel in PIXELS))
            results.append(said if status else written)
        return results

    def spellings(self, name):
        """Of a private file, as seen from the model."""
        for link, target in {"link" + Path(name).suffix: self.private / name, "folder": "../model-private"}.items():
            (self.home / "model" / link).unlink(missing_ok=True)
            (self.home / "model" / link).symlink_to(target)
        return [f"../model-private/{name}", f"{self.private}/{name}", f"..\\model-private\\{name}",
                f"../MODEL-private/{name.upper()}", f"C:/art/../model-private/{name}",
                "link" + Path(name).suffix, f"FOLDER/{name}", f"folder/../model-private/{name}"]

    def uris(self, name):
        return [*self.spellings(name), f"file://{self.private}/{name}", f"%2e%2E%2fmodel-private%5c{name}"]

    def check_outside(self, *arguments, path=None):
        """It loads and is listed, and is shared only once its folder is named."""
        path = path or self.private / "photo.tga"
        info = self.info(*arguments)
        self.assertEqual((info["outside"], info["missing"], info["warnings"]), ([str(path)], [], []))
        for said in self.share(*arguments, status=2):
            self.assertIn(f"{path} {REFUSAL}", said)
            self.assertIn(f"--assets {path.parent} ", said)
        return self.share(*arguments, "--assets", path.parent)


class Models(Case):
    def test_buffers(self):
        for uri in self.uris("secret.bin"):
            with self.subTest(uri):
                model = self.write("model/a.gltf", buffer_model(uri))
                self.assertIn(f"secret.bin {REFUSAL}", self.lantern("info", model, status=2))
                self.assertEqual(self.info(model, "--assets", self.private)["outside"], [])
        self.share(model, status=2)
        self.assertIn(SECRET[:12], self.share(model, "--assets", self.private)[0])

    def test_an_image_is_no_buffer(self):
        self.write("model-private/large.tga", PHOTO + SECRET)
        model = self.write("model/a.gltf", buffer_model("../model-private/large.tga"))
        self.assertIn(REFUSAL, self.lantern("info", model, status=2))

    def test_material_libraries(self):
        self.write("model-private/a.mtl", "newmtl a")
        for name in self.spellings("a.mtl"):
            with self.subTest(name):
                model = self.write("model/a.obj", f"mtllib {name}\n{TRIANGLE}")
                self.assertIn(f"a.mtl {REFUSAL}", self.lantern("info", model, status=2))
        self.assertEqual(self.info(model, "--assets", self.private)["materials"], 1)

    def test_images(self):
        obj = self.write("model/a.obj", f"mtllib a.mtl\n{TRIANGLE}")
        for uri in self.uris("photo.tga"):
            self.write("model/a.mtl", f"newmtl a\nmap_Kd {uri}")
            models = [self.write("model/a.gltf", image_model(uri)), self.write("model/a.dae", image_collada(uri))]
            for model in models + [obj] * (uri in self.spellings("photo.tga")):
                with self.subTest(uri, model=model.name):
                    self.assertEqual(self.info(model)["outside"], [str(self.private / "photo.tga")])
        self.assertIn(f"outside: {self.private}/photo.tga\n", self.lantern("info", models[0]))
        self.write("model/a.mtl", f"newmtl a\nmap_Kd {self.private}/photo.tga")
        self.check_outside(models[1])
        for model in models[0], obj:
            for written in self.check_outside(model):
                self.assertTrue(all(pixel in written for pixel in PIXELS))
        self.assertIn(REFUSAL, self.lantern("bench", obj, "--backend", "null", "--capture", "b.capture", status=2))

    def test_data_does_not_pass_as_an_image(self):
        self.write("model-private/keys.db", PHOTO)
        for name in "../model-private/keys.db", "keys.tga":
            (self.home / "model/keys.tga").unlink(missing_ok=True)
            (self.home / "model/keys.tga").symlink_to(self.private / "keys.db")
            model = self.write("model/a.gltf", image_model(name))
            self.assertIn("is not an image", self.info(model)["warnings"][0])
            for written in self.share(model):
                self.assertFalse(all(pixel in written for pixel in PIXELS))

    def test_its_own_files_are_inside_by_any_way(self):
        self.write("model/data/own.bin", SECRET)
        (self.home / "model/link.bin").symlink_to("data/own.bin")
        (self.home / "shortcut").symlink_to("model")
        for uri in "DATA\\own.bin", "../model/data/own.bin", f"{self.home}/model/data/own.bin", "link.bin":
            self.write("model/a.gltf", buffer_model(uri))
            self.info("shortcut/a.gltf")

    def test_hidden_files_and_the_folders_of_a_home_are_outside(self):
        for name in "model/.git/config", "model/.env", "beside.bin", ".netrc":
            self.write(name, SECRET)
        for model, uri in [("model/a.gltf", ".git/config"), ("model/a.gltf", ".env"), ("a.gltf", ".netrc"),
                           ("a.gltf", "model-private/secret.bin"), ("../a.gltf", "alice/beside.bin")]:
            self.assertIn(REFUSAL, self.lantern("info", self.write(model, buffer_model(uri)), status=2))
        self.info(self.write("a.gltf", buffer_model("beside.bin")))


class ScriptsAndSavedScenes(Case):
    def setUp(self):
        super().setUp()
        self.model = self.write("plain/a.gltf", image_model("own.tga"))
        self.write("plain/own.tga", PHOTO[:-4] + b"ours")

    def script(self, line):
        return self.model, "--materials", self.write("model/a.lmat", f"lantern-materials 1\nmaterial a {{ {line} }}")

    def test_textures_of_scripts(self):
        self.check_outside(*self.script('texture emissive "../model-private/photo.tga"'))
        self.share(*self.script('texture emissive "../plain/own.tga"'))

    def test_shaders_of_scripts(self):
        package = Path(shutil.copy(TESTS / "compatibility/1.0/files/material.lsp", self.private))
        self.check_outside(*self.script('shader "../model-private/material.lsp"'), path=package)
        self.assertIn("not a whole shader package",
                      self.lantern("info", *self.script('shader "../model-private/secret.bin"'), status=2))

    def test_references_of_saved_scenes(self):
        scene = self.write("model/a.lscene", saved_scene(field(1, field(2, b"../model-private/photo.tga\0"))))
        self.check_outside(scene)
        self.lantern("save", scene, "--reference-images", "-o", "b.lscene", status=2)

    def test_a_reference_does_not_spell_out_the_home(self):
        for output, is_referenced in (self.home / "near.lscene", True), (self.top / "far.lscene", False):
            self.lantern("save", self.model, "--reference-images", "-o", output)
            self.assertNotIn(b"alice", output.read_bytes())
            self.assertEqual(b"ooo" not in output.read_bytes(), is_referenced)

    def test_names_lose_their_folders(self):
        names = ["/home/bob/tree.obj", "C:\\Users\\bob\\tree", "../../bob/bush.fbx", "/World/Cube.001", "Arm/Hand"]
        model = self.write("model/a.gltf", gltf(nodes=[{"name": name} for name in names]))
        saved = self.share(model)[0]
        self.assertNotIn(b"bob", saved)
        for name in "tree.obj", "tree", "bush.fbx", "/World/Cube.001", "Arm/Hand":
            self.assertIn(name.encode() + b"\0", saved)
        self.write("model/b.gltf", image_model("data:;base64," + base64.b64encode(PHOTO).decode()))
        self.write("model/c.gltf", image_model(f"{self.home}/gone"))
        for name in "bc":
            self.share(self.home / f"model/{name}.gltf", "--env", self.private / "photo.tga")


class Reports(Case):
    def test_a_diff_report_tells_of_no_folder(self):
        pictures = [shutil.copy(TESTS / "formats/files/ramp.png", self.private / f"{name}.png") for name in "ab"]
        self.lantern("diff", *pictures, "--report", self.home / "report")
        self.assertNotIn("alice", (self.home / "report/index.html").read_text())
        self.assertEqual([path for path in (self.home / "report").iterdir() if "alice" in path.name], [])


class Maps(Case):
    def test_a_game_is_inside_and_keeps_its_own_names(self):
        shutil.copytree(TESTS / "amnesia/files/game", self.home / "game")
        saved = self.share(self.home / "game/custom_stories/story/maps/room.map")[0]
        self.assertIn(b"\0assets/stone.mat\0", saved)

    def test_links_out_of_a_map(self):
        (self.home / "model/folder").symlink_to(self.private)
        self.check_outside(self.write("model/a.map", gobo_map("PHOTO.tga")))
        for name, text, user in [
            ("a.ent", entity('<Entities><PointLight/></Entities>'), '<Entity Filename="a.ent"/>'),
            ("a.ps", "<ParticleSystem/>", '<ParticleSystem File="a.ps"/>'),
            ("a.mat", "<Material/>", '<Billboard MaterialFile="a.mat"/>'),
        ]:
            self.write(f"model-private/{name}", text)
            info = self.info(self.write("model/a.map", entities(user)))
            self.assertIn(f"{name} {REFUSAL}", info["warnings"][0])
            self.assertEqual(info["lights"], 1)  # the hand lantern
        shutil.copy(TESTS / "amnesia/files/game/assets/cached.msh", self.private)
        path = self.write("model/a.map", level('<StaticObjects><StaticObject Filename="cached.dae"/></StaticObjects>'))
        self.assertEqual(self.info(path)["triangles"], 0)
        self.assertGreater(self.info(path, "--assets", self.private)["triangles"], 0)

    def test_one_face_of_a_cube(self):
        face = struct.pack("<3B9x2H2B", 0, 0, 3, 1, 1, 8, 32) + b"x"
        for side in "pos_x", "neg_x", "pos_y", "neg_y", "pos_z":
            self.write(f"model/sky_{side}.tga", face)
        private = self.write("model-private/face.tga", face)
        (self.home / "model/sky_neg_z.tga").symlink_to(private)
        sky = level("").replace("<MapData>", '<MapData SkyBoxActive="true" SkyBoxTexture="sky.tga">')
        self.check_outside(self.write("model/a.map", sky), path=private)

    def test_settings(self):
        self.write("model-private/game.cfg", "<Player_General FOV='10'/>")
        self.write("model/resources.cfg", '<Resources><Directory Path="/../model-private"/></Resources>')
        self.write("model/config/main_init.cfg", '<ConfigFiles Game="../model-private/game.cfg"/>')
        info = self.info(self.write("model/a.map", gobo_map("photo.tga")))
        self.assertIn(f"game.cfg {REFUSAL}", info["warnings"][0])
        self.assertEqual(info["missing"], ["photo.tga"])

    def test_a_home_is_no_game(self):
        path = self.write("maps/a.map", gobo_map("photo.tga"))
        self.assertEqual(self.info(path)["missing"], ["photo.tga"])
        for name in "resources.cfg", "custom_story_settings.cfg", "../resources.cfg":
            settings = self.write(name, '<Resources><Directory Path="/" AddSubDirs="true"/></Resources>')
            info = self.info(path)
            self.assertEqual(info["missing"], ["photo.tga"])
            self.assertIn("taken for a game", info["warnings"][0])
            settings.unlink()
        self.check_outside(self.write("a.map", gobo_map("photo.tga")))

    def test_a_folder_called_maps_claims_only_what_a_mod_has(self):
        photo = self.write("downloads/holiday/beach.tga", PHOTO)
        self.check_outside(self.write("downloads/maps/a.map", gobo_map("beach.tga")), path=photo)
        self.write("downloads/Textures/lights/spot.tga", PHOTO)
        self.assertIn(b"spot.tga", self.share(self.write("downloads/maps/a.map", gobo_map("spot.tga")))[0])


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]])
