"""The torch network that is trained: an actor and a critic, with weights shared over vertices."""

import gymnasium as gym
import numpy as np
import torch
from torch import Tensor, nn

from graphoba_env import VertexFeatures

from .network import CLIP, FIXED_WEIGHTS, N_INPUTS, Network

LABELABLE = VertexFeatures.SHARED_COLUMNS.index("labelable")
# To single out one vertex of hundreds takes large logits, which small weights are slow to give.
SHARPNESS = 4.0
RULED_OUT = -1e8


class VertexScorer(nn.Module):
    """Gives each vertex a logit, and the critic's last hidden layer for the whole graph.

    It takes (B, N, F) observations of `FeatureObservation`, flat or not, at any N.
    """

    fixed: Tensor

    def __init__(self, n_features: int, width: int = 32) -> None:
        super().__init__()
        self.n_features, self.latent_dim_vf = n_features, 2 * width
        self.first, self.second = nn.Linear(N_INPUTS, width), nn.Linear(width, width)
        self.last = nn.Linear(width, 1, bias=False)
        fixed = torch.tensor(np.pad(FIXED_WEIGHTS, (0, n_features - N_INPUTS)))
        self.register_buffer("fixed", fixed, persistent=False)
        self.critic = nn.Sequential(
            nn.Linear(2 * n_features, 2 * width),
            nn.ReLU(),
            nn.Linear(2 * width, 2 * width),
            nn.ReLU(),
        )

    @classmethod
    def for_spaces(cls, observation_space: gym.Space, action_space: gym.Space) -> "VertexScorer":
        """Make an untrained scorer, or raise a ValueError if it cannot play in these spaces."""
        shape = tuple(observation_space.shape or ())
        if len(shape) != 2 or shape[1] <= N_INPUTS:
            raise ValueError(
                f"this policy needs the env inside graphoba_env.FeatureObservation, but the "
                f"observation has shape {shape}"
            )
        if action_space != gym.spaces.Discrete(shape[0]):
            raise ValueError("this policy picks vertices, not workers: set workers=False")
        return cls(shape[1])

    def logits(self, rows: Tensor) -> Tensor:
        """Return the actor's (B, N) logits for (B, N, F) rows, which may be any of the vertices."""
        inputs = rows[..., :N_INPUTS].clamp(-CLIP, CLIP)
        hidden = self.second(self.first(inputs).relu_()).relu_()
        logits = SHARPNESS * (hidden @ self.last.weight[0]) + rows @ self.fixed
        return logits.masked_fill(rows[..., LABELABLE] == 0, RULED_OUT)

    def summary(self, rows: Tensor, chances: Tensor) -> Tensor:
        """Return the critic's (B, 2F) input: the mean row under `chances`, and the plain mean."""
        weights = torch.stack([chances, torch.full_like(chances, 1 / chances.shape[1])], dim=1)
        return (weights @ rows.clamp(-CLIP, CLIP)).flatten(1)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        rows = observations.reshape(len(observations), -1, self.n_features)
        logits = self.logits(rows)
        return logits, self.critic(self.summary(rows, logits.detach().softmax(dim=1)))

    def forward_actor(self, observations: Tensor) -> Tensor:
        return self(observations)[0]

    def forward_critic(self, observations: Tensor) -> Tensor:
        return self(observations)[1]

    def network(self, **origin: object) -> Network:
        """Export the actor as it stands, for `Learned` or to save."""
        return Network(
            first=self.first.weight.numpy(force=True).T,
            first_bias=self.first.bias.numpy(force=True),
            second=self.second.weight.numpy(force=True).T,
            second_bias=self.second.bias.numpy(force=True),
            last=SHARPNESS * self.last.weight.numpy(force=True)[0],
            origin=origin,
        )
