"""Stable-Baselines3 policies whose weights are shared over vertices."""

try:
    from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
    from stable_baselines3.common.policies import ActorCriticPolicy, BasePolicy
    from stable_baselines3.common.type_aliases import Schedule
    from torch import nn
except ImportError as error:
    raise ImportError(f"these policies need `pip install 'graphoba[rl]'`: {error}") from None

from .network import Network
from .scorer import VertexScorer


class _SharedOverVertices(BasePolicy):
    """Puts a `VertexScorer` in place of the layers that SB3 would size by N."""

    def _build(self, lr_schedule: Schedule) -> None:
        scorer = VertexScorer.for_spaces(self.observation_space, self.action_space)
        self.add_module("mlp_extractor", scorer)
        self.add_module("action_net", nn.Identity())
        self.add_module("value_net", nn.Linear(scorer.latent_dim_vf, 1))
        options = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **options)

    def network(self, **origin: object) -> Network:
        """Export the actor as it stands, for `Learned` or to save.

        Args:
            **origin: Plain data on how it was trained, which is stored with the weights.

        Returns:
            The weights, in a form that needs no torch and runs on a graph of any size.
        """
        scorer = self.mlp_extractor
        assert isinstance(scorer, VertexScorer)
        return scorer.network(**origin)


class VertexPolicy(_SharedOverVertices, ActorCriticPolicy):
    """A policy for PPO and A2C that scores every vertex with the same weights.

    It needs the env inside `FeatureObservation`, and rules out by itself the vertices that are
    not labelable.

    Examples:
        >>> import gymnasium as gym, graphoba_env as oba
        >>> from stable_baselines3 import PPO
        >>> from graphoba_agents.learned import Learned, VertexPolicy
        >>> model = PPO(VertexPolicy, oba.FeatureObservation(gym.make("GraphOBA-v0")), device="cpu")
        >>> agent = Learned(network=model.policy.network())
    """


class MaskableVertexPolicy(_SharedOverVertices, MaskableActorCriticPolicy):
    """The same as `VertexPolicy`, for sb3-contrib's MaskablePPO.

    It also rules out an item whose recorded answers are used up.
    """
