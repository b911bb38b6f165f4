import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

PARTS = st.sampled_from(
    ["fire", " ", ". The ", "\n", "[SEP]", "é", "e\u0301", "🔥", "\u200b", "\0", "İ", "中", "zq" * 40]
)
TEXTS = st.lists(st.one_of(st.text(max_size=30), st.lists(PARTS, max_size=200).map("".join)), min_size=1, max_size=3)


@given(TEXTS)
@example(["", "word " * 1000, "\u200b", "!" * 500])
def test_units_nest_and_windows_are_bounded(tokenizer, texts):
    pieces = tokenizer(texts)
    levels = [pieces.article_bounds, pieces.window_bounds, pieces.sentence_bounds, pieces.word_bounds]
    for coarse, fine in zip(levels, [*levels[1:], np.arange(len(pieces.ids) + 1)], strict=True):
        assert set(coarse) <= set(fine)
        assert (np.diff(coarse) > 0).all()
    assert np.diff(pieces.window_bounds).max() <= 126


@given(TEXTS)
def test_every_character_is_located_in_its_own_text(tokenizer, texts):
    pieces = tokenizer(texts)
    for number, text in enumerate(texts):
        starts = np.arange(len(text)) + pieces.text_starts[number]
        spans = pieces.locate(np.stack([starts, starts + 1], axis=1))
        assert (pieces.article_bounds[number] <= spans.pieces[:, 0]).all()
        assert (spans.pieces[:, 0] < spans.pieces[:, 1]).all()
        assert (spans.pieces[:, 1] <= pieces.article_bounds[number + 1]).all()


def test_offsets_count_code_points(tokenizer):
    pieces = tokenizer(["🔥 Zoë’s “mill” burned"])
    assert [pieces.text[start:end] for start, end in pieces.offsets] == [
        "🔥",
        "Zoë",
        "’",
        "s",
        "“",
        "mill",
        "”",
        "burned",
    ]


def test_a_marker_in_the_text_is_only_text(tokenizer):
    assert tokenizer.closer not in tokenizer(["one [SEP] two"]).ids
