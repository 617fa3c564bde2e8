"""What our speed is measured against. Neither is a dependency of the package."""

import numpy as np

PRIOR = 0.1


def needs_full_solves(env):
    return not env.unwrapped.beliefs.state.network.components["unique"].all()


class NumpyBP:
    """Vectorised two-class BP, which stops when no message moves by 1e-6.

    Messages are odds, so a sweep needs no tanh or log: three times as fast as in log-odds.
    It starts from the last messages, unless `cold_start`: strong couplings lock a warm start in.
    """

    def __init__(self, graph, cold_start=False):
        senders, receivers = np.concatenate([graph.edges, graph.edges[:, ::-1]]).T
        order = np.argsort(receivers, kind="stable")
        self.senders = senders[order].astype(np.intp)
        self.reverse = np.argsort(order)[np.roll(np.arange(len(order)), graph.n_edges)[order]]
        self.linked, self.starts = np.unique(receivers[order], return_index=True)
        self.against = np.tile(1 / graph.couplings - 1, 2)[order]
        self.counts = np.full((graph.n_vertices, 2), PRIOR)
        self.own = np.ones(graph.n_vertices)
        self.messages = np.ones(len(order))
        self.cold_start = cold_start

    def update(self, vertex, label):
        """Take a label, and return each vertex's chance of class 1."""
        self.counts[vertex, label] += 1
        self.own[vertex] = self.counts[vertex, 1] / self.counts[vertex, 0]
        return self.solve()

    def solve(self):
        messages = np.ones_like(self.messages) if self.cold_start else self.messages
        for sweep in range(1000):
            odds = self._odds(messages)
            cavity = odds.take(self.senders) / messages.take(self.reverse)
            new = (cavity + self.against) / (1 + self.against * cavity)
            change = np.abs(new - messages).max()
            messages = new if sweep < 500 else (new + messages) / 2
            if change < 1e-6:
                break
        self.messages = messages
        return odds / (1 + odds)

    def _odds(self, messages):
        odds = self.own.copy()
        if self.cold_start:  # a product of strong messages overflows at a hub
            logs = np.add.reduceat(np.log(messages), self.starts)
            odds[self.linked] *= np.exp(logs.clip(-300, 300))
        else:
            odds[self.linked] *= np.multiply.reduceat(messages, self.starts)
        return odds


class PGMaxBP:
    """PGMax's sum-product BP: jitted, undamped, five warm iterations a label."""

    def __init__(self, graph):
        import jax
        import jax.extend.backend

        # PGMax 0.6.1 asks a module that JAX has dropped for the back end.
        jax.lib.xla_bridge = jax.extend.backend
        from pgmax import fgraph, fgroup, infer, vgroup

        variables = vgroup.NDVarArray(num_states=2, shape=(graph.n_vertices,))
        factors = fgraph.FactorGraph(variable_groups=variables)
        c = graph.couplings[:, None, None]
        factors.add_factors(
            fgroup.PairwiseFactorGroup(
                variables_for_factors=[
                    [variables[a], variables[b]] for a, b in graph.edges.tolist()
                ],
                log_potential_matrix=np.log(np.where(np.eye(2, dtype=bool), c, 1 - c)),
            )
        )
        bp = infer.build_inferer(factors.bp_state, backend="bp")

        @jax.jit
        def update(arrays, evidence):
            arrays = bp.update(arrays, evidence_updates={variables: evidence})
            arrays = bp.run(arrays, num_iters=5, damping=0.0, temperature=1.0)
            return arrays, infer.get_marginals(bp.get_beliefs(arrays))[variables]

        self._update, self.counts = update, np.full((graph.n_vertices, 2), PRIOR)
        self.evidence = np.zeros((graph.n_vertices, 2), np.float32)
        self.arrays = update(bp.init(), self.evidence)[0]

    def update(self, vertex, label):
        self.counts[vertex, label] += 1
        self.evidence[vertex] = np.log(self.counts[vertex])
        self.arrays, marginals = self._update(self.arrays, self.evidence)
        return np.asarray(marginals)[:, 1]
