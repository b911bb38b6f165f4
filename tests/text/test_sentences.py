import pytest

from ecr.text.sentences import sentence_starts


@pytest.mark.parametrize(
    "sentences",
    [
        ["The mill burned. ", "Nobody was hurt."],
        ["He chose plan B\xa0. ", "Then he left."],
        ["Mill burns\n", "The mill burned on Monday."],
        ["Ms. Okarro met Gov. Reil on Dec. 4 at No. 10. ", "They agreed."],
        ["The mill, which was built in\n1920, burned down on Monday and\nwas a total loss.\n\n", "Nobody was hurt."],
        ["Café 🔥 burns. ", "Zoë saw it.\r\n", "She left."],
    ],
)
def test_sentences(sentences):
    assert sentence_starts("".join(sentences)) == [len("".join(sentences[:n])) for n in range(len(sentences))]
