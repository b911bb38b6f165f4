"""Gives mentions a user's own types, by their likeness to each type's name, description and examples."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from ecr.corpora.model_labelled import read_invented
from ecr.event_types import type_labels
from ecr.inference.triggers import Reading, find_triggers
from ecr.models.core import LONGEST_SLOT
from ecr.models.network import Network
from ecr.models.tensors import mean_of_spans, to_host
from ecr.own_types import OwnTypes, illustrations

_Matrix = NDArray[np.float64]  # Wide enough that the size of a batch cannot tip a result.
_BACKGROUND_ARTICLES = 16
_SHARES = np.array([0.3, 0.7])  # Of the trigger in its context, and of its bare words.
_THRESHOLD = 5.0  # In deviations.
_DEVIATIONS_PER_MAD = 1.4826


class TypeMatcher:
    """A type fits if its likeness stands out from that of ordinary events, so one threshold serves any encoder."""

    @torch.inference_mode()
    def __init__(self, network: Network, types: OwnTypes) -> None:
        self._table = network.encoder.pieces
        self._learned = {name for name in types if name in network.config.types}
        self._names = [name for name in types if name not in self._learned]
        background = find_triggers(network, list(islice(read_invented(Path(), "train"), _BACKGROUND_ARTICLES)))
        self._centre = self._vectors(background).mean(0)
        self._examples = [self._unit(find_triggers(network, illustrations(name, types[name]))) for name in self._names]
        usual = self._likeness(background)
        self._median = np.median(usual, axis=0)
        self._spread = _DEVIATIONS_PER_MAD * np.median(np.abs(usual - self._median), axis=0)

    def __call__(self, reading: Reading, predicted: Sequence[str]) -> list[str]:
        """A type that the model has learned keeps the model's own verdict."""
        scores = np.pad((self._likeness(reading) - self._median) / self._spread, [(0, 0), (1, 0)])
        scores[:, 0] = _THRESHOLD
        matched = np.array(type_labels(self._names))[scores.argmax(1)].tolist()
        return [ours if ours in self._learned else theirs for ours, theirs in zip(predicted, matched, strict=True)]

    def _likeness(self, reading: Reading) -> _Matrix:
        """By mention and type: the cosine with the nearest example, plus that with the examples' mean."""
        vectors = self._unit(reading)
        likeness = np.empty((len(vectors), len(self._names)))
        for column, examples in enumerate(self._examples):
            cosines = vectors @ examples.T
            likeness[:, column] = cosines.max(1) + cosines.mean(1) / np.linalg.norm(examples.mean(0))
        return likeness

    def _unit(self, reading: Reading) -> _Matrix:
        parts = self._vectors(reading) - self._centre
        parts *= np.sqrt(_SHARES)[:, None] / np.linalg.norm(parts, axis=-1, keepdims=True)
        return parts.reshape(-1, self._centre.size)

    def _vectors(self, reading: Reading) -> _Matrix:
        bare = mean_of_spans(self._table, reading.triggers.pieces, LONGEST_SLOT, reading.pieces.ids)
        return to_host(torch.stack([reading.context, bare], dim=1)).astype(np.float64)
