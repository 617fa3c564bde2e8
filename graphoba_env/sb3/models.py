"""Loading a Stable-Baselines3 model, and taking from it what is needed to play."""

import inspect
import os
import pickle
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from ..envs.actor import EnvWrapper
from ..inference import Beliefs
from ..io.files import FilePath
from .training_env import training_wrappers


class Normalizer(Protocol):
    """The part of `VecNormalize` that a trained policy needs."""

    def normalize_obs(self, observation: Any, /) -> Any:
        """Return the observation as the policy saw it in training."""


class Unpacked(NamedTuple):
    """A policy, and what is known of the env that it was trained on."""

    policy: Any  # of an algorithm; anything else is as it was given
    wrappers: list[EnvWrapper]
    normalizer: Normalizer | None
    beliefs: Beliefs | None


def unpack(
    model: Any, normalizer: Normalizer | FilePath | None, with_wrappers: bool, trust: bool
) -> Unpacked:
    """Open files, if they are trusted, and part an algorithm from its envs, which cannot travel."""
    files = [item for item in (model, normalizer) if isinstance(item, str | os.PathLike)]
    if files and trust is not True:
        raise ValueError(
            f"{files[0]} holds pickles, which can run any code when opened; "
            "if you trust it, add the option trust=True"
        )
    if isinstance(model, str | os.PathLike):
        model = _load_policy(model)
    if isinstance(normalizer, str | os.PathLike):
        loaded: Normalizer | None = pickle.loads(Path(normalizer).read_bytes())
    else:
        loaded = normalizer
    if not hasattr(model, "get_vec_normalize_env"):
        return Unpacked(model, [], loaded, None)
    env = model.get_env()
    if env is None:
        return Unpacked(model.policy, [], loaded, None)
    return Unpacked(
        model.policy,
        training_wrappers(env) if with_wrappers else [],
        loaded or model.get_vec_normalize_env(),
        env.get_attr("beliefs", [0])[0] if env.has_attr("beliefs") else None,
    )


def _load_policy(path: FilePath) -> object:
    """Read the policy in a model's zip, whichever algorithm trained it."""
    try:
        from stable_baselines3.common.save_util import load_from_zip_file
    except ImportError as error:
        raise ImportError(f"a saved model needs `pip install stable-baselines3`: {error}") from None
    if not Path(path).is_file() and not Path(f"{path}.zip").is_file():
        raise FileNotFoundError(f"there is no model at {path}")
    data, weights, _ = load_from_zip_file(Path(path), device="cpu")
    if not data or "policy_class" not in data or "policy" not in weights:
        raise ValueError(f"{path} holds no Stable-Baselines3 policy whose class can be imported")
    kind = data["policy_class"]
    # The policies of gradient methods take a learning rate third. Those of ARS take none.
    has_optimizer = not any(base.__name__ == "ARSPolicy" for base in inspect.getmro(kind))
    schedule = [lambda _: 0.0] if has_optimizer else []
    policy = kind(
        data["observation_space"], data["action_space"], *schedule, **data["policy_kwargs"]
    )
    policy.load_state_dict(weights["policy"])
    return policy
