"""embed_file.py NAME INPUT OUTPUT: writes a C header with a file's bytes in an array."""

import sys
from pathlib import Path

name, source, header = sys.argv[1:]
numbers = ",\n".join(map(str, Path(source).read_bytes()))
Path(header).write_text(f"static const unsigned char {name}[] = {{\n{numbers}}};\n")
