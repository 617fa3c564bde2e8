"""A model's weights and its optimiser's moments as plain arrays, for a checkpoint."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Optimizer


def named_arrays(model: nn.Module, adam: Optimizer) -> dict[str, np.ndarray]:
    """Return the weights and Adam's moments, by name."""
    tensors: dict[str, Tensor] = {}
    for name, weights in model.named_parameters():
        moments = adam.state.get(weights, {})
        tensors |= {name: weights} | {f"{name}:{kind}": moments[kind] for kind in moments}
    return {name: tensor.numpy(force=True) for name, tensor in tensors.items()}


def restore_arrays(model: nn.Module, adam: Optimizer, arrays: Mapping[str, np.ndarray]) -> None:
    """Take over what `named_arrays` returned."""
    tensors = {name: torch.as_tensor(array) for name, array in arrays.items()}
    state = adam.state_dict()
    places = {name: place for place, (name, _) in enumerate(model.named_parameters())}
    for key in [key for key in tensors if ":" in key]:
        name, kind = key.split(":")
        state["state"].setdefault(places[name], {})[kind] = tensors.pop(key)
    model.load_state_dict(tensors)
    adam.load_state_dict(state)
