"""Seeded inputs for the encoders. About half are valid, and the rest stray a little."""

import dataclasses
import random

from cuda.bindings import tma

from tma.options import HAS_BLACKWELL, NAN, options
from tma.producers import TYPES, Versioned, item_size

HUGE = [2**31 - 1, 2**31, 2**32, 2**32 + 1]


@dataclasses.dataclass
class Input:
    shape: list
    strides: list  # In elements.
    dtype: str
    offset: int  # In bytes.
    function: str
    arguments: list
    options: dict

    def tensor(self, base):
        return Versioned(self.shape, self.strides, self.dtype, base + self.offset)

    def encode(self, base):
        function = getattr(tma, self.function)
        return function(self.tensor(base), *self.arguments, **options(**self.options))


def random_input(rng: random.Random) -> Input:
    def usually(value, *others, odds=0.02):
        return rng.choice(others) if rng.random() < odds else value

    function = usually("tiled", "im2col", "im2col_wide" if HAS_BLACKWELL else "im2col", odds=0.4)
    rank = rng.randint(1 if function == "tiled" else 3, 5)
    dtype = rng.choice([name for name in TYPES if not name.startswith("float8")] + ["float8_10"])
    size = item_size(dtype)
    unit = 16 // size

    shape = [
        usually(rng.choice([1, 2, 7, 64, rng.randint(1, 99)]), 0, *HUGE, odds=0.015)
        for _ in range(rank)
    ]
    strides, span = [1], -(-min(shape[-1], 99) // unit) * unit + unit * rng.randint(0, 2)
    for extent in reversed(shape[:-1]):
        strays = [span + 1, -span, 2**40 // size, 2**40 // size - unit]
        strides.insert(0, usually(usually(span, 0, unit, odds=0.1), *strays, odds=0.04))
        span *= min(extent, 99)
    if rank > 2 and rng.random() < 0.2:
        shape[:2], strides[:2] = shape[1::-1], strides[1::-1]

    row = unit * rng.choice([1, 2, 2, 4, 8, rng.randint(1, 16)])
    row = usually(row, 0, row + 1, 256, 256 + unit, odds=0.06)
    if function == "tiled":
        outer = [rng.choice([1, 2, 4, rng.randint(1, 16), rng.randint(1, 256)]) for _ in shape[1:]]
        arguments = [[*(usually(extent, 0, 256, 257) for extent in outer), row]]
    else:
        limit = 2 ** (16 // (rank - 2) - 1) if function == "im2col" else 2**15
        edges = [-limit - 1, -limit, limit - 1, limit]
        lower = [usually(rng.randint(-3, 0), 1, *edges, odds=0.05) for _ in shape[2:]]
        upper = [usually(rng.randint(-1, 2), *edges, odds=0.05) for _ in shape[2:]]
        arguments = [lower, upper, row, usually(rng.randint(1, 256), 0, 1024, 1025, odds=0.15)]

    chosen = {
        "element_strides": [usually(usually(1, 2, 3, 8, odds=0.1), 0, 9, odds=0.01) for _ in shape],
        "interleave": usually("NONE", "16B", "32B", odds=0.1),
        "swizzle": usually("NONE", "32B", "64B", "128B", "128B", odds=0.3),
        "l2_promotion": usually("NONE", "L2_64B", "L2_128B", "L2_256B", odds=0.3),
        "oob_fill": usually("NONE", NAN, odds=0.08),
    }
    if function == "im2col_wide":
        arguments[:2] = lower[-1], upper[-1]
        chosen["swizzle"] = usually("128B", "64B", "32B", "NONE", odds=0.2)
        chosen["mode"] = rng.choice(["W", "W128"])
    if dtype == "float32" and rng.random() < 0.3:
        chosen["dtype"] = rng.choice(["TFLOAT32", "TFLOAT32_FTZ", "FLOAT32_FTZ"])
    offset = usually(32 * rng.randint(0, 8), 8, 16, odds=0.08)
    return Input(shape, strides, dtype, offset, function, arguments, chosen)
