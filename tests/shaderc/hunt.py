"""Hunts miscompiles: runs generated programs on each backend, and compares what they give with what the
generator worked out. A failure prints its seed and keeps its source."""

import argparse
import multiprocessing
import re
import struct
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Iterator

from generator.programs import Program, generate
from runner import Failure, Inputs, Runner, compile_program

TARGETS = {"vulkan": "spirv", "d3d12": "dxil", "console": "console"}

arguments: argparse.Namespace
runners: dict[str, Runner]


def start_worker(given: argparse.Namespace) -> None:
    global arguments, runners
    arguments, runners = given, {backend: Runner(given.run_shaders, backend) for backend in given.backends}


def differences(program: Program, answer: dict[str, bytes]) -> Iterator[str]:
    for name, expected in program.expected.items():
        for offset in range(0, len(expected), 4):
            form = "f" if offset in program.floats.get(name, ()) else "I"
            (got,), (wanted,) = (struct.unpack_from(form, data, offset) for data in (answer[name], expected))
            if got != wanted:
                yield f"wrong: byte {offset} of {name} is {got}, not {wanted}"


def check(program: Program, backends: list[str]) -> dict[str, str]:
    """What went wrong, by backend."""
    unused = [word for backend, target in TARGETS.items() if backend not in backends and set(backends) <= set(TARGETS)
              for word in ("--without", target)]
    try:
        package = compile_program(arguments.shaderc, program.sources, program.options + unused)
    except Failure as failure:
        if len(backends) > 1:
            return {name: fault for backend in backends for name, fault in check(program, [backend]).items()}
        lines = str(failure).splitlines()
        return {backends[0]: "refused: " + next((line for line in lines if "error" in line.lower()), lines[-1])}
    inputs = Inputs(program.buffers, program.push, program.constants, int("targets" in program.expected))
    faults = {}
    for backend in backends:
        try:
            faults[backend] = next(differences(program, runners[backend].run(package, inputs)), "")
        except Failure as failure:
            faults[backend] = f"died: {failure}"
    return {backend: fault for backend, fault in faults.items() if fault}


def kind_of(fault: str) -> str:
    return "wrong" if fault.startswith("wrong") else re.sub(r"\d+", "", fault)[:90]


def reduce(seed: int, backend: str, fault: str) -> Program:
    """Drops functions and statements, and makes constants of expressions, while the fault stays."""
    dropped: frozenset[int] = frozenset()
    program, tries = generate(seed), arguments.reduce

    def try_dropping(pieces: list[int]) -> bool:
        nonlocal dropped, program, tries
        try:
            smaller = generate(seed, dropped.union(pieces))
        except KeyError:
            return False
        if smaller.sources != program.sources:
            tries -= 1
            if tries < 0 or kind_of(check(smaller, [backend]).get(backend, "")) != kind_of(fault):
                return False
        dropped, program = dropped.union(pieces), smaller
        return True

    def visit(pieces: list[tuple[int, int]]) -> None:
        """Takes outermost pieces, the last first, since those may use the earlier ones."""
        if tries < 0 or not pieces or try_dropping([last for _, last in pieces]):
            return
        if len(pieces) > 1:
            visit(pieces[:len(pieces) // 2])
            visit(pieces[len(pieces) // 2:])
        else:
            visit(outermost(pieces[0][0], pieces[0][1] - 1))

    def outermost(first: int, last: int) -> list[tuple[int, int]]:
        found = []
        while last >= first:
            found += [] if last in dropped else [program.pieces[last]]
            last = program.pieces[last][0] - 1
        return found

    for _ in range(2):
        visit(outermost(0, len(program.pieces) - 1))
    return program


def try_seed(seed: int) -> tuple[int, dict[str, str], dict[str, str]]:
    program = generate(seed)
    faults = check(program, arguments.backends)
    if faults and arguments.reduce:
        program = reduce(seed, *next(iter(faults.items())))
    return seed, faults, program.sources


def parse_seeds(text: str) -> list[int]:
    ranges = [part.partition("-") for part in text.split(",")]
    return [seed for first, _, last in ranges for seed in range(int(first), int(last or first) + 1)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shaderc", help="lantern-shaderc")
    parser.add_argument("run_shaders", help="tests/shaderc/run-shaders in the build folder")
    parser.add_argument("backends", nargs="+")
    parser.add_argument("--seeds", type=parse_seeds, default="0-99", help="such as 7,100-199; odd ones are HLSL")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--reduce", type=int, default=0, metavar="TRIES", help="make each failing program smaller")
    parser.add_argument("--keep", type=Path, help="the folder for failing programs; default: a new temporary one")
    given = parser.parse_args()
    failed: Counter[str] = Counter()
    with multiprocessing.Pool(given.jobs, start_worker, (given,)) as pool:
        for seed, faults, sources in pool.imap_unordered(try_seed, given.seeds):
            failed.update(faults.keys())
            for backend, fault in faults.items():
                print(f"seed {seed} on {backend}: {fault}", flush=True)
            if faults:
                given.keep = given.keep or Path(tempfile.mkdtemp(prefix="lantern-hunt-"))
                given.keep.mkdir(parents=True, exist_ok=True)
                for name, text in sources.items():
                    (given.keep / f"{seed}{name[1:]}").write_text(text)
    print(f"{len(given.seeds)} programs; failures: " + ", ".join(f"{failed[name]} on {name}" for name in given.backends))
    if failed:
        print(f"Their sources are in {given.keep}")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
