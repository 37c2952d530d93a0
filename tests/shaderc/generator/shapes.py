"""Types, their values, and where blocks keep them.

A value is a bool, int or float, or a list of its parts. A matrix is a list of vectors: its columns
in GLSL, and its rows in HLSL."""

import struct
from dataclasses import dataclass
from typing import Any, Iterator

Value = Any
KINDS = ("int", "uint", "float", "bool")


@dataclass(frozen=True)
class Member:
    name: str
    type: "Type"
    transposed: bool | None = None  # whether its matrices keep their vectors apart; None inherits
    offset: int | None = None


@dataclass(frozen=True)
class Type:
    form: str  # scalar, vector, matrix, array or struct
    kind: str = ""  # of the numbers in the first three
    parts: tuple["Type", ...] = ()
    name: str = ""
    members: tuple[Member, ...] = ()

    @property
    def is_plain(self) -> bool:
        return self.form in ("scalar", "vector")

    @property
    def width(self) -> int:
        return len(self.parts) or 1

    def within(self) -> Iterator["Type"]:
        yield self
        for part in dict.fromkeys(self.parts):
            yield from part.within()

    def scalar_count(self) -> int:
        return sum(part.scalar_count() for part in self.parts) or 1

    def step(self, index: int) -> str:
        return f".{self.members[index].name}" if self.members else f"[{index}]"


def vector(kind: str, width: int = 1) -> Type:
    return Type("vector", kind, (vector(kind),) * width) if width > 1 else Type("scalar", kind)


def matrix(count: int, width: int) -> Type:
    return Type("matrix", "float", (vector("float", width),) * count)


def array(element: Type, length: int) -> Type:
    return Type("array", parts=(element,) * length)


def record(name: str, members: list[Member]) -> Type:
    return Type("struct", parts=tuple(member.type for member in members), name=name, members=tuple(members))


INT, UINT, FLOAT, BOOL = map(vector, KINDS)


def spell(of: Type, hlsl: bool, name: str = "") -> str:
    """The type, or with a name its declaration."""
    lengths = ""
    while of.form == "array":
        lengths, of = f"{lengths}[{of.width}]", of.parts[0]
    if of.form == "matrix":
        base = f"{'float' if hlsl else 'mat'}{of.width}x{of.parts[0].width}"
    elif of.form == "vector":
        base = f"{of.kind if hlsl else of.kind[0].strip('f') + 'vec'}{of.width}"
    else:
        base = of.name or of.kind
    return f"{base} {name}".strip() + lengths


def convert(kind: str, value: Value) -> Value:
    if kind in ("float", "bool"):
        return float(value) if kind == "float" else bool(value)
    return int(value) % 2**32 if kind == "uint" else (int(value) + 2**31) % 2**32 - 2**31


def copy(value: Value) -> Value:
    return [copy(part) for part in value] if isinstance(value, list) else value


def flatten(value: Value) -> list[Value]:
    return [number for part in value for number in flatten(part)] if isinstance(value, list) else [value]


def leaves(of: Type, text: str) -> list[tuple[str, str]]:
    """The kind and the text of each scalar, in the order of `flatten`."""
    return [leaf for i, part in enumerate(of.parts) for leaf in leaves(part, text + of.step(i))] or [(of.kind, text)]


# ---- Block layouts: std140, std430, scalar (a structured buffer's too) and cbuffer ----


def round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


@dataclass
class Extent:
    offsets: list[int]  # of its scalars, in the order of `flatten`
    size: int
    alignment: int


def start_of(member: Extent, end: int, rules: str) -> int:
    """The first offset from `end` on where a member may go."""
    start = round_up(end, member.alignment)
    return round_up(start, 16) if rules == "cbuffer" and start % 16 + member.size > 16 else start


def lay_out(of: Type, rules: str, transposed: bool) -> Extent:
    if of.is_plain:
        alignment = 4 if rules in ("scalar", "cbuffer") else (4, 8, 16, 16)[of.width - 1]
        return Extent([4 * i for i in range(of.width)], 4 * of.width, alignment)
    if of.form == "matrix" and transposed:
        count, width = of.width, of.parts[0].width
        stored = lay_out(matrix(width, count), rules, False)
        stored.offsets = [stored.offsets[k * count + i] for i in range(count) for k in range(width)]
        return stored
    whole = Extent([], 0, 16 if rules in ("std140", "cbuffer") else 4)
    for i, part in enumerate(of.parts):
        member = of.members[i] if of.members else Member("", part)
        inner = lay_out(part, rules, transposed if member.transposed is None else member.transposed)
        whole.alignment = max(whole.alignment, inner.alignment)
        start = start_of(inner, whole.size, rules) if of.members else round_up(whole.size, whole.alignment)
        start = start if member.offset is None else member.offset
        whole.offsets += [start + offset for offset in inner.offsets]
        whole.size = max(whole.size, start + inner.size)
    if rules != "cbuffer":  # which lets the next member into the padding
        whole.size = round_up(whole.size, whole.alignment)
    return whole


def pack(of: Type, value: Value, extent: Extent) -> bytes:
    """The padding gets a pattern that no member could be mistaken for."""
    data = bytearray(b"\xcd" * round_up(extent.size, 16))
    for (kind, _), number, offset in zip(leaves(of, ""), flatten(value), extent.offsets):
        struct.pack_into({"float": "f", "int": "i"}.get(kind, "I"), data, offset, number)
    return bytes(data)
