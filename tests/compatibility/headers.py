"""What a set of public headers declares, and how a later set would break its users."""

import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

PRIVATE = re.compile(r"rhi_inline_\w+")
# These rise. Every other constant keeps its value.
RISING = re.compile(r"(RHI|LN|RHI_BACKEND)_VERSION|LN_MAX_\w+|LN_TEXTURE_SLOT_COUNT"
                    r"|RHI_(FORMAT|MEMORY|HEAP_CLASS|STAGE)_COUNT")
GROWING_LISTS = re.compile(r"RHI_\w*MESSAGES")

Members = list[tuple[str, str]]


@dataclass
class Surface:
    functions: dict[str, str] = field(default_factory=dict)
    structs: dict[str, Members] = field(default_factory=dict)
    constants: dict[str, int] = field(default_factory=dict)
    types: dict[str, str] = field(default_factory=dict)
    macros: dict[str, str] = field(default_factory=dict)
    files: set[str] = field(default_factory=set)


def preprocess(compiler: list[str], folders: list[Path]) -> tuple[str, set[str]]:
    """The headers' own text, with their #define lines, and their names."""
    headers = {path.relative_to(folder).as_posix(): path for folder in folders
               for path in sorted(folder.rglob("*.h"))}
    command = [*compiler, "-E", "-dD", "-DRHI_BACKEND_MODULE", "-x", "c", "-"]
    output = subprocess.run(command + [f"-I{folder}" for folder in folders], check=True, text=True,
                            input="".join(f"#include <{name}>\n" for name in headers),
                            stdout=subprocess.PIPE).stdout
    pieces = re.split(r'^# \d+ "(.*)".*$', output, flags=re.MULTILINE)
    own = [text for name, text in zip(pieces[1::2], pieces[2::2]) if Path(name) in headers.values()]
    return "".join(own), set(headers)


def split(text: str, separator: str) -> list[str]:
    """At each separator outside brackets, and after a function's body."""
    parts, depth, start = [], 0, 0
    for mark in re.finditer(r"[(){};,]", text):
        depth += (mark[0] in "({") - (mark[0] in ")}")
        part = text[start:mark.start()].strip()
        if depth == 0 and (mark[0] == separator or mark[0] == "}" and part.startswith("static")):
            parts.append(part)
            start = mark.end()
    return [part for part in [*parts, text[start:].strip()] if part]


def signature(text: str) -> str:
    """Without the names of parameters, which are free to change."""
    text = re.sub(r"\b(?!const\b)(\w+[ *]+(?:const[ *]+)?)\w+(?=(\[\d+\])?[,)])", r"\1", text)
    return re.sub(r" ?([^\w ]) ?", r"\1", text)


def add_struct(surface: Surface, name: str, body: str) -> None:
    members = surface.structs[name] = []
    for declaration in split(body, ";"):
        if nested := re.fullmatch(r"(struct|union) \{(.*)\} (\w+)(.*)", declaration):
            add_struct(surface, f"{name}.{nested[3]}", nested[2])
            members.append((nested[3], nested[1] + nested[4]))
        elif pointer := re.search(r"\(\*(\w+)\)", declaration):
            members.append((pointer[1], signature(declaration.replace(pointer[0], "(*)", 1))))
        else:
            kind, rest = re.findall(r"((?:const |struct )*\w+)(.*)", declaration)[0]
            for before, member, after in re.findall(r"((?:[ *]|const\b)*)(\w+)([^,]*)", rest):
                members.append((member, (kind + before.replace(" ", "") + after).strip()))


def add_constants(surface: Surface, body: str) -> None:
    value = -1
    for enumerator in split(body, ","):
        name, _, given = enumerator.partition(" = ")
        number, _, shift = given.strip("()").partition("<<")
        value = int(number, 0) << int(shift or 0) if given else value + 1
        surface.constants[name] = value


def read(compiler: list[str], folders: list[Path]) -> Surface:
    text, files = preprocess(compiler, folders)
    surface = Surface(files=files)
    for verb, name, body in re.findall(r"^#(define|undef) (\w+)(.*)", text, re.MULTILINE):
        if verb == "undef":
            surface.macros.pop(name, None)
        elif body.strip().isdigit():
            surface.constants[name] = int(body)
        elif body.strip() and not PRIVATE.search(body):
            surface.macros[name] = signature(body.strip())
    code = re.sub(r"^#.*|__attribute__\(\(.*?\)\)\)?", "", text, flags=re.MULTILINE)
    for declaration in split(" ".join(code.split()), ";"):
        if found := re.fullmatch(r"(?:typedef )?enum (\w*) ?\{(.*)\}.*", declaration):
            add_constants(surface, found[2])
            surface.types[found[1]] = "enum"
        elif found := re.fullmatch(r"(?:typedef )?struct (\w+) \{(.*)\}.*", declaration):
            add_struct(surface, found[1], found[2])
        elif found := re.fullmatch(r"typedef (.*) (\w+)", declaration):
            surface.types[found[2]] = found[1]
        elif found := re.match(r"(?:static inline )?([^(]*?)(\w+)(\([^{]*)", declaration):
            if not PRIVATE.fullmatch(found[2]):
                surface.functions[found[2]] = signature(found[1] + found[3])
        elif not re.fullmatch(r"struct \w+", declaration):
            raise ValueError(f"cannot read the declaration `{declaration}`")
    return surface


def backend_structs(surface: Surface) -> set[str]:
    """The structs that cross into a module."""
    crossing = {"rhi_backend"}
    waiting = list(crossing)
    while waiting:
        for _, kind in surface.structs[waiting.pop()]:
            named = set(re.findall(r"\w+", kind)) & surface.structs.keys()
            waiting += named - crossing
            crossing |= named
    return crossing


def struct_breaks(old: Surface, new: Surface) -> list[str]:
    crossing = backend_structs(old)
    same_version = old.constants["RHI_BACKEND_VERSION"] == new.constants.get("RHI_BACKEND_VERSION")
    found = []
    for name, members in old.structs.items():
        now = new.structs.get(name, [])
        moved = [member for i, member in enumerate(members) if now[i:i + 1] != [member]]
        if moved:
            found.append(f"{name}.{moved[0][0]} is gone, has moved or has another type")
        elif now != members and name in crossing and same_version:
            found.append(f"{name} has grown, so RHI_BACKEND_VERSION must rise")
    return found


def breaks(old: Surface, new: Surface) -> list[str]:
    found = [f"<{name}> is gone" for name in sorted(old.files - new.files)]
    for name, value in old.constants.items():
        now = new.constants.get(name)
        if now is None or now < value or now > value and not RISING.fullmatch(name):
            found.append(f"{name} was {value}, and is {'gone' if now is None else now}")
    for before, after in (old.functions, new.functions), (old.types, new.types), (old.macros, new.macros):
        found += [f"{name} {'has changed' if name in after else 'is gone'}"
                  for name, text in before.items()
                  if name not in after or after[name] != text and not GROWING_LISTS.fullmatch(name)]
    return found + struct_breaks(old, new)


def shader_names(folder: Path) -> set[str]:
    """The global names without our prefix that including lantern_material.glsl takes."""
    files, text = ["lantern_material.glsl"], ""
    for name in files:
        source = re.sub(r"//[^\n]*|/\*.*?\*/", "", (folder / name).read_text(), flags=re.DOTALL)
        files += [file for file in re.findall(r'#include "(.*)"', source) if file not in files]
        text += source
    blocks = "\n".join(re.findall(r"^layout.*\{\n([^}]*)\};", text, re.MULTILINE))
    names = re.findall(r"(\w+)(?=(?:\[\w*\])?[;,])", blocks)
    text = re.sub(r"^(?:layout|[A-Z_]+)\(.*?\) ", "", text, flags=re.MULTILINE)
    for pattern in r"^#define (\w+)", r"^(?:\w+ )+(\w+)", r"^\} (\w+);", r"^\w+ \w+, (\w+);":
        names += re.findall(pattern, text, re.MULTILINE)
    return {name for name in names if not name.lower().startswith("ln_")}
