"""How this project calls numba: serial kernels that release the GIL and never allocate."""

import logging
import zlib
from collections.abc import Callable, Sequence
from functools import cache, partial, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.core import event
from numba.core.cgutils import unpack_tuple
from numba.extending import intrinsic, lower_builtin, type_callable

from tagsmith.jit.pipelines import KernelCompiler, PlainCompiler, compile_inline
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

_OPTIONS = {
    "nogil": True,
    "_nrt": False,  # so there are no reference counts for threads to contend over
    "error_model": "numpy",
    # Sums may be reordered, so that they vectorise. NaN keeps its meaning: a missing time.
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
}


class _Announcer(event.Listener):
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
    return _cached(function, KernelCompiler)


def caller(function: Function) -> Function:
    """A kernel that only passes its arguments on, to other kernels that it gets `by_address`."""
    return _cached(function, PlainCompiler)


def by_address(kernel: Any, *arguments: Any) -> Any:
    """For arguments like these. Called by name, it would be compiled again in its `caller`."""
    kinds = tuple(map(numba.typeof, arguments))
    kernel.compile(kinds)
    return types.CompileResultWAP(kernel.overloads[kinds])


def _cached(function: Function, compiler: type) -> Function:
    # numba notices edits to a kernel's own file only. With this name it notices all.
    function.__qualname__ += f"_{CHECKSUM:08x}{'_checked' * bool(numba.config.BOUNDSCHECK)}"
    compiled = partial(numba.njit, function, pipeline_class=compiler, **_OPTIONS)
    try:
        return cast(Function, compiled(cache=True))
    except RuntimeError:  # numba can write neither beside the source nor in the user's home
        if folder := cache_folder():
            numba.config.CACHE_DIR = str(folder / "kernels")
        return cast(Function, compiled(cache=folder is not None))


def inline(function: Function) -> Function:
    """Compile a function that only compiled code calls. Whole numbers come to it in 64 bits."""
    compiled = cache(partial(compile_inline, function, options=_OPTIONS))

    @wraps(function)  # numba reads its parameters
    def signature_for(*kinds: Any) -> Any:
        wide = (types.int64 if isinstance(k, types.Integer) else types.unliteral(k) for k in kinds)
        return compiled(tuple(wide)).signature

    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        done = compiled(signature.args)
        context.add_linking_libs([done.library])
        return context.call_internal(builder, done.fndesc, done.signature, values)

    type_callable(function)(lambda _: signature_for)
    lower_builtin(function, types.VarArg(types.Any))(call)
    return function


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
