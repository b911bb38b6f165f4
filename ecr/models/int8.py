"""Layers that multiply whole numbers on a CPU. Their sums are exact, and no scale depends on the batch."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ecr.models.encoder import Layer
from ecr.models.weights import quantize_rows
from ecr.ragged import ranges

_MIDDLE = 128
_ROW_STEP = 32  # A kernel is compiled for each number of rows, which takes as long as a product.
_HEADROOM = 1.5  # Over the range that calibration saw.
_EVENNESS = 0.7  # At 1 each channel has its own range, which strains the weights; at 0 all have the widest.
_GELU_DIP, _LOWEST_CEILING, _SPARE_NEURONS = 0.17, 6.0, 64


def cpu_has(feature: str) -> bool:
    return bool(torch.cpu.get_capabilities().get(feature))


def has_int8() -> bool:
    return cpu_has("avx2") and bool(torch.backends.mkldnn.is_available())


class Product:
    """`(levels - zero) @ weight.T + bias`, for unsigned bytes, with what follows it fused into the kernel."""

    def __init__(self, weight: Tensor, bias: Tensor, zero: int) -> None:
        whole, scale = quantize_rows(weight, None if cpu_has("avx512_vnni") else _with_pair_sums(weight))
        zeros = torch.zeros(len(scale), dtype=torch.int64)
        self._operands = 1.0, 0, torch.ops.onednn.qlinear_prepack(whole, None), scale.flatten(), zeros
        self._bias = bias - zero * whole.sum(1) * scale.flatten()

    def __call__(self, levels: Tensor) -> Tensor:
        return self._run(levels, 1.0, 0, torch.float32, "none", [], "")

    def gelu_levels(self, levels: Tensor, step: float, zero: int) -> Tensor:
        return self._run(levels, step, zero, None, "gelu", [], "none")

    def add_to(self, total: Tensor, levels: Tensor) -> Tensor:
        ending: tuple[Any, ...] = 1.0, 0, torch.float32, 1.0, 0, "sum", 1.0, "none", [], ""
        return torch.ops.onednn.qlinear_pointwise.binary(levels, *self._operands, total, self._bias, *ending)

    def _run(self, levels: Tensor, *ending: Any) -> Tensor:
        return torch.ops.onednn.qlinear_pointwise(levels, *self._operands, self._bias, *ending)


class Int8Linear(nn.Module):
    """For inputs of unknown range: each row has its own scale."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.product, self.bias = Product(linear.weight, torch.zeros_like(linear.bias), _MIDDLE), linear.bias.detach()

    def forward(self, x: Tensor) -> Tensor:
        if not len(x):
            return x.new_empty(0, len(self.bias))
        scale = torch.maximum(x.amax(1, keepdim=True), -x.amin(1, keepdim=True)).clamp_(min=1e-12).div_(127)
        levels = _filled_up(_bytes((x / scale).add_(_MIDDLE + 0.5)))
        return self.product(levels)[: len(x)].mul_(scale).add_(self.bias)


class Calibrated:
    """A linear layer whose input has a fixed range in each channel, learned from a `sample` of it."""

    def __init__(self, weight: Tensor, bias: Tensor, sample: Tensor) -> None:
        # In numpy, whose sums do not depend on the number of threads.
        centre = sample.numpy().mean(0)
        reach = np.abs(sample.numpy() - centre).max(0)
        reach = _HEADROOM * reach.clip(max(np.median(reach), 1e-6))
        step = reach.max() * (reach / reach.max()) ** _EVENNESS / 127
        self._gain, self._offset = torch.tensor(1 / step), torch.tensor(_MIDDLE + 0.5 - centre / step)
        self.product = Product(
            weight * torch.tensor(step), bias + torch.tensor((weight.numpy() * centre).sum(1)), _MIDDLE
        )

    def levels(self, x: Tensor) -> Tensor:
        return _bytes((x * self._gain).add_(self._offset).clamp_(0, 255))


class Int8Layer(nn.Module):
    """An encoder layer. With fixed scales, GELU and the residual sums happen inside the products."""

    def __init__(self, layer: Layer, samples: Mapping[nn.Module, Tensor]) -> None:
        """`samples` holds some inputs of each linear layer."""
        super().__init__()
        self.attention_norm, self.output_norm = layer.attention_norm, layer.output_norm
        self.query_key_value, self.attended = (
            Calibrated(linear.weight, linear.bias, samples[linear])
            for linear in (layer.query_key_value, layer.attended)
        )
        ceiling, neurons, lowered = _stacked_neurons(samples[layer.contract].amax(0))
        expand, contract = layer.expand, layer.contract
        self.expand = Calibrated(expand.weight[neurons], expand.bias[neurons] - lowered, samples[expand])
        self.zero = int(np.ceil(255 * _GELU_DIP / ceiling))
        self.step = ceiling / (255 - self.zero)
        self.contract = Product(contract.weight[:, neurons] * self.step, contract.bias, self.zero)

    def forward(self, x: Tensor, attention: Callable[[Tensor], Tensor]) -> Tensor:
        """The result may have filler rows at its end."""
        x = _filled_up(x)
        attended = attention(self.query_key_value.product(self.query_key_value.levels(x)))
        x = self.attention_norm(self.attended.product.add_to(x, self.attended.levels(attended)))
        hidden = self.expand.product.gelu_levels(self.expand.levels(x), self.step, self.zero)
        return self.output_norm(self.contract.add_to(x, hidden))


def _with_pair_sums(weight: Tensor) -> Tensor:
    """Without VNNI, each two neighbouring products are summed in 16 bits, so their weights' sum must fit a byte too."""
    pairs = nn.functional.pad(weight, (0, weight.shape[1] % 2)).unflatten(1, (-1, 2))
    return torch.cat([weight, pairs.sum(2)], 1)


def _stacked_neurons(peaks: Tensor) -> tuple[float, Tensor, Tensor]:
    """A fused GELU has one ceiling for all neurons, though a few rise far above the rest.

    Each of those is repeated with its bias lowered by a ceiling each time, so that the capped outputs add up to its
    own. Returns the lowest ceiling that needs few repeats, the neuron behind each output, and how far it is lowered.
    """
    ceiling, heights = _LOWEST_CEILING, (1.25 * peaks.numpy()).clip(0)
    while (repeats := (heights // ceiling).astype(np.int64) + 1).sum() > len(peaks) + _SPARE_NEURONS:
        ceiling *= 1.125
    repeats[peaks.argmax()] += -repeats.sum() % 16  # Kernels work on blocks of that many.
    neurons, floors = np.repeat(np.arange(len(peaks)), repeats), ranges(np.zeros_like(repeats), repeats)
    return ceiling, torch.tensor(neurons), ceiling * torch.tensor(floors)


def _bytes(levels: Tensor) -> Tensor:
    return levels.to(torch.int16).to(torch.uint8)  # Two steps are quicker than one.


def _filled_up(x: Tensor) -> Tensor:
    return nn.functional.pad(x, (0, 0, 0, -len(x) % _ROW_STEP)) if len(x) % _ROW_STEP else x
