import torch
from torch import nn

from ecr.models.adapters import add_adapters, merge_adapters


def test_an_adapter_starts_as_its_layer_and_merges_into_one():
    torch.manual_seed(0)
    network, x = nn.Sequential(nn.Linear(6, 4), nn.Tanh(), nn.Linear(4, 5)), torch.randn(3, 6)
    before = network(x)
    add_adapters(network, rank=2)
    torch.testing.assert_close(network(x), before)

    network(x).sum().backward()
    torch.optim.SGD(network.parameters(), 0.5).step()
    trained = network(x)
    merge_adapters(network)
    assert type(network[0]) is nn.Linear
    torch.testing.assert_close(network(x), trained)
