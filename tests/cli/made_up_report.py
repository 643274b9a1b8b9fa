"""Prints a report with made-up timings, for tests that need to know the right answer.

Usage: made_up_report.py [--variants N] [--sizes N] [--threads 1,2] [--samples N] [--host NAME]
"""
import argparse
import json
import random

NAMES = ("naive unroll reorder tiled transpose openmp pthreads simd onednn blis openblas mkl "
         "opencl-local unfused fast").split()

parser = argparse.ArgumentParser()
parser.add_argument("--variants", type=int, default=2)
parser.add_argument("--sizes", type=int, default=1)
parser.add_argument("--threads", default="1")
parser.add_argument("--samples", type=int, default=18)
parser.add_argument("--host", default="alpha")
options = parser.parse_args()
thread_counts = [int(count) for count in options.threads.split(",")]
noise = random.Random(1)


def result(side, place, threads):
    flops = 2 * side**3
    speedup = 40 ** (place / max(1, options.variants - 1))
    gflops = 2 * speedup * threads**0.85 * side / (side + 40)
    seconds = flops / gflops / 1e9
    size = f"{side}x{side}x{side}"
    reach = 1.01 if place else 1
    return {
        "op": "matmul", "problem": f"matmul {size}", "name": None, "size": size, "dtype": "f32",
        "m": side, "n": side, "k": side, "elements": side * side,
        "variant": NAMES[place], "params": "", "threads": threads, "impl": "avx2",
        "status": "ok", "reason": None, "max_error": 0.1, "flops": flops, "bytes": 12 * side * side,
        "seconds": seconds, "seconds_low": seconds / 1.01, "seconds_high": seconds * 1.01,
        "gflops": gflops, "gbps": 12 * side * side / seconds / 1e9,
        "efficiency": gflops / (100 * threads), "bound": "fma", "baseline": NAMES[0],
        "speedup": speedup, "speedup_low": speedup / reach, "speedup_high": speedup * reach,
        "probe_gflops": 100, "probe_gflops_low": 99, "probe_gflops_high": 101,
        "samples": [seconds * noise.uniform(0.99, 1.01) for _ in range(options.samples)],
    }


print(json.dumps({
    "schema": 1,
    "tbench": {"version": "1.0.0", "commit": "abc", "compiler": "gcc 12", "cflags": "-O3"},
    "run": {"started": "2025-01-01T00:00:00Z", "command": ["tbench", "matmul"], "seed": "1",
            "label": "", "complete": True},
    "machine": {"host": options.host, "cpu": "Made-up CPU", "arch": "x86_64", "isa": "avx2",
                "os": "Linux", "cores": max(thread_counts), "caches": {"l1": 32768},
                "ceilings": [{"threads": count, "gflops": 100 * count, "l1_gbps": 200 * count,
                              "l2_gbps": 100 * count, "l3_gbps": 70 * count, "dram_gbps": 20}
                             for count in thread_counts]},
    "warnings": [],
    "results": [result(32 << step if options.sizes <= 8 else 32 + step, place, threads)
                for step in range(options.sizes) for place in range(options.variants)
                for threads in thread_counts],
}))
