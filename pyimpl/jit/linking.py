"""Spares numba the work on machine code that kernels do not need.

It would optimise and assemble each function that only kernels call, and then again within every caller up to the
kernel. It would also make a pass over each module for reference counts, which kernels do not keep.
"""

from types import SimpleNamespace
from typing import Any

from llvmlite import binding
from numba.core import codegen, compiler, typed_passes, untyped_passes

from pyimpl.jit.lowering import KernelLowering

_NOT_NEEDED = (
    untyped_passes.InlineClosureLikes,
    untyped_passes.WithLifting,
    typed_passes.NopythonRewrites,  # of expressions on whole arrays, which would allocate
    typed_passes.InlineOverloads,
    typed_passes.IRLegalization,  # marks where to release each reference
)


class _OfKernel(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        """Lightly, since `_optimize_final_module` goes over them again."""
        module.data_layout = self._codegen._data_layout
        builder = binding.create_pass_builder(self._codegen._tm, binding.create_pipeline_tuning_options())
        for function in module.functions:
            if not function.is_declaration:
                passes = binding.create_new_function_pass_manager()
                passes.add_sroa_pass()
                passes.add_simplify_cfg_pass()
                passes.add_instruction_combine_pass()
                passes.run(function, builder)

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == binding.Linkage.linkonce_odr:
                function.linkage = "internal"  # no other module calls it, so LLVM may drop or specialise it
        options = binding.create_pipeline_tuning_options(speed_level=3)
        # These slow the compiler and gain nothing.
        options.loop_unrolling = options.loop_interleaving = options.slp_vectorization = False
        builder = binding.create_pass_builder(self._codegen._tm, options)
        builder.getModulePassManager().run(self._final_module, builder)


class _ForLinking(_OfKernel):
    """It is never handed to the execution engine, so its function has no address and no environment."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda name, environment: None) if self._finalized else self._codegen


class KernelCompiler(compiler.Compiler):  # type: ignore[misc]
    library: type[_OfKernel] = _OfKernel

    def define_pipelines(self) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        self.state.library.enable_object_caching()
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [
            (KernelLowering if each is typed_passes.NativeLowering else each, description)
            for each, description in pipeline.passes
            if each not in _NOT_NEEDED
        ]
        return [pipeline]


class LinkOnly(KernelCompiler):
    library = _ForLinking
