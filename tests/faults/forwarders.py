"""Prints backend.h's functions with their argument lists, which its own macros do not give."""

import re
import sys
from pathlib import Path

header = re.sub(r"/\*.*?\*/|\\\n", " ", Path(sys.argv[1]).read_text(), flags=re.S)
print("#define FORWARDERS(X) \\")
for result, name, parameters in re.findall(r"\bX\(([^,()]+), (\w+), \(([^()]*)\)\)", header):
    parameters = " ".join(parameters.split())
    arguments = ", ".join(re.findall(r"(\w+)(?:\[\d+\])?(?:,|$)", parameters))
    keyword = "" if result == "void" else "return"
    print(f"    X({result}, {keyword}, {name}, ({parameters}), ({arguments})) \\")
print()
