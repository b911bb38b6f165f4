"""The models that each paper compares, the settings in which it scores them, and its figures."""

from typing import NamedTuple

from ecr.choices import Given
from ecr.metrics.answers import Setting

FULL, LEMMA = "full", "same lemma"
PREDICTED, TRIGGERS, ARGUMENTS = "Predicted mentions", "Gold triggers", "Gold triggers, types and arguments"
SETTINGS: dict[str, tuple[Setting, Given]] = {
    PREDICTED: ("predicted", "triggers"),
    TRIGGERS: ("gold", "triggers"),
    ARGUMENTS: ("gold", "arguments"),
}


class Study(NamedTuple):
    variants: tuple[str, ...]
    """Each but the full model is an override in the study's folder of configs."""
    reference: str
    paper: dict[str, dict[str, str]]
    """For each setting to report, the reference's CoNLL and the others' differences from it."""
    columns: dict[str, str]
    is_tuned: bool = False
    """Whether each run's thresholds, and the form of same-lemma matching, are chosen on dev."""


STUDIES = {
    "ecr-cs": Study(
        variants=(FULL, "no-gate", "no-context", "no-core"),
        reference=FULL,
        paper={
            PREDICTED: {FULL: "63.83", "no-gate": "-1.13", "no-context": "-5.12", "no-core": "-5.23"},
            TRIGGERS: {},
            ARGUMENTS: {FULL: "89.97", "no-context": "+1.50"},
        },
        columns={"AVG": "avg_{}"},
    ),
    "docrep": Study(
        variants=("baseline", "no-crf", "no-document", FULL),
        reference="baseline",
        paper={PREDICTED: {"no-crf": "+1.6", "no-document": "+2.4"}, TRIGGERS: {}},
        columns={"Low": "conll_{}_low", "High": "conll_{}_high", "AVG": "avg_{}"}
        | {"MUC": "muc_{}", "B3": "b3_{}", "CEAF-e": "ceafe_{}", "BLANC": "blanc_{}"},
        is_tuned=True,
    ),
}
