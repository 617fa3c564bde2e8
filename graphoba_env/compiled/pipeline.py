"""Numba's compiler, less the work in Python that our kernels do not need."""

import functools
import gc
from collections.abc import Iterator
from contextlib import contextmanager
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType

from numba.core import ir, typed_passes, untyped_passes
from numba.core.compiler import Compiler, CompileResult, StateDict
from numba.core.compiler_machinery import FunctionPass, PassManager, register_pass
from numba.core.ir_utils import build_definitions, get_definition, guard
from numba.core.types import BaseFunction, Type
from numba.core.typing import Context, Signature

from .allocation import ALLOCATORS
from .boxing import BoxingApi
from .intrinsics import EXTREMES
from .libraries import InnerLibrary, KernelLibrary


class KernelCompiler(Compiler):
    """Compiles a function that Python calls."""

    library_class, unrolls = KernelLibrary, True

    def compile_extra(self, function: FunctionType) -> CompileResult:
        library = self.library_class(self.state.targetctx.codegen(), function.__qualname__)
        library.enable_object_caching()
        library.counts_references, library.unrolls = self.state.flags.nrt, self.unrolls
        self.state.library, context = library, self.state.targetctx  # this function's own copy
        context.get_python_api = functools.partial(BoxingApi, context)
        with _without_collection(), _remembering_signatures():
            return super().compile_extra(function)

    def define_pipelines(self) -> list[PassManager]:
        (manager,) = super().define_pipelines()
        needless = self.needless_passes()
        manager.passes = [entry for entry in manager.passes if entry[0] not in needless]
        manager.add_pass_after(_UseIntrinsics, untyped_passes.IRProcessing)
        manager.finalize()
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

    def needless_passes(self) -> list[type]:
        fusing_array_expressions = [] if self.state.flags.nrt else [typed_passes.NopythonRewrites]
        return super().needless_passes() + fusing_array_expressions


@register_pass(mutates_CFG=False, analysis_only=False)
class _UseIntrinsics(FunctionPass):
    """Replaces small functions that Numba would compile anew for each set of argument types."""

    _name = "graphoba_use_intrinsics"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: StateDict) -> bool:
        function = state.func_ir
        # A user's kernel may take the least of dates, for which Numba has other rules.
        intrinsics = ALLOCATORS | (EXTREMES if isinstance(state.library, InnerLibrary) else {})
        for block in function.blocks.values():
            for call in list(block.find_exprs("call")):
                key = _named_function(function, call.func), len(call.args)
                if key in intrinsics and not (call.kws or call.vararg):
                    value = ir.Global("intrinsic", intrinsics[key], call.loc)
                    call.func = block.scope.make_temp(call.loc)
                    block.prepend(ir.Assign(value, call.func, call.loc))
        function._definitions = build_definitions(function.blocks)
        return True


def _named_function(function: ir.FunctionIR, variable: ir.Var) -> object:
    """Return the built-in function that a variable holds, if it is a global or a module's."""
    found = guard(get_definition, function, variable)
    if isinstance(found, ir.Expr) and found.op == "getattr":
        owner = guard(get_definition, function, found.value)
        in_module = isinstance(owner, ir.Global) and isinstance(owner.value, ModuleType)
        value = vars(owner.value).get(found.attr) if in_module else None
    else:
        value = found.value if isinstance(found, ir.Global) else None
    return value if isinstance(value, BuiltinFunctionType) else None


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
