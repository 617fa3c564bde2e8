"""The arrays that the belief propagation kernels work on.

An arc is an edge with a direction; there are M = 2E. Rows written (·) are one number for the
two-class arithmetic and K numbers for the general one.
"""

from collections.abc import Callable
from typing import NamedTuple, NoReturn

import numpy as np
from numba import types
from numba.extending import overload

from ...compiled.jit import INNER_OPTIONS, Kernel, inner
from ...compiled.prefetch import aligned_zeros
from ...compiled.references import by_reference

# Unsigned indices spare the kernels Python's check for negative ones.
INDEX = np.uint32

# A running sum is off by the rounding of its largest term so far. Below this it is added up anew.
TINY_FIELD = 1e-9
CACHED_ARCS = 50_000

ARC = np.dtype(
    [
        ("target", INDEX),
        ("reverse", INDEX),
        ("strength", float),  # 2c − 1: the most of a change in log-odds that the edge passes on
    ]
)

SITE = np.dtype(
    [
        ("reach", float),  # Σ over non-backtracking paths from here of Π |strength|
        ("onward", np.float32),  # the same, but 0 for a leaf: it passes nothing on
        ("exposure", np.float32),  # the largest reach of a neighbour
        ("strongest", np.float32),  # the largest |strength| of its edges
        ("component", INDEX),
    ],
    align=True,
)

COMPONENT = np.dtype(
    [
        ("first", INDEX),  # its vertices are members[first:last]
        ("last", INDEX),
        ("n_arcs", INDEX),
        ("unique", np.bool_),  # BP is sure to have one fixed point here
        ("dense", np.bool_),  # its gains are estimated by `dense`
    ],
    align=True,
)

# Half a cache line: on a large graph, the time goes to fetching lines.
VERTEX = np.dtype(
    [
        ("field", float),  # of the two-class arithmetic; the general one has rows in State
        ("residual", float),  # change in half log-odds that the neighbours have not been told
        ("confidence", float),  # h as last published, less a constant
        ("slack", np.float32),  # how much residual it may keep
        ("touched", np.uint8),
        ("heard", np.uint8),
        ("sent", np.uint8),  # in this trial, so its outgoing messages are in `kept_message`
        ("stuck", np.uint8),  # on a component's first vertex: BP did not converge there
    ]
)

# What only trials and large graphs need of a vertex.
EXTRA = np.dtype(
    [
        ("leeway", float),  # a change so small means little to any neighbour
        ("kept_leeway", float),  # these three as last published, to undo a trial
        ("kept_field", float),
        ("kept_residual", float),
    ]
)

# How a vertex of the general arithmetic stands to the class in focus; see `narrow`.
SPLIT = np.dtype(
    [
        ("focus", np.int64),
        ("along", float),  # the residual in that class
        ("across", float),  # the residual in the others; infinite after a message not linear
        ("top", float),  # these three of the other classes' fields; `top` is NaN if not known
        ("second", float),
        ("least", float),
        ("padding", float, 2),  # to a cache line
    ]
)

STATUS = np.dtype(
    [
        ("n_touched", np.int64),
        ("n_queued", np.int64),
        ("n_stuck", np.int64),
        ("work", np.int64),
        ("tie_class", np.int64),
        ("focus", np.int64),  # the class of the label that is being taken or tried
        ("tolerance", float),
        ("keeping", np.int64),  # there has been a trial, so what undoes one is kept up
    ]
)


@by_reference
class MessageNetwork(NamedTuple):
    """The arrays that labels do not change. Copies of an env share them."""

    starts: np.ndarray  # (N + 1,) the arcs from v are starts[v]:starts[v + 1]
    arcs: np.ndarray  # (M,) ARC
    sites: np.ndarray  # (N,) SITE
    components: np.ndarray  # COMPONENT
    members: np.ndarray  # (N,) vertices by component
    # A table's offset is how it favours the receiver's classes whatever the sender says.
    # The two-class arithmetic moves the offsets out of the messages and into a bias.
    offsets: np.ndarray  # (M, ·); empty where there are none
    bias: np.ndarray  # (N, ·)
    tables: np.ndarray  # (M, K, K) less the offset, so columns sum to 1; empty for plain couplings

    def __deepcopy__(self, memo: dict[int, object]) -> "MessageNetwork":
        return self


@by_reference
class State(NamedTuple):
    """What labels change, and the scratch space of the kernels."""

    network: MessageNetwork
    message: np.ndarray  # (M, ·)
    next_message: np.ndarray  # (M, ·) those of a synchronous sweep, until it ends
    kept_message: np.ndarray  # (M, ·) to undo a trial
    # A bit a vertex, to sort `heard`. None while the graph fits the processor's cache: the
    # compiler then leaves out all that only larger graphs need.
    marks: np.ndarray | None
    vertices: np.ndarray  # (N,) VERTEX
    extras: np.ndarray  # (N,) EXTRA
    own: np.ndarray  # (N, ·) evidence and bias
    field: np.ndarray  # (N, K) `own` and all incoming messages; empty for two classes
    splits: np.ndarray  # (N,) SPLIT; empty for two classes
    status: np.ndarray  # (1,) STATUS
    queue: np.ndarray  # (N + 1,) the vertices that send in this round
    heard: np.ndarray  # (N + 1,) those that got a message in it
    touched: np.ndarray  # (N + 1,)
    awake: np.ndarray  # (N,) those that will send in the next sweep
    scratch: np.ndarray  # (3, K)
    kept_field: np.ndarray  # (N, K) to undo a trial
    kept_splits: np.ndarray  # (N,) likewise
    # What is published after each label.
    observation: np.ndarray  # (N, K) float32
    predicted: np.ndarray  # (N,) int8
    changed_at: np.ndarray  # (N,)


def variant_of(state: State) -> tuple[int, bool]:
    """Return what decides the state's Numba type. Kernels are compiled once for each value."""
    return state.field.ndim, state.marks is None


def if_uncached(function: Callable[..., None]) -> Kernel:
    """Compile `function(state, ...)` for graphs that outgrow the cache, and nothing for others."""

    def step(*args: object) -> NoReturn:
        raise TypeError(f"{function.__name__} can only be called from a kernel")

    @overload(step, strict=False, jit_options={**INNER_OPTIONS, "forceinline": True})
    def choose(state: types.Type, *args: types.Type) -> Kernel:
        return _do_nothing if state.type_of("marks") == types.none else function

    return step


def _do_nothing(state: State, *args: object) -> None:
    pass


@inner
def _is_given(value: np.ndarray | None) -> bool:
    return value is not None


@inner
def outgrows_cache(state: State) -> bool:
    """Return whether the graph is too large for the cache, which the compiler knows."""
    return _is_given(state.marks)


@inner
def arcs_of(state: State, v: int) -> range:
    """Return the arcs that leave a vertex."""
    return range(np.uint64(state.network.starts[v]), np.uint64(state.network.starts[v + 1]))


def new_state(network: MessageNetwork, n_classes: int, tie_class: int, tolerance: float) -> State:
    """Allocate a state. Call `kernels.forget` before using it."""
    n, row = len(network.sites), network.bias.shape[1:]
    n_rows = n if row else 0
    status = np.zeros(1, STATUS)
    status["tie_class"], status["tolerance"] = tie_class, tolerance
    return State(
        *_by_arc(network),
        vertices=aligned_zeros(n, VERTEX),
        extras=aligned_zeros(n, EXTRA),
        own=np.zeros((n, *row)),
        field=np.zeros((n_rows, *row)),
        splits=aligned_zeros(n_rows, SPLIT),
        status=status,
        queue=np.zeros(n + 1, INDEX),
        heard=np.zeros(n + 1, INDEX),
        touched=np.zeros(n + 1, INDEX),
        awake=np.zeros(n, np.uint8),
        scratch=np.zeros((3, n_classes)),
        kept_field=np.zeros((n_rows, *row)),
        kept_splits=np.zeros(n_rows, SPLIT),
        observation=np.zeros((n, n_classes), np.float32),
        predicted=np.zeros(n, np.int8),
        changed_at=np.zeros(n, np.int32),
    )


def moved_to(state: State, network: MessageNetwork) -> State:
    """Reuse the vertices' arrays for a network of as many vertices and the same arithmetic."""
    first = _by_arc(network)
    return State._make(first + state[len(first) :])


def _by_arc(
    network: MessageNetwork,
) -> tuple[MessageNetwork, np.ndarray, np.ndarray, np.ndarray, np.ndarray | None]:
    """Return the first fields of a state, which are those that depend on the edges."""
    shape = len(network.arcs), *network.bias.shape[1:]
    marks = np.zeros(len(network.sites) // 64 + 1, np.uint64) if shape[0] > CACHED_ARCS else None
    return network, np.zeros(shape), np.zeros(shape), np.zeros(shape), marks
