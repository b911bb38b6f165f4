"""PropBank over the English Web Treebank: triggers and arguments in web text.

Predicates are by Palmer et al. 2005 and O'Gorman et al. 2018; words and dependencies by Silveira et al. 2014.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from operator import itemgetter
from pathlib import Path

from ecr.corpora.conventions import (
    Candidate,
    has_preposition,
    in_text_order,
    is_state,
    is_thing,
    label_mention,
    starts_idiom,
)
from ecr.corpora.files import blaming, numbered_lines, parse_each
from ecr.corpora.propbank_files import Word, read_sentences
from ecr.corpora.spacing import join_sentences
from ecr.document import Document, MentionLabel, Role, Span

_ROLES: dict[str, Role] = {
    "ARG0": "arg0",
    "ARG1": "arg1",
    "ARGM-TMP": "time",
    "ARGM-LOC": "place",
    **dict.fromkeys(("ARG2", "ARG3", "ARG4", "ARGM-GOL", "ARGM-COM", "ARGM-DIR"), "other"),
}
_NON_EVENT = re.compile(r"\w+\.LV|(thank|let|interest)\.\d+|look\.02")
_MOTION = re.compile(
    r"arrive|climb|come|depart|drive|enter|escape|flee|fly|go|head|jump|move|return|ride|run|rush|sail|travel|trip|walk"
)
_CARRYING = re.compile(r"bring|carry|deliver|get|place|put|send|ship|take|throw|transfer|transport")
# PropBank may give ARG1 to one who acts of their own will, and ARG0 or ARG2 to one who is affected.
_WILFUL_ARG1 = re.compile(rf"{_MOTION.pattern}|get|lie|show|sit|stand|stay|step|stop|turn|wait")
_OTHERWISE_NUMBERED = re.compile(r"experience|follow|suffer|sustain|undergo")
_DESTINATION = re.compile(r"to|into|onto|towards?|in|at|here|there|home|abroad")
_LOCATIVE = re.compile(r"in|at|into|onto|inside|near|here|there|home")


def read_propbank(root: Path, split: str) -> Iterator[Document]:
    """The official splits. States, auxiliaries and light verbs are left unmarked, and nothing is judged."""
    for name, skeleton, sentences in _read_documents(root, split):
        text, offsets = join_sentences([word.text for word in words] for words in sentences)
        mentions = (
            mention
            for words, spans in zip(sentences, offsets, strict=True)
            for mention in _label(skeleton, words, text, spans)
        )
        yield Document(name, text, in_text_order(mentions))


def read_tagged(root: Path, split: str) -> Iterator[tuple[str, list[tuple[int, str]]]]:
    """Each text, with the start and the part of speech of each of its tokens."""
    for _, _, sentences in _read_documents(root, split):
        text, offsets = join_sentences([word.text for word in words] for words in sentences)
        tokens = zip(chain(*offsets), chain(*sentences), strict=True)
        yield text, [(start, word.tag) for (start, _), word in tokens]


def _read_documents(root: Path, split: str) -> Iterator[tuple[str, Path, list[list[Word]]]]:
    folder = root / "propbank-ewt"
    listing = folder / f"ewt.{split}.txt"
    for name in parse_each(listing, sorted(numbered_lines(listing), key=itemgetter(1)), _read_name):
        genre, *_, file_name = name.split("/")
        skeleton, treebank = (
            folder / "skel" / f"{name}.gold_skel",
            folder / "ud_sources" / genre / f"{file_name}.conllu",
        )
        if skeleton.exists() and (sentences := read_sentences(skeleton, treebank)):
            yield f"propbank/{genre}/{file_name.removesuffix('.xml')}", skeleton, sentences


def _read_name(line: str) -> str:
    if "/" not in line:
        raise ValueError(f"{line!r} has no genre; expected a path such as email/00/NAME.xml")
    return line.removesuffix(".conllu")


def _label(skeleton: Path, words: Sequence[Word], text: str, offsets: Sequence[Span]) -> Iterator[MentionLabel]:
    predicates = [i for i, word in enumerate(words) if "." in word.roleset]
    for column, index in enumerate(predicates):
        if _is_event(words, index):
            spans = _read_brackets([word.brackets[column] for word in words])
            if not (trigger := next((span for label, span in spans if label == "V"), None)):
                with blaming(skeleton, words[index].line):
                    raise ValueError(f"the column of {words[index].roleset} has no (V*)")
            first, stop = trigger
            stop += any(word.head == index and word.relation == "compound:prt" for word in words[stop : stop + 1])
            lemma = re.split(r"[._]", words[index].roleset)[0]
            yield label_mention(text, offsets, (first, stop), _candidates(words, spans, lemma))


def _is_event(words: Sequence[Word], index: int) -> bool:
    word = words[index]
    tag, roleset = word.tag, word.roleset
    takes_infinitive = any(other.head == index and other.relation == "xcomp" for other in words)
    is_auxiliary = word.relation.startswith("aux") or (takes_infinitive and roleset.startswith(("go.", "get.", "use.")))
    is_idiom = starts_idiom([other.text for other in words[index:]])
    is_excluded = is_auxiliary or is_idiom or is_state(roleset.split(".")[0]) or _NON_EVENT.fullmatch(roleset)
    return not is_excluded and (tag.startswith("VB") or (tag.startswith("NN") and not is_thing(word.text)))


def _read_brackets(cells: Sequence[str]) -> list[tuple[str, Span]]:
    spans = []
    label, first = "", 0
    for index, cell in enumerate(cells):
        if cell.startswith("("):
            label, first = cell.strip("(*)"), index
        if cell.endswith(")"):
            spans.append((label, (first, index + 1)))
    return spans


def _candidates(words: Sequence[Word], spans: Sequence[tuple[str, Span]], lemma: str) -> Iterator[Candidate]:
    """An argument that is continued elsewhere is only a fragment, so its role is unknown."""
    labels = {label for label, _ in spans}
    for label, span in sorted(spans):
        roles = _possible_roles(label, [word.text.lower() for word in words[slice(*span)]], lemma, "ARG0" in labels)
        is_certain = len(roles) == 1 and f"C-{label}" not in labels
        yield from ((role, _without_asides(words, span) if is_certain else None) for role in roles)


def _possible_roles(label: str, phrase: Sequence[str], lemma: str, has_agent: bool) -> tuple[Role, ...]:
    """Our roles that an argument might fill. More than one means that we cannot tell."""
    role = _ROLES.get(label)
    if role == "arg1" and not has_agent and _WILFUL_ARG1.fullmatch(lemma):
        return "arg0", "arg1"
    if role in ("arg0", "arg1", "other") and _OTHERWISE_NUMBERED.fullmatch(lemma):
        return "arg0", "arg1", "other"
    if role == "arg1" and has_preposition(phrase) and phrase[0] not in ("of", "by"):
        return ("arg1", "other", "place") if _MOTION.fullmatch(lemma) else ("arg1", "other")
    if role == "other":
        is_destination = _DESTINATION.fullmatch(phrase[0])
        if is_destination and _MOTION.fullmatch(lemma):
            return ("place",)
        if label == "ARGM-DIR" or _LOCATIVE.fullmatch(phrase[0]) or (is_destination and _CARRYING.fullmatch(lemma)):
            return "place", "other"
    return (role,) if role else ()


def _without_asides(words: Sequence[Word], span: Span) -> Span:
    """Ends a span before any relative clause or apposition of its head."""
    first, stop = span
    heads = {i for i in range(first, stop) if not first <= words[i].head < stop}
    for index in range(first + 1, stop):
        top = index
        while top not in heads and words[top].head not in heads:
            top = words[top].head
        if top not in heads and words[top].relation in ("acl:relcl", "appos"):
            return first, index
    return span
