"""`auto` on the citation graphs, beside the paper's method and beside published figures."""

import graphoba_env as oba

from ..page import Output
from .scoring import three

STEPS = 50, 100, 125, 250, 500, 3000
AGENTS = {
    "reference": "exp:candidates=10",
    "`auto`": "auto",
    "with features": "auto:env.features=true",
}
# The best published test accuracy: GRAIN's with clean labels, and NC-ALG's with noisy ones.
PUBLISHED = {"cora": (0.842, 0.798), "citeseer": (0.742, 0.691), "pubmed": (0.818, 0.762)}


def two_classes(seeds: int = 20, budget: int = 500) -> Output:
    steps = [step for step in STEPS if step <= budget]
    yield "Graph", "Labels", *steps
    for graph in "Cora", "Citeseer", "Pubmed":
        results = oba.evaluate(AGENTS, f"GraphOBA-{graph}-v0", seeds, budget=budget, score_at=steps)
        for name in AGENTS:
            curve = results.curve(name, "accuracy").mean(axis=0)
            yield graph, name, *(three(curve[results.steps.index(step)]) for step in steps)


def planetoid(seeds: int = 20) -> Output:
    yield "Graph", "Labels", "Best published", "`auto`, with its 95% interval"
    for name, figures in PUBLISHED.items():
        for accuracy, published in zip((1.0, 0.7), figures, strict=True):
            options = {"name": name, "worker_accuracy": accuracy}
            results = oba.evaluate(["auto"], "GraphOBA-Planetoid-v0", seeds, **options)
            mean, low, high = map(three, results.mean("auto", "test_accuracy"))
            yield name, f"{accuracy:.0%} right", three(published), f"{mean} [{low}, {high}]"
