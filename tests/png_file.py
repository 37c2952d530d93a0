"""Reads and writes the 8-bit RGB and RGBA PNG files that tests look at."""

import struct
import zlib
from pathlib import Path

Pixel = tuple[int, ...]


def _predict(kind: int, left: int, above: int, corner: int) -> int:
    if kind == 4:
        return min((left, above, corner), key=lambda known: abs(left + above - corner - known))
    return (0, left, above, (left + above) // 2)[kind]


def read(path: Path) -> list[list[Pixel]]:
    """Rows of RGB, from the top."""
    data = path.read_bytes()
    width, height, _, color_type = struct.unpack(">IIBB", data[16:26])
    size = {2: 3, 6: 4}[color_type]
    packed, at = b"", 8
    while at < len(data):
        length, name = struct.unpack(">I4s", data[at : at + 8])
        packed += data[at + 8 : at + 8 + length] if name == b"IDAT" else b""
        at += length + 12
    raw, stride = zlib.decompress(packed), width * size + 1
    rows, above = [], bytearray(size + stride)
    for y in range(height):
        line = bytearray(size) + raw[y * stride + 1 : (y + 1) * stride]
        for i in range(size, len(line)):
            line[i] = (line[i] + _predict(raw[y * stride], line[i - size], above[i], above[i - size])) & 255
        rows.append([tuple(line[i : i + 3]) for i in range(size, len(line), size)])
        above = line
    return rows


def write(path: Path, rows: list[list[Pixel]]) -> None:
    def chunk(name: bytes, body: bytes) -> bytes:
        return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))

    raw = b"".join(b"\0" + bytes(value for pixel in row for value in pixel) for row in rows)
    header = struct.pack(">IIBBBBB", len(rows[0]), len(rows), 8, 2, 0, 0, 0)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(raw)) + chunk(b"IEND", b"")
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)
