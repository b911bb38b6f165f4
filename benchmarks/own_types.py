"""Scores users' own types on GENEVA's triggers: `python benchmarks/own_types.py ROOT SPLIT`."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import typer

import ecr
from ecr.corpora.geneva import read_geneva
from ecr.document import Document
from ecr.inference.triggers import find_triggers
from ecr.inference.type_matcher import TypeMatcher
from ecr.metrics.scores import Score
from ecr.own_types import read_own_types

DESCRIPTIONS = {
    "Assistance": "Someone helps, aids or supports another.",
    "Attack": "Someone attacks, strikes or bombs a target.",
    "Building": "Someone builds or assembles a structure.",
    "Commerce_sell": "Someone sells goods for money.",
    "Destroying": "Something is destroyed or demolished.",
    "Education_teaching": "Someone teaches or trains a student.",
    "Killing": "Someone kills or murders a person.",
    "Manufacturing": "A factory produces or manufactures goods.",
    "Request": "Someone asks or urges another to act.",
    "Research": "Someone investigates a question or does research.",
    "Sending": "Someone sends or ships a thing elsewhere.",
    "Traveling": "Someone travels, or makes a trip.",
}
EXAMPLES = 3


def marked_examples(documents: Sequence[Document], name: str) -> list[str]:
    texts = [
        f"{d.text[: m.start]}[{d.text[m.start : m.end]}]{d.text[m.end :]}"
        for d in documents
        for m in d.mentions or ()
        if m.type == name and "[" not in d.text
    ]
    return random.Random(0).sample(texts, min(EXAMPLES, len(texts)))


@torch.inference_mode()
def main(root: Path, split: str, model: str = "fast") -> None:
    """Examples come from dev, and their sentences are not scored."""
    dev, documents = (list(read_geneva(root, name, own_types=True)) for name in ("dev", split))
    examples = {name: marked_examples(dev, name) for name in DESCRIPTIONS}
    shown = {text.replace("[", "").replace("]", "") for texts in examples.values() for text in texts}
    network = ecr.load(model).engine.network
    reading = find_triggers(network, [document for document in documents if document.text not in shown])
    key = [label.type if label and label.type in DESCRIPTIONS else None for label in reading.labels]
    ways: dict[str, dict[str, Any]] = {
        "Name": dict.fromkeys(examples),
        "Description": DESCRIPTIONS,
        "Examples": examples,
    }
    for way, types in ways.items():
        found = TypeMatcher(network, read_own_types(types))(reading, [""] * len(key))
        right = sum(ours == theirs for ours, theirs in zip(found, key, strict=True))
        score = Score.from_counts(right, sum(map(bool, key)), right, sum(map(bool, found)))
        print(f"{way:12} recall {score.recall:.1%}, precision {score.precision:.1%}, F1 {score.f1:.1%}")


if __name__ == "__main__":
    typer.run(main)
