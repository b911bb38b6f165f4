"""The kinds of model, and what each supplies. No other code asks which kind it has. See docs/new-model.md."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any, Literal, NamedTuple

from ecr.errors import UserError

Part = Literal["config", "training", "network", "objective", "stages", "prepare"]


class Kind(NamedTuple):
    format_version: int
    """Of its model folders. A release that does not know the kind does not know this either, and refuses them."""
    parts: Mapping[Part, str]
    """By name, so that reading a config does not import torch."""

    def load(self, part: Part) -> Any:
        return resolve_name(self.parts[part])


KINDS = {
    "gated": Kind(
        1,
        {
            "config": "ecr.models.config:ModelConfig",
            "training": "ecr.training.config:TrainingConfig",
            "network": "ecr.models.network:Network",
            "objective": "ecr.training.objective:Objective",
            "stages": "ecr.inference.gated:GatedStages",
        },
    ),
    "docrep": Kind(
        2,
        {
            "config": "ecr.docrep.config:DocrepConfig",
            "training": "ecr.docrep.config:DocrepTraining",
            "network": "ecr.docrep.network:DocrepNetwork",
            "objective": "ecr.docrep.objective:DocrepObjective",
            "stages": "ecr.docrep.stages:DocrepStages",
            "prepare": "ecr.docrep.prepare:prepare",
        },
    ),
}
DEFAULT_KIND = "gated"


def kind_of(model: object) -> Kind:
    """`model` is a model's config, or the keys that are to become one."""
    name = model.get("kind", DEFAULT_KIND) if isinstance(model, Mapping) else getattr(model, "kind", DEFAULT_KIND)
    if not (isinstance(name, str) and name in KINDS):
        raise UserError(f"no kind of model {name}; choose from {', '.join(KINDS)}")
    return KINDS[name]
