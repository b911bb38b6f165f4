import numpy as np

from ecr.document import ROLES
from ecr.models.arguments import Arguments
from ecr.models.core import core_sentences, core_texts

TEXT = "With stones, in Velmar the gate was broken by dockers on Monday. Talks failed. Talks failed."


def span(phrase, after=0):
    start = TEXT.index(phrase, after)
    return start, start + len(phrase)


def test_core_sentences(tokenizer):
    pieces = tokenizer([TEXT])
    triggers = pieces.locate(np.array([span("broken"), span("failed"), span("failed", 80)]))
    fillers = {"other": "With stones", "place": "in Velmar", "arg1": "the gate", "arg0": "dockers", "time": "on Monday"}
    arguments = Arguments.from_rows([(0, ROLES.index(role), *span(phrase)) for role, phrase in fillers.items()])
    expected = "on Monday dockers broken the gate in Velmar With stones"
    assert core_texts(pieces, triggers, arguments) == [expected, "failed", "failed"]

    cores = core_sentences(pieces, triggers, arguments, wanted=np.arange(3))
    assert cores.ids.tolist() == tokenizer([expected, "failed"]).ids.tolist()  # Equal sentences are encoded once.
    assert [cores.ids[first:stop].tolist() for first, stop in cores.triggers] == [
        tokenizer([word]).ids.tolist() for word in ("broken", "failed", "failed")
    ]
    assert core_sentences(pieces, triggers, arguments, np.array([2])).ids.tolist() == tokenizer(["failed"]).ids.tolist()
