"""Prints a study's results beside the paper's, in Markdown."""

from statistics import fmean

from ecr.metrics.bootstrap import paired_difference
from studies.papers import FULL, LEMMA, PREDICTED, SETTINGS, Study
from studies.trials import Result


def print_table(study: Study, runs: dict[str, list[Result]]) -> None:
    """A setting that the corpus cannot score is left out."""
    against = f"Against the {study.reference} model"
    header = ["Setting", "Model", "CoNLL of each seed", "Mean", *study.columns, against, "In the paper"]
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    settings = {name: paper for name, paper in study.paper.items() if runs[FULL][0][name]["counts"]}
    notes = []
    for name, paper in settings.items():
        rows = {model: [result[name] for result in results] for model, results in runs.items()}
        if study.is_tuned:
            rows[LEMMA] = [side[LEMMA] for side in rows[FULL]]
            others = [model for model in rows if model not in (FULL, study.reference)]
            notes += [f"{name}, full less {model}: {difference(rows[FULL], rows[model])}" for model in others]
        for model, sides in rows.items():
            each, *columns = (
                [100 * side["scores"][key.format(SETTINGS[name][0])] for side in sides]
                for key in ("conll_{}", *study.columns.values())
            )
            cells = [name, model, ", ".join(f"{score:.1f}" for score in each)]
            cells += [f"{fmean(scores):.1f}" for scores in (each, *columns)]
            cells.append("" if model == study.reference else difference(sides, rows[study.reference]))
            print("|", " | ".join([*cells, paper.get(model, "")]), "|")
    for model, results in runs.items() if study.is_tuned and PREDICTED in settings else ():
        notes.append(f"Trigger F1, {model}: {fmean(100 * r[PREDICTED]['scores']['trigger_f1'] for r in results):.1f}")
    print("", *notes, sep="\n")


def difference(ours: list[Result], theirs: list[Result]) -> str:
    mean, low, high = paired_difference([side["counts"] for side in ours], [side["counts"] for side in theirs])
    return f"{100 * mean:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"
