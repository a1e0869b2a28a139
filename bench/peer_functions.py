#!/usr/bin/env python3
"""The cases of function_cases.tsv for NumPy, CuPy or PyTorch, as time_functions.m times them.

python3 peer_functions.py numpy|cupy|torch double|single|complex N [NAME...]
"""

import importlib
import math
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from peers import GOLDEN, LIBRARIES, ROOT2, NumPy

# A case that takes longer is timed once.
LONG_SECONDS = 1


def variables(lib: NumPy, kind: str, n: int) -> dict[str, Any]:
    xp = lib.xp
    k = lib.cast(lib.arange(n) + 1, xp.float64)
    x, y = k * GOLDEN % 1 + 1e-3, k * ROOT2 % 1 + 1e-3
    mask, shuffle = x > 0.5, xp.argsort(x)
    if kind == "complex":
        x, y = x + 1j * y, y + 1j * x
    if kind == "single":
        x, y = lib.cast(x, xp.float32), lib.cast(y, xp.float32)

    def part(a: Any, *dims: int) -> Any:
        return a[: math.prod(dims)].reshape(dims)

    copy_of_real = lib.copy(x.real)
    side, third = 2 * math.ceil(math.isqrt(n) / 2) - 1, n // 3
    edge = math.floor(n ** (1 / 3) + 1e-9)
    return {
        "xp": xp,
        "np": np,
        "x": x,
        "y": y,
        "n": n,
        "r": copy_of_real,
        "bins": lib.cast(1000 * copy_of_real, xp.int64),
        "special": lib.special,
        "signal": importlib.import_module(lib.special.__name__.replace("special", "signal")),
        "m": mask,
        "p": shuffle,
        "k": shuffle // 2,
        "q": xp.argsort(x[:side].real),
        "A": part(x, side, side),
        "B": part(y, side, side),
        "W": part(x, third, 3),
        "T": part(x, 3, third),
        "N": part(x, edge, edge, edge),
        "P": part(x, n // 256, 256),
        "K": part(y, 3, 3),
        "L": part(y, 9, 9),
        "copy": lib.copy,
        "swap": xp.swapaxes,
        "sort": lib.sort,
        "conv2": lib.conv2,
        "assigned": lambda a, value, index: lib.set(lib.copy(a), index, value),
    }


def median_time(lib: NumPy, f: Callable[[], Any]) -> float:
    """For an `f` that has run before."""

    def batch(repeats: int) -> float:
        start = time.perf_counter()
        for _ in range(repeats):
            lib.wait(f())
        return (time.perf_counter() - start) / repeats

    once = batch(1)
    if once > LONG_SECONDS:
        return once
    return statistics.median(batch(math.ceil(1e-3 / once)) for _ in range(5))


def checksum(lib: NumPy, result: Any) -> float:
    values = lib.cast(lib.to_device(result).reshape(-1), lib.xp.complex128)
    weights = lib.arange(len(values)) % 7 + 1
    return float((abs(values.real + 2 * values.imag) * weights).sum())


def main(library: str, kind: str, n: str, *names: str) -> None:
    lib = LIBRARIES[library]()
    scope = variables(lib, kind, int(n))
    for line in Path(__file__).with_name("function_cases.tsv").read_text().splitlines():
        name, *fields = line.split("\t")
        if name.startswith("#") or (names and name not in names):
            continue
        try:
            case = eval("lambda: " + fields[2], scope)
            total = checksum(lib, case())
            seconds = median_time(lib, case)
            print(name, library, kind, n, f"{seconds:.4g}", total, sep="\t", flush=True)
        except (AttributeError, RuntimeError, TypeError, ValueError) as error:
            print(f"{name}: {library} cannot: {error}", file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])
