"""Self-attention within each of some sequences that are packed end to end."""

from functools import cache, cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from ecr.models.tensors import beside
from ecr.ragged import Ints, bounds_of

# Not cuDNN, which would build a plan for each length.
_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class Attention:
    def __init__(self, lengths: Ints, heads: int, anchor: Tensor) -> None:
        """`lengths` never fall. `anchor` is any tensor on the device."""
        self._lengths, self._heads, self._anchor = lengths, heads, anchor

    def __call__(self, projected: Tensor) -> Tensor:
        """`projected` holds each piece's query, key and value, side by side."""
        parts = projected.unflatten(1, (3, self._heads, -1))
        if parts.dtype == torch.bfloat16 and parts.shape[-1] % 8 == 0 and has_flash_attention(parts.device):
            return self._all_at_once(parts)
        # A CPU's bf16 attention picks its kernel by the batch and the threads, and has a slow backward pass.
        with torch.autocast("cpu", enabled=False), sdpa_kernel(_KERNELS):
            return self._length_by_length(parts.float() if parts.is_cpu else parts)

    def _all_at_once(self, parts: Tensor) -> Tensor:
        from torch.nn.attention import varlen  # It imports the compiler, which takes seconds.

        (query, key, value), longest = parts.unbind(1), int(self._lengths[-1])
        attended = varlen.varlen_attn(query, key, value, self._bounds, self._bounds, longest, longest)
        assert isinstance(attended, Tensor)
        return attended.flatten(1)

    def _length_by_length(self, parts: Tensor) -> Tensor:
        sizes, attended = [count * length for count, length in self._shapes], []
        *groups, filler = parts.split([*sizes, len(parts) - sum(sizes)])
        for part, shape in zip(groups, self._shapes, strict=True):
            query, key, value = part.unflatten(0, shape).permute(2, 0, 3, 1, 4)
            attended.append(functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(0, 1))
        return torch.cat([*attended, filler[:, 0]]).flatten(1)

    @cached_property
    def _bounds(self) -> Tensor:
        return beside(self._anchor, bounds_of(self._lengths).astype(np.int32))

    @cached_property
    def _shapes(self) -> list[list[int]]:
        """How many sequences have each length, and that length."""
        return np.stack(np.unique(self._lengths, return_counts=True)[::-1], axis=1).tolist()


@cache
def has_flash_attention(device: torch.device) -> bool:
    is_ampere_or_later = device.type == "cuda" and torch.cuda.get_device_capability(device)[0] >= 8
    return is_ampere_or_later and torch.backends.cuda.is_flash_attention_available()
