"""The architecture of F-coref (Otmazgin, Cattan and Goldberg 2022), with random weights, in fp32. It links entities.

The sizes and the batching are those of the `fastcoref` package. In its favour, spaCy's tokenising and the mapping back
to characters are left out, attention is fused, only the spans that are kept pass the coreference layers, a CPU takes
articles singly so that nothing is padded, and nothing is read or written. Our WordPiece stands for RoBERTa's tokenizer.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Self

import torch
from torch import Tensor, nn
from transformers import RobertaConfig, RobertaModel

from baselines.parts import bare_tokenizer, link_best, pad
from ecr import Article
from ecr.models.folder import ModelFiles
from ecr.ragged import Ints

_SEGMENT = 512
_LONGEST_SPAN = 30
_SPANS_A_PIECE = 0.25  # `top_lambda`, as the package's guide sets it. Its trainer's default, 0.4, is slower.
_BATCH_PIECES = 10_000


class FCoref(nn.Module):
    def __init__(self, shape: RobertaConfig, width: int, tokenizer: bytes, device: str = "cpu") -> None:
        super().__init__()
        self.device, self.tokenizer = torch.device(device), bare_tokenizer(tokenizer)
        self.batch_pieces = _SEGMENT if self.device.type == "cpu" else _BATCH_PIECES
        with self.device:
            self.encoder = RobertaModel(shape, add_pooling_layer=False)
            self.mention_start, self.mention_end, self.link_start, self.link_end = (
                nn.Sequential(nn.Linear(shape.hidden_size, width), nn.GELU(), nn.LayerNorm(width)) for _ in range(4)
            )
            self.start_score, self.end_score = nn.Linear(width, 1), nn.Linear(width, 1)
            self.span_form = nn.Linear(width, width)
            self.pair_form = nn.Linear(2 * width, 2 * width)  # Its blocks are the four forms between starts and ends.
        self.eval()

    @classmethod
    def as_published(cls, files: ModelFiles, device: str = "cpu") -> Self:
        """On DistilRoBERTa's shape. Only the tokenizer comes from `files`."""
        shape = RobertaConfig(vocab_size=50_265, num_hidden_layers=6, max_position_embeddings=514, type_vocab_size=1)
        return cls(shape, 1024, files.encoder.tokenizer, device)

    @torch.inference_mode()
    def forward(self, articles: Sequence[Article]) -> list[tuple[Ints, Ints]]:
        """For each article, the first and last piece of each span that is kept, and the first span of its chain."""
        rows = [encoding.ids for encoding in self.tokenizer.encode_batch_fast([article.text for article in articles])]
        found: dict[int, tuple[Ints, Ints]] = {}
        for batch in self._batches([len(row) for row in rows]):
            found.update(zip(batch, self._resolve([rows[number] for number in batch]), strict=True))
        return [found[number] for number in range(len(rows))]

    def _batches(self, lengths: list[int]) -> Iterator[list[int]]:
        """Longest first. Each article counts as the whole segments of its batch's longest."""
        order, start = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True), 0
        while start < len(order):
            count = max(self.batch_pieces // (math.ceil(lengths[order[start]] / _SEGMENT) * _SEGMENT), 1)
            yield order[start : start + count]
            start += count

    def _resolve(self, rows: list[list[int]]) -> Iterator[tuple[Ints, Ints]]:
        ids, mask = pad(rows, self.device)
        vectors, counts = self._encode(ids, mask), [math.ceil(len(row) * _SPANS_A_PIECE) for row in rows]
        span_scores, places = self._score_spans(vectors, mask).flatten(1).topk(max(counts))
        is_spare = torch.arange(max(counts), device=self.device) >= torch.tensor(counts, device=self.device)[:, None]
        order = places.masked_fill(is_spare, ids.shape[1] ** 2).argsort()
        span_scores, places = span_scores.gather(1, order), places.gather(1, order)
        first, last = places // ids.shape[1], places % ids.shape[1]

        article = torch.arange(len(rows), device=self.device)[:, None]
        ends = torch.cat([self.link_start(vectors[article, first]), self.link_end(vectors[article, last])], dim=-1)
        scores = self.pair_form(ends) @ ends.mT + span_scores[:, None] + span_scores[..., None]
        for spans, grid, count in zip(torch.stack([first, last], dim=-1).cpu().numpy(), scores, counts, strict=True):
            yield spans[:count], link_best(grid[:count, :count])

    def _encode(self, ids: Tensor, mask: Tensor) -> Tensor:
        """Whole segments go as one batch, and what is left over as a narrower one."""
        whole = ids.shape[1] // _SEGMENT * _SEGMENT
        parts = []
        for columns, width in (slice(whole), _SEGMENT), (slice(whole, None), ids.shape[1] - whole):
            if ids[:, columns].numel():
                output = self.encoder(ids[:, columns].reshape(-1, width), mask[:, columns].reshape(-1, width))
                parts.append(output.last_hidden_state.view(len(ids), -1, self.encoder.config.hidden_size))
        return torch.cat(parts, dim=1)

    def _score_spans(self, vectors: Tensor, mask: Tensor) -> Tensor:
        """By article, first piece and last piece."""
        start, end = self.mention_start(vectors), self.mention_end(vectors)
        scores = torch.baddbmm(self.start_score(start) + self.end_score(end).mT, self.span_form(start), end.mT)
        is_span = mask[:, None].expand_as(scores).triu().tril(_LONGEST_SPAN - 1)
        return scores.masked_fill_(~is_span, -torch.inf)
