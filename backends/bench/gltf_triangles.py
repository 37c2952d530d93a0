"""usage: gltf_triangles.py MODEL.gltf OUTPUT

Writes the indexed triangles of a model's meshes for `lantern-bench rays --triangles`. It ignores the
nodes' transforms, so it suits a model of one node, such as Sponza."""

import json
import struct
import sys
from pathlib import Path
from typing import Any

if len(sys.argv) != 3:
    sys.exit(__doc__)
path = Path(sys.argv[1])
model = json.loads(path.read_text())
buffers = [(path.parent / buffer["uri"]).read_bytes() for buffer in model["buffers"]]


def read(number: int) -> list[tuple[Any, ...]]:
    accessor = model["accessors"][number]
    view = model["bufferViews"][accessor["bufferView"]]
    item = struct.Struct({5121: "<B", 5123: "<H", 5125: "<I", 5126: "<3f"}[accessor["componentType"]])
    start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
    stride = view.get("byteStride", item.size)
    return [item.unpack_from(buffers[view["buffer"]], start + i * stride) for i in range(accessor["count"])]


corners: list[bytes] = []
for mesh in model["meshes"]:
    for primitive in mesh["primitives"]:
        positions = read(primitive["attributes"]["POSITION"])
        corners += (struct.pack("<3f", *positions[index]) for (index,) in read(primitive["indices"]))
Path(sys.argv[2]).write_bytes(b"".join(corners))
