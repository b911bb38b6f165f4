"""Swaps the parts of a network."""

from collections.abc import Callable
from typing import TypeVar

from torch import nn

Part = TypeVar("Part", bound=nn.Module)


def replace_parts(network: nn.Module, kind: type[Part], substitute: Callable[[Part], nn.Module]) -> None:
    for name, part in list(network.named_modules()):
        if isinstance(part, kind):
            network.set_submodule(name, substitute(part))
