"""Stores only what training changed: matrices as int8 differences from the hub's encoder, with a scale for each row."""

from collections.abc import Mapping
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from ecr.kinds import kind_of
from ecr.models.base import BaseNetwork
from ecr.models.config import BaseConfig
from ecr.models.folder import EncoderFiles, ModelFiles

_SCALE, _FIXED = ".scale", "fixed/"


def quantize_rows(matrix: Tensor, bounded: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """Whole numbers, and the scale of each row. It brings that row of `bounded`, or else its own, within 127."""
    scale = (matrix if bounded is None else bounded).abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
    return (matrix / scale).round().to(torch.int8), scale


def pack_weights(network: BaseNetwork, encoder: EncoderFiles) -> bytes:
    base = _untrained(network.config, encoder, network.fixed).pretrained()
    stored = {_FIXED + name: tensor for name, tensor in network.fixed.items()}
    for name, weight in network.learned().items():
        stored[name] = weight.float().cpu() - base.get(name, 0)
        if weight.dim() == 2:
            stored[name], stored[name + _SCALE] = quantize_rows(stored[name])
    return safetensors.torch.save(stored)


def load_network(files: ModelFiles) -> Any:
    """A network of the model's kind."""
    stored = safetensors.torch.load(files.weights)
    fixed = {name.removeprefix(_FIXED): tensor for name, tensor in stored.items() if name.startswith(_FIXED)}
    network = _untrained(files.card.config, files.encoder, fixed)
    base = network.pretrained()
    for name, weight in network.learned().items():
        weight.copy_(stored[name] * stored.get(name + _SCALE, 1) + base.get(name, 0))
    return network.eval()


def _untrained(config: BaseConfig, encoder: EncoderFiles, fixed: Mapping[str, Tensor]) -> BaseNetwork:
    with torch.random.fork_rng(devices=[]):  # Leaves the caller's random numbers alone.
        return kind_of(config).load("network")(config, encoder, fixed)
