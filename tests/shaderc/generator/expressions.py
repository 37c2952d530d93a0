"""Expressions. Floats stay exact, in any order of evaluation, because each expression knows a limit
to its magnitude and its denominator (its grain), and is cut back before those grow too large.

The only side effect is on `ticks`, which a statement may use once, so its order does not matter."""

import math
import random
from dataclasses import dataclass
from typing import Any, Callable

from .arithmetic import OPERATIONS
from .shapes import BOOL, FLOAT, INT, KINDS, UINT, Type, Value, convert, copy, flatten, matrix, spell, vector

Memory = dict[str, Value]
LIMIT, GRAIN = 16, 2  # of every float that is stored
OPERAND_RANGE = 256  # of an operand's limit times its grain


@dataclass
class Expression:
    type: Type
    text: str
    run: Callable[[Memory], Value]
    limit: int = LIMIT
    grain: int = GRAIN


@dataclass
class Place:
    """A variable, or a part of one."""

    type: Type
    text: str
    find: Callable[[Memory], tuple[Any, Any]]  # what holds it, and its key there
    access: str  # constant, local, global, or memory where atomics work

    def read(self) -> Expression:
        def run(memory: Memory) -> Value:
            holder, key = self.find(memory)
            return copy(holder[key])

        return Expression(self.type, self.text, run)

    def write(self, memory: Memory, value: Value) -> None:
        holder, key = self.find(memory)
        holder[key] = copy(value)

    def part(self, of: Type, step: str, index: Callable[[Memory], Value]) -> "Place":
        def find(memory: Memory) -> tuple[Any, Any]:
            holder, key = self.find(memory)
            return holder[key], index(memory)

        return Place(of, self.text + step, find, self.access)

    def member(self, index: int) -> "Place":
        return self.part(self.type.parts[index], self.type.step(index), lambda _: index)


def variable(name: str, of: Type, access: str) -> Place:
    return Place(of, name, lambda memory: (memory, name), access)


@dataclass
class Function:
    name: str
    result: Type
    parameters: list[tuple[str, Place]]  # each is in, out or inout
    is_pure: bool
    cost: int
    call: Callable[[Memory, list[Value]], Value]


def each(kind: str, meaning: Callable[..., Value], *values: Value) -> Value:
    """Applies `meaning` to each component. A scalar goes with all of them."""
    width = max((len(value) for value in values if isinstance(value, list)), default=0)
    if not width:
        return convert(kind, meaning(*values))
    return [each(kind, meaning, *(value[i] if isinstance(value, list) else value for value in values))
            for i in range(width)]


def dot(a: Value, b: Value) -> Value:
    return sum(x * y for x, y in zip(a, b))


def transpose(value: Value) -> Value:
    return [list(line) for line in zip(*value)]


class Expressions:
    def __init__(self, seed: int, hlsl: bool, dropped: frozenset[int]) -> None:
        self.random = random.Random(seed)
        self.hlsl = hlsl
        self.dropped = dropped
        self.piece_count = self.name_count = 0
        self.pieces: list[tuple[int, int]] = []
        self.scope: list[Place] = []
        self.functions: list[Function] = []
        self.helpers: dict[str, str] = {}
        self.types: list[Type] = []  # the arrays and structs
        self.may_tick = False
        self.cost, self.repeats = 0, 1

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def new_name(self, stem: str) -> str:
        self.name_count += 1
        return f"{stem}{self.name_count}"

    def keeps(self, first: int) -> bool:
        """Numbers a piece that a reduction may drop, which holds those from `first` on."""
        self.pieces.append((first, self.piece_count))
        self.piece_count += 1
        return self.piece_count - 1 not in self.dropped

    def spell(self, of: Type, name: str = "") -> str:
        return spell(of, self.hlsl, name)

    def plain_type(self, kinds: tuple[str, ...] = KINDS + KINDS[:3]) -> Type:
        return vector(self.random.choice(kinds), self.random.choice((1, 1, 1, 2, 3, 4)))

    def any_type(self) -> Type:
        if self.types and self.chance(0.35):
            return self.random.choice(self.types)
        return matrix(self.random.randint(2, 4), self.random.randint(2, 4)) if self.chance(0.2) else self.plain_type()

    def value(self, of: Type) -> Value:
        if of.parts:
            return [self.value(part) for part in of.parts]
        if of.kind == "float":
            return self.random.randint(-LIMIT * GRAIN, LIMIT * GRAIN) / GRAIN
        if of.kind == "bool":
            return self.chance(0.5)
        edge = self.random.choice((2**31 - 1, 2**31 + 1, -1, 2**16, 255))
        return convert(of.kind, self.random.choice((self.random.randint(-2, 9),) * 3 + (self.random.getrandbits(32), edge)))

    def literal(self, of: Type, value: Value) -> Expression:
        if of.parts:
            return self.construct(of, [self.literal(part, inner) for part, inner in zip(of.parts, value)])
        if of.kind == "int":
            text = f"int({value})" if self.hlsl else f"({value})" if value < 0 else str(value)
        else:
            text = {"uint": f"{value}u", "float": f"({value}f)" if value < 0 else f"{value}f"}.get(of.kind, str(value).lower())
        return Expression(of, text, lambda _: value)

    def construct(self, of: Type, parts: list[Expression]) -> Expression:
        """In HLSL an array or a struct made in this way can only initialise a variable."""
        inner = ", ".join(part.text for part in parts)

        def run(memory: Memory) -> Value:
            values = [part.run(memory) for part in parts]
            return flatten(values) if of.is_plain else values

        return self.bounded(of, f"{{{inner}}}" if self.hlsl and not of.kind else f"{self.spell(of)}({inner})", run, parts)

    def bounded(self, of: Type, text: str, run: Callable[[Memory], Value], parts: list[Expression],
                bounds: Callable[[int, int], tuple[int, int]] = lambda limit, grain: (limit, grain)) -> Expression:
        floats = [part for part in parts if part.type.kind == "float"]
        return Expression(of, text, run, *bounds(max((part.limit for part in floats), default=LIMIT),
                                                 max((part.grain for part in floats), default=1)))

    def apply(self, of: Type, form: str, meaning: Callable[..., Value], *parts: Expression,
              bounds: Callable[[int, int], tuple[int, int]] = lambda limit, grain: (limit, grain)) -> Expression:
        form = form.replace("{T}(", "({T})(") if self.hlsl else form
        return self.bounded(of, form.format(*(part.text for part in parts), T=self.spell(of)),
                            lambda memory: meaning(*(part.run(memory) for part in parts)), list(parts), bounds)

    def map(self, of: Type, form: str, meaning: Callable[..., Value], *parts: Expression,
            bounds: Callable[[int, int], tuple[int, int]] = lambda limit, grain: (limit, grain)) -> Expression:
        return self.apply(of, form, lambda *values: each(of.kind, meaning, *values), *parts, bounds=bounds)

    def cut_back(self, given: Expression) -> Expression:
        """Brings floats within LIMIT and GRAIN."""
        of = given.type
        if of.kind != "float" or (given.limit <= LIMIT and given.grain <= GRAIN):
            return given
        form = "(floor({0}) - 16.0f * floor({0} / 16.0f) - 8.0f)"
        name = f"cut_{self.spell(of)}"
        body = form.format("x") if of.is_plain else f"{self.spell(of)}({', '.join(form.format(f'x[{i}]') for i in range(of.width))})"
        self.helpers[name] = f"{self.spell(of, name)}({self.spell(of, 'x')}) {{ return {body}; }}"
        return self.map(of, name + "({0})", lambda x: math.floor(x) % 16 - 8, given, bounds=lambda *_: (8, 1))

    def stored(self, of: Type, depth: int) -> Expression:
        return self.cut_back(self.expression(of, depth))

    def small(self, of: Type, depth: int) -> Expression:
        made = self.expression(of, depth)
        return made if made.limit * made.grain <= OPERAND_RANGE and made.limit <= 64 and made.grain <= 8 else self.cut_back(made)

    def below(self, count: int, depth: int) -> Expression:
        """An index."""
        of = self.random.choice((INT, UINT))
        form = f"({{0}} % {count}u)" if of == UINT else f"(({{0}} & 63) % {count})"
        return self.map(of, form, lambda x: (x if of == UINT else x & 63) % count, self.expression(of, depth))

    def place(self, suits: Callable[[Type], bool], depth: int, roots: list[Place] | None = None) -> Place | None:
        def leads(of: Type) -> bool:
            return any(map(suits, of.within()))

        roots = [root for root in (self.scope if roots is None else roots) if leads(root.type)]
        if not roots:
            return None
        at = self.random.choice(roots[-4:] if self.chance(0.3) else roots)
        while True:
            ways = [i for i, part in enumerate(at.type.parts) if leads(part)]
            if not ways or (suits(at.type) and self.chance(0.5)):
                return at
            if at.type.form != "struct" and depth > 0 and self.chance(0.5):
                index = self.below(at.type.width, depth - 1)
                at = at.part(at.type.parts[0], f"[{index.text}]", index.run)
            else:
                at = at.member(self.random.choice(ways))

    def expression(self, of: Type, depth: int) -> Expression:
        """For an array or a struct, one such must be in scope."""
        first = self.piece_count
        makers = [self.leaf] * 2 + [self.call, self.choice]
        if of.is_plain:
            makers += [self.operation] * 8 + [self.swizzle, self.special, self.special]
        elif of.kind:
            makers += [self.matrix_operation] * 4
        made = self.random.choice(makers)(of, depth - 1) if depth > 0 else self.leaf(of, 0)
        if not of.kind or self.keeps(first):
            return made
        return self.literal(of, each(of.kind, lambda _: 1, self.zero(of)))

    def zero(self, of: Type) -> Value:
        return [self.zero(part) for part in of.parts] or convert(of.kind, 0)

    def initializer(self, of: Type, depth: int) -> Expression:
        if of.kind or (any(of in root.type.within() for root in self.scope) and self.chance(0.6)):
            return self.stored(of, depth)
        if self.chance(0.3):
            return self.literal(of, self.value(of))
        return self.construct(of, [self.initializer(part, min(depth, 1) if of.scalar_count() < 9 else 0) for part in of.parts])

    def leaf(self, of: Type, depth: int) -> Expression:
        if of == UINT and self.may_tick and self.chance(0.3):
            return self.tick()
        found = self.place(lambda other: other == of, depth) if not of.kind or self.chance(0.85) else None
        if found:
            return found.read()
        if of.parts and self.chance(0.6):
            return self.construct(of, [self.leaf(part, 0) for part in of.parts])
        return self.literal(of, self.value(of))

    def tick(self) -> Expression:
        self.may_tick = False
        text, step, is_after = self.random.choice((("(ticks++)", 1, 0), ("(++ticks)", 1, 1), ("(ticks += 3u)", 3, 1)))

        def run(memory: Memory) -> Value:
            memory["ticks"] += step
            return memory["ticks"] - (0 if is_after else step)

        return Expression(UINT, text, run)

    def can_pass(self, function: Function) -> bool:
        return self.cost + self.repeats * function.cost < 3000 and all(
            at.type.kind or any(at.type in root.type.within() for root in self.scope) for _, at in function.parameters)

    def call(self, of: Type, depth: int) -> Expression:
        fitting = [function for function in self.functions
                   if function.is_pure and function.result == of and self.can_pass(function)]
        if not fitting:
            return self.operation(of, depth) if of.is_plain else self.leaf(of, depth)
        function = self.random.choice(fitting)
        self.cost += self.repeats * function.cost
        arguments = [self.stored(at.type, depth) for _, at in function.parameters]
        return Expression(of, f"{function.name}({', '.join(argument.text for argument in arguments)})",
                          lambda memory: function.call(memory, [argument.run(memory) for argument in arguments]))

    def choice(self, of: Type, depth: int) -> Expression:
        if self.hlsl and not of.kind:
            return self.leaf(of, depth)
        test, a, b = self.expression(BOOL, depth), self.small(of, depth), self.small(of, depth)
        return self.bounded(of, f"({test.text} ? {a.text} : {b.text})",
                            lambda memory: (a if test.run(memory) else b).run(memory), [a, b])

    def operand(self, letter: str, of: Type, number_kind: str, depth: int) -> Expression:
        if letter in "TS":
            return self.small(vector(of.kind) if letter == "S" and self.chance(0.25) else of, depth)
        if letter == "D":  # a divisor
            return self.map(of, "(({0} & {T}(15)) + {T}(1))", lambda x: (x & 15) + 1, self.expression(of, depth))
        if letter == "P":  # not negative
            return self.map(of, "({0} & {T}(0x7fffffff))", lambda x: x & 0x7FFFFFFF, self.expression(of, depth))
        if letter == "H":  # a shift, of which HLSL takes the low bits itself
            of = vector(of.kind if self.hlsl else number_kind, self.random.choice((1, of.width)))
            count = self.expression(of, depth)
            return count if self.hlsl and self.chance(0.5) else self.map(of, "({0} & {T}(31))", lambda x: x & 31, count)
        if letter in "OC":  # a bit field's offset, and its size
            least = int(letter == "C")
            return self.map(INT, f"(({{0}} & 15) + {least})", lambda x: (x & 15) + least, self.expression(INT, depth))
        if letter == "Z":  # a float that is not zero
            of = vector("float", of.width)
            return self.map(of, "({0} + 0.25f)", lambda x: x + 0.25, self.stored(of, depth))
        return self.small(vector(next((kind for kind in KINDS if kind[0] == letter), number_kind), of.width), depth)

    def operation(self, of: Type, depth: int) -> Expression:
        chosen = self.random.choice([at for at in OPERATIONS if of.kind[0] in at.results and of.width in at.widths
                                     and (at.hlsl if self.hlsl else at.glsl)])
        number_kind = self.random.choice(KINDS[:3] if "N" in chosen.operands else KINDS[:2])
        operands = [self.operand(letter, of, number_kind, depth) for letter in chosen.operands]
        return self.map(of, chosen.hlsl if self.hlsl else chosen.glsl, chosen.meaning, *operands, bounds=chosen.bounds)

    def swizzle(self, of: Type, depth: int) -> Expression:
        source = self.small(vector(of.kind, self.random.randint(1, 4)), depth)
        if of.width == 1 and source.type.width > 1 and self.chance(0.5):
            return self.apply(of, "({0})[{1}]", lambda value, i: value[i], source, self.below(source.type.width, depth))
        picks = [self.random.randrange(source.type.width) for _ in range(of.width)]

        def pick(value: Value) -> Value:
            picked = [flatten(value)[i] for i in picks]
            return picked if of.parts else picked[0]

        return self.apply(of, "({0})." + "".join("xyzw"[i] for i in picks), pick, source)

    def product(self, of: Type, a: Expression, b: Expression, meaning: Callable[..., Value]) -> Expression:
        """GLSL's a * b. HLSL's matrices are the same lists of vectors, so its order is the other."""
        return self.apply(of, "mul({1}, {0})" if self.hlsl else "({0} * {1})", meaning, a, b,
                          bounds=lambda limit, grain: (4 * limit * limit, grain * grain))

    def special(self, of: Type, depth: int) -> Expression:
        """What does not work on each component by itself."""
        width, way = self.random.randint(2, 4), self.random.randrange(4)
        products: Callable[[int, int], tuple[int, int]] = lambda limit, grain: (4 * limit * limit, grain * grain)
        if of == BOOL and way < 2:
            a, b = self.expression(BOOL, depth), self.expression(BOOL, depth)
            if way:
                return Expression(of, f"({a.text} && {b.text})", lambda memory: a.run(memory) and b.run(memory))
            return Expression(of, f"({a.text} || {b.text})", lambda memory: a.run(memory) or b.run(memory))
        if of == BOOL and way == 2 and not self.hlsl and (found := self.place(lambda other: bool(other.parts), depth)):
            symbol = self.random.choice(("==", "!="))
            return self.apply(of, f"({{0}} {symbol} {{1}})", lambda x, y: (x == y) == (symbol == "=="),
                              found.read(), self.small(found.type, depth))
        if of == BOOL:
            test = self.random.choice((any, all))
            return self.apply(of, test.__name__ + "({0})", test, self.expression(vector("bool", width), depth))
        if of == FLOAT and way == 0:
            return self.apply(of, "determinant({0})", lambda m: m[0][0] * m[1][1] - m[0][1] * m[1][0],
                              self.small(matrix(2, 2), depth), bounds=products)
        if of == FLOAT or (self.hlsl and not of.parts):
            a, b = (self.small(vector(of.kind, width), depth) for _ in range(2))
            return self.apply(of, "dot({0}, {1})", lambda x, y: convert(of.kind, dot(x, y)), a, b, bounds=products)
        if not of.parts:
            return self.operation(of, depth)
        if of.kind == "float" and way == 0:
            return self.product(of, self.small(matrix(width, of.width), depth), self.small(vector("float", width), depth),
                                lambda m, v: [dot(row, v) for row in transpose(m)])
        if of.kind == "float" and way == 1:
            return self.product(of, self.small(vector("float", width), depth), self.small(matrix(of.width, width), depth),
                                lambda v, m: [dot(column, v) for column in m])
        if of == vector("float", 3) and way == 2:
            return self.apply(of, "cross({0}, {1})", lambda x, y: [x[i - 2] * y[i - 1] - x[i - 1] * y[i - 2] for i in range(3)],
                              self.small(of, depth), self.small(of, depth), bounds=products)
        split = self.random.randrange(1, of.width)
        return self.construct(of, [self.small(vector(of.kind, part), depth) for part in (split, of.width - split)])

    def matrix_operation(self, of: Type, depth: int) -> Expression:
        count, width, inner = of.width, of.parts[0].width, self.random.randint(2, 4)
        squared: Callable[[int, int], tuple[int, int]] = lambda limit, grain: (limit * limit, grain * grain)
        way = self.random.randrange(8)
        if way == 0:
            return self.apply(of, "transpose({0})", transpose, self.small(matrix(width, count), depth))
        if way == 1:
            return self.product(of, self.small(matrix(inner, width), depth), self.small(matrix(count, inner), depth),
                                lambda a, b: [[dot(row, column) for row in transpose(a)] for column in b])
        if way == 2:
            return self.map(of, "({0} - {1})", lambda a, b: a - b, self.small(of, depth), self.small(of, depth),
                            bounds=lambda limit, grain: (2 * limit, grain))
        if way == 3:
            return self.map(of, "({0} * {1})", lambda a, b: a * b, self.small(of, depth), self.small(FLOAT, depth), bounds=squared)
        if way == 4:
            return self.map(of, "({0} * {1})" if self.hlsl else "matrixCompMult({0}, {1})", lambda a, b: a * b,
                            self.small(of, depth), self.small(of, depth), bounds=squared)
        if way == 5 and not self.hlsl:
            return self.apply(of, "outerProduct({0}, {1})", lambda a, b: [[x * y for x in a] for y in b],
                              self.small(of.parts[0], depth), self.small(vector("float", count), depth), bounds=squared)
        if way == 6:
            larger = matrix(self.random.randint(count, 4), self.random.randint(width, 4))
            return self.apply(of, "(({T}){0})" if self.hlsl else "{T}({0})", lambda m: [line[:width] for line in m[:count]],
                              self.small(larger, depth))
        return self.construct(of, [self.small(part, depth) for part in of.parts])
