"""Our weights without our inference engineering: fp32, on `transformers`' BertModel, in padded and masked batches.

It shares with `ecr` the weights and all that is not the encoder's pass: the tokenizer, sentences and windows, the one
pass that serves triggers, arguments and context, the shortlist of pairs, the choice of core sentences and their few
layers, the heads (on torch's own fp32 layers), the decoding and the Arrow table. So it finds the same mentions.

It lacks our encoder, which sorts and packs sequences without padding, and lower precision. A call's windows are one
batch, and its core sentences another, each padded to its longest row.
"""

import json
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor
from transformers import BertConfig, BertModel

from baselines.parts import pad
from ecr.archive.records import Record
from ecr.archive.tables import mentions_table
from ecr.document import Document
from ecr.inference.engine import Engine
from ecr.inference.resolved import Resolved
from ecr.models.adapters import merge_adapters
from ecr.models.encoder import Encoder
from ecr.models.folder import ModelFiles
from ecr.models.weights import load_network
from ecr.ragged import Ints

_BERT_NAMES = {
    "query_key_value": ["attention.self.query", "attention.self.key", "attention.self.value"],
    "attended": ["attention.output.dense"],
    "attention_norm": ["attention.output.LayerNorm"],
    "expand": ["intermediate.dense"],
    "contract": ["output.dense"],
    "output_norm": ["output.LayerNorm"],
}


class PaddedBert:
    """Stands for `Encoder.forward`."""

    def __init__(self, files: ModelFiles, encoder: Encoder) -> None:
        self.bert = BertModel(bert_config(files, encoder), add_pooling_layer=False)
        self.bert.load_state_dict(_bert_weights(encoder), assign=True)
        self.bert.requires_grad_(False).eval().to(encoder.pieces.device)
        self.layers, self.markers = self.bert.encoder.layer, encoder.markers

    def __call__(self, ids: Ints, bounds: Ints, depth: int | None = None) -> Tensor:
        if not len(ids):
            return torch.empty(0, self.bert.config.hidden_size, device=self.bert.device)
        opener, closer = self.markers
        rows = [np.concatenate([[opener], row, [closer]]) for row in np.split(ids, bounds[1:-1])]
        padded, mask = pad(rows, self.bert.device)
        self.bert.encoder.layer = self.layers[:depth]
        return self.bert(padded, mask).last_hidden_state[:, 1:-1][mask[:, 2:]]


def plain_engine(files: ModelFiles, device: str = "cpu") -> Engine:
    """Our own encoder and heads, on torch's fp32 layers."""
    engine = Engine(files, device, "fp32")
    engine.network = load_network(files)
    merge_adapters(engine.network)
    engine.network.requires_grad_(False).to(device)
    return engine


def stock_engine(files: ModelFiles, device: str = "cpu") -> Engine:
    engine = plain_engine(files, device)
    engine.network.encoder.forward = PaddedBert(files, engine.network.encoder)
    return engine


def table_of(documents: Sequence[Document], results: Iterable[Resolved]) -> pa.Table:
    """The rows of `mentions/`, from what `Engine.score` yields."""
    records = [Record(document, document.id, None, None, None, None, None, None) for document in documents]
    return mentions_table(records, list(results))


def bert_config(files: ModelFiles, encoder: Encoder) -> BertConfig:
    """The shape of an encoder that is not tuned yet."""
    hub = json.loads(files.encoder.config)
    return BertConfig(
        vocab_size=len(encoder.pieces),
        max_position_embeddings=len(encoder.positions),
        type_vocab_size=1,
        hidden_size=encoder.size,
        num_hidden_layers=len(encoder.layers),
        intermediate_size=len(encoder.state_dict()["layers.0.expand.bias"]),
        num_attention_heads=hub["num_attention_heads"],
        layer_norm_eps=hub["layer_norm_eps"],
    )


def _bert_weights(encoder: Encoder) -> dict[str, Tensor]:
    weights = {
        "embeddings.word_embeddings.weight": encoder.pieces,
        "embeddings.position_embeddings.weight": encoder.positions,
        "embeddings.token_type_embeddings.weight": encoder.pieces.new_zeros(1, encoder.size),  # Our positions hold it.
        **encoder.norm.state_dict(prefix="embeddings.LayerNorm."),
    }
    for name, weight in encoder.layers.state_dict().items():
        layer, module, kind = name.split(".")
        for theirs, part in zip(_BERT_NAMES[module], weight.chunk(len(_BERT_NAMES[module])), strict=True):
            weights[f"encoder.layer.{layer}.{theirs}.{kind}"] = part
    return weights
