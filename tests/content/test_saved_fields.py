"""Every member of every scene desc has a tag in saved scenes, even one that fits in padding."""

import re
import unittest
from pathlib import Path

RENDERER = Path(__file__).resolve().parents[2] / "renderer"
HEADERS = [RENDERER / f"include/lantern/{name}.h"
           for name in ("base", "animation", "assets", "effects", "lighting", "load", "scene")]
HEADERS.append(RENDERER / "formats/saved/saved.h")
SCHEMAS = (RENDERER / "formats/saved/schemas.c").read_text()
PROPERTIES = re.findall(r"^PROPERTY\((\d+), (\w+), (\w+)",
                        (RENDERER / "scene/material_properties.inc").read_text(), re.MULTILINE)
DECLARATIONS = "".join(path.read_text() for path in HEADERS)

# Saved as plain runs of floats, so they can never grow.
VALUES = {"float", "ln_vec2", "ln_vec3", "ln_vec4", "ln_quat", "ln_color", "ln_range", "ln_bounds"}


def structs(text):
    """Each struct's members, with their types."""
    text = re.sub(r"/\*.*?\*/|//[^\n]*", "", text, flags=re.DOTALL)
    found = {}
    for name, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", text, re.DOTALL):
        found[name] = {}
        for declaration in re.sub(r"\bconst\b|\*|\[.*?\]", " ", body).split(";"):
            words = re.findall(r"\w+", declaration)
            found[name].update({member: words[0] for member in words[1:]})
    return found


def faults(declarations, schemas):
    declared = structs(declarations)
    saved = {owner: re.findall(r"([A-Z_]+)\((\d+), (\w+)", body) for owner, body in
             re.findall(r"#define OWNER (\w+)(.*?)#undef OWNER", schemas, re.DOTALL)}
    rows = [("FLOATS" if kind in ("NUMBER", "RGB", "RGBA") else kind, tag, member)
            for tag, member, kind in PROPERTIES]
    saved["ln_material_desc"] = sorted(saved["ln_material_desc"] + rows, key=lambda row: int(row[1]))
    found = [f"{name} has no schema" for name in declared
             if name.endswith("_desc") and name != "ln_load_desc" and name not in saved]
    for owner, fields in saved.items():
        members = declared[owner]
        # The scene stores the zeros that `filled` stands for as LN_ZERO.
        needed = [member for member, kind in members.items() if kind != "ln_filled"]
        table = ("scene/material_properties.inc" if owner == "ln_material_desc"
                 else "formats/saved/schemas.c")
        found += [f"{owner}.{member} needs a tag in renderer/{table}"
                  for member in needed if member not in [field[2] for field in fields]]
        found += [f"{owner}.{member} isn't floats" for macro, _, member in fields
                  if macro == "FLOATS" and members[member] not in VALUES]
        tags = [int(field[1]) for field in fields]
        if tags != sorted(set(tags)) or not 0 < tags[0] <= tags[-1] < 256:
            found.append(f"{owner}'s tags must ascend from 1 to at most 255")
    return found


class SavedFields(unittest.TestCase):
    def test_every_member_is_saved(self):
        self.assertEqual(faults(DECLARATIONS, SCHEMAS), [])

    def test_growth_is_noticed(self):
        grown = DECLARATIONS.replace("bool no_mips;", "bool no_mips, compares;")
        self.assertIn("ln_sampler.compares", faults(grown, SCHEMAS)[0])
        grown = DECLARATIONS.replace("float mirror;", "float mirror, unlisted;")
        self.assertIn("unlisted needs a tag in renderer/scene/material_", faults(grown, SCHEMAS)[0])
        grown = DECLARATIONS + "typedef struct ln_probe_desc { float x; }"
        self.assertIn("ln_probe_desc has no schema", faults(grown, SCHEMAS))


if __name__ == "__main__":
    unittest.main()
