"""Proximal policy optimisation (Schulman et al. 2017) with a sampled softmax.

The actor's gradient is that of the chosen vertex's logit, less its mean under the policy. A few
draws from the policy estimate that mean, so a rollout keeps those vertices' rows alone, and an
update costs the same on a graph of any size. With Δ the change in a logit since the rollout,

    log π(a) − log π_old(a) = Δ(a) − log E_old[exp Δ].
"""

import math
from collections.abc import Mapping
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np
import torch
from gymnasium.vector import VectorEnv
from torch import Tensor, nn

from .network import Network
from .optimiser import Optimiser
from .scorer import RULED_OUT, VertexScorer
from .threads import sleeping_threads

N_DRAWS = 16  # they raise the variance of the gradient by about 1 / N_DRAWS
VALUE_WEIGHT = 0.5
PART_ROWS = 6400  # a thread scores about so many vertices at a time


class Rollout(NamedTuple):
    """What an update needs of B steps. Of a step's S draws, the first is the action taken."""

    rows: Tensor  # (B, S, F) the features of the drawn vertices
    log_chances: Tensor  # (B, S) log π_old of each
    summaries: Tensor  # (B, 2F) the critic's input
    advantages: Tensor  # (B,)
    returns: Tensor  # (B,) the critic's target


class ActorCritic(nn.Module):
    """All weights that are trained, under the names that a checkpoint stores."""

    def __init__(self, scorer: VertexScorer) -> None:
        super().__init__()
        self.mlp_extractor = scorer
        self.value_net = nn.Linear(scorer.latent_dim_vf, 1)

    def values(self, summaries: Tensor) -> Tensor:
        """Return the critic's estimate of the discounted return after each summary."""
        return self.value_net(self.mlp_extractor.critic(summaries))[..., 0]


class Learner:
    """Plays a vector env of features that resets in the same step, and learns from it.

    Args:
        env: The copies. They get the seeds `seed`, `seed` + 1 and so on.
        n_steps: The steps of each copy in one update.
        settings: PPO's settings, as in `settings.DEFAULTS`.
        seed: For the copies, the first weights and the draws.
        device: Torch's name for it, or "auto".
    """

    def __init__(
        self, env: VectorEnv, n_steps: int, settings: Mapping[str, float], seed: int, device: str
    ) -> None:
        self.env, self.n_steps, self.settings, self.seed = env, n_steps, settings, seed
        self.device = _checked_device(device)
        with torch.random.fork_rng(devices=[]):  # the caller's random stream is left alone
            torch.default_generator.manual_seed(seed)
            scorer = VertexScorer.for_spaces(env.single_observation_space, env.single_action_space)
            self.model = ActorCritic(scorer).to(self.device)
        self.scorer = scorer
        self._adam = Optimiser(self.model, eps=1e-5)
        self._generator = torch.Generator(self.device).manual_seed(seed)
        self._observations, self._info = env.reset(seed=seed)
        self._returns_so_far = np.zeros(env.num_envs)

    def update(self, share: float) -> tuple[int, float | None]:
        """Play one rollout and learn from it, at a `share` of the first learning rate.

        Returns the steps played, and the mean return of the episodes that ended.
        """
        with sleeping_threads() as pool:
            rollout, returns = self._play(pool)
            size, rate = len(rollout.returns), share * self.settings["learning_rate"]
            for _ in range(int(self.settings["n_epochs"])):
                order = torch.randperm(size, generator=self._generator, device=self.device)
                for batch in order.tensor_split(math.ceil(size / self.settings["batch_size"])):
                    self._adam.step(self.loss(Rollout(*(part[batch] for part in rollout))), rate)
        _require_finite(nn.utils.parameters_to_vector(self.model.parameters()))
        return size, round(float(np.mean(returns)), 4) if returns else None

    def loss(self, batch: Rollout) -> Tensor:
        """Return the clipped surrogate loss, less the entropy bonus, plus the critic's error."""
        shares = (self.scorer.logits(batch.rows) - batch.log_chances).log_softmax(dim=1)
        log_ratios = shares + math.log(shares.shape[1])
        ratio, clip = log_ratios[:, 0].exp(), self.settings["clip_range"]
        gain = torch.min(
            ratio * batch.advantages, ratio.clamp(1 - clip, 1 + clip) * batch.advantages
        )
        entropy = -(shares.exp() * (batch.log_chances + log_ratios)).sum(dim=1)
        error = (self.model.values(batch.summaries) - batch.returns) ** 2
        return (VALUE_WEIGHT * error - gain - self.settings["ent_coef"] * entropy).mean()

    def arrays(self) -> dict[str, np.ndarray]:
        """Return the weights and Adam's moments, by name."""
        return self._adam.arrays()

    def restore(self, arrays: Mapping[str, np.ndarray]) -> None:
        """Take over what `arrays` returned."""
        self._adam.restore(arrays)

    def weights(self, **origin: object) -> Network:
        """Export the actor as it stands."""
        return self.scorer.network(**origin)

    @torch.no_grad()
    def _play(self, pool: Executor) -> tuple[Rollout, list[float]]:
        """Return a rollout, and the returns of the episodes that ended in it."""
        looks, finished = [], []
        rewards, ended = np.empty((2, self.n_steps, self.env.num_envs))
        for step in range(self.n_steps):
            actions, *look = self._look(pool)
            looks.append(look)
            self._observations, rewards[step], done, _, self._info = self.env.step(actions)
            ended[step] = done
            self._returns_so_far += rewards[step]
            finished += self._returns_so_far[done].tolist()
            self._returns_so_far[done] = 0
        rows, log_chances, summaries = map(torch.cat, zip(*looks, strict=True))
        values = self.model.values(torch.cat([summaries, self._look(pool)[-1]]))
        by_step = values.reshape(self.n_steps + 1, -1).numpy(force=True)
        gamma, gae_lambda = self.settings["gamma"], self.settings["gae_lambda"]
        advantages = generalised_advantages(rewards, by_step, ended, gamma, gae_lambda)
        returns = advantages + by_step[:-1]
        # The copies are at the same step, and the first labels earn many times more than the last.
        # Standardising across copies keeps their noise from drowning the rest of the episode.
        advantages -= advantages.mean(axis=1, keepdims=True)
        advantages /= advantages.std(axis=1, keepdims=True) + 1e-3
        targets = (values.new_tensor(array.ravel()) for array in (advantages, returns))
        return Rollout(rows, log_chances, summaries, *targets), finished

    def _look(self, pool: Executor) -> tuple[np.ndarray, Tensor, Tensor, Tensor]:
        """Draw from the policy. Return the actions, and a step's first three parts of a rollout."""
        rows = torch.as_tensor(self._observations, device=self.device)
        ruled_out = torch.as_tensor(self._info["action_mask"] == 0, device=self.device)
        n_parts = math.ceil(ruled_out.numel() / PART_ROWS) if self.device.type == "cpu" else 1
        own, *others = zip(rows.chunk(n_parts), ruled_out.chunk(n_parts), strict=True)
        futures = [pool.submit(self._judge, *part) for part in others]
        judged = [self._judge(*own), *(future.result() for future in futures)]
        chances, summaries = map(torch.cat, zip(*judged, strict=True))
        _require_finite(chances)
        draws = torch.multinomial(chances, N_DRAWS, replacement=True, generator=self._generator)
        drawn = rows[torch.arange(len(rows), device=self.device)[:, None], draws]
        return draws[:, 0].numpy(force=True), drawn, chances.gather(1, draws).log(), summaries

    @torch.no_grad()
    def _judge(self, rows: Tensor, ruled_out: Tensor) -> tuple[Tensor, Tensor]:
        """Return the policy's chances in some copies, and the critic's input."""
        chances = self.scorer.logits(rows).masked_fill_(ruled_out, RULED_OUT).softmax(dim=1)
        return chances, self.scorer.summary(rows, chances)


def generalised_advantages(
    rewards: np.ndarray, values: np.ndarray, ended: np.ndarray, gamma: float, gae_lambda: float
) -> np.ndarray:
    """Return GAE(γ, λ) for (T, B) rewards and ends of episodes, and (T + 1, B) values."""
    discounts = gamma * (1 - ended)
    advantages = rewards + discounts * values[1:] - values[:-1]
    for step in reversed(range(len(rewards) - 1)):
        advantages[step] += gae_lambda * discounts[step] * advantages[step + 1]
    return advantages


def _require_finite(values: Tensor) -> None:
    if not values.sum().isfinite():
        raise ValueError("training diverged: start again with a lower learning_rate")


def _checked_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        torch.zeros(1, device=name).cpu()
    except (AssertionError, ImportError, RuntimeError) as error:
        raise ValueError(f"device {name!r} cannot be used: {str(error).splitlines()[0]}") from None
    return torch.device(name)
