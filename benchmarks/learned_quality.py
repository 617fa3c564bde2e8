"""The figures of docs/learning.md: paired differences on the suite's reserved seeds.

python benchmarks/learned_quality.py [shipped] [elsewhere] [scratch] [tree] [--out DIR]

`scratch` and `tree` train an agent first, in DIR, and go on from what they find there.
"""

import argparse
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import graphoba_env as oba
from graphoba_agents.learned import Learned, train

METRICS = {"mean_accuracy": 100, "accuracy": 100, "return": 1}


def compare(
    agents: Mapping[str, Any], baselines: list[str], env: str, seeds: int, **options: Any
) -> None:
    players = {**agents, **{name: name for name in baselines}}
    results = oba.evaluate(players, f"GraphOBA-{env}-v0", oba.RESERVED_SEEDS[:seeds], **options)
    title = " ".join([env, *(f"{key}={value}" for key, value in options.items())])
    for agent in agents:
        for baseline in baselines:
            cells = [title, str(seeds), agent, baseline]
            for metric, scale in METRICS.items():
                mean, low, high = (scale * x for x in results.difference(agent, baseline, metric))
                cells.append(f"{mean:+.2f} [{low:+.2f}, {high:+.2f}]")
            print("|", " | ".join(cells), "|", flush=True)


def untrained() -> Learned:
    """The fixed term alone."""
    network = Learned().network
    return Learned(network=replace(network, last=0 * network.last))


def trained(folder: Path, env: str, steps: int, **options: Any) -> Learned:
    return train(folder, env, steps, resume=folder.exists(), progress=True, **options)


def shipped(out: Path) -> None:
    agents = {"fixed term": untrained()}
    compare(agents, ["exp"], "Random", 200)
    for env in ("Cora", "Citeseer", "Pubmed"):
        compare(agents, ["exp"], env, 20, budget=500)


def elsewhere(out: Path) -> None:
    agents = {"learned": "learned"}
    compare(agents, ["exp"], "Cora", 5)
    compare(agents, ["exp:candidates=10"], "Cora", 5, budget=200, original_classes=True)
    for env in ("Coins", "Workers"):
        compare(agents, ["optkg"], env, 50)
    compare(agents, ["optkg"], "RTE", 3)


def scratch(out: Path) -> None:
    agent = trained(out / "scratch", "GraphOBA-Random-v0", 300_000)
    baselines = ["uniform", "optkg", "exp"]
    compare({"trained": agent}, baselines, "Random", 200)


def tree(out: Path) -> None:
    ppo = {"gamma": 0.98, "gae_lambda": 0.7, "learning_rate": 0.005}
    agent = trained(out / "tree", "GraphOBA-Tree-v0", 400_000, ppo=ppo, reward="confidence")
    compare({"trained": agent}, ["exp", "exp:predictive=posterior"], "Tree", 1000)


def main() -> None:
    parts = {part.__name__: part for part in (shipped, elsewhere, scratch, tree)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--out", type=Path, default=Path("learned-runs"))
    arguments = parser.parse_args()
    print("| Env | Seeds | Agent | Against | Mean accuracy | Final accuracy | Return |")
    print("|" + " --- |" * 7)
    for name in arguments.parts:
        parts[oba.checks.one_of("part", name, parts)](arguments.out)


if __name__ == "__main__":
    main()
