"""Prints backend.h's functions with their argument lists, which its own macros do not give."""

import re
import sys
from pathlib import Path

# Each list, and what its functions' "RESULT NAME" matches.
LISTS = {
    "FORWARDERS": r"",
    "FALLIBLE_FORWARDERS": r"^rhi_result ",
    "DESTROYING_FORWARDERS": r"_destroy$",
    "WORKING_FORWARDERS": r" cmd_(draw|dispatch)",
}

header = re.sub(r"/\*.*?\*/|\\\n", " ", Path(sys.argv[1]).read_text(), flags=re.S)
functions = re.findall(r"\bX\(([^,()]+), (\w+), \(([^()]*)\)\)", header)
for macro, pattern in LISTS.items():
    print(f"#define {macro}(X) \\")
    for result, name, parameters in functions:
        parameters = " ".join(parameters.split())
        arguments = ", ".join(re.findall(r"(\w+)(?:\[\d+\])?(?:,|$)", parameters))
        keyword = "" if result == "void" else "return"
        if re.search(pattern, f"{result} {name}"):
            print(f"    X({result}, {keyword}, {name}, ({parameters}), ({arguments})) \\")
    print()
