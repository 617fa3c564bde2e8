"""The env ids. Their arguments are plain JSON, which Minari needs."""

from typing import Any

import gymnasium as gym

# The setting of Chen, Lin and Zhou 2013: a uniform prior, and tails for evidence.
_CHEN = {"alpha": 1.0, "evidence": "tail"}
_COINS = {**_CHEN, "beta": 1.0, "problem": "coins"}
_AUTO = {"inference": "auto"}
_FEATURES = {**_AUTO, "features": True}

ENVS: dict[str, dict[str, Any]] = {
    "GraphOBA-v0": {"problem": "builtin", "budget": 50},
    "GraphOBA-Random-v0": {"problem": "random"},
    "GraphOBA-Tree-v0": {"problem": "tree", "usual_labels_per_vertex": 0.5, "evidence": "tail"},
    "GraphOBA-Mixed-v0": {"problem": "mixed"},
    "GraphOBA-Cora-v0": {"problem": "cora", "budget": 3000},
    "GraphOBA-Citeseer-v0": {"problem": "citeseer", "budget": 3000},
    "GraphOBA-Pubmed-v0": {"problem": "pubmed", "budget": 3000},
    "GraphOBA-WebKB-v0": {"problem": "webkb", "budget": 20},
    "GraphOBA-Bitcoin-v0": {"problem": "bitcoin", "budget": 20},
    "GraphOBA-Coins-v0": {**_COINS, "budget": 500},
    "GraphOBA-Tiny-v0": {**_COINS, "problem": "tiny", "budget": 15},
    "GraphOBA-Workers-v0": {**_COINS, "n_workers": 10, "budget": 500},
    "GraphOBA-RTE-v0": {**_CHEN, "beta": 1.0, "problem": "rte", "budget": 3200},
    "GraphOBA-Dog-v0": {**_CHEN, "problem": "dog", "budget": 3200},
    "GraphOBA-Web-v0": {**_CHEN, "problem": "web", "budget": 8000},
    "GraphOBA-Attributed-v0": {**_FEATURES, "problem": "attributed"},
    "GraphOBA-Planetoid-v0": {**_FEATURES, "problem": "planetoid", "usual_labels_per_class": 20},
    "GraphOBA-Facebook-v0": {**_FEATURES, "problem": "facebook", "budget": 200},
    "GraphOBA-Chameleon-v0": {**_FEATURES, "problem": "chameleon", "budget": 200},
    "GraphOBA-Digits-v0": {**_FEATURES, "problem": "digits", "budget": 100},
    "GraphOBA-Market-v0": {
        **_FEATURES,
        "problem": "market",
        "usual_labels_per_vertex": 0.5,
        "round_size": 5,
    },
    "GraphOBA-CoraGPT-v0": {**_FEATURES, "problem": "coragpt", "budget": 1000, "round_size": 10},
    "GraphOBA-Music-v0": {**_FEATURES, "problem": "music", "budget": 700, "round_size": 20},
    "GraphOBA-ZenCrowd-v0": {**_AUTO, "problem": "zencrowd", "budget": 2000, "round_size": 50},
    "GraphOBA-Product-v0": {**_AUTO, "problem": "product", "budget": 4000, "round_size": 100},
}


def register_envs() -> None:
    """Register every id with Gymnasium."""
    for env_id, kwargs in ENVS.items():
        gym.register(
            env_id,
            entry_point="graphoba_env.envs.env:GraphOBAEnv",
            vector_entry_point="graphoba_env.envs.vector:GraphOBAVectorEnv",
            kwargs=kwargs,
        )
