"""How this project calls numba: serial kernels that release the GIL and never allocate."""

import logging
import zlib
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.cgutils import unpack_tuple
from numba.extending import intrinsic, register_jitable

from tagsmith.support.folders import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

# Every file whose functions or constants a kernel may have compiled into it.
SOURCES = "jit posts/constants.py text lexicon methods/blend methods/blend_deep"


def checksum_of_sources(package: Path) -> int:
    """Differs once any of `SOURCES` does, however deep in its folder."""
    roots = [package / name for name in SOURCES.split()]
    paths = sorted(p for root in roots for p in ([root] if root.is_file() else root.rglob("*.py")))
    return zlib.crc32(b"".join(map(Path.read_bytes, paths)))


CHECKSUM = checksum_of_sources(Path(__file__).parents[1])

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
    # numba notices edits to a kernel's own file only. With this name it notices all.
    function.__qualname__ += f"_{CHECKSUM:08x}{'_checked' * bool(numba.config.BOUNDSCHECK)}"
    compiled = partial(numba.njit, function, fastmath=_FAST_MATH, **_OPTIONS)
    try:
        return cast(Function, compiled(cache=True))
    except RuntimeError:  # numba can write neither beside the source nor in the user's home
        if folder := cache_folder():
            numba.config.CACHE_DIR = str(folder / "kernels")
        return cast(Function, compiled(cache=folder is not None))


def inline(function: Function) -> Function:
    """Compile a function that only compiled code calls."""
    # Unlike njit, this compiles once for all the constants that callers pass, not once for each.
    register_jitable(no_cpython_wrapper=True, forceinline=True, fastmath=_FAST_MATH, **_OPTIONS)(
        function
    )
    return function


def inline_slice(function: Function) -> Function:
    """`inline`, for a function that returns a slice. Without the runtime, numba must inline it."""
    return cast(Function, numba.njit(function, inline="always"))


def in_turn(steps: Sequence[Callable[..., None]]) -> Callable[..., None]:
    """For compiled code: calls each `inline` step with the arguments in a tuple.

    It is no function of its own, which would have all the steps optimised once more.
    """

    def call(typing_context: Any, arguments: Any) -> Any:
        kinds = [typing_context.resolve_value_type(step) for step in steps]
        signatures = [kind.get_call_type(typing_context, tuple(arguments), {}) for kind in kinds]

        def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
            for kind, signature in zip(kinds, signatures, strict=True):
                context.get_function(kind, signature)(builder, unpack_tuple(builder, values[0]))
            return context.get_dummy_value()

        return numba.none(arguments), emit

    return cast(Callable[..., None], intrinsic(call))
