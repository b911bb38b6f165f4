import random
from datetime import date

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecr.copies import originals
from ecr.copies.index import SKETCHES, CopyIndex
from ecr.copies.sketch import sketch

WORDS = "mill river council bridge workers flood strike harbour road farmers school closed said".split()  # noqa: SIM905


def story(seed, sentences=8):
    rng = random.Random(seed)
    return " ".join(" ".join(rng.choices(WORDS, k=14)).capitalize() + "." for _ in range(sentences))


def article(name, text, day=None, settled=False):
    return {"article_id": name, "sketch": sketch(text), "date": day and date(2020, 1, day), "settled": settled}


def find(folder, articles, batch_rows=1000):
    rows = [{"number": 3 * place, **row} for place, row in enumerate(articles)]
    with CopyIndex(folder) as index:
        for start in range(0, len(rows), batch_rows):
            index.add(pa.Table.from_pylist(rows[start : start + batch_rows], SKETCHES))
        found = list(index.copies())
    assert found == sorted(found)
    return {articles[number // 3]["article_id"]: original for number, original in found}


def test_an_empty_index_has_no_copies_and_leaves_no_files(tmp_path):
    with CopyIndex(tmp_path / "new") as index:
        index.add(SKETCHES.empty_table())
        assert list(index.copies()) == list(index.copies()) == []
    assert not list((tmp_path / "new").iterdir())


def test_the_original_is_the_earliest_then_the_fullest_then_the_first_id(tmp_path):
    articles = [
        *(article("undated", story(1)), article("late", story(1), 9), article("z-early", story(1), 2)),
        *(article("trimmed", story(2, 7), 1), article("z-full", story(2), 1)),
        *(article("b", story(3)), article("a", story(3))),
        article("alone", story(4)),
    ]
    assert find(tmp_path, articles) == {"undated": "z-early", "late": "z-early", "trimmed": "z-full", "b": "a"}


def test_settled_rows_are_preferred_and_never_copies(tmp_path):
    settled = [article("p", story(1), 5, True), article("q", story(1), 6, True), article("r", story(1, 7), 7, True)]
    assert find(tmp_path, [article("early", "Mill shut\n" + story(1), 1), *settled]) == {"early": "p"}


def test_copies_do_not_drift_along_a_chain(tmp_path):
    articles = [article(str(length), story(1, length)) for length in (13, 11, 9, 7)]
    assert find(tmp_path, articles) == {"11": "13", "7": "9"}


def test_short_texts_are_copies_only_if_exact(tmp_path):
    texts = ["Mill burns", "MILL  BURNS\n", "Mill turns", "", " "]
    assert find(tmp_path, [article(str(n), text) for n, text in enumerate(texts)]) == {"1": "0", "4": "3"}


@settings(max_examples=10)
@given(st.randoms(use_true_random=True), st.integers(4, 30))
def test_order_and_batches_change_nothing(tmp_path_factory, rng, batch_rows):
    articles = [
        article(
            f"a{n}",
            rng.choice(["", "Mill shut\n", "Roads closed "]) + story(rng.randrange(3), rng.randint(6, 10)),
            rng.choice([None, 1, 2]),
            rng.random() < 0.1,
        )
        for n in range(30)
    ]
    folder = tmp_path_factory.mktemp("index")
    found = find(folder, articles)
    assert found and not set(found) & set(found.values())
    assert find(folder, rng.sample(articles, len(articles)), batch_rows) == found


@pytest.mark.parametrize(
    "write",
    [
        lambda n: f"A tremor of {n} seconds shook Tarnwick on Monday, the Survey said in a short note. {story(0)}",
        lambda n: f"{story(0, 4)} It lasted {n} seconds. {story(1, 4)}",
        lambda n: f"{story(n + 1, 2)} {story(0, 20)}",
    ],
    ids=["lead", "middle", "footer"],
)
def test_a_crowd_costs_few_comparisons_and_hides_no_copy(tmp_path, monkeypatch, write):
    compared, compare = [], originals.is_near_copy
    monkeypatch.setattr(originals, "is_near_copy", lambda *pair: compared.append(1) or compare(*pair))
    articles = [article(f"a{n}", write(n), 1) for n in range(300)]
    articles += [article(f"b{n}", f"Town shaken\n{write(n)}\nCopyright 2020 The Post", 2) for n in range(300)]
    assert find(tmp_path, articles) == {f"b{n}": f"a{n}" for n in range(300)}
    assert len(compared) < 10 * len(articles)


def test_many_copies_of_one_story_share_an_original(tmp_path):
    articles = [article(f"a{n:03}", f"Edition {n}\n{story(1)}") for n in range(300)]
    assert find(tmp_path, articles) == {f"a{n:03}": "a000" for n in range(1, 300)}
