"""Finding an agent by its name, and making one of whatever a user brings."""

import functools
import inspect
import os
from importlib.metadata import EntryPoints, entry_points
from typing import Any

from .options import import_attribute, parse_spec
from .policy import Policy

AGENT_GROUP = "graphoba_env.agents"


def agent_names() -> list[str]:
    """The names that `make_agent` knows, from every installed package."""
    return sorted(_entries().names)


def make_agent(agent: Any, /, seed: int | None = None, **options: Any) -> Any:
    """Make an agent from any of:

    - a name, with or without options: `"exp"`, `"exp:candidates=10"`;
    - `"module:attribute"` or `"module:attribute:key=value"`, naming any of the things below;
    - `"sb3:path=model.zip,trust=true"`, a saved Stable-Baselines3 model;
    - a class or factory, which is called with the options, and with `seed=` if it takes one;
    - an object with `act(beliefs)`, which is returned as it is;
    - a model with `predict`, or a function of the observation: the options are `Policy`'s.
    """
    name, source, typed = find(agent)
    return build(name, source, seed, typed | options)


def build(name: str, source: Any, seed: int | None, options: dict[str, Any]) -> Any:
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


def find(agent: Any) -> tuple[str, Any, dict[str, Any]]:
    """An agent's name, the object that the name stands for, and the options typed after it."""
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
    wrappers: Any = None,
    normalize: str | None = None,
    deterministic: bool = True,
) -> Policy:
    return Policy(path, wrappers, deterministic=deterministic, normalize=normalize, trust=trust)


def _is_factory(source: Any, options: dict[str, Any]) -> bool:
    """A function is a factory unless it lacks an argument, which must be the observation."""
    if inspect.isclass(source) or source is _saved_model:
        return True
    if not callable(source) or hasattr(source, "act") or hasattr(source, "predict"):
        return False
    parameters = inspect.signature(source).parameters.values()
    if parameters and next(iter(parameters)).name == "seed":
        return True
    positional = any(parameter.kind is parameter.VAR_POSITIONAL for parameter in parameters)
    return not positional and not _missing(source, options)


def _named_parameters(function: Any) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(function).parameters.values()
    return {p.name: p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}


def _missing(function: Any, options: dict[str, Any]) -> list[str]:
    needed = [key for key, p in _named_parameters(function).items() if p.default is p.empty]
    return [key for key in needed if key not in {"seed", *options}]


def _call(name: str, factory: Any, seed: int | None, options: dict[str, Any]) -> Any:
    known = _named_parameters(factory)
    takes_any = any(p.kind is p.VAR_KEYWORD for p in inspect.signature(factory).parameters.values())
    for key in options:
        if key not in known and not takes_any:
            listed = ", ".join(key for key in known if key != "seed") or "none"
            raise ValueError(f"unknown option {key!r} for the agent {name}; known: {listed}")
    if missing := _missing(factory, options):
        raise ValueError(f"the agent {name} needs the option {missing[0]}=")
    return factory(**({"seed": seed} if "seed" in known or takes_any else {}) | options)
