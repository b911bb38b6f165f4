"""The hardware's limit: the model's arithmetic at this machine's measured matrix rate, with all else free."""

import math
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch.utils.flop_counter import FlopCounterMode

from ecr.choices import Precision

_CPU_ATTENTION = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu
_SIDES = 1024, 2048
_REPEATS = 12


@dataclass(frozen=True)
class Arithmetic:
    """In operations. A multiply and an add are two."""

    matrices: int
    attention: int


def count_arithmetic(work: Callable[[], object]) -> Arithmetic:
    """`work` must use torch's own layers. Torch has no formula for attention on a CPU, and would count it as free."""
    with FlopCounterMode(display=False, custom_mapping={_CPU_ATTENTION: _attention_operations}) as counter:
        work()
    attention = counter.get_flop_counts()["Global"].get(_CPU_ATTENTION, 0)
    return Arithmetic(counter.get_total_flops() - attention, attention)


def matrix_rate(precision: Precision) -> float:
    """Operations a second on torch's threads: the best of several products of large square matrices."""
    seconds = {side: min(timeit.repeat(_product(precision, side), number=1, repeat=_REPEATS)) for side in _SIDES}
    return max(2 * side**3 / seconds[side] for side in _SIDES)


def _product(precision: Precision, side: int) -> Callable[[], object]:
    if precision != "int8":
        left, right, output = torch.randn(3, side, side, dtype=torch.bfloat16 if precision == "bf16" else torch.float32)
        return partial(torch.mm, left, right, out=output)
    rows = torch.randint(256, (side, side), dtype=torch.uint8)
    weight = torch.ops.onednn.qlinear_prepack(torch.randint(-63, 64, (side, side), dtype=torch.int8), None)
    scales, zeros = torch.ones(side), torch.zeros(side, dtype=torch.int64)
    output_form = 1.0, 0, torch.float32, "none", list[float](), ""
    return partial(torch.ops.onednn.qlinear_pointwise, rows, 1.0, 0, weight, scales, zeros, None, *output_form)


def _attention_operations(query: torch.Size, key: torch.Size, *_: Any, **__: Any) -> int:
    """Two products: the queries with the keys, and the weights with the values."""
    return 2 * 2 * math.prod(query) * key[-2]
