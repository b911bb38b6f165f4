"""What the CUDA path does differently, run on a CPU."""

import itertools
import threading

import numpy as np
import pytest
import torch
from torch.nn.attention import varlen
from torch.utils._python_dispatch import TorchDispatchMode

from ecr.inference import engine, gated
from ecr.models import attention, shortlist
from ecr.models.encoder import Encoder


def test_the_fused_kernel_gets_what_it_needs_for_the_same_result(monkeypatch):
    def plain(query, key, value, bounds, key_bounds, longest, longest_key):
        torch.ops.torch_attn._varlen_attn(*(x.to("meta") for x in (query, key, value, bounds, key_bounds)), 7, 7)
        assert (bounds.dtype, longest, longest_key, query.stride(-1)) == (torch.int32, 7, 7, 1)
        sequences = zip(*(x.float().tensor_split(bounds[1:-1].long()) for x in (query, key, value)), strict=True)
        weights = [((torch.einsum("ihd,jhd->hij", q, k) / 8**0.5).softmax(-1), v) for q, k, v in sequences]
        calls.append(len(weights))
        return torch.cat([torch.einsum("hij,jhd->ihd", *pair) for pair in weights])

    torch.manual_seed(0)
    projected, calls = torch.randn(16, 3 * 2 * 8).bfloat16(), []
    attend = attention.Attention(np.array([3, 3, 3, 7]), 2, projected)
    expected = attend(projected)
    monkeypatch.setattr(attention, "has_flash_attention", lambda _: True)
    monkeypatch.setattr(varlen, "varlen_attn", plain)
    torch.testing.assert_close(attend(projected), expected)
    assert calls == [4]


def test_batches_that_overlap_keep_their_order(model, texts, monkeypatch):
    expected, threads, extract = model.resolve(texts), set(), gated.extract
    monkeypatch.setattr(engine.Engine, "overlaps", True)
    monkeypatch.setattr(gated, "_CPU_PASSES_PER_BATCH", 0)
    monkeypatch.setattr(gated, "extract", lambda *a, **k: threads.add(threading.current_thread()) or extract(*a, **k))
    assert model.resolve(texts) == expected
    assert threads and threading.current_thread() not in threads


@pytest.mark.parametrize("part", ["tagger", "encoder.norm"])
def test_work_is_split_until_it_fits_in_memory(model, texts, part):
    def refuse_many(_, inputs):
        if len(inputs[0]) > 200:
            refused.append(len(inputs[0]))
            raise torch.OutOfMemoryError

    expected, refused = model.resolve(texts), []
    with model.engine.network.get_submodule(part).register_forward_pre_hook(refuse_many):
        assert model.resolve(texts) == expected
    assert refused


def test_the_host_waits_for_the_device_a_fixed_number_of_times_a_batch(model, texts, monkeypatch):
    class Reads(TorchDispatchMode):
        def __torch_dispatch__(self, operator, types, arguments=(), options=None):
            assert operator.__name__.split(".")[0] not in ("item", "_local_scalar_dense", "nonzero", "masked_select")
            return operator(*arguments, **options or {})

    def waits(articles):
        count, as_numpy = itertools.count(), torch.Tensor.numpy
        with monkeypatch.context() as patch, Reads():
            patch.setattr(torch.Tensor, "numpy", lambda tensor: (next(count), as_numpy(tensor))[1])
            patch.setattr(torch.Tensor, "tolist", None, raising=False)
            model.resolve(articles)
        return next(count)

    monkeypatch.setattr(shortlist, "_TILE", 8)
    monkeypatch.setattr(Encoder, "token_budget", 256)
    monkeypatch.setattr(gated, "_CPU_PASSES_PER_BATCH", 100)
    assert waits(texts[:1]) == waits(texts * 2) == 8
