"""Prints matmul sizes for --shapes: four of each awkward kind, drawn by the seed that is given.

With `long` after the seed, one of each shape's three lengths is very long.
"""

import random
import sys

# The ranges of M, N and K. Lengths are spread evenly on a logarithmic scale.
KINDS = {
    "small": [(2, 64), (2, 64), (2, 64)],
    "odd": [(33, 700), (33, 700), (33, 700)],
    "thin": [(1, 32), (256, 4096), (256, 4096)],
    "tall": [(1000, 20000), (1, 64), (8, 1024)],
    "shallow": [(200, 3000), (200, 3000), (1, 32)],
}
LONG_KINDS = {
    "wide": [(1, 64), (4096, 200000), (1, 64)],
    "deep": [(1, 64), (1, 64), (4096, 200000)],
    "very tall": [(4096, 200000), (1, 64), (1, 64)],
}


def main() -> None:
    draw = random.Random(int(sys.argv[1]))
    for kind, ranges in (LONG_KINDS if sys.argv[2:] == ["long"] else KINDS).items():
        print(f"# {kind}")
        for _ in range(4):
            lengths = [round(low * (high / low) ** draw.random()) for low, high in ranges]
            print("x".join(str(length | (kind == "odd")) for length in lengths))


if __name__ == "__main__":
    main()
