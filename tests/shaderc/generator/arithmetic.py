"""Operators and built-in functions that work on each component, and what they mean."""

import math
import struct
from dataclasses import dataclass
from typing import Callable

from .shapes import Value


@dataclass
class Operation:
    glsl: str  # empty if the language lacks it; {T} is the result's type
    hlsl: str
    results: str  # the first letters of the kinds that it may give
    # A letter for each: T is the result's type, S that or its scalar, N any one kind of number and
    # I of integer, and i, u, f and b are kinds. The others are made safe by Expressions.operand.
    operands: str
    meaning: Callable[..., Value]
    # For floats, from the operands' largest magnitude and denominator: the result's.
    bounds: Callable[[int, int], tuple[int, int]] = lambda limit, grain: (limit, grain)
    widths: tuple[int, ...] = (1, 2, 3, 4)


def quotient(a: int, b: int) -> int:
    return abs(a) // b * (-1 if a < 0 else 1)


def bits(number: int) -> int:
    return number % 2**32


def float_bits(number: float) -> int:
    return int.from_bytes(struct.pack("<f", number), "little")


def from_bits(number: int) -> Value:
    return struct.unpack("f", struct.pack("I", bits(number)))[0]


def extract(number: int, offset: int, count: int, is_signed: bool) -> int:
    field = number >> offset & (1 << count) - 1
    return field - (field >> count - 1 << count) if is_signed else field


def whole(limit: int, grain: int) -> tuple[int, int]:
    return limit + 1, 1


def added(limit: int, grain: int) -> tuple[int, int]:
    return 2 * limit, grain


def multiplied(limit: int, grain: int) -> tuple[int, int]:
    return limit * limit + limit, grain * grain


def both(text: str, results: str, operands: str, meaning: Callable[..., Value],
         bounds: Callable[[int, int], tuple[int, int]] = lambda limit, grain: (limit, grain)) -> Operation:
    return Operation(text, text, results, operands, meaning, bounds)


def comparison(symbol: str, name: str, meaning: Callable[..., Value]) -> list[Operation]:
    text = f"({{0}} {symbol} {{1}})"
    return [Operation(text, text, "b", "NN", meaning, widths=(1,))] * 2 + [
        Operation(name + "({0}, {1})", text, "b", "NN", meaning, widths=(2, 3, 4))]


# Integers wrap. These can also be assignments, such as `<<=`.
INTEGER_OPERATORS: dict[str, tuple[str, Callable[..., Value]]] = {
    "+": ("S", lambda a, b: a + b), "-": ("S", lambda a, b: a - b), "*": ("S", lambda a, b: a * b),
    "&": ("S", lambda a, b: a & b), "|": ("S", lambda a, b: a | b), "^": ("S", lambda a, b: a ^ b),
    "/": ("D", quotient), "<<": ("H", lambda a, b: a << b % 32), ">>": ("H", lambda a, b: a >> b % 32),
}

OPERATIONS = [
    *(both(f"({{0}} {symbol} {{1}})", "iu", "T" + second, meaning)
      for symbol, (second, meaning) in INTEGER_OPERATORS.items()),
    both("({0} % {1})", "iu", "PD", lambda a, b: a % b),
    both("(~{0})", "iu", "T", lambda a: ~a),
    both("(-{0})", "iuf", "T", lambda a: -a),
    both("({0} + {1})", "iuf", "ST", lambda a, b: a + b, added),
    both("({0} - {1})", "iuf", "ST", lambda a, b: a - b, added),
    both("({0} * {1})", "f", "TS", lambda a, b: a * b, multiplied),
    both("({0} / 4.0f)", "f", "T", lambda a: a / 4, lambda limit, grain: (limit, 4 * grain)),
    both("min({0}, {1})", "iuf", "TT", min),
    both("max({0}, {1})", "iuf", "TT", max),
    both("abs({0})", "f", "T", abs),
    both("abs({0} >> 1)", "i", "T", lambda a: abs(a >> 1)),
    both("clamp({0}, {T}(1), {T}(9))", "iuf", "T", lambda a: min(max(a, 1), 9), lambda _, grain: (9, grain)),
    Operation("sign({0})", "(({T})sign({0}))", "if", "T", lambda a: (a > 0) - (a < 0), whole),
    both("floor({0})", "f", "T", math.floor, whole),
    both("ceil({0})", "f", "T", math.ceil, whole),
    both("trunc({0})", "f", "T", math.trunc, whole),
    Operation("roundEven({0})", "round({0})", "f", "T", round, whole),
    Operation("fract({0})", "frac({0})", "f", "T", lambda a: a % 1),
    Operation("mod({0}, 4.0)", "", "f", "T", lambda a: a % 4),
    Operation("", "fmod({0}, 4.0f)", "f", "T", lambda a: math.fmod(a, 4)),
    Operation("", "({0} % 2.0f)", "f", "T", lambda a: math.fmod(a, 2)),
    Operation("", "saturate({0})", "f", "T", lambda a: min(max(a, 0), 1)),
    both("step({0}, {1})", "f", "TT", lambda edge, a: a >= edge, whole),
    Operation("fma({0}, {1}, {2})", "mad({0}, {1}, {2})", "f", "TTT", lambda a, b, c: a * b + c, multiplied),
    Operation("", "mad({0}, {1}, {2})", "iu", "TTT", lambda a, b, c: a * b + c),
    Operation("mix({0}, {1}, 0.25)", "lerp({0}, {1}, 0.25f)", "f", "TT", lambda a, b: a + (b - a) / 4,
              lambda limit, grain: (2 * limit, 4 * grain)),
    Operation("mix({0}, {1}, {2})", "select({2}, {1}, {0})", "iufb", "TTb", lambda a, b, pick: b if pick else a),
    Operation("{T}(bitCount({0}))", "(({T})countbits({0}))", "iu", "u", lambda a: a.bit_count()),
    Operation("bitCount({0})", "", "i", "i", lambda a: bits(a).bit_count()),
    Operation("{T}(findLSB({0}))", "(({T})firstbitlow({0}))", "iu", "I", lambda a: (a & -a).bit_length() - 1),
    Operation("{T}(findMSB({0}))", "(({T})firstbithigh({0}))", "iu", "I", lambda a: max(a, ~a).bit_length() - 1),
    Operation("bitfieldReverse({0})", "", "i", "T", lambda a: int(f"{bits(a):032b}"[::-1], 2)),
    Operation("bitfieldReverse({0})", "reversebits({0})", "u", "T", lambda a: int(f"{a:032b}"[::-1], 2)),
    Operation("bitfieldExtract({0}, {1}, {2})", "", "i", "TOC", lambda a, at, n: extract(a, at, n, True)),
    Operation("bitfieldExtract({0}, {1}, {2})", "", "u", "TOC", lambda a, at, n: extract(a, at, n, False)),
    Operation("bitfieldInsert({0}, {1}, {2}, {3})", "", "iu", "TTOC",
              lambda a, b, at, n: a & ~((1 << n) - 1 << at) | (b & (1 << n) - 1) << at),
    # Zero has two patterns, so no bit cast meets it.
    Operation("floatBitsToInt({0})", "asint({0})", "i", "Z", float_bits),
    Operation("floatBitsToUint({0})", "asuint({0})", "u", "Z", float_bits),
    Operation("uintBitsToFloat({0} & 0x80780000u | 0x41000000u)", "asfloat({0} & 0x80780000u | 0x41000000u)",
              "f", "u", lambda a: from_bits(a & 0x80780000 | 0x41000000), lambda *_: (16, 2)),
    Operation("intBitsToFloat({0} & 0x780000 | 0x41000000)", "asfloat({0} & 0x780000 | 0x41000000)",
              "f", "i", lambda a: from_bits(a & 0x780000 | 0x41000000), lambda *_: (16, 2)),
    Operation("", "asint({0})", "i", "u", lambda a: a),
    Operation("", "asuint({0})", "u", "i", lambda a: a),
    Operation("", "f16tof32(f32tof16({0}))", "f", "T", lambda a: a),
    Operation("unpackHalf2x16(packHalf2x16({0}))", "", "f", "T", lambda a: a, widths=(2,)),
    *(Operation("{T}({0})", "(({T}){0})", results, operand, lambda a: a)
      for results, operand in [("ib", "u"), ("ub", "i"), ("ib", "f"), ("iu", "b")] * 2),
    Operation("{T}(abs({0}))", "(({T})abs({0}))", "u", "f", abs),
    Operation("{T}({0})", "(({T}){0})", "f", "b", lambda a: a, lambda *_: (1, 1)),
    Operation("{T}({0} >> 27)", "(({T})({0} >> 27))", "f", "I", lambda a: a >> 27, lambda *_: (32, 1)),
    Operation("{T}({0} & 15)", "(({T})({0} & 15))", "f", "i", lambda a: a & 15, lambda *_: (16, 1)),
    *comparison("<", "lessThan", lambda a, b: a < b),
    *comparison("<=", "lessThanEqual", lambda a, b: a <= b),
    *comparison(">", "greaterThan", lambda a, b: a > b),
    *comparison(">=", "greaterThanEqual", lambda a, b: a >= b),
    *comparison("==", "equal", lambda a, b: a == b),
    *comparison("!=", "notEqual", lambda a, b: a != b),
    Operation("(!{0})", "(!{0})", "b", "T", lambda a: not a, widths=(1,)),
    Operation("not({0})", "(!{0})", "b", "T", lambda a: not a, widths=(2, 3, 4)),
    Operation("({0} ^^ {1})", "({0} != {1})", "b", "TT", lambda a, b: a != b, widths=(1,)),
    Operation("", "and({0}, {1})", "b", "TT", lambda a, b: a and b),
    Operation("", "or({0}, {1})", "b", "TT", lambda a, b: a or b),
]
