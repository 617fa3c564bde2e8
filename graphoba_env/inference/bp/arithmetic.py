"""The steps of BP that depend on the number of classes.

Each is written once in `two_class` and once in `many_class`. The compiler picks by the shape of
the arrays, so the kernels built on them are written only once and pay nothing for the choice.
"""

from typing import NoReturn

from numba import types
from numba.extending import overload

from ...compiled.jit import INNER_OPTIONS, Kernel
from . import many_class, two_class


def _by_shape(name: str) -> Kernel:
    def step(*args: object) -> NoReturn:
        raise TypeError(f"{name} can only be called from a kernel")

    @overload(step, strict=False, jit_options={**INNER_OPTIONS, "forceinline": True})
    def choose(first: types.Type, *args: types.Type) -> Kernel:
        array = first if isinstance(first, types.Array) else first.type_of("field")
        return getattr(two_class if array.ndim == 1 else many_class, name)

    return step


# (state, arc): make the message uninformative.
start_message = _by_shape("start_message")
# (state, v): set the field from `own` and the incoming messages.
recount = _by_shape("recount")
# (state, v, log ω): set `own`.
set_evidence = _by_shape("set_evidence")
# (state, v, the residual that it may keep) -> sender: what `send` needs to know of a vertex.
# It also sets the residual that will be left after sending.
prepare = _by_shape("prepare")
# (state, sender, arc, target) -> how far the target's half log-odds moved.
send = _by_shape("send")
# (state, v) -> what a change is large or small beside: the best class's lead in half log-odds.
margin = _by_shape("margin")
# (state, v, damping): write v's `next_message`s.
# -> their largest change, and a number above 0 if v's belief moved by a share of itself.
sweep = _by_shape("sweep")
# (state, v) -> h, less a constant.
confidence = _by_shape("confidence")
# (state, v, tie_class) -> confidence: write the observation and the prediction.
publish = _by_shape("publish")
# (state, v, row): write the log marginals less their mean.
write_log_odds = _by_shape("write_log_odds")
# (state, arc): start to load what sending along the arc will read.
prefetch_arc = _by_shape("prefetch_arc")
# (state, v): start to load what `margin` will read, beyond the vertex itself.
prefetch_field = _by_shape("prefetch_field")
keep_field = _by_shape("keep_field")
restore_field = _by_shape("restore_field")
clear_field = _by_shape("clear_field")
copy_row = _by_shape("copy_row")
clear_row = _by_shape("clear_row")
