"""What the baselines on `transformers` have in common."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import ArrayLike
from tokenizers import Tokenizer
from torch import Tensor

from ecr.models.antecedents import decode_chains
from ecr.ragged import Ints


def bare_tokenizer(definition: bytes) -> Tokenizer:
    """From the content of a `tokenizer.json`. It neither pads nor truncates."""
    tokenizer = Tokenizer.from_buffer(definition)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def pad(rows: Sequence[ArrayLike], device: torch.device, width: int | None = None) -> tuple[Tensor, Tensor]:
    """Piece ids and their attention mask, as wide as the longest row unless `width` is given."""
    arrays = [np.asarray(row) for row in rows]
    lengths = np.array([len(row) for row in arrays])
    mask = np.arange(width or lengths.max()) < lengths[:, None]
    ids = np.zeros(mask.shape, dtype=np.int64)
    ids[mask] = np.concatenate(arrays)
    return torch.from_numpy(ids).to(device), torch.from_numpy(mask).to(device)


def link_best(scores: Tensor) -> Ints:
    """For each mention, the first of its chain. `scores` is the full grid, with the later mention as the row."""
    is_earlier = torch.ones_like(scores, dtype=torch.bool).tril(-1)
    best, earlier = (part.cpu().numpy() for part in scores.masked_fill(~is_earlier, -torch.inf).max(1))
    return decode_chains(np.arange(len(best)), earlier, best, np.zeros(len(best), dtype=np.int64))
