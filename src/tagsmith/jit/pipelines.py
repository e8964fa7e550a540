"""numba's compiler, adapted to few kernels that are made of many small functions."""

from typing import Any

from numba.core import ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase, DefaultPassBuilder, Flags, compile_extra
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.registry import cpu_target
from numba.core.untyped_passes import FixupArgs

from tagsmith.jit.references import lightened
from tagsmith.support.locks import uncollected

# For closures, `with`, array expressions and the like. They would take time for nothing.
_UNUSED_PASSES = {
    "DeadBranchPrune",
    "InlineClosureLikes",
    "InlineInlinables",
    "InlineOverloads",
    "LiteralPropagationSubPipelinePass",
    "LiteralUnroll",
    "MakeFunctionToJitFunction",
    "NopythonRewrites",
    "WithLifting",
}


@register_pass(mutates_CFG=False, analysis_only=False)
class _LightenArguments(FunctionPass):
    """As if the function began with `a = lightened(a)` for each argument."""

    _name = "tagsmith_lighten_arguments"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        block = state.func_ir.blocks[min(state.func_ir.blocks)]
        for given in [s for s in block.find_insts(ir.Assign) if isinstance(s.value, ir.Arg)]:
            at, where = block.body.index(given), given.loc
            raw, function = block.scope.make_temp(where), block.scope.make_temp(where)
            block.body[at : at + 1] = [
                ir.Assign(given.value, raw, where),
                ir.Assign(ir.Global("lightened", lightened, where), function, where),
                ir.Assign(ir.Expr.call(function, [raw], (), where), given.target, where),
            ]
        return True


class PlainCompiler(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        manager = DefaultPassBuilder.define_nopython_pipeline(self.state)
        manager.passes = [each for each in manager.passes if each[0].__name__ not in _UNUSED_PASSES]
        return [manager]


class KernelCompiler(PlainCompiler):
    """For a function that Python calls."""

    def define_pipelines(self) -> list[Any]:
        (manager,) = super().define_pipelines()
        manager.add_pass_after(_LightenArguments, FixupArgs)
        manager.finalize()
        return [manager]

    def compile_extra(self, function: Any) -> Any:
        with uncollected():  # compiling makes millions of objects
            return super().compile_extra(function)


class _Unfinished(JITCodeLibrary):
    """Code that is only ever linked into a kernel, and optimised and translated there."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def compile_inline(function: Any, kinds: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """Compile a function that only compiled code calls, for arguments of these types."""
    flags, context = Flags(), cpu_target.target_context
    cpu_target.options.parse_as_flags(flags, options | {"nopython": True})
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.forceinline = True
    library = _Unfinished(context.codegen(), function.__name__)
    contexts = context.typing_context, context
    return compile_extra(*contexts, function, kinds, None, flags, {}, library, PlainCompiler)
