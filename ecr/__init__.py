"""Finds the events in news articles, and says which mentions are the same event."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ecr.errors import UserError
from ecr.inference.results import Argument, Article, Mention

if TYPE_CHECKING:
    from ecr.cluster import ray_session
    from ecr.inference.api import Model, load
    from ecr.pipeline.dataset import resolve_dataset

__version__ = "0.3.0"
__all__ = ["Argument", "Article", "Mention", "Model", "UserError", "load", "ray_session", "resolve_dataset"]

# Torch's threads spin while they wait for each other, which is ruinous once another program takes one of their cores.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")

# Torch and Ray take seconds to import, so what needs them is imported on first use.
_LAZY = {
    "Model": "ecr.inference.api",
    "load": "ecr.inference.api",
    "ray_session": "ecr.cluster",
    "resolve_dataset": "ecr.pipeline.dataset",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'ecr' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
