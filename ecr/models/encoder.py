"""A BERT or RoBERTa encoder over packed sequences: no row of any product is padding."""

import json
from collections.abc import Callable

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn import functional

from ecr.errors import UserError
from ecr.models.adapters import add_adapters
from ecr.models.attention import Attention
from ecr.models.config import Adapters
from ecr.models.folder import EncoderFiles
from ecr.models.tensors import beside, in_halves_if_need_be, take
from ecr.ragged import Ints, bounds_of, ranges, under_budget

_CPU_TOKENS, _MOST_TOKENS = 2048, 1 << 17
_BYTES_PER_DIMENSION = 64  # At the peak of a pass, with what the heads keep of it.
_SHARERS = 16  # As many processes as may share a GPU, and as much again to spare.
_HUB_NAMES = {
    "attended": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "contract": "output.dense",
    "output_norm": "output.LayerNorm",
}


class Layer(nn.Module):
    def __init__(self, size: int, inner: int, epsilon: float, dropout: float) -> None:
        super().__init__()
        self.query_key_value = nn.Linear(size, 3 * size)
        self.attended = nn.Linear(size, size)
        self.attention_norm = nn.LayerNorm(size, epsilon)
        self.expand = nn.Linear(size, inner)
        self.contract = nn.Linear(inner, size)
        self.output_norm = nn.LayerNorm(size, epsilon)
        self.dropout = nn.Dropout(dropout)

    def forward(self, x: Tensor, attention: Callable[[Tensor], Tensor]) -> Tensor:
        attended = attention(self.query_key_value(x)).to(x.dtype)
        x = self.attention_norm(x + self.dropout(self.attended(attended)))
        return self.output_norm(x + self.dropout(self.contract(functional.gelu(self.expand(x)))))


class Encoder(nn.Module):
    """Starts with the hub's weights. Its embeddings are frozen."""

    def __init__(self, files: EncoderFiles, markers: tuple[int, int], dropout: float) -> None:
        super().__init__()
        config = json.loads(files.config)
        kind = config.get("model_type")
        if kind not in ("bert", "roberta") or config["hidden_act"] != "gelu":
            raise UserError(f"the encoder must be a BERT or RoBERTa model with GELU, not {kind}")
        hub = {
            name.removeprefix(f"{kind}.").replace(".gamma", ".weight").replace(".beta", ".bias"): tensor.float()
            for name, tensor in safetensors.torch.load(files.weights).items()
        }
        self.size: int = config["hidden_size"]
        self.heads: int = config["num_attention_heads"]
        self.markers = markers
        first_position = config["pad_token_id"] + 1 if kind == "roberta" else 0
        positions = hub["embeddings.position_embeddings.weight"][first_position:]
        self.pieces = nn.Buffer(hub["embeddings.word_embeddings.weight"], persistent=False)
        self.positions = nn.Buffer(positions + hub["embeddings.token_type_embeddings.weight"][0], persistent=False)
        shape = self.size, config["intermediate_size"], config["layer_norm_eps"]
        with torch.device("meta"):
            self.norm = nn.LayerNorm(self.size, config["layer_norm_eps"])
            self.layers = nn.ModuleList(Layer(*shape, dropout) for _ in range(config["num_hidden_layers"]))
        self.load_state_dict(_our_names(hub, len(self.layers)), assign=True)

    def adapt(self, adapters: Adapters) -> None:
        layers = list(self.layers)
        for module in [self.norm, *layers[: adapters.frozen_layers]]:
            module.requires_grad_(False)
        for layer in layers[adapters.frozen_layers :]:
            add_adapters(layer, adapters.rank)

    @property
    def token_budget(self) -> int:
        """The most pieces in one pass: few enough for a CPU's cache, or as many as a GPU has room for."""
        if self.pieces.is_cpu:
            return _CPU_TOKENS
        memory = torch.cuda.get_device_properties(self.pieces.device).total_memory
        return min(memory // (_SHARERS * _BYTES_PER_DIMENSION * self.size), _MOST_TOKENS)

    def forward(self, ids: Ints, bounds: Ints, depth: int | None = None) -> Tensor:
        """A vector for each piece of the sequences `ids[bounds[i]:bounds[i + 1]]`, from the first `depth` layers."""
        lengths = np.diff(bounds)
        vectors = self.pieces.new_empty(len(ids), self.size)

        def encode(batch: list[int]) -> None:
            rows = ranges(bounds[batch], lengths[batch])
            vectors.index_copy_(0, beside(vectors, rows), self._encode(ids[rows], lengths[batch], depth))

        costs = (lengths + 2).tolist()
        for batch in under_budget(np.argsort(lengths, kind="stable").tolist(), costs.__getitem__, self.token_budget):
            in_halves_if_need_be(encode, batch)
        return vectors

    def _encode(self, ids: Ints, lengths: Ints, depth: int | None) -> Tensor:
        """Encodes sequences of rising length, each between the two markers."""
        bounds = bounds_of(lengths + 2)
        inner = ranges(bounds[:-1] + 1, lengths)
        marked = np.empty(bounds[-1], dtype=np.int64)
        marked[bounds[:-1]], marked[bounds[1:] - 1] = self.markers
        marked[inner] = ids
        x = self.norm(take(self.pieces, marked) + take(self.positions, ranges(np.zeros_like(lengths), lengths + 2)))
        attention = Attention(lengths + 2, self.heads, x)
        for layer in list(self.layers)[:depth]:
            x = layer(x, attention)
        return take(x, inner).to(self.pieces.dtype)


def _our_names(hub: dict[str, Tensor], depth: int) -> dict[str, Tensor]:
    weights = {}
    for kind in ("weight", "bias"):
        weights[f"norm.{kind}"] = hub[f"embeddings.LayerNorm.{kind}"]
        for number in range(depth):
            ours, theirs = f"layers.{number}", f"encoder.layer.{number}"
            fused = [hub[f"{theirs}.attention.self.{part}.{kind}"] for part in ("query", "key", "value")]
            weights[f"{ours}.query_key_value.{kind}"] = torch.cat(fused)
            weights |= {f"{ours}.{our}.{kind}": hub[f"{theirs}.{their}.{kind}"] for our, their in _HUB_NAMES.items()}
    return weights
