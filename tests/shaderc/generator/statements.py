"""Statements and functions. What a program computes goes into a hash of four words."""

from dataclasses import dataclass
from typing import Callable

from .arithmetic import INTEGER_OPERATORS
from .expressions import GRAIN, Expression, Expressions, Function, Memory, Place, each, variable
from .shapes import BOOL, INT, UINT, Type, Value, convert, flatten, leaves, vector

DEPTH = 3  # of expressions
ATOMICS: dict[str, Callable[[int, int], int]] = {
    "Add": lambda a, b: a + b, "And": lambda a, b: a & b, "Or": lambda a, b: a | b, "Xor": lambda a, b: a ^ b,
    "Min": min, "Max": max, "Exchange": lambda _, b: b,
}
WITH_TWO_RESULTS: list[tuple[str, str, Callable[[int, int], tuple[int, int]]]] = [
    ("uaddCarry", "uint", lambda a, b: (a + b, a + b >> 32)), ("usubBorrow", "uint", lambda a, b: (a - b, a < b)),
    ("umulExtended", "uint", lambda a, b: (a * b >> 32, a * b)), ("imulExtended", "int", lambda a, b: (a * b >> 32, a * b)),
]


@dataclass
class Statement:
    text: str
    run: Callable[[Memory], str | None]  # gives break, continue or return if it ends in one


NOTHING = Statement("", lambda _: None)


def sequence(statements: list[Statement]) -> Statement:
    def run(memory: Memory) -> str | None:
        return next(filter(None, (statement.run(memory) for statement in statements)), None)

    return Statement("\n".join(statement.text for statement in statements if statement.text), run)


def braces(inner: Statement) -> str:
    return "{\n" + "".join(f"    {line}\n" for line in inner.text.splitlines()) + "}"


def assignment(target: Place, value: Expression, left: str = "") -> Statement:
    return Statement(f"{left or target.text} = {value.text};", lambda memory: target.write(memory, value.run(memory)))


class Statements(Expressions):
    result: Type | None = None  # of the function that is being written
    is_pure = in_loop = may_break = False

    def droppable(self, make: Callable[[], Statement]) -> Statement:
        first = self.piece_count
        made = make()
        return made if self.keeps(first) else NOTHING

    def fresh(self, of: Type, depth: int = DEPTH) -> Expression:
        """An expression that is evaluated by itself, and so may have a side effect."""
        self.may_tick = not self.is_pure
        made = self.initializer(of, self.random.randint(1, depth))
        self.may_tick = False
        return made

    def declare(self, value: Expression, access: str = "local") -> tuple[Place, Statement]:
        made = variable(self.new_name("v"), value.type, access)
        self.scope.append(made)
        return made, assignment(made, value, self.spell(value.type, made.text))

    def writable(self) -> list[Place]:
        return [root for root in self.scope if root.access == "local" or (root.access != "constant" and not self.is_pure)]

    def note(self, source: Expression, most: int = 12) -> Statement:
        """Adds some of its scalars to the hash. It is evaluated for each."""
        every = leaves(source.type, source.text)

        def note_one(index: int) -> Statement:
            (kind, text), word = every[index], self.random.randrange(4)

            def run(memory: Memory) -> None:
                number = flatten(source.run(memory))[index] * (GRAIN if kind == "float" else 1)
                memory["hash"][word] = convert("uint", memory["hash"][word] * 31 + int(number))

            text = f"int({text} * {GRAIN}.0f)" if kind == "float" else text
            return Statement(f"hash[{word}] = hash[{word}] * 31u + uint({text});", run)

        return sequence([self.droppable(lambda: note_one(index))
                         for index in self.random.sample(range(len(every)), min(most, len(every)))])

    def block(self, size: int, depth: int) -> Statement:
        outer = len(self.scope)
        statements = [self.droppable(lambda: self.statement(depth)) for _ in range(size)]
        if not self.is_pure:
            statements += [self.note(local.read(), 4) for local in self.scope[outer:]]
        del self.scope[outer:]
        return sequence(statements)

    def branch(self, depth: int) -> Statement:
        body = self.block(self.random.randint(0, 2), depth - 1)
        return sequence([body, self.droppable(self.jump)]) if self.chance(0.35) else body

    def statement(self, depth: int) -> Statement:
        self.cost += self.repeats
        makers: list[Callable[[], Statement]] = [self.declaration, self.declaration, self.assign, self.assign, self.update,
                                                 self.assign_swizzle, self.rotate]
        if not self.is_pure:
            makers += [self.call_with_effects, self.call_with_effects, self.atomic, self.carry, self.look]
        if depth > 0:
            makers += [lambda: self.condition(depth), lambda: self.loop(depth)] * 3 + [lambda: self.switch(depth)] * 2
        return self.random.choice(makers)()

    def declaration(self) -> Statement:
        return self.declare(self.fresh(self.any_type()))[1]

    def look(self) -> Statement:
        found = self.place(lambda _: True, 2)
        return self.note(found.read(), 6) if found else NOTHING

    def assign(self) -> Statement:
        self.may_tick = not self.is_pure
        target = self.place(lambda _: True, 2, self.writable())
        made = assignment(target, self.stored(target.type, self.random.randint(0, DEPTH))) if target else NOTHING
        self.may_tick = False
        return made

    def update(self) -> Statement:
        self.may_tick = not self.is_pure
        found = self.place(lambda of: of.kind in ("int", "uint"), 2, self.writable())
        if not found:
            self.may_tick = False
            return NOTHING
        target = found
        symbol, (letter, meaning) = self.random.choice(list(INTEGER_OPERATORS.items()))
        value = self.operand(letter, target.type, "int", 2)
        self.may_tick = False

        def run(memory: Memory) -> None:
            holder, key = target.find(memory)
            holder[key] = each(target.type.kind, meaning, holder[key], value.run(memory))

        return Statement(f"{target.text} {symbol}= {value.text};", run)

    def assign_swizzle(self) -> Statement:
        found = self.place(lambda of: of.form == "vector", 2, self.writable())
        if not found:
            return NOTHING
        target = found
        picks = self.random.sample(range(target.type.width), self.random.randint(1, target.type.width))
        value = self.fresh(vector(target.type.kind, len(picks)))

        def run(memory: Memory) -> None:
            holder, key = target.find(memory)
            for pick, number in zip(picks, flatten(value.run(memory))):
                holder[key][pick] = number

        return Statement(f"{target.text}.{''.join('xyzw'[pick] for pick in picks)} = {value.text};", run)

    def rotate(self) -> Statement:
        """Swaps two values, so that a loop needs the old one of each."""
        first = self.place(lambda _: True, 0, self.writable())
        second = first and self.place(lambda of: first is not None and of == first.type, 0, self.writable())
        if not first or not second:
            return NOTHING
        kept, declaration = self.declare(first.read())
        return sequence([declaration, assignment(first, second.read()), assignment(second, kept.read())])

    def carry(self) -> Statement:
        """GLSL's built-ins with two results."""
        if self.hlsl:
            return self.look()
        name, kind, meaning = self.random.choice(WITH_TWO_RESULTS)
        of = self.plain_type((kind,))
        a, b = self.expression(of, 1), self.expression(of, 1)
        (first, one), (second, two) = (self.declare(self.literal(of, self.zero(of))) for _ in range(2))

        def run(memory: Memory) -> None:
            for index, target in enumerate((first, second)):
                target.write(memory, each(kind, lambda x, y: meaning(x, y)[index], a.run(memory), b.run(memory)))

        text = (f"{name}({a.text}, {b.text}, {first.text}, {second.text});" if "mul" in name
                else f"{first.text} = {name}({a.text}, {b.text}, {second.text});")
        return sequence([one, two, Statement(text, run)])

    def atomic(self) -> Statement:
        """On memory that no other thread touches, so that its result is known."""
        roots = [root for root in self.scope if root.access == "memory"]
        found = self.place(lambda of: of in (INT, UINT), 1, roots)
        if not found:
            return self.assign()
        target = found
        value, compared = self.fresh(target.type, 2), self.expression(target.type, 0)
        name = self.random.choice([*ATOMICS, "CompareExchange" if self.hlsl else "CompSwap"])
        operands = ", ".join([target.text] + [compared.text] * (name not in ATOMICS) + [value.text])
        old = variable(self.new_name("v"), target.type, "local")
        self.scope.append(old)

        def run(memory: Memory) -> None:
            holder, key = target.find(memory)
            was, given = holder[key], value.run(memory)
            new = ATOMICS[name](was, given) if name in ATOMICS else given if was == compared.run(memory) else was
            holder[key], memory[old.text] = convert(old.type.kind, new), was

        declared = self.spell(old.type, old.text)
        return Statement(f"{declared}; Interlocked{name}({operands}, {old.text});" if self.hlsl
                         else f"{declared} = atomic{name}({operands});", run)

    def call_with_effects(self) -> Statement:
        fitting = [function for function in self.functions if self.can_pass(function)]
        if not fitting:
            return self.assign()
        function, before = self.random.choice(fitting), []
        self.cost += self.repeats * function.cost
        # The order in which results are copied out is undefined, so each goes to its own variable.
        free = [root for root in self.scope if root.access == "local"]
        arguments: list[Expression | Place] = []
        for direction, parameter in function.parameters:
            if direction == "in":
                arguments.append(self.stored(parameter.type, 2))
                continue
            target = self.place(lambda of: of == parameter.type, 1, free)
            if not target:
                target, declaration = self.declare(self.fresh(parameter.type, 1))
                before.append(declaration)
            free = [root for root in free if root.text != target.text.replace(".", "[").partition("[")[0]]
            arguments.append(target)

        def run(memory: Memory) -> Value:
            targets = {i: at.find(memory) for i, at in enumerate(arguments) if isinstance(at, Place)}
            result = function.call(memory, [(at.read() if isinstance(at, Place) else at).run(memory) for at in arguments])
            for i, (holder, key) in targets.items():
                holder[key] = function.parameters[i][1].read().run(memory)
            return result

        call = Expression(function.result, f"{function.name}({', '.join(at.text for at in arguments)})", run)
        if call.type.kind and self.chance(0.4):
            test, other = self.expression(BOOL, 2), self.stored(call.type, 1)
            call = Expression(call.type, f"{test.text} ? {call.text} : {other.text}",
                              lambda memory: run(memory) if test.run(memory) else other.run(memory))
        elif call.type.form == "scalar" and self.chance(0.5):
            test = self.expression(BOOL, 2)
            call = Expression(BOOL, f"{test.text} || bool({call.text})", lambda memory: test.run(memory) or bool(run(memory)))
        return sequence([*before, self.declare(call)[1]])

    def jump(self) -> Statement:
        word = self.random.choice(["return"] + ["break"] * 3 * self.may_break + ["continue"] * 4 * self.in_loop)
        if word == "return" and self.result:
            return self.give_result(self.result)
        # An early end to the main function would leave little to compare.
        return NOTHING if word == "return" and self.chance(0.7) else Statement(f"{word};", lambda _: word)

    def give_result(self, of: Type) -> Statement:
        made, declaration = self.declare(self.fresh(of))
        self.scope.pop()

        def run(memory: Memory) -> str:
            declaration.run(memory)
            memory["result"] = memory[made.text]
            return "return"

        if self.hlsl and not of.kind:
            return Statement(f"{declaration.text} return {made.text};", run)
        return Statement("return" + declaration.text.partition(" =")[2], run)

    def hint(self, *names: str) -> str:
        return f"[{self.random.choice(names)}] " if self.hlsl and self.chance(0.3) else ""

    def condition(self, depth: int) -> Statement:
        test, then = self.fresh(BOOL), self.branch(depth)
        otherwise = self.branch(depth) if self.chance(0.5) else NOTHING
        text = f"{self.hint('branch', 'flatten')}if ({test.text}) {braces(then)}"
        return Statement(text + (f" else {braces(otherwise)}" if otherwise.text else ""),
                         lambda memory: (then if test.run(memory) else otherwise).run(memory))

    def loop(self, depth: int) -> Statement:
        form = self.random.choice(("for", "for", "while", "do", "endless"))
        turns = self.random.randint(1, 4)
        bound = self.below(turns + 1, 1) if self.chance(0.6) else self.literal(INT, turns)
        name = self.new_name("i")
        self.scope.append(variable(name, bound.type, "constant"))
        outer = self.in_loop, self.may_break, self.repeats
        self.in_loop, self.may_break, self.repeats = True, True, self.repeats * (turns + 1)
        extra = self.fresh(BOOL, 2) if self.chance(0.25) else None
        step = self.droppable(self.random.choice((self.update, self.assign))) if form == "for" and self.chance(0.4) else NOTHING
        body = self.block(self.random.randint(1, 3), depth - 1)
        self.in_loop, self.may_break, self.repeats = outer
        self.scope.pop()
        start = f"{self.spell(bound.type, name)} = {self.literal(bound.type, 0).text}"
        test = f"{name}{'' if form == 'for' else '++'} < {bound.text}" + (f" && {extra.text}" if extra else "")

        def holds(memory: Memory) -> bool:
            count = memory[name]
            memory[name] += form != "for"
            return bool(count < bound.run(memory) and (not extra or extra.run(memory)))

        def run(memory: Memory) -> str | None:
            memory[name], is_first = 0, True
            while (form == "do" and is_first) or holds(memory):
                is_first, jump = False, body.run(memory)
                if jump in ("break", "return"):
                    return jump if jump == "return" else None
                if form == "for":
                    step.run(memory)
                    memory[name] += 1
            return None

        hint = self.hint("loop")
        if form == "for":
            return Statement(f"{hint}for ({start}; {test}; {step.text.replace(';', ', ')}{name}++) {braces(body)}", run)
        if form == "endless":
            guarded = sequence([Statement(f"if (!({test})) break;", NOTHING.run), body])
            return Statement(f"{hint}for ({start};;) {braces(guarded)}", run)
        text = f"while ({test}) {braces(body)}" if form == "while" else f"do {braces(body)} while ({test});"
        return Statement(f"{start};\n{hint}{text}", run)

    def switch(self, depth: int) -> Statement:
        selector = self.below(5, 2) if self.chance(0.8) else self.fresh(self.random.choice((INT, UINT)), 2)
        labels: list[int | None] = [*self.random.sample([0, 1, 2, 3, 4, convert(selector.type.kind, -1)], self.random.randint(1, 4))]
        if self.chance(0.7):
            labels.insert(self.random.randint(0, len(labels)), None)
        outer, self.may_break = self.may_break, True
        bodies = [sequence([self.branch(depth), Statement("break;", lambda _: "break") if self.chance(0.55) else NOTHING])
                  for _ in labels]
        self.may_break = outer

        def run(memory: Memory) -> str | None:
            value = selector.run(memory)
            start = labels.index(value) if value in labels else labels.index(None) if None in labels else len(labels)
            jump = sequence(bodies[start:]).run(memory)
            return None if jump == "break" else jump

        suffix = "u" * (selector.type == UINT)
        cases = "".join(f"{'default' if label is None else f'case {label}{suffix}'}: "
                        f"{braces(body) if body.text or body is bodies[-1] else ''}\n" for label, body in zip(labels, bodies))
        return Statement(f"switch ({selector.text}) {{\n{cases}}}", run)

    def function(self) -> str:
        first, outer = self.piece_count, len(self.scope)
        result = self.any_type()
        self.result = result = self.plain_type() if self.hlsl and result.form == "array" else result
        self.is_pure, self.cost = self.chance(0.4), 1
        directions = ("in",) if self.is_pure else ("in", "out", "inout", "inout")
        parameters = [(self.random.choice(directions), variable(self.new_name("p"), self.any_type(), "local"))
                      for _ in range(self.random.randint(0, 3))]
        self.scope += [at for direction, at in parameters if direction != "out"]
        statements = []
        for at in (at for direction, at in parameters if direction == "out"):
            value, declaration = self.declare(self.fresh(at.type, 1))
            statements += [declaration, assignment(at, value.read())]
            self.scope.append(at)
        body = sequence([*statements, self.block(self.random.randint(1, 3), 2), self.give_result(result)])
        del self.scope[outer:]

        def call(memory: Memory, arguments: list[Value]) -> Value:
            if not is_kept:
                raise KeyError(name)
            memory.update((at.text, value) for (_, at), value in zip(parameters, arguments))
            body.run(memory)
            return memory["result"]

        name, is_kept = self.new_name("f"), self.keeps(first)
        self.functions.append(Function(name, result, parameters, self.is_pure, self.cost, call))
        self.result, self.is_pure, self.cost = None, False, 0
        listed = ", ".join(f"{direction} {self.spell(at.type, at.text)}" for direction, at in parameters)
        return f"{self.spell(result)} {name}({listed}) {braces(body)}" if is_kept else ""
