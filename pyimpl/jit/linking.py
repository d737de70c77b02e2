"""Spares numba the machine code of functions that only kernels call.

It would optimise and assemble each of them, and then again within every caller up to the kernel. Leaving that to the
kernel takes a quarter off the first run.
"""

from typing import Any

from numba.core import codegen, compiler


class _ForLinking(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # takes the copy that callers get
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"


class LinkOnly(compiler.Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        self.state.library = _ForLinking(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        return super().define_pipelines()
