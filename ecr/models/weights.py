"""Stores only what training changed: matrices as int8 differences from the hub's encoder, with a scale for each row."""

import safetensors.torch
import torch
from torch import Tensor

from ecr.models.config import ModelConfig
from ecr.models.folder import EncoderFiles, ModelFiles
from ecr.models.network import Network

_SCALE = ".scale"


def quantize_rows(matrix: Tensor, largest: int = 127) -> tuple[Tensor, Tensor]:
    """Whole numbers up to `largest` in size, and the scale of each row."""
    scale = matrix.abs().amax(1, keepdim=True).clamp(min=1e-12) / largest
    return (matrix / scale).round().to(torch.int8), scale


def pack_weights(network: Network, encoder: EncoderFiles) -> bytes:
    base = _base(_untrained(network.config, encoder))
    stored = {}
    for name, weight in network.learned().items():
        stored[name] = weight.float().cpu() - base.get(name, 0)
        if weight.dim() == 2:
            stored[name], stored[name + _SCALE] = quantize_rows(stored[name])
    return safetensors.torch.save(stored)


def load_network(files: ModelFiles) -> Network:
    network = _untrained(files.card.config, files.encoder)
    base = _base(network)
    stored = safetensors.torch.load(files.weights)
    for name, weight in network.learned().items():
        weight.copy_(stored[name] * stored.get(name + _SCALE, 1) + base.get(name, 0))
    return network.eval()


def _untrained(config: ModelConfig, encoder: EncoderFiles) -> Network:
    with torch.random.fork_rng(devices=[]):  # Leaves the caller's random numbers alone.
        return Network(config, encoder)


def _base(untrained: Network) -> dict[str, Tensor]:
    """The hub's weights. An adapter's `down` starts at random, and is stored whole."""
    weights = untrained.encoder.state_dict(prefix="encoder.")
    return {name: weight for name, weight in weights.items() if not name.endswith(".down")}
