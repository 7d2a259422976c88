"""Print the seconds that a benchmark takes as the C beside this has it, or `null` if it isn't there.

native.py case.toml RUNS
"""

import ctypes
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import launchfile

SCALARS = {"i32": ctypes.c_int32, "f32": ctypes.c_float}
CACHE_LINE = 64


def build() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        library, sources = f"{folder}/native.so", Path(__file__).parent.glob("*.c")
        flags = ["-O3", "-mavx2", "-mfma", "-ffp-contract=off", "-shared", "-fPIC"]
        subprocess.run([os.environ.get("CC", "cc"), *flags, *sources, "-o", library], check=True)
        return ctypes.CDLL(library)


def aligned_copy(array: NDArray[Any]) -> NDArray[Any]:
    room = np.empty(array.nbytes + CACHE_LINE, np.uint8)
    copy = room[-room.ctypes.data % CACHE_LINE :][: array.nbytes].view(array.dtype)
    copy[:] = array
    return copy


def run(function: Callable[..., object], folder: Path, case: dict[str, Any]) -> float:
    (step,) = case["launch"]
    data = {name: aligned_copy(launchfile.contents(folder, name, spec)) for name, spec in case["buffers"].items()}
    args: list[object] = []
    for arg in step["args"]:
        args += [data[arg].ctypes] if isinstance(arg, str) else [SCALARS[kind](value) for kind, value in arg.items()]
    args.append(int(np.prod(step["grid"] + step["block"])))
    start = time.perf_counter()
    for _ in range(step.get("repeat", 1)):
        function(*args)
    seconds = time.perf_counter() - start
    for name, spec in case["expect"].items():
        if not launchfile.matches(folder, name, spec, data[name]):
            sys.exit(f"{folder.name}: `{name}` is wrong")
    return seconds


def main(path: Path, runs: int) -> None:
    case = launchfile.load(path)
    function = getattr(build(), "native_" + case["launch"][0]["kernel"], None)
    print(min(run(function, path.parent, case) for _ in range(runs)) if function else "null")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
