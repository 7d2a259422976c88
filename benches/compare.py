"""Time the corpus's benchmarks on Warplift and on its peers, and print a table.

Each figure is the best of a few runs' kernel time, with compilation left out and the results checked. A peer
that crashes or is wrong has no figure for that case. Intel's OpenCL and PoCL come from conda-forge on first use, which
needs micromamba; Oclgrind must be installed.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import chart
from results import BASELINES, TITLES, Results, Times

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
CONDA_PACKAGES = {"intel": "intel-opencl-rt", "pocl": "pocl-cpu"}
ENGINES = {"warplift": "jit", "interpreter": "interp"}
SETS = ("bench", "workloads")
PAGE = ROOT / "docs/performance.md"
TABLE_MARK = "<!-- from benches/compare -->"
SLOW = ["interpreter", "oclgrind"]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("benches/compare", description=__doc__)
    parser.add_argument("cases", nargs="*", help="bench, workloads, or folders in those two (default: all)")
    parser.add_argument("--warplift", type=Path, metavar="FILE", help="this executable (default: build it)")
    parser.add_argument("--threads", type=int, default=1, metavar="N", help="cores to use (default: 1)")
    parser.add_argument("--runs", type=int, default=3, metavar="N", help="take the best of N runs (default: 3)")
    parser.add_argument("--skip", action="append", default=[], choices=[*TITLES][1:], help="leave one out")
    parser.add_argument("--quick", action="store_true", help=f"leave out the slow ones: {' and '.join(SLOW)}")
    parser.add_argument("--peers", type=Path, metavar="FILE", help="take the peers' times from an earlier --json")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the chart here")
    parser.add_argument("--publish", action="store_true", help="redraw docs/speed.svg, and the table beside it")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write every time, in seconds")
    options = parser.parse_args()
    if not 1 <= options.threads <= len(os.sched_getaffinity(0)) or options.runs < 1:
        parser.error("--threads takes 1 to the number of cores, and --runs at least 1")
    if set(BASELINES) <= set(options.skip):
        parser.error("the figures are ratios to intel or pocl, so one of them must run")
    if options.publish and (options.cases or options.peers or options.threads > 1):
        parser.error("--publish is for every case, timed afresh on one thread")
    options.skip += SLOW if options.quick else []
    return options


def output(command: Sequence[object], environment: dict[str, str] | None = None, failed: str | None = None) -> str:
    """What a command prints. If it fails, `failed` stands in for that, or else the comparison ends."""
    words = [str(word) for word in command]
    if not shutil.which(words[0]):
        sys.exit(f"{words[0]} is not installed; --skip leaves out the peer that needs it")
    done = subprocess.run(
        words, check=False, env=os.environ | (environment or {}), stdout=subprocess.PIPE, text=True, cwd=ROOT
    )
    if done.returncode == 0:
        return done.stdout
    if failed is None:
        sys.exit(f"{done.stdout}`{' '.join(words)}` failed")
    return failed


def build_warplift() -> Path:
    messages = output(["cargo", "build", "--release", "--bin", "warplift", "--message-format=json-render-diagnostics"])
    return next(Path(it["executable"]) for it in map(json.loads, messages.splitlines()) if it.get("executable"))


def time_warplift(engine: str, case: Path, options: argparse.Namespace) -> float:
    command = [options.warplift, "test", case, "--json", "--no-cache", "--engine", engine, "--threads", options.threads]
    return min(json.loads(output(command))["kernel_seconds"] for _ in range(options.runs))


def conda_environment(peer: str) -> dict[str, str]:
    prefix = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "opencl-peer" / peer
    if not (prefix / "etc/OpenCL/vendors").exists():
        output(["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", CONDA_PACKAGES[peer]])
    path = f"{prefix}/bin:{os.environ['PATH']}"
    return {"OCL_ICD_VENDORS": f"{prefix}/etc/OpenCL/vendors", "LD_LIBRARY_PATH": f"{prefix}/lib", "PATH": path}


def time_peer(peer: str, case: Path, options: argparse.Namespace) -> float | None:
    """Each peer gets a process of its own, because OpenCL's loader reads its settings at start-up."""
    if options.peers:
        return json.loads(options.peers.read_text())["sets"][case.parents[1].name][case.parent.name].get(peer)
    cores = str(options.threads)
    environment = {"PYOPENCL_NO_CACHE": "1", "POCL_CPU_MAX_CU_COUNT": cores, "OCLGRIND_NUM_THREADS": cores}
    if peer == "native":
        command = [sys.executable, HERE / "native.py", case, options.runs]
    elif peer == "oclgrind":
        command = ["oclgrind", sys.executable, HERE / "opencl.py", case, "sample"]
    else:
        command = [sys.executable, HERE / "opencl.py", case, options.runs]
        environment |= conda_environment(peer)
    return json.loads(output(command, environment, failed="null"))


def time_case(case: Path, options: argparse.Namespace) -> Times:
    """A case's contenders run back to back, so that a change in the machine's load affects them alike."""
    times = {}
    for name in (name for name in TITLES if name not in options.skip):
        seconds = time_warplift(ENGINES[name], case, options) if name in ENGINES else time_peer(name, case, options)
        if seconds is not None:
            times[name] = seconds
        if not options.peers:
            print(f"{case.parent.name} on {TITLES[name]}:", f"{seconds:.4f} s" if seconds else "none", file=sys.stderr)
    return times


def processor() -> str:
    info = Path("/proc/cpuinfo").read_text()
    found = re.search(r"model name\s*: (.*)", info)
    vectors = [name for flag, name in [("avx512f", "AVX-512"), ("avx2", "AVX2")] if flag in info]
    return " with ".join([found[1] if found else os.uname().machine, *vectors[:1]])


def chosen_cases(names: set[str]) -> list[Path]:
    every = [path for name in SETS for path in sorted((ROOT / "tests/corpus" / name).glob("*/case.toml"))]
    known = [*SETS, *(path.parent.name for path in every)]
    if unknown := names - set(known):
        sys.exit(f"no case is called {', '.join(unknown)}; there are {', '.join(known)}")
    return [path for path in every if names & {path.parent.name, path.parents[1].name}]


def write(path: Path, text: str) -> None:
    draft = path.with_name(path.name + ".new")
    draft.write_text(text + "\n")
    draft.replace(path)
    print(f"wrote {path}", file=sys.stderr)


def main() -> None:
    options = parse_options()
    paths = chosen_cases(set(options.cases or SETS))
    options.warplift = options.warplift.resolve() if options.warplift else build_warplift()
    if options.threads > 1:
        options.skip.append("native")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-options.threads :])

    sets: dict[str, dict[str, Times]] = {}
    for path in paths:
        times = time_case(path, options)
        if times.keys() & BASELINES:
            sets.setdefault(path.parents[1].name, {})[path.parent.name] = times
        else:
            print(f"{path.parent.name} is left out, since neither OpenCL compiler ran it", file=sys.stderr)
    if not sets:
        sys.exit("there is nothing to compare")
    results = Results(f"{processor()}, {options.threads} {'core' if options.threads == 1 else 'cores'}", sets)
    print(results.table())
    if options.chart:
        write(options.chart, chart.draw(results))
    if options.json:
        write(options.json, json.dumps(vars(results), indent=1))
    if options.publish:
        write(PAGE.with_name("speed.svg"), chart.draw(results))
        before, _, after = PAGE.read_text().split(TABLE_MARK)
        write(PAGE, TABLE_MARK.join([before, f"\n{results.table()}\n", after.rstrip()]))


if __name__ == "__main__":
    main()
