"""Rate against work from a tbench report: plot.py REPORT.json OUT.png"""
import json
import sys

import matplotlib.pyplot as plt

with open(sys.argv[1], encoding="utf-8") as file:
    timed = [result for result in json.load(file)["results"] if result["gflops"]]

lines: dict[str, list[tuple[float, float]]] = {}
for result in timed:
    name = "{op} {variant} {params} (threads: {threads})".format(**result)
    lines.setdefault(name, []).append((result["flops"], result["gflops"]))

for name, points in lines.items():
    plt.semilogx(*zip(*sorted(points)), marker="o", label=name.replace("$", r"\$"))
plt.xlabel("FLOP per call")
plt.ylabel("GFLOP/s")
plt.legend()
plt.savefig(sys.argv[2])
