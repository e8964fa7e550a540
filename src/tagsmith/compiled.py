"""How this project calls numba: serial kernels that release the GIL and never allocate."""

import logging
import math
import os
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, event
from numba.extending import intrinsic, register_jitable

Array = np.ndarray[Any, Any]
Record = Any  # one row of a structured array; compiled code reads its fields as attributes
Float = float | np.floating[Any]  # compiled code keeps to 32 bits where it is told to
Item = TypeVar("Item")
Function = TypeVar("Function", bound=Callable[..., Any])

CACHE_LINE = 64  # bytes

_PACKAGE = Path(__file__).parent
# Every file whose functions or constants a kernel may have compiled into it.
_PATTERNS = "compiled.py vectors.py table.py vocabulary.py text/*.py methods/blend*/*.py"
_SOURCES = sorted(path for pattern in _PATTERNS.split() for path in _PACKAGE.glob(pattern))
_EDITION = zlib.crc32(b"".join(map(Path.read_bytes, _SOURCES)))

# Without numba's runtime there are no reference counts for threads to contend over.
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
# Sums may be reordered, so that they vectorise. NaN keeps its meaning: it marks a missing time.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


class _Announcer(event.Listener):  # type: ignore[misc]
    """Says once why the first run is slow."""

    has_spoken = False

    def on_start(self, compiling: Any) -> None:
        if not self.has_spoken and compiling.data["dispatcher"].__module__.startswith("tagsmith"):
            self.has_spoken = True
            logging.getLogger("tagsmith").warning("Compiling for this machine. This happens once.")

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _Announcer())


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, once, and keep the result on disk."""
    # numba notices edits to a kernel's own file only. The name makes it notice those to its parts.
    function.__qualname__ += f"_{_EDITION:08x}"
    return cast(Function, numba.njit(function, cache=True, fastmath=_FAST_MATH, **_OPTIONS))


def part(function: Function) -> Function:
    """Compile a function that only compiled code calls."""
    # Unlike njit, this compiles once for all the constants that callers pass, not once for each.
    register_jitable(no_cpython_wrapper=True, forceinline=True, fastmath=_FAST_MATH, **_OPTIONS)(
        function
    )
    return function


def view(function: Function) -> Function:
    """A part that returns a slice. Without the runtime, only inlined code may."""
    return cast(Function, numba.njit(function, inline="always"))


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]`, so that many cache misses are waited for at once."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        offset = context.cast(builder, arguments[1], index, numba.intp)
        address = builder.bitcast(builder.gep(data, [offset]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        call = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(call, [address, *map(cgutils.int32_t, (0, 3, 1))])  # read, keep, data
        return context.get_dummy_value()

    return numba.none(array, index), emit


@part
def quick_exp(x: Float) -> np.float32:
    """e^x to one part in 5,000, for x within ±40. Unlike the library's, it vectorises."""
    power = min(max(np.float32(x), np.float32(-40)), np.float32(40)) * np.float32(1.442695)
    whole = np.floor(power)
    rest = power - whole
    curve = np.float32(0.695802) + rest * (np.float32(0.225068) + rest * np.float32(0.07913))
    doubled = np.int32(np.int32(whole) + 127 << 23).view(np.float32)
    return np.float32(doubled * (np.float32(1) + rest * curve))


@part
def quick_log(x: Float) -> np.float32:
    """The natural logarithm of a positive number, to within 0.0001. It vectorises too."""
    bits = np.float32(x).view(np.int32)
    rest = np.int32(bits & 0x7FFFFF | 127 << 23).view(np.float32) - np.float32(1)
    curve = np.float32(0.222631) - rest * np.float32(0.056929)
    curve = np.float32(0.997249) + rest * (rest * curve - np.float32(0.469804))
    return np.float32(np.float32((bits >> 23) - 127) * np.float32(0.693147) + rest * curve)


def ahead(items: Iterator[Item]) -> Iterator[Item]:
    """Another thread makes each item while the one before is in use, as kernels free the GIL."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def record(**fields: Any) -> np.dtype[Any]:
    """The type of a structured array's rows."""
    return np.dtype(list(fields.items()), align=True)


def aligned_zeros(shape: tuple[int, ...], kind: Any) -> Array:
    """They start on a cache line, so that no vector straddles two."""
    raw = np.zeros(math.prod(shape) * np.dtype(kind).itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(shape, kind, raw, -raw.ctypes.data % CACHE_LINE)


def grown(array: Array, size: int) -> Array:
    """`array` if it has `size` rows, else a copy with zeros after it and room to spare."""
    if len(array) >= size:
        return array
    larger = aligned_zeros((max(size, 2 * len(array)), *array.shape[1:]), array.dtype)
    larger[: len(array)].view(np.uint8)[:] = array.view(np.uint8)  # quicker than by field
    return larger


def runs(starts: Array, counts: Array) -> Array:
    """The indices of `counts[i]` rows from each `starts[i]`, one run after another."""
    offsets = np.repeat(starts - (counts.cumsum() - counts), counts)
    return offsets + np.arange(len(offsets))


def unit(vectors: Array) -> Array:
    """Rows scaled to length 1, so that their products are cosines."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
