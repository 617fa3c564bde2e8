"""GraphOBA: which item of a graph do you send to the crowd next?

Importing it only registers the env ids. Each public name loads when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .envs.registration import register_envs

if TYPE_CHECKING:
    from .envs.env import GraphOBAEnv as GraphOBAEnv
    from .envs.sb3 import make_sb3_vec_env as make_sb3_vec_env
    from .envs.vector import GraphOBAVectorEnv as GraphOBAVectorEnv
    from .envs.wrappers import FeatureObservation as FeatureObservation
    from .envs.wrappers import GraphObservation as GraphObservation
    from .evaluation import RESERVED_SEEDS as RESERVED_SEEDS
    from .evaluation import Leaderboard as Leaderboard
    from .evaluation import Policy as Policy
    from .evaluation import Results as Results
    from .evaluation import agent_names as agent_names
    from .evaluation import as_sb3 as as_sb3
    from .evaluation import benchmark as benchmark
    from .evaluation import evaluate as evaluate
    from .evaluation import make_agent as make_agent
    from .evaluation import parse_options as parse_options
    from .files import new_file as new_file
    from .files import refuse_existing as refuse_existing
    from .graph import Graph as Graph
    from .inference import Beliefs as Beliefs
    from .inference.auto import AutoBeliefs as AutoBeliefs
    from .inference.auto import Plan as Plan
    from .inference.dirichlet import tails as tails
    from .inference.features import VertexFeatures as VertexFeatures
    from .jit import kernel as kernel
    from .labelling import infer as infer
    from .labelling import suggest as suggest
    from .policy import Agent as Agent
    from .problems import Problem as Problem

_HOMES = {
    "GraphOBAEnv": ".envs.env",
    "RESERVED_SEEDS": ".evaluation",
    "Results": ".evaluation",
    "Policy": ".evaluation",
    "Leaderboard": ".evaluation",
    "parse_options": ".evaluation",
    "agent_names": ".evaluation",
    "as_sb3": ".evaluation",
    "benchmark": ".evaluation",
    "evaluate": ".evaluation",
    "make_agent": ".evaluation",
    "GraphOBAVectorEnv": ".envs.vector",
    "make_sb3_vec_env": ".envs.sb3",
    "Graph": ".graph",
    "AutoBeliefs": ".inference.auto",
    "Plan": ".inference.auto",
    "VertexFeatures": ".inference.features",
    "FeatureObservation": ".envs.wrappers",
    "GraphObservation": ".envs.wrappers",
    "tails": ".inference.dirichlet",
    "Beliefs": ".inference",
    "kernel": ".jit",
    "infer": ".labelling",
    "suggest": ".labelling",
    "Agent": ".policy",
    "Problem": ".problems",
    "new_file": ".files",
    "refuse_existing": ".files",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__


register_envs()
