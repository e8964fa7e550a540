"""How this project calls numba: serial kernels that release the GIL and never allocate."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable

Array = np.ndarray[Any, Any]
Record = Any  # one row of a structured array; compiled code reads its fields as attributes
Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parent
_SOURCES = sorted([*_PACKAGE.glob("text/*.py"), *_PACKAGE.glob("methods/blend/*.py")])
_EDITION = zlib.crc32(b"".join(map(Path.read_bytes, [Path(__file__), *_SOURCES])))

# Without numba's runtime there are no reference counts for threads to contend over.
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
# Sums may be reordered, so that they vectorise. NaN keeps its meaning: it marks a missing time.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, once, and keep the result on disk."""
    # numba notices edits to a kernel's own file only. The name makes it notice those to its parts.
    function.__qualname__ += f"_{_EDITION:08x}"
    return cast(Function, numba.njit(function, cache=True, fastmath=_FAST_MATH, **_OPTIONS))


def part(function: Function) -> Function:
    """Compile a function that only compiled code calls."""
    # Unlike njit, this compiles once for all the constants that callers pass, not once for each.
    register_jitable(no_cpython_wrapper=True, fastmath=_FAST_MATH, **_OPTIONS)(function)
    return function


def view(function: Function) -> Function:
    """A part that returns a slice. Without the runtime, only inlined code may."""
    return cast(Function, numba.njit(function, inline="always"))


def record(**fields: Any) -> np.dtype[Any]:
    """The type of a structured array's rows."""
    return np.dtype(list(fields.items()), align=True)


def grown(array: Array, size: int) -> Array:
    """`array` if it has `size` rows, else a copy with zeros after it and room to spare."""
    if len(array) >= size:
        return array
    larger = np.zeros(max(size, 2 * len(array)), array.dtype)
    larger.view(np.uint8)[: array.nbytes] = array.view(np.uint8)  # far quicker than field by field
    return larger
