"""Print the seconds that a benchmark's own source takes on the first OpenCL platform.

opencl.py case.toml RUNS      the best of that many runs, or `null` if the results are wrong
opencl.py case.toml sample    for a simulator: an estimate from one block in 64, spread evenly over the grid
"""

import sys
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl  # type: ignore[import-not-found, unused-ignore]

import launchfile

PRELUDE = """
#define KERNEL __kernel void
#define INLINE static inline
#define GLOBAL __global
#define __shared__ __local
#define TRIPLE(f) ((uint3)(f(0), f(1), f(2)))
#define threadIdx TRIPLE(get_local_id)
#define blockDim TRIPLE(get_local_size)
#ifdef SPREAD
#define blockIdx (TRIPLE(get_group_id) * SPREAD + SPREAD / 2)
#define gridDim (TRIPLE(get_num_groups) * SPREAD)
#else
#define blockIdx TRIPLE(get_group_id)
#define gridDim TRIPLE(get_num_groups)
#endif
#define __syncthreads() barrier(CLK_LOCAL_MEM_FENCE)
#define atomicAdd atomic_add
#define sqrtf sqrt
#define fabsf fabs
#define rsqrtf rsqrt
#define fast_expf exp
#define fast_logf log
#define fast_fdividef(a, b) ((a) / (b))
#define SHARED __local
#define PRIVATE __private
#define NOINLINE static
#define u64 ulong
#define atomicMin atomic_min
#define atomicMax atomic_max
#define atomicCAS atomic_cmpxchg
#define sinf sin
#define cosf cos
#define expf exp
#define logf log
#define powf pow
#define fminf fmin
#define fmaxf fmax
#define TEXTURE(name, dimensions)
#define USES_2D(name) , __read_only image2d_t name, sampler_t name##_sampler
#define USES_3D(name) , __read_only image3d_t name, sampler_t name##_sampler
#define tex2D(name, u, v) read_imagef(name, name##_sampler, (float2)(u, v)).x
#define tex3D(name, u, v, w) read_imagef(name, name##_sampler, (float4)(u, v, w, 0)).x
"""


class Benchmark:
    def __init__(self, path: Path, sampled: bool) -> None:
        self.folder, self.case, self.sampled = path.parent, launchfile.load(path), sampled
        self.data = {name: launchfile.contents(self.folder, name, spec) for name, spec in self.case["buffers"].items()}
        self.spread = (1, 1, 1)
        source = PRELUDE + (self.folder / "kernel.cu").read_text()
        if sampled:
            width, height, _ = launchfile.three(self.case["launch"][0]["grid"])
            self.spread = (min(width, 64), 1, 1) if height == 1 else (min(width, 8), min(height, 8), 1)
            source = f"#define SPREAD (uint3){self.spread}\n{source}"
        self.context = cl.Context(cl.get_platforms()[0].get_devices())
        self.queue = cl.CommandQueue(self.context)
        program = cl.Program(self.context, source).build()
        self.kernels = {step["kernel"]: cl.Kernel(program, step["kernel"]) for step in self.case["launch"]}
        self.textures = [arg for spec in self.case.get("textures", {}).values() for arg in self.texture(spec)]
        self.buffers: dict[str, Any] = {}

    def texture(self, spec: dict[str, Any]) -> list[Any]:
        """The image and the sampler for one channel of floats, with clamped edges."""
        layout = cl.ImageFormat(cl.channel_order.R, cl.channel_type.FLOAT)
        flags = cl.mem_flags.READ_ONLY | cl.mem_flags.COPY_HOST_PTR
        image = cl.create_image(self.context, flags, layout, tuple(spec["size"]), hostbuf=self.data[spec["buffer"]])
        mode = cl.filter_mode.LINEAR if spec.get("filter") == "linear" else cl.filter_mode.NEAREST
        return [image, cl.Sampler(self.context, False, cl.addressing_mode.CLAMP_TO_EDGE, mode)]

    def run(self) -> float:
        flags = cl.mem_flags.COPY_HOST_PTR
        self.buffers = {name: cl.Buffer(self.context, flags, hostbuf=array) for name, array in self.data.items()}
        return sum(self.launch(step) for step in self.case["launch"])

    def launch(self, step: dict[str, Any]) -> float:
        kernel = self.kernels[step["kernel"]]
        args = (self.buffers[arg] if isinstance(arg, str) else launchfile.scalar(arg)[0] for arg in step["args"])
        kernel.set_args(*args, *self.textures)
        grid, block = np.array(launchfile.three(step["grid"])) // self.spread, launchfile.three(step["block"])
        threads, repeats = (grid * block).tolist(), 1 if self.sampled else step.get("repeat", 1)
        start = time.perf_counter()
        for _ in range(repeats):
            cl.enqueue_nd_range_kernel(self.queue, kernel, threads, tuple(block))
        self.queue.finish()
        share = grid.prod() * repeats / np.prod(step["grid"]) / step.get("repeat", 1)
        return float((time.perf_counter() - start) / share)

    def is_right(self) -> bool:
        results = {name: np.empty_like(self.data[name]) for name in self.case["expect"]}
        for name, result in results.items():
            cl.enqueue_copy(self.queue, result, self.buffers[name])
        return all(launchfile.matches(self.folder, name, self.case["expect"][name], it) for name, it in results.items())


def main(path: Path, runs: str) -> None:
    warnings.simplefilter("ignore", cl.CompilerWarning)
    if runs == "sample":
        print(Benchmark(path, sampled=True).run())
        return
    benchmark = Benchmark(path, sampled=False)
    # PoCL compiles for the block's size at the first launch.
    benchmark.run()
    print(min(benchmark.run() for _ in range(int(runs))) if benchmark.is_right() else "null")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
