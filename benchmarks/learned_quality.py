"""What learned agents gain, as paired differences on the suite's reserved seeds.

`scratch` and `tree` train an agent first, in the folder `out`, and go on from what they find there.
"""

import contextlib
import io
import re
import time
from dataclasses import replace
from pathlib import Path

import graphoba_env as oba
from graphoba_agents.learned import Learned, train

from .agents import interval
from .page import ROOT, Output

HEADER = "Env", "Seeds", "Agent", "Against", "Mean accuracy", "Final accuracy", "Return"
SCALES = {"mean_accuracy": 100, "accuracy": 100, "return": 1}


def shipped() -> Output:
    network = Learned().network
    fixed_term = Learned(network=replace(network, last=0 * network.last))
    yield HEADER
    yield from _compare("fixed term", fixed_term, ["exp"], "Random", 200)
    for env in ("Cora", "Citeseer", "Pubmed"):
        yield from _compare("fixed term", fixed_term, ["exp"], env, 20, budget=500)


def elsewhere() -> Output:
    agent, seven_classes = Learned(), {"budget": 200, "original_classes": True}
    yield HEADER
    yield from _compare("learned", agent, ["exp"], "Cora", 5)
    yield from _compare("learned", agent, ["exp:candidates=10"], "Cora", 5, **seven_classes)
    for env, seeds in {"Coins": 50, "Workers": 50, "RTE": 3}.items():
        yield from _compare("learned", agent, ["optkg"], env, seeds)


def scratch(steps: int = 300_000, out: str = "results/learned") -> Output:
    agent = _trained(Path(out, "scratch"), "GraphOBA-Random-v0", steps)
    yield HEADER
    yield from _compare("trained", agent, ["uniform", "optkg", "exp"], "Random", 200)


def tree(steps: int = 400_000, out: str = "results/learned") -> Output:
    ppo = {"gamma": 0.98, "gae_lambda": 0.7, "learning_rate": 0.005}
    agent = _trained(Path(out, "tree"), "GraphOBA-Tree-v0", steps, ppo=ppo, reward="confidence")
    yield HEADER
    yield from _compare("trained", agent, ["exp", "exp:predictive=posterior"], "Tree", 1000)


def readme_training(runs: int = 5, seeds: int = 200) -> Output:
    """Run the README's training example with other seeds, and score it before and after."""
    example = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)[0]
    yield "Training seed", "Before", "After", "Gain in points", "Over `exp`", "CPU seconds"
    for seed in range(100_000, 100_000 * (runs + 1), 100_000):
        set_up, training = example.replace("100_000", str(seed)).split("model.learn")
        names: dict = {}
        with contextlib.redirect_stdout(io.StringIO()):
            exec(set_up, names)
        agents = {"before": Learned(network=names["model"].policy.network()), "exp": "exp"}
        start = time.process_time()
        exec("model.learn" + training.splitlines()[0], names)
        seconds = time.process_time() - start
        agents["after"] = Learned(network=names["model"].policy.network())
        results = oba.evaluate(
            agents, "GraphOBA-Random-v0", oba.RESERVED_SEEDS[:seeds], **names["task"]
        )
        means = (f"{results.mean(agent).mean:.3f}" for agent in ("before", "after"))
        leads = (results.difference("after", other) for other in ("before", "exp"))
        yield f"{seed:,}", *means, *(interval(x, "+.1f", 100) for x in leads), f"{seconds:.1f}"


def _compare(
    name: str, agent: Learned, baselines: list[str], env: str, seeds: int, **options: object
) -> Output:
    players = {name: agent} | {baseline: baseline for baseline in baselines}
    results = oba.evaluate(players, f"GraphOBA-{env}-v0", oba.RESERVED_SEEDS[:seeds], **options)
    title = " ".join([env, *(f"{key}={value}" for key, value in options.items())])
    for baseline in baselines:
        cells = (
            interval(results.difference(name, baseline, metric), "+.2f", scale)
            for metric, scale in SCALES.items()
        )
        yield title, seeds, name, baseline, *cells


def _trained(folder: Path, env: str, steps: int, **options: object) -> Learned:
    return train(folder, env, steps, resume=folder.exists(), progress=True, **options)
