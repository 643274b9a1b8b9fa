"""Races the elementwise `fast` kernels against NumPy, on one thread.

Usage: python race_numpy.py [TBENCH [PROBLEM...]], with the Python whose NumPy is to run.

NumPy gets its best case: every result goes into an array that exists already. The two take turns
on one core, and a speed-up is the median of the turns' ratios.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import DTypeLike, NDArray

TURNS = 3
SECONDS_A_TURN = 0.2
SQUARE = (4096, 4096)

Call = Callable[[], object]
Shape = tuple[int, ...]


def draw(shape: Shape, dtype: DTypeLike = np.float32) -> NDArray[np.generic]:
    return np.random.default_rng(sum(shape)).uniform(-1, 1, shape).astype(dtype)


def add(x_shape: Shape, y_shape: Shape, dtype: DTypeLike = np.float32) -> Call:
    x, y = draw(x_shape, dtype), np.flip(draw(y_shape, dtype)).copy()
    out = np.empty_like(x)
    return lambda: np.add(x, y, out=out)


def less(transposed: bool) -> Call:
    x, y, out = draw(SQUARE), np.flip(draw(SQUARE)).copy(), np.empty(SQUARE, bool)
    return lambda: np.less(x, y.T if transposed else y, out=out)


def scaled_sum(count: int, length: int) -> Call:
    inputs = [draw((length,)) for _ in range(count)]
    out, term = np.empty_like(inputs[0]), np.empty_like(inputs[0])

    def call() -> None:
        np.multiply(inputs[0], np.float32(0.5), out=out)
        for i in range(1, count):
            np.multiply(inputs[i], np.float32(i + 0.5), out=term)
            np.add(out, term, out=out)

    return call


RACES: dict[str, Callable[[], Call]] = {
    "add 4096x4096": lambda: add(SQUARE, SQUARE),
    "add 4096x4096 dtype=f16": lambda: add(SQUARE, SQUARE, np.float16),
    "add 1048576x3:3": lambda: add((1048576, 3), (3,)),
    "pairwise 4096x4096 pred=lt": lambda: less(transposed=False),
    "pairwise 4096x4096 pred=lt layout=c:f": lambda: less(transposed=True),
    "sum 4194304 count=16": lambda: scaled_sum(16, 4194304),
}


def time_numpy(call: Call) -> float:
    call()
    samples: list[float] = []
    while len(samples) < 3 or sum(samples) < SECONDS_A_TURN:
        start = time.perf_counter()
        call()
        samples.append(time.perf_counter() - start)
    return statistics.median(samples)


def time_tbench(tbench: str, problem: str) -> float:
    command = [tbench, problem.split()[0], "--problem", problem, "--variant", "fast", "--json"]
    command += ["--threads", "1", "--time", str(SECONDS_A_TURN)]
    report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return float(report["results"][0]["seconds"])


def main(tbench: str = "build/tbench", *chosen: str) -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    print(f"| Problem | NumPy {np.__version__}, ms | `fast`, ms | Speed-up | Least and most |")
    print("| --- | ---: | ---: | ---: | ---: |")
    for problem in chosen or RACES:
        call = RACES[problem]()
        turns = [(time_numpy(call), time_tbench(tbench, problem)) for _ in range(TURNS)]
        theirs, ours = (1e3 * statistics.median(side) for side in zip(*turns))
        ratios = [numpy_seconds / seconds for numpy_seconds, seconds in turns]
        print(
            f"| `{problem}` | {theirs:.1f} | {ours:.1f} | {statistics.median(ratios):.2f} "
            f"| {min(ratios):.2f}, {max(ratios):.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
