"""usage: embed_text.py NAME OUTPUT INPUT...

Writes a C header whose array NAME holds the inputs, one after another."""

import sys
from pathlib import Path

name, output, *inputs = sys.argv[1:]
data = b"".join(Path(path).read_bytes() for path in inputs)
rows = (",".join(map(str, data[at : at + 32])) for at in range(0, len(data), 32))
Path(output).write_text(f"static const char {name}[] = {{\n" + ",\n".join(rows) + "};\n")
