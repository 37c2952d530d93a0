"""Usage: scaling.py LANTERN [COUNT [CASE...]]

Prints how much longer loading and saving take when a scene has ten times as much of something.
"""

import os
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from made_files import *

PIXEL = struct.pack("<3B9x2H2B", 0, 0, 3, 1, 1, 8, 32) + b"x"
CORNERS = struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 1, 0)
GAME_MESH = (TESTS / "amnesia/files/game/assets/z_up.dae").read_text()
Files = dict[str, str | bytes]  # the first is the scene


def each(text: str, count: int) -> str:
    """`text` for each number, in place of its @."""
    return "".join(text.replace("@", str(i)) for i in range(count))


def many(name: str, data: str | bytes, count: int) -> Files:
    return {name.replace("@", str(i)): data.replace("@", str(i)) if isinstance(data, str) else data
            for i in range(count)}


def obj_textures(count: int, name: str = "TEXTURES\\T@.TGA") -> Files:
    return {"a.obj": "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\n" + each("o o@\nusemtl m@\nf 1 2 3\n", count),
            "a.mtl": each(f"newmtl m@\nmap_Kd {name}\n", count), **many("textures/t@.tga", PIXEL, count)}


def obj_libraries(count: int) -> Files:
    return {"a.obj": each("mtllib M@.MTL\n", count) + "v 0 0 0", **many("m@.mtl", "newmtl m@\nmap_Kd gone.png", count)}


def gltf_files(count: int) -> Files:
    numbers = range(count)
    return {"a.gltf": gltf(
        buffers=[{"uri": f"B%20{i}.BIN", "byteLength": 36} for i in numbers],
        bufferViews=[{"buffer": i, "byteLength": 36} for i in numbers],
        accessors=[accessor(3, bufferView=i) for i in numbers],
        images=[{"uri": f"T{i}.TGA"} for i in numbers], textures=[{"source": i} for i in numbers],
        materials=[{"pbrMetallicRoughness": {"baseColorTexture": {"index": i}}} for i in numbers],
        meshes=[{"primitives": [{"material": i, "attributes": {"POSITION": i}}]} for i in numbers],
        nodes=[{"mesh": i} for i in numbers]), **many("b @.bin", CORNERS, count), **many("t@.tga", PIXEL, count)}


def gltf_nodes(count: int) -> Files:
    numbers = range(count)
    return {"a.gltf": gltf(
        CORNERS, accessors=[accessor(3, bufferView=0), accessor(1, "SCALAR", bufferView=0)],
        meshes=[{"primitives": [{"attributes": {"POSITION": 0}}]}], skins=[{"joints": [i]} for i in numbers],
        cameras=[{"perspective": {"yfov": 1}}] * count, extensions={"KHR_lights_punctual": {"lights": [{"type": "point"}] * count}},
        nodes=[{"mesh": 0, "skin": i, "camera": i, "extensions": {"KHR_lights_punctual": {"light": i}}} for i in numbers],
        animations=[{"samplers": [{"input": 1, "output": 0}],
                     "channels": [{"sampler": 0, "target": {"node": i, "path": "translation"}}]} for i in numbers])}


def geometry(name: str, triangles: str) -> str:
    return (f'<geometry id="{name}"><mesh><source id="p{name}"><float_array>0 0 0 1 0 0 0 1 0</float_array>'
            f'<accessor stride="3"/></source><vertices id="v{name}"><input semantic="POSITION" source="#p{name}"/>'
            f"</vertices>{triangles}</mesh></geometry>")


def triangle(name: str) -> str:
    return f'<triangles material="s@"><input semantic="VERTEX" source="#v{name}"/><p>0 1 2</p></triangles>'


MATERIAL = ('<image id="i@"><init_from>T@.TGA</init_from></image><effect id="e@"><profile_COMMON><technique><phong>'
            '<diffuse><texture texture="i@"/></diffuse></phong></technique></profile_COMMON></effect>'
            '<material id="m@"><instance_effect url="#e@"/></material>')
BINDING = '<instance_material symbol="s@" target="#m@"/>'


def placed(name: str, bindings: str) -> str:
    return (f'<node><instance_geometry url="#{name}"><bind_material><technique_common>{bindings}'
            "</technique_common></bind_material></instance_geometry></node>")


def collada_meshes(count: int) -> Files:
    return {"a.dae": collada(each(placed("g@", BINDING), count), each(MATERIAL + geometry("g@", triangle("g@")), count)),
            **many("t@.tga", PIXEL, count)}


def collada_bindings(count: int) -> Files:
    materials = each('<material id="m@"/>', count)
    return {"a.dae": collada(placed("g", each(BINDING, count)), materials + geometry("g", each(triangle("g"), count)))}


def collada_skins(count: int) -> Files:
    skin = ('<controller id="c@"><skin source="#g"><source id="j@"><Name_array>bone@</Name_array></source>'
            '<source id="b@"><float_array>1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1</float_array><accessor stride="16"/></source>'
            + source("w@", "1") + '<joints><input semantic="JOINT" source="#j@"/><input semantic="INV_BIND_MATRIX" '
            'source="#b@"/></joints><vertex_weights><input semantic="WEIGHT" source="#w@"/><vcount>0 0 0</vcount><v/>'
            "</vertex_weights></skin></controller>")
    nodes = each('<node sid="bone@"><instance_controller url="#c@"/></node>', count)
    return {"a.dae": collada(nodes, geometry("g", triangle("g")) + each(skin, count))}


def map_namesakes(count: int) -> Files:
    """The game has many files called default.dae."""
    objects = each('<StaticObject Filename="C:/game/static_objects/SET@/default.dae"/>', count)
    return {"a.map": level(f"<StaticObjects>{objects}</StaticObjects>"),
            **many("static_objects/set@/default.dae", GAME_MESH, count),
            **many("static_objects/set@/stone.mat", '<Material><TextureUnits><Diffuse File="set@/STONE.tga"/>'
                   '<NMap File="gone.tga"/></TextureUnits></Material>', count),
            **many("static_objects/set@/stone.tga", PIXEL, count)}


def map_entities(count: int) -> Files:
    lamp = '<Entity Filename="E@.ent"/><PointLight Name="l@"/><Area AreaType="PlayerStart" Name="a@"/><ParticleSystem File="P@.ps"/>'
    return {"a.map": entities(each(lamp, count)), "mesh.dae": GAME_MESH,
            **many("e@.ent", entity('<Mesh Filename="mesh.dae"/><Entities><PointLight/></Entities>'), count),
            **many("p@.ps", (TESTS / "amnesia/files/game/assets/sparks.ps").read_text(), count)}


def map_submeshes(count: int) -> Files:
    count = count * 4 // 5  # within the limit
    inputs = '<input semantic="NORMAL" source="#pg@"/><input semantic="TEXCOORD" source="#pg@"/><p>'
    parts = each(MATERIAL.replace("T@", "T") + geometry("g@", triangle("g@").replace("<p>", inputs)), count)
    return {"a.map": entities('<Entity Filename="a.ent"/>'),
            "a.ent": entity('<Mesh Filename="a.dae">' + each('<SubMesh Name="n@"/>', count) + "</Mesh>"),
            "a.dae": collada(each(placed("g@", BINDING).replace("<node>", '<node name="n@">'), count), parts)}


def script_textures(count: int) -> Files:
    count = count * 4 // 5  # within the limit
    return {**obj_textures(count, "textures/t0.tga"),
            "a.lmat": "lantern-materials 1\n" + each('material m@ { texture emissive "TEXTURES/T@.TGA" }\n', count)}


CASES: dict[str, Callable[[int], Files]] = {
    "obj_stale_paths": lambda count: obj_textures(count, "C:\\Users\\artist\\Project\\Textures\\T@.tga"),
    "obj_missing": lambda count: obj_textures(count, "textures/gone@.tga"),
    "obj_textures": obj_textures,
    "obj_libraries": obj_libraries,
    "gltf_files": gltf_files,
    "gltf_nodes": gltf_nodes,
    "collada_meshes": collada_meshes,
    "collada_bindings": collada_bindings,
    "collada_skins": collada_skins,
    "map_namesakes": map_namesakes,
    "map_entities": map_entities,
    "map_submeshes": map_submeshes,
    "script_textures": script_textures,
}


def write_files(folder: Path, files: Files) -> list[str]:
    """Returns the arguments that load them."""
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return [str(folder / next(iter(files))), *["--materials", str(folder / "a.lmat")] * ("a.lmat" in files)]


def cpu_seconds(*command: str) -> float:
    """The best of three, or NaN if it fails."""
    best = float("inf")
    for _ in range(3):
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode:
            return float("nan")
        best = min(best, usage.ru_utime + usage.ru_stime)
        if best > 1:
            break
    return best


def measure(lantern: str, files: Files) -> list[float]:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as outputs:
        scene, saved = write_files(Path(folder), files), f"{outputs}/a.lscene"
        return [cpu_seconds(lantern, "info", *scene),
                cpu_seconds(lantern, "save", *scene, "--reference-images", "--force", "-o", saved),
                cpu_seconds(lantern, "info", saved)]


def main() -> None:
    lantern, count = sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 500
    print(f"CPU ms at {count} and {10 * count}, and their ratio: loading; loading and saving; opening the saved scene")
    for name in sys.argv[3:] or CASES:
        small, large = (measure(lantern, CASES[name](size)) for size in (count, 10 * count))
        print(f"{name:17}", " | ".join(f"{a * 1000:5.0f} {b * 1000:6.0f} {b / a:5.1f}" for a, b in zip(small, large)), flush=True)


if __name__ == "__main__":
    main()
