"""Lets a kernel find each copy's arrays in a table of bytes.

A typed list would do, but it counts references to thirty arrays a copy at every step.
"""

from operator import attrgetter
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from ..graph import Graph
from ..inference.bp import BPBeliefs
from ..inference.bp.network import build_network
from ..inference.bp.state import State, new_state
from ..inference.tally import Tally
from ..jit import direct, kernel


class Copy(NamedTuple):
    state: State
    tally: Tally
    chances: np.ndarray
    truth: np.ndarray


_LIKE = BPBeliefs(Graph.from_edges((), 1))


def _copy_type(general: bool) -> Any:
    state = new_state(build_network(_LIKE.graph, general), 2, 1, 1.0)
    return numba.typeof(Copy(state, _LIKE.tally, np.zeros((1, 2)), np.zeros(1, np.int8)))


# By the dimensions of a state's `field`, which tell the two arithmetics apart.
_COPIES = {1: _copy_type(general=False), 2: _copy_type(general=True)}
_CONTEXT = cpu_target.target_context
ROW_BYTES = _CONTEXT.get_abi_sizeof(_CONTEXT.get_value_type(_COPIES[2]))


def _pointer(context: Any, builder: Any, row_type: Any, row: Any, copy_type: Any) -> Any:
    data = context.make_array(row_type)(context, builder, row).data
    return builder.bitcast(data, context.get_value_type(copy_type).as_pointer())


@intrinsic
def _write(typing_context: Any, copy: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[0], _pointer(context, builder, row, args[1], copy))
        return context.get_dummy_value()

    return numba.void(copy, row), generate


@kernel(allocates=False)
def _store(copy: Copy, row: np.ndarray) -> None:
    """The row holds bare addresses: the caller must keep `copy` alive."""
    _write(copy, row)


store = direct(_store, variant=attrgetter("state.field.ndim"))


@intrinsic
def load(typing_context: Any, row: Any, field: Any) -> Any:
    """The copy that was stored in `row`, whose state has a field like this one."""
    copy = _COPIES[field.ndim]

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_pointer(context, builder, row, args[0], copy))

    return copy(row, field), generate
