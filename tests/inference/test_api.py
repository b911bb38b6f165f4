import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import ecr

WORDS = st.sampled_from(
    ["Police ", "killed ", "the fire ", "said", ". ", "\r\n", "🔥", "e\u0301", "\u200b", " ", '"', "İ"]
)
TEXTS = st.one_of(st.lists(WORDS, max_size=60).map("".join), st.text(max_size=40))


def chain_of(article, word):
    return next([m.trigger for m in chain] for chain in article.chains if word in (m.trigger for m in chain))


def test_the_examples_read_as_news(model, texts):
    mill, _, quake, *_ = model.resolve(texts)
    assert chain_of(mill, "blaze") == ["Fire", "fire", "blaze"]
    assert chain_of(mill, "arrest") == ["arrested", "arrest"]
    assert chain_of(quake, "quake") == ["earthquake", "quake", "tremor"]
    arrested = next(mention for mention in mill.mentions if mention.trigger == "arrested")
    assert arrested.core_sentence == "on Tuesday Detectives arrested a former employee"
    assert arrested.type == "Justice.Arrest-Jail"
    assert (
        mill.text[arrested.sentence_start : arrested.sentence_end]
        == "Detectives arrested a former employee on Tuesday."
    )
    died = next(mention for mention in mill.mentions if mention.trigger == "died")
    assert ("arg1", "The two men") in [(argument.role, argument.text) for argument in died.arguments]


def test_each_said_is_its_own_event(model):
    [article] = model.resolve(
        ['The mayor said the bridge was safe. Police said two cars had crashed. "We need money," the mayor said.']
    )
    assert len({mention.chain for mention in article.mentions if mention.trigger == "said"}) == 3


@given(st.lists(TEXTS, max_size=3))
@example(["", " ", "\u200b"])
def test_offsets_are_exact(model, texts):
    articles = model.resolve(texts)
    assert [article.text for article in articles] == texts
    for article in articles:
        for mention in article.mentions:
            assert mention.trigger == article.text[mention.start : mention.end] != ""
            assert mention in article.chains[mention.chain]
            for argument in mention.arguments:
                assert argument.text == article.text[argument.start : argument.end] != ""
                assert argument.end <= mention.start or mention.end <= argument.start


@given(TEXTS.filter(bool), st.data())
def test_given_mentions_come_back_exactly(model, text, data):
    offsets = st.sets(st.integers(0, len(text)), min_size=2, max_size=2).map(sorted)
    spans = data.draw(st.lists(offsets, max_size=8))
    record = {"text": text, "mentions": [{"start": start, "end": end} for start, end in spans]}
    _, article, _ = model.resolve(["A fire broke out.", record, "It was put out."])
    assert [[mention.start, mention.end] for mention in article.mentions] == sorted(spans)


def test_only_what_is_left_out_is_predicted(model):
    text = "Police arrested Reil on Monday. Police arrested Reil on Monday. Police arrested Reil on Monday."
    mentions = [
        {"start": 71, "end": 79, "type": "Mine.Other", "arguments": []},
        {"start": 7, "end": 15, "type": "Mine.Arrest"},
        {"start": 39, "end": 47, "arguments": [{"role": "arg1", "start": 16, "end": 20}] * 2},
    ]
    first, second, third = model.resolve([{"text": text, "mentions": mentions}])[0].mentions
    assert (first.type, first.core_sentence) == ("Mine.Arrest", "on Monday Police arrested Reil")
    assert (second.type, second.core_sentence) == ("Justice.Arrest-Jail", "arrested Reil Reil")
    assert (third.type, third.arguments) == ("Mine.Other", ())
    assert first.chain != third.chain


def test_a_long_article_is_read_to_its_end(model, texts):
    text = "\n\n".join(texts * 25) + "\n\nA volcano erupted."
    [article] = model.resolve([text])
    assert len(article.mentions) > 1100
    assert (article.mentions[-1].trigger, article.mentions[-1].end) == ("erupted", len(text) - 1)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("A fire.", "list of texts"),
        (["A fire.", None], r"texts\[1\]: the text is of type NoneType"),
        (["a" * 1_000_001], "limit"),
        (["\ud800"], "not valid Unicode"),
        ([{"text": "fire", "mentions": [{"start": 0, "end": 5}]}], "0 to 5 is not a span"),
    ],
)
def test_bad_input(model, texts, message):
    with pytest.raises(ecr.UserError, match=message):
        model.resolve(texts)


def test_the_api_imports_neither_ray_nor_torchs_compiler():
    code = (
        "import sys, ecr; assert ecr.load().resolve(['A fire broke out.'])[0].mentions; "
        "sys.exit('ray' in sys.modules or 'torch._dynamo' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_mentions_as_pandas_gives_them(model):
    given = np.array([{"start": np.int64(2), "end": np.float64(6), "arguments": np.array([])}])
    texts = [{"text": "A fire spread.", "mentions": mentions} for mentions in (given, np.nan)]
    assert [len(article.mentions) for article in model.resolve(texts)] == [1, 2]


@pytest.mark.parametrize(
    "options", [{"precision": "fp16"}, {"device": "meta"}, {"device": "gpu"}, {"device": "cuda:99"}]
)
def test_bad_options(options):
    with pytest.raises(ecr.UserError, match="choose"):
        ecr.load(**options)


@pytest.mark.skipif(sys.platform != "linux", reason="it asks GNU's OpenMP")
def test_waiting_threads_soon_give_up_their_cores():
    environment = {name: value for name, value in os.environ.items() if "OMP_" not in name}
    command = [sys.executable, "-c", "import ecr, torch"]
    done = subprocess.run(command, env=environment | {"OMP_DISPLAY_ENV": "verbose"}, capture_output=True, text=True)
    assert "GOMP_SPINCOUNT = '1000'" in done.stderr
