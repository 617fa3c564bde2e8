"""Workloads of `auto`: `python auto_workloads.py NAME ARGUMENT` prints seconds and peak GB.

Each runs in another release too, or in the Python of another library, so none imports more than it
needs, and nothing is imported from this folder.
"""

import resource
import sys
import time

import numpy as np


def planted(n, n_edges, n_classes, n_features=0):
    """A graph with hubs, 65% of whose edges stay in a class, and its classes."""
    import graphoba_env as oba

    rng, truth = np.random.default_rng(0), np.arange(n) % n_classes
    sources = rng.integers(n, size=n_edges)
    other = rng.integers(n_classes, size=n_edges)
    classes = np.where(rng.random(n_edges) < 0.65, truth[sources], other)
    targets = (n // n_classes * rng.random(n_edges) ** 2).astype(int) * n_classes + classes
    features = None
    if n_features:
        features = rng.standard_normal((n, n_features), np.float32)
        features += 0.15 * rng.standard_normal((n_classes, n_features), np.float32)[truth]
    edges = np.column_stack([sources, targets])
    return oba.Graph.from_edges(edges, n, n_classes=n_classes, features=features), truth


def copies(name):
    """Seconds a step of one of 64 copies, with resets: the mean of six episodes after a first."""
    import gymnasium as gym

    envs = gym.make_vec(f"graphoba_env:GraphOBA-{name}-v0", 64, inference="auto")
    envs.reset(seed=100)
    shape, times = (7, int(envs.unwrapped.budget) + 1, 64), []
    for batches in np.random.default_rng(0).integers(envs.single_action_space.n, size=shape):
        start = time.perf_counter()
        for actions in batches:
            envs.step(actions)
        times.append((time.perf_counter() - start) / batches.size)
    return np.mean(times[1:])


def arxiv(n):
    """Seconds for 800 labels in rounds of 40, set-up included."""
    import graphoba_env as oba

    for size, n_rounds in (7000, 2), (int(n), 20):  # the first run loads the kernels
        graph, truth = planted(size, 7 * size, 40, 128)
        start, has_rounds = time.perf_counter(), hasattr(oba.Beliefs, "receive")
        beliefs = oba.AutoBeliefs(graph, **({"round_size": 40} if has_rounds else {}))
        agent = oba.make_agent("auto", seed=0)
        for _ in range(n_rounds):
            items = agent.act_batch(beliefs, 40)
            for item in items:
                beliefs.send(item) if has_rounds else beliefs.observe(item, truth[item])
            if has_rounds:
                beliefs.receive(truth[items])
    return time.perf_counter() - start


def gcn(path, input_dropout):
    """Seconds for 20 trainings of 200 epochs, scaled from 50 epochs of Kipf and Welling's GCN."""
    import torch
    from torch.nn.functional import cross_entropy, dropout, normalize
    from torch_geometric.nn import GCNConv

    features, edges, truth = map(torch.from_numpy, np.load(path).values())
    features, edges = normalize(features, p=1), torch.cat([edges, edges.flip(1)]).T
    first = GCNConv(features.shape[1], 16, cached=True)
    second = GCNConv(16, int(truth.max()) + 1, cached=True)
    parameters = [*first.parameters(), *second.parameters()]
    optimiser = torch.optim.Adam(parameters, 0.01, weight_decay=5e-4)
    for n_epochs in 5, 50:
        start = time.perf_counter()
        for _ in range(n_epochs):
            optimiser.zero_grad()
            hidden = first(dropout(features, float(input_dropout)), edges).relu()
            cross_entropy(second(dropout(hidden), edges)[:70], truth[:70]).backward()
            optimiser.step()
    return (time.perf_counter() - start) * 20 * 200 / n_epochs


def crowd(n_answers, n_annotators):
    """Seconds to fit five answers an item, in four classes."""
    from graphoba_env import Graph
    from graphoba_env.inference.auto import fit_auto

    rng, n_annotators = np.random.default_rng(0), int(n_annotators)
    for size in 20_000, int(n_answers):
        truth, items = rng.integers(4, size=size // 5), rng.integers(size // 5, size=size)
        workers = rng.integers(n_annotators, size=size)
        knows = rng.random(size) < rng.beta(3, 2, n_annotators)[workers]
        labels = np.where(knows, truth[items], rng.integers(4, size=size))
        graph, start = Graph.from_edges([], len(truth), n_classes=4), time.perf_counter()
        fit_auto(graph, items, labels, workers)
    return time.perf_counter() - start


def predictions(n):
    """Seconds to fit a model's predictions for every vertex, and 500 answers."""
    from graphoba_env.inference.auto import fit_auto

    rng = np.random.default_rng(1)
    for size in 5000, int(n):
        graph, truth = planted(size, 5 * size, 2)
        said, items = truth ^ (rng.random(size) < 0.15), rng.integers(size, size=500)
        start = time.perf_counter()
        fit_auto(graph, items, truth[items], predictions=(np.arange(size), np.eye(2)[said]))
    return time.perf_counter() - start


if __name__ == "__main__":
    seconds = globals()[sys.argv[1]](*sys.argv[2:])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(seconds, peak / (1e9 if sys.platform == "darwin" else 1e6))
