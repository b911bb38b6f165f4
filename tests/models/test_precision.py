"""The tuned paths against plain fp32."""

import pytest
import torch

import ecr
from ecr.models.folder import read_model
from ecr.models.int8 import Product, has_int8
from ecr.models.weights import load_network

PATHS = [
    ("cpu", "fp32"),
    ("cpu", "bf16"),
    pytest.param("cpu", "int8", marks=pytest.mark.skipif(not has_int8(), reason="needs AVX2")),
    pytest.param("cuda", "bf16", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")),
]


@pytest.fixture(scope="module")
def plain():
    model = ecr.load(device="cpu", precision="fp32")
    model.engine.network = load_network(read_model("fast"))  # With torch's own layers.
    return model


def decisions(articles):
    found = set()
    for number, article in enumerate(articles):
        for chain in article.chains:
            found |= {(number, m.start, m.end, chain[0].start) for m in chain}
            found |= {(number, m.start, argument) for m in chain for argument in m.arguments}
    return found


@pytest.mark.parametrize(("device", "precision"), PATHS)
def test_parity(plain, texts, device, precision):
    tuned = ecr.load(device=device, precision=precision)
    pieces = tuned.engine.network.tokenizer(texts)
    with torch.inference_mode():
        vectors = [model.engine.network.encoder(pieces.ids, pieces.window_bounds) for model in (plain, tuned)]
    assert torch.cosine_similarity(vectors[0], vectors[1].float().cpu()).mean() > 0.995
    expected, found = decisions(plain.resolve(texts)), decisions(tuned.resolve(texts))
    assert len(expected & found) / len(expected | found) > (0.99 if precision == "fp32" else 0.93)


@pytest.mark.parametrize(("device", "precision"), PATHS[:3])
def test_a_result_does_not_depend_on_its_batch(texts, device, precision):
    model = ecr.load(device=device, precision=precision)
    alone = [model.resolve([text])[0] for text in texts]
    assert model.resolve(texts) == alone
    assert model.resolve([" ".join(texts), *reversed(texts)])[1:] == alone[::-1]


@pytest.mark.skipif(not has_int8(), reason="needs AVX2")
@pytest.mark.parametrize(("rows", "width"), [(32, 384), (96, 769), (2048, 1552), (64, 3088)])
def test_the_highest_levels_overflow_no_sum(rows, width):
    weight = torch.rand(64, width, generator=torch.Generator().manual_seed(0)) - torch.linspace(0, 1, 64)[:, None]
    weight[32] = torch.tensor([1.0, 0, 0, 1]).repeat(width)[:width]  # Large neighbours that are not a pair.
    product = Product(weight, torch.zeros(64), zero=0)
    ones, highest = (product(torch.full((rows, width), level, dtype=torch.uint8)) for level in (1, 255))
    torch.testing.assert_close(highest, 255 * ones)


def test_accurate_agrees_with_its_unmerged_adapters_in_fp32(texts):
    tuned = ecr.load("accurate", device="cpu")
    found = decisions(tuned.resolve(texts))
    tuned.engine.network = load_network(read_model("accurate"))
    expected = decisions(tuned.resolve(texts))
    assert len(expected & found) / len(expected | found) > 0.9
