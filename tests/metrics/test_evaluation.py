import json
from dataclasses import replace

import numpy as np
import pytest

from ecr.document import ArgumentLabel, Document, MentionLabel
from ecr.inference.results import Argument, Article, Mention
from ecr.metrics.answers import collect_answers
from ecr.metrics.coreference import score_chains, score_counts
from ecr.metrics.evaluation import document_counts, evaluate, score_answers

TEXT = "Ann shot Bo. The attack ended. Cy left."
SHOT, ATTACK, ENDED, LEFT = (4, 8), (17, 23), (24, 29), (34, 38)
ANN = (ArgumentLabel("arg0", 0, 3),)
LABELS = (
    MentionLabel(*SHOT, "Conflict.Attack", ANN, "a"),
    MentionLabel(*ATTACK, "Conflict.Attack", chain="a"),
    MentionLabel(*ENDED, "", chain="b"),
)
DOCUMENT = Document("d", TEXT, LABELS, judged=((0, 30),))


def resolve(documents):
    """Finds "shot", "attack" and "left". Calls every mention an attack by Ann, and puts all in one chain."""
    for document in documents:
        spans = [SHOT, ATTACK, LEFT] if document.mentions is None else [(m.start, m.end) for m in document.mentions]
        arguments = (Argument("arg0", 0, 3, "Ann"),)
        yield Article(TEXT, tuple(Mention(*span, "", "Conflict.Attack", 1, "", arguments, 0, 0, 0) for span in spans))


def test_each_setting_has_every_metric():
    scores = evaluate(resolve, [DOCUMENT])
    assert (scores["trigger_precision"], scores["trigger_recall"]) == (1, pytest.approx(2 / 3))
    assert (scores["type_right"], scores["no_type_right"], scores["argument_f1"]) == (1, 0, 1)
    assert scores["conll_predicted_no_singletons"] == 1
    for setting, spans in [("predicted", [SHOT, ATTACK]), ("gold", [SHOT, ATTACK, ENDED])]:
        expected = score_chains([({SHOT: 1, ATTACK: 1, ENDED: 2}, dict.fromkeys(spans, 0))])
        for metric in ("muc", "b3", "ceafe", "blanc"):
            assert scores[f"{metric}_{setting}"] == getattr(expected, metric).f1
        assert scores[f"avg_{setting}"] == expected.avg
        assert {scores[f"conll_{setting}{ending}"] for ending in ("", "_low", "_high")} == {expected.conll}


@pytest.mark.parametrize(
    ("given", "shown", "scored"),
    [
        ("triggers", MentionLabel(*SHOT), {"type_right", "argument_f1"}),
        ("types", MentionLabel(*SHOT, "Conflict.Attack"), {"argument_f1"}),
        ("arguments", MentionLabel(*SHOT, "Conflict.Attack", ANN), set()),
    ],
)
def test_what_is_given_is_not_scored_and_chains_are_never_given(given, shown, scored):
    seen = []
    scores = evaluate(lambda documents: seen.extend(documents) or resolve(documents), [DOCUMENT], given)
    assert [document.mentions and document.mentions[0] for document in seen] == [None, shown]
    assert scores.keys() & {"type_right", "argument_f1"} == scored


def test_only_what_the_corpus_labels_is_scored():
    document = Document("d", TEXT, (MentionLabel(*SHOT, "Conflict.Attack"),))
    assert evaluate(resolve, [document]) == {"type_right": 1}


def test_a_mention_of_unknown_chain_is_on_neither_side():
    document = replace(DOCUMENT, mentions=(*LABELS[:2], MentionLabel(*ENDED)))
    [article] = collect_answers(resolve, [document]).chains("gold")
    assert list(article.key) == list(article.response) == [SHOT, ATTACK]


def test_stored_counts_give_the_score():
    answers = collect_answers(resolve, [DOCUMENT, replace(DOCUMENT, mentions=LABELS[1:])])
    counts = json.loads(json.dumps(document_counts(answers, "gold")))
    assert list(counts) == ["1_d", "2_d"]
    assert score_counts(np.array(list(counts.values()))).conll == score_answers(answers)["conll_gold"]
