"""Giving an agent the belief model that it was trained with or made for."""

import warnings
from collections.abc import Mapping
from dataclasses import replace

from ..envs.actor import Actor
from ..inference import MODELS, Beliefs, belief_model
from .agent_specs import AgentSpec
from .policy import Policy, belief_settings

DEFAULT_MODEL = "bp"


def with_its_model(spec: AgentSpec, agent: Actor, chosen: Mapping[str, object]) -> AgentSpec:
    """Add an agent's own belief model to its env's options, unless a model was `chosen`."""
    if "inference" in {**chosen, **spec.env_options}:
        return spec
    own = getattr(agent, "made_for", None)
    if isinstance(agent, Policy):
        own = _by_name(agent.trained_with.get("inference"))
        if own is None and hasattr(agent.model, "observation_space"):
            warnings.warn(
                f"{spec.name} does not record the belief model that it was trained with, and is "
                f"given {DEFAULT_MODEL}. Say which it needs with the env's option inference=",
                stacklevel=4,
            )
    if own in (None, DEFAULT_MODEL):
        return spec
    return replace(spec, env_options=spec.env_options | {"inference": own})


def warn_if_trained_otherwise(name: str, agent: Actor, beliefs: Beliefs) -> None:
    """Warn if a policy's observations will mean something else than they did in training."""
    now = belief_settings(beliefs)
    for option, then in (agent.trained_with if isinstance(agent, Policy) else {}).items():
        if then != now[option]:
            warnings.warn(
                f"{name} was trained with {option}={_by_name(then)}, "
                f"but is scored with {option}={_by_name(now[option])}",
                stacklevel=4,
            )


def _by_name(value: object) -> object:
    """Replace the class of a built-in belief model by its name."""
    for name, (_, class_name) in MODELS.items():
        if getattr(value, "__name__", None) == class_name and belief_model(name) is value:
            return name
    return value
