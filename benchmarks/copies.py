"""Counts the copies in real news, then those found after seeded edits: `python benchmarks/copies.py ROOT`."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from random import Random
from statistics import mean
from tempfile import TemporaryDirectory

import pyarrow as pa
import typer

from ecr.copies.index import SKETCHES, CopyIndex
from ecr.copies.sketch import sketch
from ecr.corpora.catalogue import read_corpus
from ecr.corpora.wikinews import read_wikinews

Edit = Callable[[str], tuple[str, str]]  # From an article to an earlier and a later version of it.
RANDOM = Random(0)
SENTENCE_END = re.compile(r"(?<=[a-z]{4}\.)(?=\s+[A-Z])")
DATELINES = ["LONDON (Reuters) - ", "PORT VELMAR, March 5 (Wire) — ", "TARNWICK — ", "SALEM, Ore. (AP) — "]
FOOTERS = ["© 2020 Example Wire. All rights reserved.", "(Reporting by Jane Doe; Editing by John Roe)"]
FOOTERS += ["Sign up for our morning newsletter. It is free.", "This story first appeared in the Tarnwick Courier."]
FOOTERS += ["The Velmar Post is owned by a trust.", "Follow us on Twitter"]


def headed(text: str) -> str:
    words = RANDOM.sample(re.findall(r"\b(?!(?:the|and|for|from|with|that|said)\b)[A-Za-z]{3,}\b", text), 10)
    headline = " ".join(words[: RANDOM.randint(4, 10)])
    return f"{headline.title() if RANDOM.random() < 0.4 else headline[0].upper() + headline[1:]}\n{text}"


def footed(text: str) -> str:
    return f"{text}\n\n{RANDOM.choice(FOOTERS)}"


def dressed(text: str) -> str:
    return footed(headed(RANDOM.choice(["By Jane Doe\n", ""]) + RANDOM.choice(DATELINES) + text))


def changed(text: str, pattern: str, change: Callable[[str], str]) -> str:
    """Changes one match, if there is any, below the lines that come before the lead."""
    lead = SENTENCE_END.split(text)[0].rfind("\n") + 1
    if not (matches := list(re.compile(pattern).finditer(text, lead))):
        return text
    match = RANDOM.choice(matches)
    return text[: match.start()] + change(match[0]) + text[match.end() :]


def typo(text: str) -> str:
    def mistype(word: str) -> str:
        i = RANDOM.randrange(1, len(word) - 1)
        return word[:i] + RANDOM.choice([word[i + 1], word[i] + word[i : i + 2], word[i + 1] + word[i]]) + word[i + 2 :]

    return changed(text, r"(?<= )[a-z]{4,}(?= )", mistype)


def shortened(text: str) -> str:
    least = RANDOM.randint(60, 130)
    return next((part for end in SENTENCE_END.finditer(text) if len((part := text[: end.end()]).split()) >= least), "")


COPIES: dict[str, Edit] = {
    "Headline added": lambda t: (t, headed(t)),
    "A different headline on each": lambda t: (headed(t), headed(t)),
    "A footer on each": lambda t: (footed(t), footed(t)),
    "Two typos in lower-case words": lambda t: (t, typo(typo(t))),
    "Last 7% of the characters cut": lambda t: (t, t[: int(len(t) * 0.93)]),
    "Headline, dateline and footer on each, and a typo": lambda t: (dressed(t), dressed(typo(t))),
}
REPORTS: dict[str, Edit] = {
    "One number changed": lambda t: (t, changed(t, r"\d+", lambda number: str(int(number) + 1))),
    "One capitalised word changed": lambda t: (t, changed(t, r"\b[A-Z][a-z]{3,}", lambda _: "Velmar")),
    "Only a footnote's number changed": lambda t: (SENTENCE_END.sub("[1]", t, 1), SENTENCE_END.sub("[2]", t, 1)),
}


def find_copies(*days: Sequence[str]) -> dict[int, int]:
    """Each copy's number, with its original's. Each argument holds one day's texts, and numbers run through all."""
    dated = [(date(2020, 1, day), text) for day, texts in enumerate(days, 1) for text in texts]
    rows = [(n, f"{n:09}", sketch(text), day, False) for n, (day, text) in enumerate(dated)]
    with TemporaryDirectory() as folder, CopyIndex(Path(folder)) as index:
        index.add(pa.table(list(zip(*rows, strict=True)), schema=SKETCHES))
        return {number: int(original) for number, original in index.copies()}


def cells(edit: Edit, texts: Sequence[str]) -> list[str]:
    """How many later versions are taken for copies of their earlier ones: with line breaks, and without."""
    pairs = [pair for text in texts if (pair := edit(text)) != (text, text)]
    flat = [(" ".join(earlier.split()), " ".join(later.split())) for earlier, later in pairs]
    results = [find_copies(*zip(*versions, strict=True)) for versions in (pairs, flat)]
    counts = [sum(found.get(len(pairs) + n) == found.get(n, n) for n in range(len(pairs))) for found in results]
    return [f"{count / len(pairs):.1%}" for count in counts]


def main(root: Path, articles: int = 200) -> None:
    splits = ("train", "dev")
    texts = [d.text for split in splits for d in read_wikinews(root, split)]
    texts += [d.text for name in ("ecbplus-whole", "casie") for split in splits for d in read_corpus(name, root, split)]
    copies = find_copies(texts)
    size = mean(len(sketch(text)) for text in texts if 500 <= len(text.split()) <= 700)
    print(f"{len(texts):,} articles hold {len(copies)} copies. A sketch of 500 to 700 words averages {size:.0f} bytes.")
    originals = [text.strip() for n, text in enumerate(texts) if n not in copies and len(text.split()) >= 150]
    whole = RANDOM.sample(originals, articles)
    short = [text for text in map(shortened, whole) if 0 < len(text.split()) <= 150]
    print(f"Edited: {len(whole)} whole articles and {len(short)} short ones.")
    for title, edits in {"Edit that makes a copy": COPIES, "Edit that makes another report": REPORTS}.items():
        print(f"\n| {title} | Whole | Whole, one line | Short | Short, one line |\n|---|---|---|---|---|")
        for name, edit in edits.items():
            print("|", " | ".join([name, *cells(edit, whole), *cells(edit, short)]), "|")


if __name__ == "__main__":
    typer.run(main)
