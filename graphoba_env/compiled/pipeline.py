"""Numba's compiler, less the work that our kernels do not need.

Numba optimises every function and makes machine code of it, and does both again inside each of its
callers. Here that happens once, when the kernel that Python calls is complete.
"""

import gc
from types import FunctionType

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult


class _KernelLibrary(JITCodeLibrary):
    def _optimize_functions(self, module: llvm.ModuleRef) -> None:
        module.data_layout = self._codegen._data_layout


class _InnerLibrary(_KernelLibrary):
    """Keeps a function's IR for its callers, and gives the JIT engine none of its code."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()
        # Numba goes on to store the address of the function's environment in this variable.
        variables: list[llvm.ValueRef] = list(self._final_module.global_variables)  # type: ignore[has-type]
        names = [variable.name for variable in variables if "NumbaEnv" in variable.name]
        stub = "\n".join(f'@"{name}" = common global i8* null' for name in names)
        self._final_module = llvm.parse_assembly(stub)
        super()._finalize_final_module()


class KernelCompiler(Compiler):
    """Compiles a function that Python calls."""

    library_class: type[JITCodeLibrary] = _KernelLibrary

    def compile_extra(self, function: FunctionType) -> CompileResult:
        library = self.library_class(self.state.targetctx.codegen(), function.__qualname__)
        library.enable_object_caching()
        self.state.library = library
        collecting = gc.isenabled()
        gc.disable()  # the compiler makes millions of objects, and frees few of them
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()


class InnerCompiler(KernelCompiler):
    """Compiles a function that only kernels call."""

    library_class = _InnerLibrary
