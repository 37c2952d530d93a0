"""Writers of just enough of each format for the tests in this folder."""

import base64
import json
import struct
import zlib
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent


def png_chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png_start(side: int) -> bytes:
    return b"\x89PNG\r\n\x1a\n" + png_chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0))


def deflated_zeros(mebibytes: int) -> bytes:
    """A piece that follows a full flush stands alone, so it can be repeated."""
    packer = zlib.compressobj(9)
    first, piece = (packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in "12")
    return first + piece * (mebibytes - 1) + packer.flush()


def png(side: int, mebibytes: int) -> bytes:
    """Black, with one bit a pixel."""
    return png_start(side) + png_chunk(b"IDAT", deflated_zeros(mebibytes)) + png_chunk(b"IEND", b"")


def jpeg(side: int, scans: int = 0) -> bytes:
    def segment(marker: int, data: bytes) -> bytes:
        return struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data

    return (b"\xff\xd8" + segment(0xDB, b"\0" + b"\1" * 64)
            + segment(0xC2, struct.pack(">BHHB", 8, side, side, 1) + b"\1\x11\0")
            + segment(0xC4, b"\0\1" + bytes(16))
            + (segment(0xDA, b"\1\1\0\0\0\0") + b"\0") * scans + b"\xff\xd9")


def dds(side: int, four_cc: bytes) -> bytes:
    return struct.pack("<4s7I44x2I4s40x", b"DDS ", 124, 0, side, side, 0, 0, 1, 32, 4, four_cc)


def gltf(data: bytes = b"", **parts: object) -> str:
    """Its view 0 holds `data`."""
    uri = "data:;base64," + base64.b64encode(data).decode()
    return json.dumps({"asset": {"version": "2.0"}, "buffers": [{"uri": uri, "byteLength": len(data)}],
                       "bufferViews": [{"buffer": 0, "byteLength": len(data)}], **parts},
                      separators=(",", ":"))


def accessor(count: int, kind: str = "VEC3", component: int = 5126, **rest: object) -> dict[str, object]:
    return {"count": count, "type": kind, "componentType": component, **rest}


def collada(nodes: str, libraries: str = "") -> str:
    return (f'<COLLADA version="1.4.1">{libraries}<library_visual_scenes><visual_scene>{nodes}'
            "</visual_scene></library_visual_scenes></COLLADA>")


def source(name: str, values: str) -> str:
    return f'<source id="{name}"><float_array>{values}</float_array></source>'


def level(contents: str) -> str:
    return f"<Level><MapData><MapContents>{contents}</MapContents></MapData></Level>"


def entities(contents: str) -> str:
    return level(f"<Entities>{contents}</Entities>")


def entity(contents: str) -> str:
    return f"<Entity><ModelData>{contents}</ModelData></Entity>"


def words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}I", *values)


CACHE = words(0x76034569, 7)  # starts an .msh or an .anm


def field(tag: int, value: int | bytes) -> bytes:
    """Of a saved scene."""
    value = words(value) if isinstance(value, int) else value
    return words(tag << 24, len(value)) + value + bytes(-len(value) % 4)


def saved_scene(records: bytes) -> bytes:
    return b"LNSC" + words(1, 12 + len(records)) + records


def saved_mesh(indices: list[int]) -> bytes:
    return field(4, field(3, 3) + field(4, bytes(36)) + field(11, len(indices)) + field(12, words(*indices)))


def fnv1a(data: bytes | bytearray, value: int, prime: int, bits: int) -> int:
    for byte in data:
        value = (value ^ byte) * prime % (1 << bits)
    return value


def shader_package(binding_count: int) -> bytes:
    package = bytearray((TESTS / "shaderc/version1.lsp").read_bytes())
    package[136:140] = words(binding_count)
    package[12:16] = words(fnv1a(package[16:], 2166136261, 16777619, 32))
    return bytes(package)


def call(*fields: int | bytes) -> bytes:
    """Of a capture: numbers, and bytes with their length."""
    out = b""
    for value in fields:
        number = value if isinstance(value, int) else len(value)
        while number > 127:
            out += bytes([number & 127 | 128])
            number >>= 7
        out += bytes([number]) + (b"" if isinstance(value, int) else value)
    return out


def capture(*calls: bytes) -> bytes:
    data = b"LNCAPTR\1" + b"".join(calls) + call(0, 0)
    return data + struct.pack("<Q", fnv1a(data, 14695981039346656037, 1099511628211, 64))
