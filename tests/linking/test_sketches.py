import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from ecr.archive.tables import SCHEMAS
from ecr.linking.sketch import ARG1, HASH_SHIFT, NAME, NEAR, NUMBER, PLACE, TRIGGER, sketch_articles
from ecr.linking.words import find_words

BASIS = np.random.default_rng(0).standard_normal((9, 64)).astype(np.float32)


def sketched(articles):
    """Each article is a name, a text and its mentions' starts. Every third mention is of the first chain."""
    rows, vectors = [], []
    for name, text, starts in articles:
        for number, start in enumerate(starts):
            argument = {"role": "arg1", "start": min(start + 4, len(text) - 1), "end": min(start + 60, len(text))}
            spans = {"start": start, "end": min(start + 3, len(text)), "sentence_start": 0, "sentence_end": len(text)}
            chain = f"{name}-c{number - number // 3 if number % 3 else 0}"
            rows.append({"article_id": name, "chain_id": chain, "arguments": [argument], **spans})
            vectors.append(np.cos(np.arange(8) * start))
    listed = [{"article_id": name, "text": text} for name, text, _ in articles]
    tables = pa.Table.from_pylist(listed, SCHEMAS["articles"]), pa.Table.from_pylist(rows, SCHEMAS["mentions"])
    return sketch_articles(*tables, np.array(vectors, np.float32).reshape(-1, 8), BASIS)


def test_hashes_are_those_that_stored_sketches_hold():
    words = find_words(["Fire, FIRE—6.1 café"])
    assert words.hashes.tolist() == [85761302, 85761302, 56669125, 47050211]
    assert (words.ends - words.starts).tolist() == [4, 4, 3, 4]


def test_a_chain_has_its_words_by_field_with_names_and_numbers_marked():
    [chain] = sketched([("a", "Floods hit the Ossel and 40 farms", [7])])["chains"][0].as_py()
    words = "floods hit ossel 40 farms".split()  # noqa: SIM905
    spelling = dict(zip(find_words(words).hashes.tolist(), words, strict=True))
    terms = {(term & PLACE, spelling[term >> HASH_SHIFT], term & (NAME | NUMBER)) for term in chain["terms"]}
    assert terms >= {(TRIGGER, "hit", 0), (ARG1, "ossel", NAME), (ARG1, "40", NUMBER), (NEAR, "farms", 0)}


@given(st.lists(st.text("aB1. é火\n", min_size=1, max_size=40), max_size=4))
def test_a_sketch_does_not_depend_on_its_batch(texts):
    articles = [(str(number), text, range(0, len(text) - 1, 4)) for number, text in enumerate(texts)]
    assert sketched(articles).to_pylist() == [sketched([article]).to_pylist()[0] for article in articles]


def test_a_long_dense_article_stays_within_its_budget_and_keeps_its_main_chain():
    text = " ".join(f"w{number}" for number in range(60_000))
    sketch = sketched([("long", text, range(0, len(text) - 9, 45))])
    assert sketch.nbytes < 25_000
    [row] = sketch.to_pylist()
    assert row["chain_count"] > 5000 and len(row["chains"]) > 50 and row["chains"][0]["mentions"] > 2000
