"""Finding an agent by its name, and making one of whatever a user brings."""

import functools
import inspect
import os
from collections.abc import Callable
from importlib.metadata import EntryPoints, entry_points
from typing import Any

from ..envs.actor import Actor, EnvWrapper
from ..io.files import FilePath
from ..sb3.predictor import Predictor
from .episodes import agent_seed
from .options import import_attribute, parse_spec
from .oracle import Oracle
from .policy import Policy, Predicts

AGENT_GROUP = "graphoba_env.agents"

AgentLike = FilePath | Actor | Predicts | Callable[..., Any]
"""Anything that `make_agent` takes."""


def agent_names() -> list[str]:
    """List the names that `make_agent` knows.

    Returns:
        The entry points of the group `graphoba_env.agents` in every installed package, sorted.

    Examples:
        >>> import graphoba_env as oba
        >>> "uniform" in oba.agent_names()
        True
    """
    return sorted(_entries().names)


def make_agent(agent: AgentLike, /, seed: int | None = None, **options: object) -> Actor:
    """Make an agent from its name, its class, a model or a function.

    Args:
        agent: Any of these:

            - a name, with or without options: `"exp"`, `"exp:candidates=10"`;
            - `"module:attribute"` or `"module:attribute:key=value"`, naming any of those below;
            - `"sb3:path=model.zip,trust=true"`, a saved Stable-Baselines3 model;
            - a class or factory, which is called with the options;
            - an object with `act(beliefs)`, which is returned as it is;
            - a model with `predict`, or a function of the observation, which becomes a `Policy`.
        seed: The seed of its random choices, passed to a class or factory that takes one.
        **options: Its options, or those of `Policy`.

    Returns:
        An object with `act(beliefs)`.

    Raises:
        ValueError: The agent or one of its options is unknown. The message lists the known ones.

    Examples:
        >>> import gymnasium as gym
        >>> import graphoba_env as oba
        >>> env = gym.make("GraphOBA-v0")
        >>> _ = env.reset(seed=0)
        >>> oba.make_agent("exp:candidates=10", seed=0).act(env.unwrapped.beliefs) in range(200)
        True
    """
    name, source, typed = find(agent)
    return build(name, source, seed, typed | options)


def as_sb3(agent: AgentLike, vec_env: object, seed: int = 0) -> Predictor:
    """Give an agent the `predict` that SB3's and sb3-contrib's `evaluate_policy` call.

    Args:
        agent: Anything that `make_agent` takes.
        vec_env: The very env that will be stepped: an SB3 `VecEnv`, or a Gymnasium env.
        seed: The seed of the agent's random choices.

    Returns:
        An object whose `predict` reads each copy's beliefs from `vec_env`.

    Examples:
        >>> import graphoba_env as oba
        >>> env = oba.make_sb3_vec_env("GraphOBA-v0", n_envs=3)
        >>> actions, _ = oba.as_sb3("uniform", env).predict(env.reset())
        >>> actions.shape
        (3,)
    """
    return Predictor(make_agent(agent), vec_env, agent_seed(seed))


def build(name: str, source: Any, seed: int | None, options: dict[str, Any]) -> Actor:
    """Make an agent from what `find` returned."""
    if _is_factory(source, options):
        source, options = _call(name, source, seed, options), {}
    if hasattr(source, "act"):
        if options:
            raise ValueError(f"{name} is already made, so it takes no options, got {options}")
        return source
    if hasattr(source, "predict") or callable(source):
        return _call(name, functools.partial(Policy, source), seed, options)
    raise ValueError(
        f"{name} is no agent: expected a name, an object with act(beliefs), a model with "
        f"predict(observation) or a function of the observation, got {type(source).__name__}"
    )


def find(agent: object) -> tuple[str, Any, dict[str, Any]]:
    """Return an agent's name, the object that it stands for, and the options typed after it."""
    if isinstance(agent, os.PathLike):
        agent = os.fspath(agent)
    if not isinstance(agent, str):
        named = agent.model if isinstance(agent, Policy) else agent
        return getattr(named, "__name__", type(named).__name__), agent, {}
    name, options = parse_spec(agent)
    head, colon, tail = name.partition(":")
    if name == "sb3":
        return name, _saved_model, options
    if name in _entries().names:
        return name, _entries()[name].load(), options
    if head == Oracle.NAME and not tail.isidentifier():
        raise ValueError(
            f"{head} is given the hidden truth, so it is no agent to enter: "
            "the benchmark adds it to each track by itself"
        )
    if head in _entries().names:
        raise ValueError(f"an option of {head} must be written key=value, got {tail!r}")
    if name.endswith(".zip"):
        return name, _saved_model, {"path": name} | options
    if colon:
        return name, import_attribute(name), options
    if os.path.isfile(os.path.join(name, "agent.json")):
        raise ValueError(f"{name} is the folder of a trained agent: write learned:path={name}")
    raise ValueError(
        f"unknown agent {name!r}; known: {', '.join(agent_names())}; "
        "or name your own as module:attribute"
    )


@functools.cache
def _entries() -> EntryPoints:
    return entry_points(group=AGENT_GROUP)


def _saved_model(
    path: str,
    trust: bool = False,
    wrappers: list[EnvWrapper | str] | EnvWrapper | str | None = None,
    normalize: str | None = None,
    deterministic: bool = True,
) -> Policy:
    return Policy(path, wrappers, deterministic=deterministic, normalize=normalize, trust=trust)


def _is_factory(source: object, options: dict[str, Any]) -> bool:
    """Tell a factory from a function of the observation, which lacks that one argument."""
    if inspect.isclass(source) or source is _saved_model:
        return True
    if not callable(source) or hasattr(source, "act") or hasattr(source, "predict"):
        return False
    parameters = inspect.signature(source).parameters.values()
    if parameters and next(iter(parameters)).name == "seed":
        return True
    positional = any(parameter.kind is parameter.VAR_POSITIONAL for parameter in parameters)
    return not positional and not _missing(source, options)


def _named_parameters(function: Callable[..., object]) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(function).parameters.values()
    return {p.name: p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}


def _missing(function: Callable[..., object], options: dict[str, Any]) -> list[str]:
    needed = [key for key, p in _named_parameters(function).items() if p.default is p.empty]
    return [key for key in needed if key not in {"seed", *options}]


def _call(name: str, factory: Callable[..., Any], seed: int | None, options: dict[str, Any]) -> Any:
    known = _named_parameters(factory)
    takes_any = any(p.kind is p.VAR_KEYWORD for p in inspect.signature(factory).parameters.values())
    for key in options:
        if key not in known and not takes_any:
            listed = ", ".join(key for key in known if key != "seed") or "none"
            raise ValueError(f"unknown option {key!r} for the agent {name}; known: {listed}")
    if missing := _missing(factory, options):
        raise ValueError(f"the agent {name} needs the option {missing[0]}=")
    return factory(**({"seed": seed} if "seed" in known or takes_any else {}) | options)
