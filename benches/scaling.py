"""Print what a second thread gains, what `auto` costs and what memory is used, for each of the corpus's benchmarks.

scaling.py WARPLIFT [RUNS]
"""

import json
import os
import subprocess
import sys
import time
import tomllib
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

CORPUS = Path(__file__).resolve().parents[1] / "tests/corpus"


@dataclass
class Run:
    kernel_seconds: float
    whole_seconds: float
    peak_bytes: int


def run(warplift: str, case: Path, engine: str, threads: int) -> Run:
    command = [warplift, "test", str(case), "--json", "--no-cache", "--engine", engine, "--threads", str(threads)]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        verdict = json.load(child.stdout) if child.stdout else {}
        usage = os.wait4(child.pid, 0)[2]
    if verdict["status"] != "pass":
        sys.exit(f"{case}: {verdict['message']}")
    return Run(verdict["kernel_seconds"], time.perf_counter() - start, usage.ru_maxrss << 10)


def buffer_bytes(case: Path) -> int:
    buffers = tomllib.loads(case.read_text())["buffers"].values()
    return sum(spec["count"] * int(spec["type"][1:]) // 8 for spec in buffers if "count" in spec)


def main(warplift: str, runs: int) -> None:
    print("| Case | Two threads / one, speed | `auto` / `jit`, whole time | MB beyond the buffers |\n|---|--:|--:|--:|")
    gains, costs, extras = [], [], []
    for case in sorted([*CORPUS.glob("bench/*/case.toml"), *CORPUS.glob("workloads/*/case.toml")]):
        ways = [("jit", 1), ("jit", 2), ("auto", 1)]
        one, two, auto = zip(*([run(warplift, case, *way) for way in ways] for _ in range(runs)), strict=True)
        gains.append(min(it.kernel_seconds for it in one) / min(it.kernel_seconds for it in two))
        costs.append(min(it.whole_seconds for it in auto) / min(it.whole_seconds for it in one))
        extras.append((max(it.peak_bytes for it in two + auto) - buffer_bytes(case)) / 1e6)
        print(f"| {case.parent.name} | {gains[-1]:.2f} | {costs[-1]:.2f} | {extras[-1]:.0f} |", flush=True)
    print(f"| Geometric mean | {geometric_mean(gains):.2f} | {geometric_mean(costs):.2f} | |")
    print(f"| Worst | {min(gains):.2f} | {max(costs):.2f} | {max(extras):.0f} |")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 3)
