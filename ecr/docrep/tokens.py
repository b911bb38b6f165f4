"""A word's vector: a static one, a CNN over its characters, and its part of speech."""

from collections.abc import Mapping, Sequence

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn import functional

from ecr.docrep.config import TAGS, DocrepConfig
from ecr.docrep.words import Words
from ecr.errors import UserError
from ecr.models.folder import EncoderFiles
from ecr.models.tensors import beside, mean_of_spans, take
from ecr.ragged import Ints, bounds_of, ranges
from ecr.text.pieces import LONGEST_WORD

_BYTE_WIDTH = 16


class PieceVectors(nn.Module):
    """The mean of the encoder's embeddings of a word's pieces."""

    def __init__(self, encoder: EncoderFiles) -> None:
        super().__init__()
        weights = safetensors.torch.load(encoder.weights)
        if not (names := [name for name in weights if name.endswith("embeddings.word_embeddings.weight")]):
            raise UserError("the encoder must be a BERT or RoBERTa model, to supply word vectors")
        self.table = nn.Buffer(weights[names[0]].float(), persistent=False)

    def forward(self, words: Words) -> Tensor:
        return mean_of_spans(self.table, words.pieces, LONGEST_WORD, words.piece_ids)


class GloveVectors(nn.Module):
    """A word is looked up as it is spelled, then in lower case. An unknown one gets zeros."""

    def __init__(self, lines: Tensor, vectors: Tensor) -> None:
        super().__init__()
        self.rows = {word: row for row, word in enumerate(lines.numpy().tobytes().decode().split("\n"))}
        self.table = nn.Buffer(vectors, persistent=False)

    def forward(self, words: Words) -> Tensor:
        rows = np.array([self.rows.get(word, self.rows.get(word.lower(), -1)) for word in words.spellings])
        return take(take(self.table, rows.clip(0)).float() * beside(self.table, rows[:, None] >= 0), words.spelling)


class CharacterCnn(nn.Module):
    """Over UTF-8 bytes, as a linear layer on each position's neighbourhood, so that no word is padded to another."""

    def __init__(self, filters: int, kernel: int) -> None:
        super().__init__()
        self.kernel = kernel
        self.bytes = nn.Embedding(256, _BYTE_WIDTH)
        self.filters = nn.Linear(kernel * _BYTE_WIDTH, filters)

    def forward(self, spellings: Sequence[str]) -> Tensor:
        padded = [f" {spelling} ".encode().ljust(self.kernel) for spelling in spellings]
        lengths = np.array([len(word) for word in padded])
        counts = lengths - self.kernel + 1
        places = np.add.outer(ranges(bounds_of(lengths)[:-1], counts), np.arange(self.kernel))
        codes = np.frombuffer(b"".join(padded), np.uint8)[places].astype(np.int64)
        found = self.filters(self.bytes(beside(self.bytes.weight, codes)).flatten(1)).float()
        return torch.segment_reduce(found, "max", lengths=beside(found, counts), unsafe=True).relu()


class Tokens(nn.Module):
    def __init__(self, config: DocrepConfig, encoder: EncoderFiles, fixed: Mapping[str, Tensor]) -> None:
        super().__init__()
        self.static = GloveVectors(fixed["glove_words"], fixed["glove"]) if config.glove else PieceVectors(encoder)
        self.characters = CharacterCnn(config.character_filters, config.character_kernel)
        self.tags = nn.Embedding(len(TAGS), config.feature_width)
        self.size = self.static.table.shape[1] + config.character_filters + config.feature_width

    def forward(self, words: Words, tags: Ints) -> Tensor:
        static = functional.layer_norm(self.static(words), self.static.table.shape[1:], eps=1e-12)
        return torch.cat(
            [static, take(self.characters(words.spellings), words.spelling), take(self.tags.weight, tags)], 1
        )
