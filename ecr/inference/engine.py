"""A model on a device, and its three stages. Ray's actors and the Python API both call these."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from operator import attrgetter
from typing import Any, Protocol

import torch

from ecr.choices import Precision
from ecr.document import Document
from ecr.inference.resolved import Resolved
from ecr.inference.results import Article
from ecr.kinds import kind_of
from ecr.models.base import BaseNetwork
from ecr.models.folder import ModelFiles
from ecr.models.precision import available_device, fastest_precision, tune
from ecr.models.tensors import in_halves_if_need_be
from ecr.models.weights import load_network
from ecr.ordered import on_threads
from ecr.ragged import under_budget

_GPU_BATCHES_AT_ONCE = 2


class Stages(Protocol):
    """What a kind of model does to one batch. A stage's result holds no tensor, so it can pass between processes."""

    network: BaseNetwork

    @property
    def batch_characters(self) -> int: ...
    def extract(self, documents: Sequence[Document]) -> Any: ...
    def encode(self, extraction: Any) -> Any: ...
    def score(self, encoding: Any) -> Resolved: ...


class Engine:
    def __init__(self, files: ModelFiles, device: str | None = None, precision: Precision | None = None) -> None:
        """By default, on a GPU if there is one, and in the precision that is fastest there."""
        default = "cuda" if torch.cuda.is_available() and precision != "int8" else "cpu"
        self.device = available_device(str(device or default))
        self.precision = precision or fastest_precision(self.device)
        network = load_network(files)
        tune(network, self.device, self.precision)
        self.stages: Stages = kind_of(files.card.config).load("stages")(network, files)

    @property
    def network(self) -> Any:
        return self.stages.network

    @network.setter
    def network(self, network: BaseNetwork) -> None:
        self.stages.network = network

    @property
    def overlaps(self) -> bool:
        """Whether the host works on other batches while the device has one."""
        return self.device.type == "cuda"

    def __str__(self) -> str:
        return f"{self.device.type} {self.precision}"

    def use_threads(self, threads: int) -> None:
        """It holds only for the thread that calls this."""
        torch.set_num_threads(threads)

    def resolve(self, documents: Iterable[Document]) -> Iterator[Article]:
        for batch in self.batches(documents):
            yield from batch.articles()

    def batches(self, documents: Iterable[Document]) -> Iterator[Resolved]:
        return self.score(self.encode(self.extract(documents)))

    def extract(self, documents: Iterable[Document]) -> Iterator[Any]:
        batches = under_budget(documents, attrgetter("size"), self.stages.batch_characters)
        work = partial(in_halves_if_need_be, self.stages.extract)
        results = on_threads(work, batches, _GPU_BATCHES_AT_ONCE) if self.overlaps else map(work, batches)
        return chain.from_iterable(results)

    def encode(self, extractions: Iterable[Any]) -> Iterator[Any]:
        return map(self.stages.encode, extractions)

    def score(self, encodings: Iterable[Any]) -> Iterator[Resolved]:
        return map(self.stages.score, encodings)
