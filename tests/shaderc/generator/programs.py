"""Whole programs: their blocks, constants and stages, and the results that they must give.

Four threads, or four columns of pixels, run the same code with their own `lane`."""

from dataclasses import dataclass, field, replace
from typing import Callable

from .expressions import GRAIN, Memory, Place, variable
from .shapes import (INT, KINDS, UINT, Extent, Member, Type, Value, array, convert, flatten, lay_out, leaves, pack,
                     record, start_of, vector)
from .statements import ATOMICS, Statement, Statements, assignment, braces, sequence

LANES = 4
PUSH_BYTES = 128
HASH = vector("uint", 4)
LANE = variable("lane", UINT, "constant")


@dataclass
class Program:
    sources: dict[str, str] = field(default_factory=dict)
    options: list[str] = field(default_factory=list)
    buffers: dict[str, bytes] = field(default_factory=dict)
    push: bytes = b""
    constants: dict[int, float] = field(default_factory=dict)
    # For the buffers that it writes, or for "targets": their bytes, and the offsets of the floats in them.
    expected: dict[str, bytes] = field(default_factory=dict)
    floats: dict[str, set[int]] = field(default_factory=dict)
    pieces: list[tuple[int, int]] = field(default_factory=list)  # the first and last number of each


class Programs(Statements):
    def __init__(self, seed: int, dropped: frozenset[int]) -> None:
        super().__init__(seed, seed % 2 == 1, dropped)
        self.program = Program(pieces=self.pieces)
        self.header = [] if self.hlsl else ["#version 450", "#extension GL_EXT_scalar_block_layout : require"]
        self.memory: Memory = {}  # what all lanes share
        self.written: dict[str, tuple[Type, Extent]] = {}
        self.binding_count = 0

    # ---- Types and blocks ----

    def member(self, of: Type, has_order: bool) -> Member:
        inner = of
        while inner.form == "array":
            inner = inner.parts[0]
        may_order = has_order and (inner.form == "matrix" or (inner.form == "struct" and not self.hlsl))
        return Member(self.new_name("m"), of, self.random.choice((None, False, True)) if may_order else None)

    def declare_member(self, member: Member) -> str:
        order = "" if member.transposed is None else "row_major" if member.transposed != self.hlsl else "column_major"
        text = self.spell(member.type, member.name)
        if self.hlsl:
            return f"{order} {text}".strip()
        layout = ", ".join(filter(None, (order, "" if member.offset is None else f"offset = {member.offset}")))
        return f"layout({layout}) {text}" if layout else text

    def declare_struct(self, members: list[Member]) -> Type:
        made = record(self.new_name("S"), members)
        self.header.append(f"struct {made.name} {{ {' '.join(self.declare_member(at) + ';' for at in members)} }};")
        return made

    def add_types(self) -> None:
        for _ in range(self.random.randint(2, 6)):
            if self.chance(0.5):
                element, length = self.any_type(), self.random.randint(1, 4)
                # The compiler refuses GLSL's constant arrays of one array of matrices.
                is_refused = not self.hlsl and element.form == "array" and any(
                    inner.form == "matrix" for inner in element.within())
                made = array(element, max(length, 2) if is_refused else length)
            else:
                made = self.declare_struct([self.member(self.any_type(), self.hlsl) for _ in range(self.random.randint(1, 4))])
            if made.scalar_count() <= 40:
                self.types.append(made)

    def block_type(self, rules: str, transposed: bool, has_offsets: bool, most: int = 4096) -> Type:
        members = [Member(self.new_name("m"), self.plain_type(), offset=0 if has_offsets else None)]
        for _ in range(self.random.randint(1, 5)):
            member = self.member(self.any_type(), True)
            if has_offsets:
                last = lay_out(members[-1].type, rules, transposed if members[-1].transposed is None else members[-1].transposed)
                own = lay_out(member.type, rules, transposed if member.transposed is None else member.transposed)
                end = (members[-1].offset or 0) + last.size + self.random.choice((0, 0, 4, 16, 20))
                member = replace(member, offset=start_of(own, end, rules))
            if lay_out(record("", members + [member]), rules, transposed).size <= most:
                members.append(member)
        return record("", members)

    def fill(self, name: str, of: Type, rules: str, transposed: bool) -> Extent:
        extent = lay_out(of, rules, transposed)
        self.memory[name] = self.value(of)
        self.program.buffers[name] = pack(of, self.memory[name], extent)
        return extent

    def binding(self, register: str) -> str:
        self.binding_count += 1
        return f"register({register}{self.binding_count})" if self.hlsl else f"set = 0, binding = {self.binding_count}"

    def add_glsl_block(self, role: str) -> None:
        name, transposed = self.new_name("b"), self.chance(0.25)
        rules = self.random.choice(("std140", "std430", "scalar") + ("std140" if role == "uniform" else "std430",) * 2)
        of = self.block_type(rules, transposed, self.chance(0.3), PUSH_BYTES if role == "push" else 4096)
        lines = [self.declare_member(member) for member in of.members]
        if role == "buffer":  # each lane has its own element of each member
            of = record("", [replace(member, type=array(member.type, LANES), offset=None) for member in of.members])
            lines = [self.declare_member(member) for member in of.members]
        is_unsized = "buffer" in role and of.parts[-1].form == "array" and self.chance(0.6)
        if is_unsized:
            lines[-1] = lines[-1].replace(f"[{of.parts[-1].width}]", "[]", 1)
        layout = f"{'push_constant' if role == 'push' else self.binding('')}, {rules}{', row_major' * transposed}"
        self.header.append(f"layout({layout}) {'uniform' if role == 'push' else role} {name}_block "
                           f"{{ {' '.join(line + ';' for line in lines)} }} {name};")
        extent = self.fill(name, of, rules, transposed)
        whole = variable(name, of, "memory" if role == "buffer" else "constant")
        for i, member in enumerate(of.members):
            at = whole.member(i)
            if role == "buffer":
                self.scope.append(self.own_element(at))
            elif is_unsized and member is of.members[-1]:
                self.scope.append(self.some_element(at))
            else:
                self.scope.append(at)
        if role == "push":
            self.program.push = self.program.buffers.pop(name)
        if role == "buffer":
            self.written[name] = of, extent

    def own_element(self, at: Place) -> Place:
        return at.part(at.type.parts[0], "[lane]", LANE.read().run)

    def some_element(self, at: Place) -> Place:
        return at.part(at.type.parts[0], f"[lane % {at.type.width}u]", lambda memory: memory["lane"] % at.type.width)

    def add_hlsl_block(self, role: str) -> None:
        """Matrices are column_major unless they say otherwise, which keeps their rows apart."""
        name = self.new_name("b")
        if "buffer" in role:
            is_struct = self.chance(0.8)
            element = self.declare_struct(list(self.block_type("scalar", True, False).members)) if is_struct else self.plain_type()
            is_written, of = role == "buffer", array(element, LANES)
            self.header.append(f"{'RW' * is_written}StructuredBuffer<{self.spell(element)}> {name} : "
                               f"{self.binding('u' if is_written else 't')};")
            extent = self.fill(name, of, "scalar", True)
            self.scope.append(self.own_element(variable(name, of, "memory" if is_written else "constant")))
            if is_written:
                self.written[name] = of, extent
            return
        if role == "push":  # Direct3D has none, so the offsets are given
            of = self.block_type("scalar", True, True, PUSH_BYTES)
            members = " ".join(f"[[vk::offset({at.offset})]] {self.declare_member(at)};" for at in of.members)
            self.header.append(f"struct Push {{ {members} }};\n[[vk::push_constant]] Push {name};")
            self.fill(name, of, "scalar", True)
            self.program.push = self.program.buffers.pop(name)
            self.scope += [variable(name, of, "constant").member(i) for i in range(of.width)]
            return
        has_offsets = self.chance(0.25)
        of = self.block_type("cbuffer", True, has_offsets)
        self.fill(name, of, "cbuffer", True)
        roots = [variable(name, of, "constant").member(i) for i in range(of.width)]
        if not has_offsets and self.chance(0.4):
            self.header.append(f"ConstantBuffer<{self.declare_struct(list(of.members)).name}> {name} : {self.binding('b')};")
            self.scope += roots
            return
        lines = [self.declare_member(at) + ("" if at.offset is None else f" : packoffset(c{at.offset // 16}.{'xyzw'[at.offset // 4 % 4]})")
                 for at in of.members]
        self.header.append(f"cbuffer {name} : {self.binding('b')} {{ {' '.join(line + ';' for line in lines)} }};")
        self.scope += [replace(root, text=at.name) for root, at in zip(roots, of.members)]

    def add_constants(self) -> None:
        for number in self.random.sample(range(20), self.random.randint(0, 3)):
            made = variable(self.new_name("c"), vector(self.random.choice(KINDS)), "constant")
            default, chosen = self.value(made.type), self.value(made.type)
            text = f"const {self.spell(made.type, made.text)} = {str(default).lower()}{'u' * (made.type == UINT)};"
            self.header.append(f"[[vk::constant_id({number})]] {text}" if self.hlsl else f"layout(constant_id = {number}) {text}")
            way = self.random.choice(("default", "pipeline", "pipeline", "option"))
            self.memory[made.text] = default if way == "default" else chosen
            if way == "pipeline":
                self.program.constants[number] = chosen
            if way == "option":
                self.program.options += ["--constant", f"{number}={chosen + 0}"]
            self.scope.append(made)

    # ---- Stages ----

    def stage(self, size: int) -> tuple[str, Statement]:
        """The globals and the functions up to `work`, and a statement that calls it and notes what it left."""
        static = "static " * self.hlsl
        self.functions, self.helpers = [], {}
        lines, start = [f"{static}uint lane, ticks = 0u;", f"{static}{self.spell(HASH, 'hash')} = {self.literal(HASH, [1, 2, 3, 4]).text};"], []
        for _ in range(self.random.randint(1, 4)):
            of, is_constant = self.any_type(), self.chance(0.3)
            declaration = self.declare(self.literal(of, self.value(of)), "constant" if is_constant else "global")[1]
            start.append(self.droppable(lambda: declaration))
            lines += [static + "const " * is_constant + declaration.text] if start[-1].text else []
        self.scope.append(LANE)
        lines += [self.function() for _ in range(self.random.randint(0, 3))]
        body = self.block(size, 3)
        after = sequence([self.note(root.read(), 5) for root in [*self.scope, variable("ticks", UINT, "global")]])

        def run(memory: Memory) -> None:
            memory.update(ticks=0, hash=[1, 2, 3, 4])
            sequence(start).run(memory)
            body.run(memory)
            after.run(memory)

        return "\n".join([*filter(None, lines), f"void work() {braces(body)}"]), Statement(f"work();\n{after.text}", run)

    def source(self, *parts: str) -> str:
        return "\n".join([*self.header, *self.helpers.values(), *parts]) + "\n"

    def compute(self) -> None:
        shared = "groupshared" if self.hlsl else "shared"
        barrier = "GroupMemoryBarrierWithGroupSync();" if self.hlsl else "barrier();"
        prepare, exchange = [], []
        for _ in range(self.random.randint(0, 2)):
            whole = variable(self.new_name("s"), array(self.any_type(), LANES), "memory")
            self.header.append(f"{shared} {self.spell(whole.type, whole.text)};")
            self.memory[whole.text] = self.zero(whole.type)
            value, declaration = self.declare(self.initializer(whole.type.parts[0], 1))
            self.scope.pop()
            prepare += [declaration, assignment(self.own_element(whole), value.read())]
            neighbour = whole.part(whole.type.parts[0], "[lane ^ 1u]", lambda memory: memory["lane"] ^ 1)
            exchange.append(self.note(neighbour.read(), 6))
            self.scope.append(self.own_element(whole))
        helpers = self.helpers
        text, work = self.stage(self.random.randint(3, 7))
        self.helpers |= helpers

        # All lanes change one word, with an operation whose order does not matter.
        name, total = self.random.choice(list(ATOMICS)[:-1]), self.random.choice((INT, UINT))
        results = record("", [Member("hashes", array(HASH, LANES)), Member("total", total)])
        self.written["results"] = results, self.fill("results", results, "std430", False)
        members = f"{self.spell(results.parts[0], 'hashes')}; {total.kind} total;"
        self.header.append(f"struct Results {{ {members} }};\nRWStructuredBuffer<Results> results : {self.binding('u')};" if self.hlsl
                           else f"layout({self.binding('')}) buffer Results {{ {members} }} results;")
        block = "results[0]" if self.hlsl else "results"

        def finish(memory: Memory) -> None:
            hashes, old = memory["results"]
            hashes[memory["lane"]] = memory["hash"]
            memory["results"][1] = convert(total.kind, ATOMICS[name](old, convert(total.kind, memory["hash"][0])))

        ending = sequence([*exchange, Statement(
            f"{block}.hashes[lane] = hash;\n{'Interlocked' if self.hlsl else 'atomic'}{name}({block}.total, {total.kind}(hash.x));", finish)])
        lanes = [self.memory | {"lane": lane} for lane in range(LANES)]
        for phase in sequence([*prepare, work]), ending:
            for memory in lanes:
                phase.run(memory)
        start = Statement(f"lane = {'index' if self.hlsl else 'gl_LocalInvocationIndex'};", lambda _: None)
        main = braces(sequence([start, *prepare, work, Statement(barrier, lambda _: None), ending]))
        entry = (f"[numthreads({LANES}, 1, 1)] void main(uint index : SV_GroupIndex)" if self.hlsl
                 else f"layout(local_size_x = {LANES}) in;\nvoid main()")
        self.program.sources["a.comp" + ".hlsl" * self.hlsl] = self.source(text, f"{entry} {main}")
        for key, (of, extent) in self.written.items():
            self.program.expected[key] = pack(of, self.memory[key], extent)
            self.program.floats[key] = {offset for offset, (kind, _) in zip(extent.offsets, leaves(of, "")) if kind == "float"}

    def varyings(self) -> list[tuple[Member, str, int]]:
        """Each with its interpolation and first location."""
        def locations(of: Type) -> int:
            return 1 if of.is_plain else sum(map(locations, of.parts))

        listed, end = [(Member("passed", HASH), "flat", 0)], 1
        for _ in range(self.random.randint(1, 6)):
            of = self.any_type()
            kinds = {inner.kind for inner in of.within()} - {""}
            is_nested = any(inner.form in ("array", "struct") for part in of.parts for inner in part.within())
            if "bool" in kinds or end + locations(of) > 24 or (is_nested and any(inner.members for inner in of.within())):
                continue  # GLSL forbids these
            mode = self.random.choice(("flat", "", "noperspective", "centroid")) if kinds == {"float"} else "flat"
            listed.append((Member(self.new_name("w"), of), mode, end))
            end += locations(of) + self.random.randrange(2)
        return listed

    def interface(self, varyings: list[tuple[Member, str, int]], direction: str, is_block: bool) -> str:
        if self.hlsl:
            lines = [f"{mode.replace('flat', 'nointerpolation')} {self.spell(at.type, at.name)} : {at.name.upper()}_X;"
                     for at, mode, _ in varyings]
            return f"struct Varyings {{ float4 position : SV_Position; {' '.join(lines)} }};"
        lines = [f"layout(location = {location}) {mode} {direction * (not is_block)} {self.spell(at.type, at.name)};"
                 for at, mode, location in varyings]
        return f"{direction} Varyings {{ {' '.join(lines)} }} io;" if is_block else "\n".join(lines)

    def draw(self) -> None:
        varyings, is_block, shared_scope = self.varyings(), self.chance(0.4), list(self.scope)
        prefix, suffix = "io." * (self.hlsl or is_block), ".hlsl" * self.hlsl
        places = {at.name: replace(variable(at.name, at.type, "constant"), text=prefix + at.name) for at, _, _ in varyings}

        text, work = self.stage(self.random.randint(1, 4))
        statements = [work, assignment(places["passed"], variable("hash", HASH, "global").read())]
        for at, _, _ in varyings[1:]:
            value, declaration = self.declare(self.initializer(at.type, 1))
            statements += [declaration, assignment(places[at.name], value.read())]
        vertex, body = self.memory | {"lane": 0}, sequence(statements)
        body.run(vertex)
        if self.hlsl:
            form = "Varyings main(float2 corner : POSITION, uint instance : SV_InstanceID) {{\nVaryings io;\nlane = instance;\nio.position = float4(corner, 0, 1);\n{}\nreturn io;\n}}"
        else:
            form = "layout(location = 0) in vec2 corner;\nvoid main() {{\nlane = uint(gl_InstanceIndex);\ngl_Position = vec4(corner, 0, 1);\n{}\n}}"
        self.program.sources["a.vert" + suffix] = self.source(self.interface(varyings, "out", is_block), text, form.format(body.text))

        # The fragment stage may declare fewer. It rounds off what interpolation has blurred.
        self.scope, varyings = shared_scope, varyings[:self.random.randint(max(1, len(varyings) - 1), len(varyings))]
        self.scope += [places[at.name] for at, mode, _ in varyings if mode == "flat" and not self.hlsl]
        text, work = self.stage(self.random.randint(1, 5))
        statements = [work]
        for at, mode, _ in varyings:
            source = places[at.name].read()
            for i, (kind, leaf) in enumerate(leaves(at.type, source.text)):
                statements.append(self.note(self.apply(vector(kind), leaf if mode == "flat" else f"(round({leaf} * {GRAIN}.0f) / {GRAIN}.0f)",
                                                       picker(i), source)))
        body = sequence(statements)
        lanes = [self.memory | {name: vertex[name] for name in places} | {"lane": lane} for lane in range(LANES)]
        for memory in lanes:
            body.run(memory)
        if self.hlsl:
            form = "uint4 main(Varyings io) : SV_Target {{\nlane = uint(io.position.x);\n{}\nreturn hash;\n}}"
        else:
            form = "layout(location = 0) out uvec4 color;\nvoid main() {{\nlane = uint(gl_FragCoord.x);\n{}\ncolor = hash;\n}}"
        self.program.sources["a.frag" + suffix] = self.source(self.interface(varyings, "in", is_block), text, form.format(body.text))
        self.program.expected["targets"] = b"".join(pack(HASH, memory["hash"], lay_out(HASH, "std430", False)) for memory in lanes) * LANES


def picker(index: int) -> Callable[[Value], Value]:
    return lambda value: flatten(value)[index]


def generate(seed: int, dropped: frozenset[int] = frozenset()) -> Program:
    """Odd seeds are HLSL, and a quarter of all draw. Raises KeyError if what is dropped is still needed."""
    maker, draws = Programs(seed, dropped), seed % 8 >= 6
    maker.add_types()
    maker.add_constants()
    roles = ["uniform", "uniform", "readonly buffer", "push"] + ["buffer"] * 2 * (not draws)
    for role in maker.random.sample(roles, maker.random.randint(2, 4)):
        (maker.add_hlsl_block if maker.hlsl else maker.add_glsl_block)(role)
    if draws:
        maker.draw()
    else:
        maker.compute()
    return maker.program
