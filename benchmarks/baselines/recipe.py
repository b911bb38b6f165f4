"""The published recipe: OneIE extracts, and ECR-CS resolves as in the code of Lai et al. 2021. All of it is fp32.

The weights are random, which times the same, so the resolver is given the mentions and core sentences that `ecr`
found. In the recipe's favour, a linear tagger stands for OneIE's graph networks and beam search, attention is fused,
an article that fits one window is not padded, and nothing is read or written.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np
import torch
from tokenizers import Encoding
from torch import Tensor, nn
from transformers import BertConfig, BertModel

from baselines.parts import bare_tokenizer, link_best, pad
from baselines.stock import bert_config
from ecr import Article, Mention
from ecr.event_types import ACE_SUBTYPES
from ecr.models.folder import ModelFiles
from ecr.models.resolver import Gate
from ecr.models.weights import load_network
from ecr.ragged import Ints
from ecr.text.sentences import sentence_starts

_SENTENCE_PIECES, _SENTENCES_A_BATCH = 128, 10
_WINDOW, _STRIDE = 510, 255  # With its two markers, a window has 512 pieces.
_WIDTH = 500


class Recipe(nn.Module):
    def __init__(self, extractor: BertConfig, resolver: BertConfig, tokenizer: bytes, device: str = "cpu") -> None:
        super().__init__()
        self.device, self.tokenizer = torch.device(device), bare_tokenizer(tokenizer)
        self.opener, self.closer = self.tokenizer.encode("").ids
        with self.device:
            self.extractor = BertModel(extractor, add_pooling_layer=False)
            self.tagger = nn.Linear(extractor.hidden_size, 2 * len(ACE_SUBTYPES) + 1)
            self.encoder = BertModel(resolver, add_pooling_layer=False)
            self.gate = Gate(resolver.hidden_size)
            self.core_pair, self.gated_pair = (nn.Linear(3 * resolver.hidden_size, _WIDTH) for _ in range(2))
            self.score = nn.Sequential(nn.Linear(2 * _WIDTH, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, 1))
        self.eval()

    @classmethod
    def as_published(cls, files: ModelFiles, device: str = "cpu") -> Self:
        """BERT-large and a base-size encoder. Only the tokenizer comes from `files`."""
        large = BertConfig(hidden_size=1024, num_hidden_layers=24, num_attention_heads=16, intermediate_size=4096)
        return cls(large, BertConfig(), files.encoder.tokenizer, device)

    @classmethod
    def on_our_shape(cls, files: ModelFiles, device: str = "cpu") -> Self:
        shape = bert_config(files, load_network(files).encoder)
        return cls(shape, shape, files.encoder.tokenizer, device)

    @torch.inference_mode()
    def forward(self, articles: Sequence[Article]) -> list[tuple[Ints, Ints]]:
        """Each article's tags and chains, one article at a time."""
        return [(self.tag(article.text), self.resolve(article)) for article in articles]

    def tag(self, text: str) -> Ints:
        """A row of tags for each sentence."""
        sentences = [text[start:end] for start, end in pairwise([0, *sentence_starts(text)[1:], len(text)])]
        encodings = self.tokenizer.encode_batch_fast(sentences, add_special_tokens=False)
        rows = [self._marked(encoding.ids[: _SENTENCE_PIECES - 2]) for encoding in encodings]
        ids, mask = pad(rows, self.device, _SENTENCE_PIECES)
        batches = zip(ids.split(_SENTENCES_A_BATCH), mask.split(_SENTENCES_A_BATCH), strict=True)
        tags = [self.tagger(self.extractor(*batch).last_hidden_state).argmax(-1) for batch in batches]
        return torch.cat(tags).cpu().numpy()

    def resolve(self, article: Article) -> Ints:
        """For each mention, the first of its chain."""
        if len(mentions := article.mentions) < 2:
            return np.arange(len(mentions))
        encoding = self.tokenizer.encode(article.text, add_special_tokens=False)
        spans = np.array([(mention.start, mention.end) for mention in mentions])
        context = self._averaging(np.array(encoding.offsets), spans) @ self.encode_windows(encoding.ids)
        core = self.encode_cores(mentions)
        pairs = [self.core_pair(_grid(core)), self.gated_pair(_grid(self.gate(core, context)))]
        scores = self.score(torch.cat(pairs, dim=-1).relu_())[..., 0]
        types = np.unique([mention.type or "" for mention in mentions], return_inverse=True)[1]
        return link_best(scores.masked_fill(torch.from_numpy(types[:, None] != types).to(self.device), -torch.inf))

    def encode_windows(self, ids: list[int]) -> Tensor:
        """Each piece's vector, from the window in which it is most central."""
        starts = range(0, max(len(ids) - _STRIDE, 1), _STRIDE)
        windows = [self._marked(ids[start : start + _WINDOW]) for start in starts]
        vectors = self.encoder(*pad(windows, self.device)).last_hidden_state
        piece = torch.arange(len(ids), device=self.device)
        window = ((piece - _STRIDE // 2) // _STRIDE).clamp(0, len(windows) - 1)
        return vectors[window, piece - window * _STRIDE + 1]

    def encode_cores(self, mentions: Sequence[Mention]) -> Tensor:
        """The mean of each trigger's pieces in its core sentence, from one padded batch."""
        encodings: list[Encoding] = self.tokenizer.encode_batch([mention.core_sentence for mention in mentions])
        longest = min(max(map(len, encodings)), _WINDOW)
        for encoding in encodings:
            encoding.truncate(longest)
            encoding.pad(longest)
        rows = np.array([(encoding.ids, encoding.attention_mask) for encoding in encodings])
        vectors = self.encoder(*torch.from_numpy(rows).to(self.device).unbind(1)).last_hidden_state
        offsets = np.array([encoding.offsets for encoding in encodings])
        weights = self._averaging(offsets, np.array([_span_in_core(mention) for mention in mentions]))
        return (weights[:, None] @ vectors)[:, 0]

    def _marked(self, ids: list[int]) -> list[int]:
        return [self.opener, *ids, self.closer]

    def _averaging(self, offsets: Ints, spans: Ints) -> Tensor:
        """For each span of characters, the weights that average the pieces that it touches."""
        touches = (offsets[..., 0] < spans[:, 1:]) & (spans[:, :1] < offsets[..., 1])
        return nn.functional.normalize(torch.from_numpy(touches).to(self.device, torch.float32), p=1)


def _span_in_core(mention: Mention) -> tuple[int, int]:
    trigger = " ".join(mention.trigger.split())
    start = mention.core_sentence.index(trigger)
    return start, start + len(trigger)


def _grid(vectors: Tensor) -> Tensor:
    """`[x, y, x∘y]` for all k × k pairs."""
    later, earlier = torch.broadcast_tensors(vectors[:, None], vectors[None])
    return torch.cat([later, earlier, later * earlier], dim=-1)
