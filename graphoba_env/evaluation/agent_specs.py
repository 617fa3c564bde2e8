"""An agent as it enters a comparison: its name, how to make it, and the env that it plays."""

import hashlib
import inspect
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec

from .episodes import Episode, Failure, play_all
from .options import import_attribute
from .registry import agent_names, build, find

_ENV_PREFIX = "env."
_TYPED = (str, os.PathLike)


@dataclass(frozen=True)
class AgentSpec:
    name: str
    source: Any  # anything that `make_agent` takes, already looked up
    options: dict[str, Any]
    env_options: dict[str, Any]  # its own, on top of the comparison's
    typed_as: str | None  # without its options; None for an object

    def make(self) -> Any:
        return build(self.name, self.source, 0, self.options)

    def play(
        self, env: gym.Env, seeds: Sequence[int], steps: Sequence[int]
    ) -> Iterator[Episode | Failure]:
        agent = self.make()
        if self.typed_as:  # a rehearsal, so that loading its kernels is not timed as thinking
            list(play_all(self.name, agent, env, seeds[:1], [min(2, steps[-1])]))
        yield from play_all(self.name, agent, env, seeds, steps)

    def fingerprint(self) -> str:
        """Changes with the agent's options, the file that defines it and the files it loads."""
        files = [*getattr(self.source, "files", [])]
        files += [self.options[key] for key in ("path", "normalize") if self.options.get(key)]
        definition = self._definition()
        with suppress(TypeError, OSError):  # typed at a prompt
            files.append(inspect.getfile(definition))
        settings = (definition.__qualname__, self.options, self.env_options)
        digest = hashlib.sha256(repr(settings).encode())
        for path in map(Path, files):
            for file in sorted(path.glob("*")) if path.is_dir() else [path, Path(f"{path}.zip")]:
                if file.is_file():
                    digest.update(file.read_bytes())
        return digest.hexdigest()[:16]

    def plays_otherwise(self, saved: Episode, env: gym.Env, steps: Sequence[int]) -> bool:
        """Whether a saved episode now comes out differently, as it may under one fingerprint.

        An agent that does not even repeat itself cannot be checked this way.
        """
        if self.typed_as in agent_names():  # the fingerprint covers all that these depend on
            return False
        plays = play_all(self.name, self.make(), env, [saved.seed] * 2, steps)
        with closing(plays):
            first = next(plays)
            return not _alike(first, saved) and _alike(first, next(plays))

    def home(self) -> Any:
        """The module that defines the agent, if that is a file in the current folder."""
        module = inspect.getmodule(self._definition())
        file = getattr(module, "__file__", None)
        return module if file and Path(file).parent == Path.cwd() else None

    def _definition(self) -> Any:
        source = getattr(self.source, "model", self.source)
        return source if inspect.isclass(source) or inspect.isfunction(source) else type(source)


def _alike(one: Episode | Failure, other: Episode | Failure) -> bool:
    if isinstance(one, Failure) or isinstance(other, Failure):
        return False
    return np.allclose(one.curves, other.curves, equal_nan=True)


def name_agents(agents: Any) -> dict[str, Any]:
    """A dict keeps its names, text is its own name, and an object is named after its kind."""
    if isinstance(agents, Mapping):
        return {str(name): agent for name, agent in agents.items()}
    several = isinstance(agents, Iterable) and not isinstance(agents, str)
    named: dict[str, Any] = {}
    for agent in agents if several else [agents]:
        name = str(agent) if isinstance(agent, _TYPED) else _unused(find(agent)[0], named)
        if name in named:
            raise ValueError(f"the agent {name} is given twice")
        named[name] = agent
    return named


def enter(agents: Any) -> list[AgentSpec]:
    """Each agent is made once here, so that a mistake is found before any work."""
    entrants = []
    for name, agent in name_agents(agents).items():
        own_name, source, options = find(agent)
        for_env = [key for key in options if key.startswith(_ENV_PREFIX)]
        env_options = {key.removeprefix(_ENV_PREFIX): options.pop(key) for key in for_env}
        if "seed" in options and own_name in agent_names():
            raise ValueError(f"{name}: each episode seeds its agent, so choose seeds, not seed=")
        build(own_name, source, 0, options)
        typed_as = own_name if isinstance(agent, _TYPED) else None
        entrants.append(AgentSpec(name, source, options, env_options, typed_as))
    if not entrants:
        raise ValueError("agents must hold at least one agent")
    return entrants


def _unused(name: str, taken: Mapping[str, Any]) -> str:
    names = (name, *(f"{name} ({number})" for number in range(2, len(taken) + 2)))
    return next(name for name in names if name not in taken)


def find_env(env_id: str) -> EnvSpec:
    """Unlike its id, an env's spec means the same in a process that never registered it."""
    if not isinstance(env_id, str):
        raise ValueError(
            f"env must be an id such as 'GraphOBA-v0', with its options as keywords, got {env_id!r}"
        )
    module, _, name = env_id.rpartition(":")
    if module:
        import_attribute(module)
    if name not in gym.registry:
        known = ", ".join(name for name in gym.registry if name.startswith("GraphOBA"))
        raise ValueError(f"unknown env {name!r}; known: {known}")
    return gym.registry[name]


def make_env(spec: EnvSpec, options: Mapping[str, Any]) -> Any:
    if isinstance(model := options.get("inference"), str) and ":" in model:
        options = {**options, "inference": import_attribute(model)}
    if "max_episode_steps" in options:
        raise ValueError("every episode is played to its end: set budget, not max_episode_steps")
    try:
        env = gym.make(spec, disable_env_checker=True, **options)
    except TypeError as error:  # Gymnasium appends every argument, however large
        cause = str(error).partition(" was raised from")[0]
        raise ValueError(f"{spec.id} cannot take the options {list(options)}: {cause}") from error
    if not hasattr(env.unwrapped, "score"):
        raise ValueError(f"{spec.id} is not a GraphOBA env: it has no beliefs to score")
    return env if spec.additional_wrappers else env.unwrapped
