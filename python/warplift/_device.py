"""Emulated GPUs, and loading code on them."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _native
from ._array import DeviceArray, Shape
from ._context import Context
from ._module import Module

Source = str | os.PathLike[str] | bytes


class Options(TypedDict, total=False):
    """How a device runs kernels. Each is as the command line's option of that name, and None is its default."""

    engine: Literal["auto", "jit", "interp", "both"] | None
    threads: int | None
    check: str | Sequence[str] | None
    sfu: Literal["fast", "exact"] | None
    timeout: float | None
    shuffle: int | None
    cache: bool | None
    estimate: bool | None
    stats: bool | None
    profile: bool | None


@dataclass(frozen=True)
class Totals:
    """What a device has done so far. Time spent compiling is not in `kernel_seconds`."""

    launches: int
    kernel_seconds: float
    compile_seconds: float


class Device:
    """One GPU of a card that `warplift devices` lists. Threads may share it, and take turns."""

    def __init__(self, name: str = "gtx480", **options: Unpack[Options]) -> None:
        native = _native.Device({"device": name, **options})
        self._name = native.name()
        self._context = Context(native)
        self._cache = options.get("cache") is not False

    @property
    def name(self) -> str:
        return self._name

    def __repr__(self) -> str:
        return f"<Device {self.name}>"

    def load(
        self,
        source: Source,
        *,
        image: int | None = None,
        pointer_bits: Literal[32, 64] | None = None,
        defines: Mapping[str, object] | None = None,
    ) -> Module:
        """As `warplift.load`, on this device, so that several modules can share arrays."""
        return Module(self, _native.Code(source, self.name, image, pointer_bits, _macros(defines), self._cache))

    def empty(self, shape: Shape, dtype: DTypeLike, *, name: str | None = None) -> DeviceArray:
        """An array that the `init` check counts as never written. Reports call it by its `name`."""
        return DeviceArray._allocate(self._context, shape, dtype, name)

    def zeros(self, shape: Shape, dtype: DTypeLike, *, name: str | None = None) -> DeviceArray:
        """An array of zeros."""
        array = self.empty(shape, dtype, name=name)
        array.view(np.uint8).fill(0)
        return array

    def array(self, values: ArrayLike, dtype: DTypeLike | None = None, *, name: str | None = None) -> DeviceArray:
        """A copy of `values`, which may be strided or read-only."""
        contents = np.asarray(values, dtype)
        array = self.empty(contents.shape, contents.dtype, name=name)
        array.set(contents)
        return array

    @property
    def memory_used(self) -> int:
        """Bytes of the card's memory in use."""
        with self._context.use() as device:
            return device.memory_used()

    @property
    def totals(self) -> Totals:
        with self._context.use() as device:
            return Totals(*device.totals())

    def report(self) -> str:
        """The text of `--summary`, and of `--stats`, `--profile` and `--estimate` if the device was made with those."""
        with self._context.use() as device:
            return device.report()

    def statistics(self) -> list[dict[str, Any]]:
        """What each kernel has done since the last call to this or to `report`. The device needs `stats=True`."""
        with self._context.use() as device:
            return list(json.loads(device.statistics()))

    def set_limits(self, *, stack: int | None = None, heap: int | None = None) -> None:
        """Sets the bytes of each thread's stack, for recursion, and of the heap from which kernels `malloc`."""
        with self._context.use() as device:
            if stack is not None:
                device.set_stack_size(stack)
            if heap is not None:
                device.set_heap_size(heap)


def load(
    source: Source,
    *,
    device: str | Device | None = None,
    image: int | None = None,
    pointer_bits: Literal[32, 64] | None = None,
    defines: Mapping[str, object] | None = None,
    **options: Unpack[Options],
) -> Module:
    """Loads any file that holds GPU code, or its contents, on a new device that suits it unless one is given.

    `image` picks one, as `warplift info` numbers them. `pointer_bits` is for source and for text cubins, which don't
    say. `defines` are macros for source.
    """
    if isinstance(device, Device):
        if options:
            raise TypeError(f"{', '.join(options)} must be given when the Device is made")
        return device.load(source, image=image, pointer_bits=pointer_bits, defines=defines)
    code = _native.Code(source, device, image, pointer_bits, _macros(defines), options.get("cache") is not False)
    return Module(Device(code.device, **options), code)


def _macros(defines: Mapping[str, object] | None) -> list[str]:
    return [f"{name}={value}" for name, value in (defines or {}).items()]
