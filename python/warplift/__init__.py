"""Runs CUDA, OpenCL and NVIDIA Tesla and Fermi machine code on an ordinary CPU.

module = warplift.load("sm_20.cubin")
module["saxpy"][4, 256](np.int32(1000), np.float32(2.5), x, y)
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._errors import (
    ArgumentError,
    AssertFault,
    CompileError,
    Deadlock,
    DivergentBarrier,
    Error,
    Fault,
    FreedError,
    IllegalInstruction,
    LayoutError,
    LimitError,
    LoadError,
    Misaligned,
    MissingToolError,
    NotFoundError,
    OutOfBounds,
    Race,
    Site,
    StackOverflow,
    Timeout,
    Trap,
    Uninitialized,
)
from ._native import VERSION

__version__ = VERSION

__all__ = [
    "ArgumentError",
    "AssertFault",
    "CompileError",
    "Deadlock",
    "Device",
    "DeviceArray",
    "DivergentBarrier",
    "Error",
    "Fault",
    "FreedError",
    "IllegalInstruction",
    "Kernel",
    "LayoutError",
    "LimitError",
    "LoadError",
    "Local",
    "Misaligned",
    "MissingToolError",
    "Module",
    "NotFoundError",
    "OutOfBounds",
    "Race",
    "Site",
    "StackOverflow",
    "Timeout",
    "Totals",
    "Trap",
    "Uninitialized",
    "load",
]

if TYPE_CHECKING:
    from ._arguments import Local
    from ._array import DeviceArray
    from ._device import Device, Totals, load
    from ._kernel import Kernel
    from ._module import Module
else:
    # These need NumPy, whose start-up time and threads the command and the pytest plugin do without.
    _HOMES = {
        "Local": "._arguments",
        "DeviceArray": "._array",
        "Device": "._device",
        "Totals": "._device",
        "load": "._device",
        "Kernel": "._kernel",
        "Module": "._module",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name], __name__), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
