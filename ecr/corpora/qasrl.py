"""QA-SRL Gold Standard (Roit et al. 2020) for verbs and QANom (Klein et al. 2020) for nouns: roles as questions."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from ecr.corpora.conventions import Candidate, in_text_order, is_state, is_thing, label_mention, starts_idiom, undecided
from ecr.corpora.spacing import join_sentences
from ecr.document import Document, MentionLabel, Role, Span

_PARTICLES = {"up", "down", "out", "off", "away", "back"}
_NOUN_PHRASES = ("someone", "something")

_Row = dict[str, str]


def read_qanom(root: Path, split: str) -> Iterator[Document]:
    """A document for each sentence that holds an eventive noun."""
    candidates = _read_rows([root / "qanom" / f"annot.{split}.csv"])
    rows = [row for row in candidates if row["is_verbal"] == "True" and not is_thing(row["noun"])]
    yield from _read_sentences("qanom", {row["qasrl_id"]: row["sentence"] for row in rows}, rows, "target_idx")


def read_qanom_articles(root: Path, split: str) -> Iterator[Document]:
    """QANom's Wikinews sentences put back into their articles, with no labels."""
    articles: dict[str, dict[int, dict[int, list[str]]]] = defaultdict(lambda: defaultdict(dict))
    for row in _read_rows([root / "qanom" / f"annot.{split}.csv"]):
        if ":wikinews:" in row["qasrl_id"]:
            *_, article, paragraph, sentence = row["qasrl_id"].split(":")
            articles[article][int(paragraph)][int(sentence)] = row["sentence"].split(" ")
    for name, paragraphs in sorted(articles.items()):
        texts = (join_sentences(tokens for _, tokens in sorted(p.items()))[0] for _, p in sorted(paragraphs.items()))
        yield Document(f"qanom/{name}", "\n\n".join(texts))


def read_qasrl(root: Path, split: str) -> Iterator[Document]:
    """A document for each sentence that holds an eventive verb. Dev and test share QANom's; there is no train."""
    folder = root / "qasrl-gs"
    sentences = {row["qasrl_id"]: row["tokens"] for row in _read_rows(folder.glob(f"sentences/*.{split}.full.csv"))}
    yield from _read_sentences("qasrl", sentences, _read_rows(folder.glob(f"gold/*.{split}.gold.csv")), "verb_idx")


def _read_rows(paths: Iterable[Path]) -> Iterator[_Row]:
    for path in sorted(paths):
        with path.open(encoding="utf-8", newline="") as file:
            yield from csv.DictReader(file)


def _read_sentences(corpus: str, sentences: Mapping[str, str], rows: Iterable[_Row], column: str) -> Iterator[Document]:
    """`column` holds the predicate's place in its sentence."""
    questions: dict[str, dict[int, list[_Row]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        questions[row["qasrl_id"]][int(row[column])].append(row)
    for name, predicates in sorted(questions.items()):
        tokens = sentences[name].split(" ")
        text, [offsets] = join_sentences([tokens])
        mentions = [_label(text, offsets, i, asked) for i, asked in predicates.items() if _is_event(tokens[i:])]
        if mentions:
            yield Document(f"{corpus}/{name}", text, in_text_order(mentions))


def _is_event(onward: Sequence[str]) -> bool:
    """Judges a predicate by the tokens from it on. "Going to" is nearly always an auxiliary."""
    return not (is_state(onward[0]) or starts_idiom(onward) or " ".join(onward[:2]) == "going to")


def _label(text: str, offsets: Sequence[Span], index: int, questions: Sequence[_Row]) -> MentionLabel:
    following = _PARTICLES.intersection(text[start:end] for start, end in offsets[index + 1 : index + 2])
    particles = following & {question["prep"].partition(" ")[0] for question in questions}
    candidates: list[Candidate] = []
    for question in questions:
        roles = _possible_roles(question)
        if len(roles) == 1:
            answers = sorted(_answers(question), key=lambda span: max(span[0] - index, index + 1 - span[1]))
            candidates += [(roles[0], answer) for answer in answers]
        candidates += undecided(*roles)
    return label_mention(text, offsets, (index, index + 1 + len(particles)), candidates)


def _answers(question: _Row) -> Iterator[Span]:
    for answer in filter(None, question["answer_range"].split("~!~")):
        first, stop = answer.split(":")
        yield int(first), int(stop)


def _possible_roles(question: _Row) -> tuple[Role, ...]:
    """Our roles that a question's answer might fill. More than one means that we cannot tell."""
    match question["wh"].lower():
        case "when" | "how long":
            return ("time",)
        case "where":
            return ("other",) if question["prep"] == "from" and not question["obj2"] else ("place",)
        case "how much":
            return ("other",)
        case "who" | "what":
            return _participant_roles(question)
    return ()


def _participant_roles(question: _Row) -> tuple[Role, ...]:
    """Finds the slot that a who or what question leaves empty."""
    is_passive = question["is_passive"] == "True"
    preposition = " ".join(word for word in question["prep"].split() if word not in _PARTICLES)
    has_object = question["obj"] or (not preposition and question["obj2"] in _NOUN_PHRASES)
    if not question["subj"]:
        return ("arg1",) if is_passive else ("arg0",) if has_object else ("arg0", "arg1")
    if question["obj2"] in ("do", "doing") or (preposition.endswith(("do", "doing")) and not question["obj2"]):
        return "arg1", "other"  # A clause: what someone tried to do.
    if preposition and not question["obj2"]:
        return ("arg0",) if is_passive and preposition == "by" else ("other",)
    if question["obj"] == "someone" and question["wh"].lower() == "what":
        return "arg1", "other"  # The gift in "what did someone give someone", but the title with "call".
    return ("other",) if is_passive or has_object else ("arg1",)
