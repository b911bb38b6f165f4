import numpy as np
import pytest
import torch
from baselines import timing
from baselines.fcoref import FCoref
from baselines.parts import link_best
from baselines.recipe import Recipe
from baselines.stock import plain_engine, stock_engine, table_of
from transformers import BertConfig, RobertaConfig

from ecr import Article
from ecr.document import Document

TINY = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}


@pytest.fixture(scope="module")
def recipe(files):
    torch.manual_seed(0)
    return Recipe(BertConfig(**TINY), BertConfig(**TINY), files.encoder.tokenizer)


def test_the_stock_engine_finds_what_ours_does(files, texts):
    documents = [Document(str(number), text) for number, text in enumerate([*texts[:2], "Nothing."])]
    stock, plain = stock_engine(files), plain_engine(files)
    ids, bounds = np.arange(2000, 2030), np.array([0, 3, 20, 30])
    for depth in 2, None:
        theirs, ours = (engine.network.encoder(ids, bounds, depth) for engine in (stock, plain))
        torch.testing.assert_close(theirs, ours, atol=1e-4, rtol=0)

    stock.network.encoder.layers = None  # So that it cannot have fallen back on ours.
    theirs, ours = (table_of(documents, e.score(e.encode(e.extract(documents)))) for e in (stock, plain))
    assert len(set(ours["chain_id"].to_pylist())) < len(ours)
    assert theirs.drop_columns("score") == ours.drop_columns("score")
    assert [article.mentions for article in stock.resolve(documents[-1:])] == [()]


def test_the_recipe_runs_the_published_batches(recipe, model, texts):
    (article,) = model.resolve([texts[0]])
    count = len(article.mentions)
    article = Article(article.text + "\nThe sky is blue." * 120, article.mentions)
    shapes = {name: [] for name in ("extractor", "encoder", "core_pair")}
    for name, seen in shapes.items():
        recipe.get_submodule(name).register_forward_pre_hook(lambda _, inputs, seen=seen: seen.append(inputs[0].shape))

    ((tags, chains),) = recipe([article])
    assert set(shapes["extractor"][:-1]) == {(10, 128)} and len(tags) > 120
    windows, cores = shapes["encoder"]
    assert windows == (2, 512) and cores[0] == count
    assert shapes["core_pair"] == [(count, count, 3 * 16)]
    assert [article.mentions[first].type for first in chains] == [mention.type for mention in article.mentions]


@pytest.mark.parametrize("length", [1, 510, 511, 765, 766, 1300])
def test_the_recipe_takes_each_piece_from_its_own_place(recipe, monkeypatch, length):
    def echo(ids, mask):
        return type("Output", (), {"last_hidden_state": ids})

    monkeypatch.setattr(recipe.encoder, "forward", echo)
    ids = list(range(1000, 1000 + length))
    assert recipe.encode_windows(ids).tolist() == ids


def test_the_baselines_have_their_published_sizes(files):
    def millions(module):
        return round(sum(weight.numel() for weight in module.parameters()) / 1e6)

    recipe = Recipe.as_published(files, "meta")
    assert (millions(recipe.extractor), millions(recipe.encoder)) == (334, 109)  # Less their poolers.
    assert recipe.extractor.config._attn_implementation == "sdpa"
    assert millions(FCoref.as_published(files, "meta")) == 90


def test_f_coref_gives_an_article_the_same_spans_in_a_batch(files, texts):
    torch.manual_seed(0)
    shape = RobertaConfig(**TINY, max_position_embeddings=514)
    f_coref = FCoref(shape, 8, files.encoder.tokenizer)
    articles = [Article(text, ()) for text in (texts[0], " ".join(texts * 2), "")]
    alone = f_coref(articles)
    f_coref.batch_pieces = 10_000
    for article, (spans, chains), batched in zip(articles, alone, f_coref(articles), strict=True):
        assert len(spans) == len(chains) == -(-len(f_coref.tokenizer.encode(article.text)) // 4)
        assert set(spans[:, 1] - spans[:, 0]) <= set(range(30))
        assert spans.tolist() == sorted(spans.tolist()) == batched[0].tolist()
    assert alone[1][0].max() > 512


def test_a_mention_links_to_its_best_earlier_one_above_zero():
    scores = torch.tensor([[9.0, 9, 9, 9], [-1, 9, 9, 9], [1, 2, 9, 9], [1, -1, 3, 9]])
    assert link_best(scores).tolist() == [0, 1, 1, 1]


def test_a_prefix_is_timed_without_its_warm_up(monkeypatch):
    calls = []
    monkeypatch.setattr(timing, "time", type("Clock", (), {"perf_counter": lambda: len(calls)}))
    articles = [Article("word " * 10, ())] * 5
    assert timing.time_prefix(calls.append, articles, seconds=2.5) == (10, 3)
    assert timing.time_prefix(calls.append, articles, seconds=99, step=2) == (50 / 3, 5)
