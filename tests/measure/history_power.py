"""How often `tbench history` finds a 10% step in 30 runs with 3% noise, and invents one.

Usage: history_power.py TBENCH [SERIES]
"""
import json
import random
import subprocess
import sys
import tempfile
from typing import Any

RUNS = 30


def changes_found(tbench: str, series: int, step_at: int | None) -> list[dict[str, Any]]:
    noise = random.Random(step_at or 0)
    reports = [
        {
            "schema": 1,
            "run": {"started": f"2026-01-{run:02}T00:00:00Z", "label": str(run), "complete": True},
            "results": [
                {"op": "add", "problem": f"add {size}", "variant": "fast", "status": "ok",
                 "seconds": noise.gauss(1, 0.03) * (1.1 if step_at and run >= step_at else 1)}
                for size in range(series)
            ],
        }
        for run in range(1, RUNS + 1)
    ]
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(reports, file)
        file.flush()
        printed = subprocess.check_output([tbench, "history", file.name, "--json"])
    return list(json.loads(printed)["changes"])


def main() -> None:
    series = int(sys.argv[2]) if len(sys.argv) > 2 else 1000
    print("| The step is at run | Series with a change | At the right run |\n| --- | --- | --- |")
    for step_at in (None, 4, 8, 16, 24, 28):
        changes = changes_found(sys.argv[1], series, step_at)
        found = len({change["problem"] for change in changes})
        exact = sum(change["label"] == str(step_at) for change in changes)
        print(f"| {step_at or 'none'} | {found} | {exact if step_at else ''} |")


if __name__ == "__main__":
    main()
