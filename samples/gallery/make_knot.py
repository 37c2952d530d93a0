"""Writes a trefoil knot as an OBJ file, coarse enough to tell the kinds of shading apart."""

import cmath
import math
import sys
from pathlib import Path

STEPS, SIDES, THICKNESS = 54, 8, 0.24

Vector = tuple[float, float, float]


def centre(angle: float) -> Vector:
    around = cmath.rect(0.68 + 0.32 * math.cos(3 * angle), 2 * angle)
    return (around.imag, around.real, 0.38 * math.sin(3 * angle))


def unit_cross(a: Vector, b: Vector) -> Vector:
    x, y, z = a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
    length = math.hypot(x, y, z)
    return (x / length, y / length, z / length)


def ring(angle: float) -> list[str]:
    middle, ahead = centre(angle), centre(angle + 1e-4)
    tangent = (ahead[0] - middle[0], ahead[1] - middle[1], ahead[2] - middle[2])
    across = unit_cross(tangent, (0, 0, 1))
    up = unit_cross(tangent, across)
    lines = []
    for side in range(SIDES):
        turn = math.tau * side / SIDES
        normal = [a * math.cos(turn) + u * math.sin(turn) for a, u in zip(across, up)]
        lines.append("v " + " ".join(f"{m + THICKNESS * n:.4f}" for m, n in zip(middle, normal)))
        lines.append("vn " + " ".join(f"{n:.4f}" for n in normal))
    return lines


def face(step: int, side: int) -> str:
    corners = [(step, side), (step, side + 1), (step + 1, side + 1), (step + 1, side)]
    numbers = [along % STEPS * SIDES + around % SIDES + 1 for along, around in corners]
    return "f " + " ".join(f"{number}//{number}" for number in numbers)


def main() -> None:
    lines = ["o knot"]
    for step in range(STEPS):
        lines += ring(math.tau * step / STEPS)
    lines += [face(step, side) for step in range(STEPS) for side in range(SIDES)]
    Path(sys.argv[1]).write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
