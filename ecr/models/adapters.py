"""Low-rank adapters (Hu et al. 2021): a large encoder learns, and ships, a small change to each of its matrices."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ecr.models.modules import replace_parts


class Adapter(nn.Module):
    """A linear layer whose matrix is fixed, plus `up @ down`."""

    def __init__(self, linear: nn.Linear, rank: int) -> None:
        super().__init__()
        self.weight, self.bias = nn.Buffer(linear.weight.detach(), persistent=False), linear.bias
        self.down = nn.Parameter(nn.Linear(linear.in_features, rank).weight.detach())
        self.up = nn.Parameter(torch.zeros(linear.out_features, rank))

    def forward(self, x: Tensor) -> Tensor:
        return torch.addmm(functional.linear(x, self.weight, self.bias), x @ self.down.T, self.up.T)

    def merged(self) -> nn.Linear:
        linear = nn.Linear(self.down.shape[1], len(self.up), device="meta")
        linear.load_state_dict({"weight": self.weight + self.up @ self.down, "bias": self.bias}, assign=True)
        return linear


def add_adapters(layer: nn.Module, rank: int) -> None:
    replace_parts(layer, nn.Linear, lambda linear: Adapter(linear, rank))


def hold_fixed_matrices_in(dtype: torch.dtype, network: nn.Module) -> None:
    """Mixed precision would convert them again for every product."""
    for module in network.modules():
        if isinstance(module, Adapter | nn.Linear) and not module.weight.requires_grad:
            module.weight.data = module.weight.data.to(dtype)


@torch.no_grad()
def merge_adapters(network: nn.Module) -> None:
    """After this, they cost nothing."""
    replace_parts(network, Adapter, Adapter.merged)
