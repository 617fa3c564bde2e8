"""Numba's code libraries, less the work in LLVM that our kernels do not need.

Numba optimises every function and makes machine code of it, and does both again inside each of its
callers. Here that happens once, when the kernel that Python calls is complete.
"""

import llvmlite.binding as llvm
from numba.core import config
from numba.core.codegen import CodeLibrary, JITCodeLibrary


class KernelLibrary(JITCodeLibrary):
    """Holds a function that Python calls, with all that it calls in turn."""

    counts_references = unrolls = True

    def _optimize_functions(self, module: llvm.ModuleRef) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        if self.counts_references:
            super()._optimize_final_module()
            return
        # The first of Numba's two rounds of passes is there to prune reference counts. Level 3
        # takes a quarter longer than level 2, and makes our kernels no faster.
        options = llvm.create_pipeline_tuning_options(min(int(config.OPT), 2))
        options.loop_vectorization = bool(config.LOOP_VECTORIZE)
        options.slp_vectorization = bool(config.SLP_VECTORIZE)
        options.loop_unrolling = self.unrolls
        builder = llvm.create_pass_builder(self._codegen._tm, options)
        builder.getModulePassManager().run(self._final_module, builder)


class InnerLibrary(KernelLibrary):
    """Keeps a function's own IR for its callers, and gives the JIT engine none of its code."""

    def finalize(self) -> None:
        self.own_module: llvm.ModuleRef = self._final_module
        for function in self.own_module.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = "linkonce_odr"
        # Numba goes on to store the address of the function's environment in this variable.
        names = [item.name for item in self.own_module.global_variables if "NumbaEnv" in item.name]
        stub = "\n".join(f'@"{name}" = common global i8* null' for name in names)
        self._final_module: llvm.ModuleRef = llvm.parse_assembly(stub)
        self._finalize_final_module()

    def _get_module_for_linking(self) -> llvm.ModuleRef:
        # Only what a kernel calls directly gets here, so no code is copied level by level.
        module = self.own_module.clone()
        for callee in reversed(_callees(self, [])):
            is_inner = isinstance(callee, InnerLibrary)
            module.link_in(
                callee.own_module if is_inner else callee._get_module_for_linking(), True
            )
        return module


def _callees(caller: InnerLibrary, found: list[CodeLibrary]) -> list[CodeLibrary]:
    """Add to `found` the libraries whose code `caller` needs, each before all that call it."""
    for callee in caller._linking_libraries:
        if callee not in found:
            if isinstance(callee, InnerLibrary):
                _callees(callee, found)
            found.append(callee)
    return found
