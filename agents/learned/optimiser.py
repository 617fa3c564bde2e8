"""Trains a model's weights by Adam, and gives its state as plain arrays for a checkpoint."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

MOMENTS = ("exp_avg", "exp_avg_sq", "step")


class Optimiser:
    """Torch's AdamW through its function: its class would take a second to import the compiler."""

    def __init__(self, model: nn.Module, eps: float = 1e-8, weight_decay: float = 0.0) -> None:
        self._model, self._eps, self._weight_decay = model, eps, weight_decay
        self._weights = dict(model.named_parameters())
        self._moments = {
            f"{name}:{kind}": weights.new_zeros(() if kind == "step" else weights.shape)
            for name, weights in self._weights.items()
            for kind in MOMENTS
        }

    def step(self, loss: Tensor, learning_rate: float) -> None:
        """Take one step down a loss. The weights that it does not depend on stay as they are."""
        found = torch.autograd.grad(loss, list(self._weights.values()), allow_unused=True)
        pairs = zip(self._weights, found, strict=True)
        gradients = {name: value.contiguous() for name, value in pairs if value is not None}
        means, squares, steps = (
            [self._moments[f"{name}:{kind}"] for name in gradients] for kind in MOMENTS
        )
        with torch.no_grad():
            adamw(
                params=[self._weights[name] for name in gradients],
                grads=list(gradients.values()),
                exp_avgs=means,
                exp_avg_sqs=squares,
                max_exp_avg_sqs=[],
                state_steps=steps,
                lr=learning_rate,
                beta1=0.9,
                beta2=0.999,
                eps=self._eps,
                weight_decay=self._weight_decay,
                amsgrad=False,
                maximize=False,
                fused=True,
            )

    def arrays(self) -> dict[str, np.ndarray]:
        """Return the weights and Adam's moments, by name."""
        tensors = self._weights | self._moments
        return {name: tensor.numpy(force=True) for name, tensor in tensors.items()}

    def restore(self, arrays: Mapping[str, np.ndarray]) -> None:
        """Take over what `arrays` returned. Moments that it lacks stay as they are."""
        tensors = {name: torch.as_tensor(array) for name, array in arrays.items()}
        for name in tensors.keys() & self._moments.keys():
            self._moments[name].copy_(tensors.pop(name))
        self._model.load_state_dict(tensors)
