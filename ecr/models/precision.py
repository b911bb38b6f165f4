"""Fits a network to its device. On a CPU, no row's result depends on the other rows of its batch."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import get_args

import torch
from torch import Tensor, nn
from torch.nn import functional

from ecr.choices import Precision
from ecr.errors import UserError
from ecr.models.adapters import merge_adapters
from ecr.models.base import BaseNetwork
from ecr.models.encoder import Encoder, Layer
from ecr.models.int8 import Int8Layer, Int8Linear, cpu_has, has_int8
from ecr.models.modules import replace_parts
from ecr.text.pieces import Tokenizer

_TILE = 256
NARROW = 64  # A layer with a side this short costs little, and stays in fp32.
_CALIBRATION = Path(__file__).with_name("calibration.txt")


class TiledLinear(nn.Module):
    """Multiplies a fixed number of rows at a time, since kernels choose their order of sums by the number of rows."""

    def __init__(self, linear: nn.Linear, dtype: torch.dtype) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight.detach().to(dtype).T.contiguous(), linear.bias.detach().to(dtype)
        self.tile: int = getattr(linear, "tile", _TILE)

    def forward(self, x: Tensor) -> Tensor:
        rows = self.tile
        output = self.weight.new_empty(len(x) + -len(x) % rows, len(self.bias))
        for start in range(0, len(x), rows):
            tile = x[start : start + rows].to(self.weight.dtype)
            tile = tile if len(tile) == rows else functional.pad(tile, (0, 0, 0, rows - len(tile)))
            torch.addmm(self.bias, tile, self.weight, out=output[start : start + rows])
        return output[: len(x)].to(x.dtype)


class NarrowLinear(nn.Module):
    """Outside training it sums in fp64. For some narrow shapes, even a tile's sums depend on a row's place in it."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight, linear.bias

    def forward(self, x: Tensor) -> Tensor:
        if self.training:
            return functional.linear(x, self.weight, self.bias)
        return functional.linear(x.double(), self.weight.double(), self.bias.double()).float()


def available_device(name: str) -> torch.device:
    cards = [f"cuda:{number}" for number in range(torch.cuda.device_count())] if torch.cuda.is_available() else []
    if name not in ["cpu", *cards, *["cuda"] * bool(cards)]:
        raise UserError(f"the device {name} is not available; choose cpu, or cuda on a machine that has it")
    return torch.device(name)


def fastest_precision(device: torch.device) -> Precision:
    if device.type == "cuda" and torch.cuda.is_available():
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp32"
    return "bf16" if cpu_has("amx_bf16") else "int8" if has_int8() else "fp32"


def trains_in_bf16(device: torch.device) -> bool:
    return fastest_precision(device) == "bf16" or (device.type == "cpu" and cpu_has("avx512_bf16"))


def tune(network: BaseNetwork, device: torch.device, precision: Precision) -> None:
    """Changes a network of any kind in place, for inference only."""
    if precision not in get_args(Precision):
        raise UserError(f"no precision {precision}; choose from {', '.join(get_args(Precision))}")
    if precision == "int8" and not (device.type == "cpu" and has_int8()):
        raise UserError("int8 needs an x86 CPU with AVX2; choose another precision")
    dtype = torch.bfloat16 if precision == "bf16" else torch.float32
    merge_adapters(network)
    network.requires_grad_(False).eval().to(device)
    for encoder in [part for part in network.modules() if isinstance(part, Encoder)]:
        encoder.to(dtype)
        if precision == "int8":
            replace_parts(encoder, Layer, partial(Int8Layer, samples=_sample_inputs(encoder, network.tokenizer)))
    if device.type == "cuda":
        return
    if not (torch.backends.mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported()):
        dtype = torch.float32  # Torch's own bf16 products are some sixty times as slow.

    def tuned(linear: nn.Linear) -> nn.Module:
        if min(linear.weight.shape) < NARROW:
            return TiledLinear(linear, torch.float32)
        return Int8Linear(linear) if precision == "int8" else TiledLinear(linear, dtype)

    replace_parts(network, nn.Linear, tuned)


def _sample_inputs(encoder: Encoder, tokenizer: Tokenizer) -> dict[nn.Module, Tensor]:
    """What each of the encoder's linear layers gets from a fixed text, computed alike on any number of threads."""
    samples: dict[nn.Module, Tensor] = {}

    def record(linear: nn.Module, inputs: tuple[Tensor], _: Tensor) -> None:
        samples[linear] = torch.cat([samples[linear], *inputs]) if linear in samples else inputs[0]

    pieces = tokenizer(_CALIBRATION.read_text(encoding="utf-8").splitlines())
    with ExitStack() as stack:
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(1)
        for part in encoder.modules():
            if isinstance(part, nn.Linear):
                stack.enter_context(part.register_forward_hook(record))
        encoder(pieces.ids, pieces.window_bounds)
    return samples
