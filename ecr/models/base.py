"""What the trainer, the engine and the weights file need of any kind of network."""

from collections.abc import Mapping

from torch import Tensor, nn

from ecr.models.config import BaseConfig
from ecr.text.pieces import Tokenizer


class BaseNetwork(nn.Module):
    config: BaseConfig
    tokenizer: Tokenizer

    def __init__(self, fixed: Mapping[str, Tensor] | None = None) -> None:
        super().__init__()
        self.fixed = dict(fixed or {})
        """What its kind prepared before training. It stays on the host, and is stored as it is."""

    def learned(self) -> dict[str, Tensor]:
        """The weights that training changes."""
        return {name: weight.detach() for name, weight in self.named_parameters() if weight.requires_grad}

    def pretrained(self) -> dict[str, Tensor]:
        """Those of an untrained network's weights that came from the hub. Only differences from them are stored."""
        return {}
