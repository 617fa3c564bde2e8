"""Numba's compiler, less the work in Python that our kernels do not need."""

import functools
import gc
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType, FunctionType

from numba.core import ir, typed_passes, untyped_passes
from numba.core.compiler import Compiler, CompileResult, StateDict
from numba.core.compiler_machinery import FunctionPass, PassManager, register_pass
from numba.core.types import BaseFunction, Type
from numba.core.typing import Context, Signature

from .intrinsics import larger, smaller
from .libraries import InnerLibrary, KernelLibrary


class KernelCompiler(Compiler):
    """Compiles a function that Python calls."""

    library_class, unrolls = KernelLibrary, True

    def compile_extra(self, function: FunctionType) -> CompileResult:
        library = self.library_class(self.state.targetctx.codegen(), function.__qualname__)
        library.enable_object_caching()
        library.counts_references, library.unrolls = self.state.flags.nrt, self.unrolls
        self.state.library = library
        with _without_collection(), _remembering_signatures():
            return super().compile_extra(function)

    def define_pipelines(self) -> list[PassManager]:
        (manager,) = super().define_pipelines()
        needless = self.needless_passes()
        manager.passes = [entry for entry in manager.passes if entry[0] not in needless]
        return [manager]

    def needless_passes(self) -> list[type]:
        """List the passes that would find nothing to do."""
        state = self.state
        has_closure = any(isinstance(item, CodeType) for item in state.func_id.code.co_consts)
        return [] if has_closure or state.flags.nrt else [untyped_passes.InlineClosureLikes]


class ShortLoopCompiler(KernelCompiler):
    """Compiles a function that Python calls, and unrolls none of its loops."""

    unrolls = False


class InnerCompiler(KernelCompiler):
    """Compiles a function that only kernels call."""

    library_class = InnerLibrary

    def define_pipelines(self) -> list[PassManager]:
        (manager,) = super().define_pipelines()
        manager.add_pass_after(_InlineMinAndMax, untyped_passes.IRProcessing)
        manager.finalize()
        return [manager]

    def needless_passes(self) -> list[type]:
        fusing_array_expressions = [] if self.state.flags.nrt else [typed_passes.NopythonRewrites]
        return super().needless_passes() + fusing_array_expressions


@register_pass(mutates_CFG=False, analysis_only=False)
class _InlineMinAndMax(FunctionPass):
    """Numba would compile `min` and `max` as functions, anew for each pair of types."""

    _name = "graphoba_inline_min_and_max"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: StateDict) -> bool:
        for block in state.func_ir.blocks.values():
            for call in block.find_exprs("call"):
                callee, *others = state.func_ir._definitions[call.func.name] or [None]
                is_plain = isinstance(callee, ir.Global) and len(call.args) == 2 and not others
                if is_plain and (callee.value is min or callee.value is max):
                    callee.value = smaller if callee.value is min else larger
        return True


@contextmanager
def _without_collection() -> Iterator[None]:
    """Keep the garbage collector from the compiler's millions of objects, few of which die."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            if not gc.get_freeze_count():  # this moves them to the oldest generation, unscanned
                gc.freeze()
                gc.unfreeze()
            gc.enable()


@contextmanager
def _remembering_signatures() -> Iterator[None]:
    """Type `a[i]` or `x + y` once for given types. Numba tries dozens of templates each time."""
    resolve = BaseFunction.get_call_type

    def recall(
        self: BaseFunction, context: Context, args: tuple[Type, ...], kws: dict
    ) -> Signature:
        known, key = _signatures(self, context), tuple(args)
        if key in known and not kws:
            return known[key]
        signature = resolve(self, context, args, kws)
        # An overload is left out, since it is compiled with its caller's options.
        if not kws and self.get_impl_key(signature) is self.typing_key:
            known[key] = signature
        return signature

    if resolve.__name__ != recall.__name__:
        BaseFunction.get_call_type = recall
    try:
        yield
    finally:
        BaseFunction.get_call_type = resolve


@functools.cache
def _signatures(function: BaseFunction, context: Context) -> dict[tuple[Type, ...], Signature]:
    return {}
