"""QA-SRL Gold Standard (Roit et al. 2020) for verbs and QANom (Klein et al. 2020) for nouns: roles as questions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from ecr.corpora.conventions import Candidate, in_text_order, is_state, is_thing, label_mention, starts_idiom, undecided
from ecr.corpora.files import read_csv
from ecr.corpora.spacing import join_sentences
from ecr.document import Document, MentionLabel, Role, Span
from ecr.given import checked_span

_PARTICLES = {"up", "down", "out", "off", "away", "back"}
_NOUN_PHRASES = ("someone", "something")

_Row = dict[str, str]


class _Question(NamedTuple):
    sentence_id: str
    predicate: int
    preposition: str
    roles: tuple[Role, ...]
    answers: list[Span]


def read_qanom(root: Path, split: str) -> Iterator[Document]:
    """A document for each sentence that holds an eventive noun."""
    sentences: dict[str, str] = {}

    def read_question(row: _Row) -> _Question | None:
        if row["is_verbal"] != "True" or is_thing(row["noun"]):
            return None
        if sentences.setdefault(row["qasrl_id"], row["sentence"]) != row["sentence"]:
            raise ValueError(f"an earlier row has other words for the sentence {row['qasrl_id']!r}")
        return _read_question(row, row["sentence"], int(row["target_idx"]))

    questions = read_csv(root / "qanom" / f"annot.{split}.csv", read_question)
    yield from _documents("qanom", sentences, list(filter(None, questions)))


def read_qanom_articles(root: Path, split: str) -> Iterator[Document]:
    """QANom's Wikinews sentences put back into their articles, with no labels."""
    articles: dict[str, dict[int, dict[int, list[str]]]] = defaultdict(lambda: defaultdict(dict))
    sentences = read_csv(root / "qanom" / f"annot.{split}.csv", _read_news_sentence)
    for article, paragraph, sentence, tokens in filter(None, sentences):
        articles[article][paragraph][sentence] = tokens
    for name, paragraphs in sorted(articles.items()):
        texts = (join_sentences(tokens for _, tokens in sorted(p.items()))[0] for _, p in sorted(paragraphs.items()))
        yield Document(f"qanom/{name}", "\n\n".join(texts))


def read_qasrl(root: Path, split: str) -> Iterator[Document]:
    """A document for each sentence that holds an eventive verb. Dev and test share QANom's; there is no train."""
    folder = root / "qasrl-gs"
    sentences: dict[str, str] = {}
    for path in sorted(folder.glob(f"sentences/*.{split}.full.csv")):
        sentences.update(read_csv(path, itemgetter("qasrl_id", "tokens")))

    def read_question(row: _Row) -> _Question:
        if row["qasrl_id"] not in sentences:
            raise ValueError(f"no file in {folder / 'sentences'} has the sentence {row['qasrl_id']!r}")
        return _read_question(row, sentences[row["qasrl_id"]], int(row["verb_idx"]))

    paths = sorted(folder.glob(f"gold/*.{split}.gold.csv"))
    yield from _documents(
        "qasrl", sentences, [question for path in paths for question in read_csv(path, read_question)]
    )


def _read_news_sentence(row: _Row) -> tuple[str, int, int, list[str]] | None:
    if ":wikinews:" not in row["qasrl_id"]:
        return None
    *_, article, paragraph, sentence = row["qasrl_id"].split(":")
    return article, int(paragraph), int(sentence), row["sentence"].split(" ")


def _read_question(row: _Row, sentence: str, predicate: int) -> _Question:
    length = len(sentence.split(" "))
    checked_span(predicate, predicate + 1, length, "tokens")
    answers = [_read_answer(answer, length) for answer in row["answer_range"].split("~!~") if answer]
    return _Question(row["qasrl_id"], predicate, row["prep"].partition(" ")[0], _possible_roles(row), answers)


def _read_answer(answer: str, length: int) -> Span:
    first, _, stop = answer.partition(":")
    if not (first.isdecimal() and stop.isdecimal()):
        raise ValueError(f"the answer range is {answer!r}; expected START:END")
    return checked_span(int(first), int(stop), length, "tokens")


def _documents(corpus: str, sentences: dict[str, str], questions: list[_Question]) -> Iterator[Document]:
    by_predicate: dict[str, dict[int, list[_Question]]] = defaultdict(lambda: defaultdict(list))
    for question in questions:
        by_predicate[question.sentence_id][question.predicate].append(question)
    for name, predicates in sorted(by_predicate.items()):
        tokens = sentences[name].split(" ")
        text, [offsets] = join_sentences([tokens])
        mentions = [_label(text, offsets, i, asked) for i, asked in predicates.items() if _is_event(tokens[i:])]
        if mentions:
            yield Document(f"{corpus}/{name}", text, in_text_order(mentions))


def _is_event(onward: Sequence[str]) -> bool:
    """Judges a predicate by the tokens from it on. "Going to" is nearly always an auxiliary."""
    return not (is_state(onward[0]) or starts_idiom(onward) or " ".join(onward[:2]) == "going to")


def _label(text: str, offsets: Sequence[Span], index: int, questions: Sequence[_Question]) -> MentionLabel:
    following = _PARTICLES.intersection(text[start:end] for start, end in offsets[index + 1 : index + 2])
    particles = following & {question.preposition for question in questions}
    candidates: list[Candidate] = []
    for question in questions:
        if len(question.roles) == 1:
            answers = sorted(question.answers, key=lambda span: max(span[0] - index, index + 1 - span[1]))
            candidates += [(question.roles[0], answer) for answer in answers]
        candidates += undecided(*question.roles)
    return label_mention(text, offsets, (index, index + 1 + len(particles)), candidates)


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
