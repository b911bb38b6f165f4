"""The results of scoring, and their JSON and plain-text forms."""

from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any, Self


@dataclass(frozen=True)
class Score:
    """One metric's result. Each value lies between 0 and 1."""

    recall: float
    precision: float
    f1: float

    @classmethod
    def from_counts(cls, recalled: float, in_key: float, correct: float, in_response: float) -> Self:
        """Recall is `recalled / in_key` and precision `correct / in_response`. A zero denominator gives 0."""
        recall, precision = _ratio(recalled, in_key), _ratio(correct, in_response)
        return cls(recall, precision, _ratio(2 * recall * precision, recall + precision))


@dataclass(frozen=True)
class Scores:
    """The four coreference metrics and their two usual averages."""

    muc: Score
    b3: Score
    ceafe: Score
    blanc: Score

    @property
    def conll(self) -> float:
        """The mean F1 of MUC, B3 and CEAF-e."""
        return fmean([self.muc.f1, self.b3.f1, self.ceafe.f1])

    @property
    def avg(self) -> float:
        """The mean F1 of all four metrics."""
        return fmean([self.muc.f1, self.b3.f1, self.ceafe.f1, self.blanc.f1])

    def as_dict(self) -> dict[str, Any]:
        return {**asdict(self), "conll": self.conll, "avg": self.avg}


def format_table(scores: Scores) -> str:
    """The scores as percentages in aligned columns, with no final newline."""
    metrics = {"MUC": scores.muc, "B3": scores.b3, "CEAF-e": scores.ceafe, "BLANC": scores.blanc}
    averages = {"CoNLL": scores.conll, "AVG": scores.avg}
    lines = [f"{'':6}{'Recall':>11}{'Precision':>11}{'F1':>11}"]
    for name, score in metrics.items():
        lines.append(f"{name:6}{100 * score.recall:11.2f}{100 * score.precision:11.2f}{100 * score.f1:11.2f}")
    lines += [f"{name:6}{100 * f1:33.2f}" for name, f1 in averages.items()]
    return "\n".join(lines)


def _ratio(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator else 0.0
