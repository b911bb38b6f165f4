"""Bidirectional GRUs and LSTMs over rows of unequal length.

Torch's own are slow on a CPU unless rows are padded, have no int8 form, and order their sums by the size of the batch.
These are made of linear layers, which `tune` replaces like any other.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ecr.docrep.config import Cell
from ecr.models.tensors import take
from ecr.ragged import Ints, ranges


class Sweep(NamedTuple):
    """Goes through all sequences at once, forwards and backwards. The longest come first, so a step's are a prefix."""

    rows: Ints
    """For each direction, the rows in the order of their steps."""
    sizes: list[int]

    @classmethod
    def over(cls, bounds: Ints) -> "Sweep":
        lengths = np.diff(bounds)
        sizes = len(lengths) - np.cumsum(np.bincount(lengths))[:-1]
        sequence = np.argsort(-lengths, kind="stable")[ranges(np.zeros_like(sizes), sizes)]
        step = np.repeat(np.arange(len(sizes)), sizes)
        return cls(np.stack([bounds[sequence] + step, bounds[sequence + 1] - 1 - step]), sizes.tolist())

    def steps(self, x: Tensor) -> tuple[Tensor, ...]:
        """From (row, direction, channel) to a (direction, sequence, channel) for each step."""
        return take(x.flatten(0, 1), self._places).unflatten(0, (2, -1)).split(self.sizes, 1)

    def joined(self, steps: list[Tensor]) -> Tensor:
        """The inverse of `steps`."""
        return take(torch.cat(steps, 1).flatten(0, 1), np.argsort(self._places)).unflatten(0, (-1, 2))

    @property
    def _places(self) -> Ints:
        return (2 * self.rows + np.arange(2)[:, None]).ravel()


class StepLinear(nn.Linear):
    tile = 32
    """A step has few rows."""


class Recurrent(nn.Module):
    def __init__(self, cell: Cell, size: int, width: int) -> None:
        super().__init__()
        self.width, self.cell = width, {"gru": _gru, "lstm": _lstm}[cell]
        gates = {"gru": 3, "lstm": 4}[cell] * width
        self.inputs = nn.Linear(size, 2 * gates)
        self.forwards, self.backwards = StepLinear(width, gates), StepLinear(width, gates)

    def forward(self, x: Tensor, bounds: Ints, shift: Tensor | None = None) -> Tensor:
        """Both directions' states at each row. `shift` is added to the projected inputs."""
        sweep, inputs = Sweep.over(bounds), self.inputs(x)
        products = self._learning_products(sweep, inputs.dtype) if self.training else [self._product] * len(sweep.sizes)
        inputs = inputs if shift is None else inputs + shift
        sigmoid = torch.sigmoid if self.training else _steady_sigmoid
        state = memory = x.new_zeros(2, sweep.sizes[0], self.width, dtype=torch.float32)
        states = []
        for step, product in zip(sweep.steps(inputs.unflatten(1, (2, -1))), products, strict=True):
            if (size := step.shape[1]) < state.shape[1]:
                state, memory = state[:, :size], memory[:, :size]
            state, memory = self.cell(step.float(), product(state).float(), memory, sigmoid)
            states.append(state)
        return sweep.joined(states).flatten(1)

    def _product(self, state: Tensor) -> Tensor:
        return torch.stack([self.forwards(state[0]), self.backwards(state[1])])

    def _learning_products(self, sweep: Sweep, dtype: torch.dtype) -> Iterator[Callable[[Tensor], Tensor]]:
        """`_product` for each step, such that the weights get their gradient from one product and not one a step."""
        weight = torch.stack([self.forwards.weight, self.backwards.weight]).to(dtype)
        bias = torch.stack([self.forwards.bias, self.backwards.bias]).to(dtype)
        seen: list[Tensor] = []
        biases = _Biases.apply(weight, bias, sum(sweep.sizes), seen)
        matrix = weight.detach().mT

        def product(bias: Tensor, state: Tensor) -> Tensor:
            state = state.to(dtype)
            seen.append(state.detach())
            return torch.baddbmm(bias, state, matrix)

        return (partial(product, bias) for bias in biases.split(sweep.sizes, 1))


class _Biases(torch.autograd.Function):
    """A bias for each row. Its gradient is that of the product to which it is added, and so gives the weight's too."""

    @staticmethod
    def forward(ctx: Any, weight: Tensor, bias: Tensor, rows: int, seen: list[Tensor]) -> Tensor:
        ctx.seen = seen
        return bias[:, None].expand(-1, rows, -1)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None, None]:
        return gradient.mT @ torch.cat(ctx.seen, 1), gradient.sum(1), None, None


_Sigmoid = Callable[[Tensor], Tensor]


def _gru(inputs: Tensor, product: Tensor, memory: Tensor, sigmoid: _Sigmoid) -> tuple[Tensor, Tensor]:
    (gates, new), (own_gates, own_new) = (x.split(2 * memory.shape[2], 2) for x in (inputs, product))
    reset, keep = sigmoid(gates + own_gates).chunk(2, 2)
    new = (new + reset * own_new).tanh()
    memory = new + keep * (memory - new)
    return memory, memory


def _lstm(inputs: Tensor, product: Tensor, memory: Tensor, sigmoid: _Sigmoid) -> tuple[Tensor, Tensor]:
    gates, new = (inputs + product).split(3 * memory.shape[2], 2)
    admit, keep, show = sigmoid(gates).chunk(3, 2)
    memory = keep * memory + admit * new.contiguous().tanh()
    return show * memory.tanh(), memory


def _steady_sigmoid(x: Tensor) -> Tensor:
    """Torch's own rounds the last few numbers of a tensor differently from the rest."""
    return (x * 0.5).tanh_().add_(1).mul_(0.5)
