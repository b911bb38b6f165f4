import pytest

from ecr.corpora.spacing import cover, join_sentences


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        ("Well , Ann 's dog did n't bark .", "Well, Ann's dog didn't bark."),
        ("She said `` go '' -LRB- twice -RRB- .", 'She said "go" (twice).'),
        ('A " big " win', 'A "big" win'),
        ("It ’ s a hit - and - run", "It’s a hit-and-run"),
        ("$ 1 , 500 or 2 . 5 % at 10 : 30", "$1,500 or 2.5% at 10:30"),
    ],
)
def test_spacing_is_natural(tokens, text):
    assert join_sentences([tokens.split()])[0] == text


def test_a_sentence_without_a_stop_ends_its_paragraph():
    text, offsets = join_sentences([["Mill", "burns"], ["It", "fell", "."], ["Nobody", "died", "."]])
    assert text == "Mill burns\n\nIt fell. Nobody died."
    assert [text[slice(*span)] for span in offsets[1]] == ["It", "fell", "."]
    assert text[slice(*cover(offsets[2], 0, 2))] == "Nobody died"


def test_an_empty_token_keeps_its_position_and_takes_no_space():
    assert join_sentences([["a", "", "b"]]) == ("a b", [[(0, 1), (1, 1), (2, 3)]])


def test_tokens_can_stand_unchanged():
    assert join_sentences([["``", "Go", "!", "''"]], natural=False)[0] == "`` Go ! ''"
