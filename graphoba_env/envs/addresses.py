"""Lets a kernel find each copy's arrays in a table of bytes.

A typed list would do, but it counts references to thirty arrays a copy at every step.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from ..compiled.jit import direct, kernel
from ..graph import Graph
from ..inference.bp import BPBeliefs
from ..inference.bp.network import build_network
from ..inference.bp.state import State, new_state, variant_of
from ..inference.tally import Tally


class Copy(NamedTuple):
    state: State
    tally: Tally
    chances: np.ndarray
    truth: np.ndarray


_LIKE = BPBeliefs(Graph.from_edges((), 1))


def _copy_type(field_ndim: int, fits_cache: bool) -> Any:
    state = new_state(build_network(_LIKE.graph, general=field_ndim == 2), 2, 1, 1.0)
    state = state._replace(marks=None if fits_cache else np.zeros(1, np.uint64))
    return numba.typeof(Copy(state, _LIKE.tally, np.zeros((1, 2)), np.zeros(1, np.int8)))


_CONTEXT = cpu_target.target_context
ROW_BYTES = _CONTEXT.get_abi_sizeof(_CONTEXT.get_value_type(_copy_type(2, fits_cache=False)))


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


store = direct(_store, variant=lambda copy: variant_of(copy.state))


@intrinsic
def load(typing_context: Any, row: Any, like: Any) -> Any:
    """The copy that was stored in `row`, whose state's (field, marks) are `like` these."""
    copy = _copy_type(like[0].ndim, like[1] == numba.none)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_pointer(context, builder, row, args[0], copy))

    return copy(row, like), generate
