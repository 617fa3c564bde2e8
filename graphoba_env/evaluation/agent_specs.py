"""An agent as it enters a comparison: its name, how to make it, and the env that it plays."""

import hashlib
import inspect
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import gymnasium as gym
import numpy as np

from ..envs.actor import Actor
from .episodes import Episode, Failure, play_all
from .making_envs import core_of
from .oracle import Oracle
from .policy import Policy
from .registry import AgentLike, agent_names, build, find
from .runs import run_name
from .sources import source_digest

Agents = AgentLike | Iterable[AgentLike] | Mapping[str, AgentLike | Sequence[AgentLike]]
"""One agent, several, or a dict of them by name, in which a list holds the runs of one agent."""

_ENV_PREFIX = "env."
_TYPED = (str, os.PathLike)
_STANDARD_WRAPPERS = ("graphoba_env.", "gymnasium.")


@dataclass(frozen=True)
class AgentSpec:
    """All that is needed to make an agent in any process.

    Attributes:
        source: What `make_agent` takes, with a name already looked up.
        env_options: The agent's own, on top of those of the comparison.
        typed_as: The text that named it, without options; None for an object.
    """

    name: str
    source: Any
    options: dict[str, Any]
    env_options: dict[str, Any]
    typed_as: str | None

    def make(self) -> Actor:
        """Make the agent. One that was given as an object is that very object."""
        return build(self.typed_as or self.name, self.source, 0, self.options)

    def play(
        self, env: gym.Env, seeds: Sequence[int], steps: Sequence[float]
    ) -> Iterator[Episode | Failure]:
        """Play an episode on each seed."""
        agent = self.make()
        if self.typed_as:  # warm up, so that loading its kernels is not timed as thinking
            list(play_all(self.name, agent, env, seeds[:1], [min(1, steps[-1])]))
        yield from play_all(self.name, agent, env, seeds, steps)

    def fingerprint(self, agent: Actor, env: gym.Env) -> str:
        """Hash the agent's options, the files that it loads, and its and the env's source."""
        definition = _definition(self.source)
        wrappers = agent.wrappers if isinstance(agent, Policy) else []
        parts = [self.source, agent, *wrappers, core_of(env), core_of(env).beliefs]
        installed = [definition.__module__.partition(".")[0]] * (self.typed_as in agent_names())
        sources = source_digest({_definition(part).__module__ for part in parts}, installed)
        files = [Path(file) for file in getattr(self.source, "files", [])]
        files += [Path(self.options[key]) for key in ("path", "normalize") if self.options.get(key)]
        settings = (definition.__qualname__, self.options, self.env_options)
        digest = hashlib.sha256(repr(settings).encode() + sources)
        for path in files:
            for file in sorted(path.glob("*")) if path.is_dir() else [path, Path(f"{path}.zip")]:
                if file.is_file():
                    digest.update(file.read_bytes())
        return digest.hexdigest()[:16]

    def plays_otherwise(self, saved: Episode, env: gym.Env, steps: Sequence[float]) -> bool:
        """Say whether a saved episode now comes out differently, as it may under one fingerprint.

        An agent that does not even repeat itself cannot be checked this way.
        """
        if self.typed_as in agent_names() or self.source is Oracle:
            return False  # the fingerprint covers all that these depend on
        plays = play_all(self.name, self.make(), env, [saved.seed] * 2, steps)
        with closing(plays):
            first = next(plays)
            return not _alike(first, saved) and _alike(first, next(plays))

    def home(self) -> ModuleType | None:
        """Return the module that defines the agent, if that is a file in the current folder."""
        module = inspect.getmodule(_definition(self.source))
        file = getattr(module, "__file__", None)
        return module if file and Path(file).parent == Path.cwd() else None


def _definition(source: Any) -> Any:
    """Return the class or function behind an agent, a model or a wrapper."""
    source = source.model if isinstance(source, Policy) else getattr(source, "func", source)
    return source if inspect.isclass(source) or inspect.isroutine(source) else type(source)


def _alike(one: Episode | Failure, other: Episode | Failure) -> bool:
    if isinstance(one, Failure) or isinstance(other, Failure):
        return False
    return np.allclose(one.curves, other.curves, equal_nan=True)


def what_it_is_given(agent: Actor) -> str:
    """Say in a few words what an agent decides from."""
    if type(agent) is Oracle:
        return Oracle.GIVEN
    if not isinstance(agent, Policy):
        return "beliefs"
    # A wrapper holds the env itself, so a reader must know whether it is one of the usual ones.
    kinds = [_definition(wrapper) for wrapper in agent.wrappers]
    names = [
        kind.__name__ if kind.__module__.startswith(_STANDARD_WRAPPERS) else "own wrapper"
        for kind in kinds
    ]
    return " + ".join(dict.fromkeys(names)) or "marginals"


def name_agents(agents: Agents) -> dict[str, Any]:
    """Name each agent: a dict keeps its names, text is its own name, an object has its kind's."""
    pairs: list[tuple[str, Any]] = []
    if isinstance(agents, Mapping):
        for name, runs in agents.items():
            if not isinstance(runs, list | tuple):
                pairs.append((str(name), runs))
            elif not runs:
                raise ValueError(f"the agent {name} is an empty list of training runs")
            else:
                pairs += [(run_name(name, number), run) for number, run in enumerate(runs, 1)]
    else:
        several: Any = isinstance(agents, Iterable) and not isinstance(agents, str) and agents
        for agent in [agents] if several is False else several:
            typed = isinstance(agent, _TYPED)
            pairs.append((str(agent) if typed else _unused(find(agent)[0], dict(pairs)), agent))
    named = {}
    for name, agent in pairs:
        if name in named:
            raise ValueError(f"the agent {name} is given twice")
        named[name] = agent
    return named


def specify(agents: Agents) -> list[AgentSpec]:
    """Look up each agent, and part its own options from those of its env."""
    specs = []
    for name, agent in name_agents(agents).items():
        own_name, source, options = find(agent)
        for_env = [key for key in options if key.startswith(_ENV_PREFIX)]
        env_options = {key.removeprefix(_ENV_PREFIX): options.pop(key) for key in for_env}
        if "seed" in options and own_name in agent_names():
            raise ValueError(f"{name}: each episode seeds its agent, so choose seeds, not seed=")
        typed_as = own_name if isinstance(agent, _TYPED) else None
        specs.append(AgentSpec(name, source, options, env_options, typed_as))
    if not specs:
        raise ValueError("agents must hold at least one agent")
    return specs


def _unused(name: str, taken: Mapping[str, object]) -> str:
    names = (name, *(f"{name} ({number})" for number in range(2, len(taken) + 2)))
    return next(name for name in names if name not in taken)
