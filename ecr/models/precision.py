"""Fits a network to its device. On a CPU, no row's result depends on the other rows of its batch."""

from typing import get_args

import torch
from torch import Tensor, nn
from torch.nn import functional

from ecr.choices import Precision
from ecr.errors import UserError
from ecr.models.adapters import merge_adapters
from ecr.models.network import Network
from ecr.models.weights import quantize_rows

_TILE = 256
_NARROW = 64  # A layer with a side this short costs little, and stays in fp32.
_ZERO_POINT = 128


class TiledLinear(nn.Module):
    """Multiplies a fixed number of rows at a time, since kernels choose their order of sums by the number of rows."""

    def __init__(self, linear: nn.Linear, dtype: torch.dtype) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight.detach().to(dtype).T.contiguous(), linear.bias.detach().to(dtype)

    def forward(self, x: Tensor) -> Tensor:
        output = self.weight.new_empty(len(x) + -len(x) % _TILE, len(self.bias))
        for start in range(0, len(x), _TILE):
            tile = x[start : start + _TILE].to(self.weight.dtype)
            tile = tile if len(tile) == _TILE else functional.pad(tile, (0, 0, 0, _TILE - len(tile)))
            torch.addmm(self.bias, tile, self.weight, out=output[start : start + _TILE])
        return output[: len(x)].to(x.dtype)


class Int8Linear(nn.Module):
    """Whole-number products, which are exact. Each input row has its own scale."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        # Without VNNI, pairs of products are summed in 16 bits, which 7-bit weights cannot overflow.
        weight, scale = quantize_rows(linear.weight.detach(), 127 if _cpu_has("avx512_vnni") else 63)
        self.weight = torch.ops.onednn.qlinear_prepack(weight, None)
        self.scale, self.zeros = scale.flatten(), torch.zeros(len(scale), dtype=torch.int64)
        self.bias = linear.bias.detach()

    def forward(self, x: Tensor) -> Tensor:
        if not len(x):
            return x.new_empty(0, len(self.bias))
        scale = torch.maximum(x.amax(1, keepdim=True), -x.amin(1, keepdim=True)).clamp_(min=1e-12).div_(127)
        levels = (x / scale).add_(_ZERO_POINT + 0.5).to(torch.int16).to(torch.uint8)
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, _ZERO_POINT, self.weight, self.scale, self.zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return product.mul_(scale).add_(self.bias)


def fastest_precision(device: torch.device) -> Precision:
    if device.type == "cuda" and torch.cuda.is_available():
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp32"
    return "bf16" if _cpu_has("amx_bf16") else "int8" if has_int8() else "fp32"


def trains_in_bf16(device: torch.device) -> bool:
    return fastest_precision(device) == "bf16" or (device.type == "cpu" and _cpu_has("avx512_bf16"))


def tune(network: Network, device: torch.device, precision: Precision) -> Network:
    """Changes the network in place, for inference only."""
    if precision not in get_args(Precision):
        raise UserError(f"no precision {precision}; choose from {', '.join(get_args(Precision))}")
    if device.type != "cpu" and not (device.type == "cuda" and torch.cuda.is_available()):
        raise UserError(f"the device {device} is not available; choose cpu, or cuda on a machine that has it")
    if precision == "int8" and not (device.type == "cpu" and has_int8()):
        raise UserError("int8 needs an x86 CPU with AVX2; choose another precision")
    dtype = torch.bfloat16 if precision == "bf16" else torch.float32
    merge_adapters(network)
    network.requires_grad_(False).eval().to(device).encoder.to(dtype)
    if device.type == "cuda":
        return network
    for parent in list(network.modules()):
        for name, child in parent.named_children():
            if isinstance(child, nn.Linear):
                if min(child.weight.shape) < _NARROW:
                    setattr(parent, name, TiledLinear(child, torch.float32))
                else:
                    setattr(parent, name, Int8Linear(child) if precision == "int8" else TiledLinear(child, dtype))
    return network


def has_int8() -> bool:
    return _cpu_has("avx2") and bool(torch.backends.mkldnn.is_available())


def _cpu_has(feature: str) -> bool:
    return bool(torch.cpu.get_capabilities().get(feature))
