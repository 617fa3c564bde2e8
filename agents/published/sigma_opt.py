"""Σ-optimality on a Gaussian random field (Ma, Garnett and Schneider 2013)."""

import numpy as np

from graphoba_env import Graph, checks, kernel

from .one_pass import FixedOrder, Selector, adjacency_of, tie_breaks

TOLERANCE = 1e-3


class SigmaOpt(FixedOrder):
    """Takes the vertex whose label most lowers the variance of the field's sum.

    With covariance C = (L + `ridge` · I)⁻¹ given the labels so far, that is the largest
    (Σᵤ Cᵤᵥ)² / (Cᵥᵥ + `noise`). The paper inverts L. To scale, the row sums here come from
    conjugate gradients, and the diagonal from Gaussian belief propagation, which is exact on a
    forest.

    Args:
        seed: Seeds `rng`.
        ridge: Regularises the Laplacian L.
        noise: The variance of a label. The paper has 0.
        **options: Those of `ItemAgent`.
    """

    def __init__(
        self, seed: int | None = None, ridge: float = 0.1, noise: float = 0.1, **options: float
    ) -> None:
        super().__init__(seed, **options)
        self.ridge = checks.positive_number("ridge", ridge)
        self.noise = checks.positive_number("noise", noise)

    def selector(self, graph: Graph, labelable: np.ndarray, n_labels: int) -> Selector:
        return _RandomField(graph, self.ridge, self.noise)


class _RandomField:
    """A field whose precision is diag(`_diagonal`) − A."""

    def __init__(self, graph: Graph, ridge: float, noise: float) -> None:
        self._adjacency, self._noise = adjacency_of(graph), noise
        arcs = np.stack(self._adjacency.nonzero(), axis=1).astype(np.int64)
        self._ends = arcs[arcs[:, 0] < arcs[:, 1]]
        self._diagonal = np.diff(self._adjacency.indptr) + ridge
        self._row_sums = np.full(graph.n_vertices, 1 / ridge)
        self._messages, self._precisions = np.zeros(self._ends.shape), self._diagonal.copy()
        self._ties = tie_breaks(graph.n_vertices)

    def take(self, unused: np.ndarray) -> int:
        _propagate_precisions(self._ends, self._messages, self._precisions)
        scores = self._ties * self._row_sums**2 / (1 / self._precisions + self._noise)
        vertex = int(np.where(unused, scores, -1).argmax())
        self._diagonal[vertex] += 1 / self._noise
        self._precisions[vertex] += 1 / self._noise
        self._solve_row_sums()
        return vertex

    def _solve_row_sums(self) -> None:
        from scipy.sparse.linalg import LinearOperator, cg

        shape, diagonal = self._adjacency.shape, self._diagonal
        precision = LinearOperator(shape, lambda x: diagonal * x - self._adjacency @ x, dtype=float)
        jacobi = LinearOperator(shape, lambda x: x / diagonal, dtype=float)
        ones = np.ones(len(diagonal))
        self._row_sums = cg(precision, ones, self._row_sums, rtol=TOLERANCE, M=jacobi)[0]


@kernel(allocates=False)
def _propagate_precisions(ends: np.ndarray, messages: np.ndarray, precisions: np.ndarray) -> None:
    """Sweep until each vertex's precision, its diagonal less the messages to it, has settled."""
    change = np.inf
    while change > TOLERANCE:
        change = 0.0
        for edge in range(len(ends)):
            for side in range(2):
                sender, receiver = ends[edge, 1 - side], ends[edge, side]
                message = 1 / (precisions[sender] + messages[edge, 1 - side])
                step = message - messages[edge, side]
                precisions[receiver] -= step
                messages[edge, side] = message
                change = max(change, abs(step) / precisions[receiver])
