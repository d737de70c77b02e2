"""Changes to the LLVM code that numba writes for a kernel, which speed up its loops and its compilation."""

from collections import Counter
from typing import Any

from llvmlite.ir import instructions
from numba import types
from numba.core import cgutils, compiler_machinery, ir, lowering, typed_passes
from numba.core.datamodel import default_manager, models
from numba.core.types.iterators import RangeIteratorType


class _PassedWhole(models.TupleModel):  # type: ignore[misc]
    """numba would take a named tuple of arrays apart at each call, into hundreds of arguments."""

    def get_argument_type(self) -> Any:
        return self.get_value_type().as_pointer()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return _address_of(builder, value) or cgutils.alloca_once_value(builder, value)

    def from_argument(self, builder: Any, address: Any) -> Any:
        if "alwaysinline" not in builder.function.attributes:
            address.add_attribute("noalias")  # no store to an array changes the tuple
        value = builder.load(address)
        value.received_at = address
        return value


def _address_of(builder: Any, value: Any) -> Any:
    """Where the value already is, if it is an argument or a part of one."""
    if isinstance(value, instructions.ExtractValue) and (whole := _address_of(builder, value.aggregate)):
        return cgutils.gep_inbounds(builder, whole, 0, *value.indices)
    return getattr(value, "received_at", None)


def _model_of(manager: Any, record: Any) -> Any:
    is_ours = record.instance_class.__module__.startswith("pyimpl.")
    return (_PassedWhole if is_ours else models.TupleModel)(manager, record)


default_manager.register(types.NamedTuple, _model_of)


class _Lower(lowering.Lower):  # type: ignore[misc]
    def lower_expr(self, result_type: Any, expression: Any) -> Any:
        """A range moves on whether or not it has an item left.

        LLVM often fails to see through the branch that numba has there. It then keeps two counters, tests the item for
        being negative wherever it is an index, and does not vectorise.
        """
        if expression.op != "iternext" or not isinstance(self.typeof(expression.value.name), RangeIteratorType):
            return super().lower_expr(result_type, expression)
        builder, name = self.builder, expression.value.name
        state = cgutils.create_struct_proxy(self.typeof(name))(self.context, builder, self.loadvar(name))
        item, n_left = builder.load(state.iter), builder.load(state.count)
        builder.store(builder.add(item, state.step, flags=["nsw"]), state.iter)
        builder.store(builder.sub(n_left, n_left.type(1), flags=["nsw"]), state.count)
        pair = self.context.make_helper(builder, result_type)
        pair.first, pair.second = item, builder.icmp_signed(">", n_left, n_left.type(0))
        return pair._getvalue()

    def pre_lower(self) -> None:
        super().pre_lower()
        if "alwaysinline" not in self.function.attributes:
            self.function.attributes.add("noinline")  # or LLVM would inline routines too, and go over them again
        self._fixed: dict[str, Any] = {}
        assignments = (each for block in self.blocks.values() for each in block.find_insts(ir.Assign))
        self._n_assignments = Counter(each.target.name for each in assignments)

    def storevar(self, value: Any, name: str, argidx: int | None = None) -> None:
        """What is set once, before any branch, is not kept on the stack.

        A named tuple of arrays is hundreds of words, which would all be loaded at each use for LLVM to take out again.
        """
        if self._cur_ir_block is self.blocks[self.firstblk] and self._n_assignments[name] == 1:
            self._fixed[name] = value
        else:
            super().storevar(value, name, argidx)

    def loadvar(self, name: str) -> Any:
        return self._fixed[name] if name in self._fixed else super().loadvar(name)

    def delvar(self, name: str) -> None:
        """Kernels count no references, so there is nothing to release."""


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class KernelLowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "kernel_lowering"
    lowering_class = _Lower
