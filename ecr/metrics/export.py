"""Writes keys and responses for the official scorers: CoNLL-2012 for the reference scorer, and TBF for KBP's."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from itertools import pairwise
from pathlib import Path

from ecr.document import MentionLabel, Span
from ecr.errors import UserError
from ecr.inference.results import Mention
from ecr.metrics import conll, tbf
from ecr.metrics.answers import SETTINGS, Answers, ArticleChains, SpanChains

_WORD = re.compile(r"\w+|\S")
_SPELLINGS = str.maketrans({"(": "-LRB-", ")": "-RRB-", "#": "-HASH-"})
# The KBP scorer matches mentions on their types, and `ecr eval` does not. With one type for all, the two agree.
_TYPE, _REALIS = "Event_Any", "Actual"
_KBP_PREFIX = "rich-ere/"

_Labels = Mapping[Span, MentionLabel | Mention]


def write_answers(answers: Answers, folder: Path, for_kbp: bool = False) -> None:
    """Writes SETTING.key.FORMAT and SETTING.response.FORMAT, for each setting that has chains to score.

    With `for_kbp`, TBF has each mention's own type and realis, and Rich ERE's own document ids.
    """
    settings = {setting: answers.chains(setting) for setting in SETTINGS}
    if not any(settings.values()):
        raise UserError("this corpus labels no chains, so there is no key to write")
    folder.mkdir(parents=True, exist_ok=True)
    for setting, articles in settings.items():
        for side in ("key", "response"):
            files: dict[str, list[str]] = {"conll": [], "tbf": []}
            for article, (document, found) in zip(articles, getattr(answers, setting), strict=False):
                chains, mentions = getattr(article, side), (document.mentions or ()) if side == "key" else found
                labels = {(mention.start, mention.end): mention for mention in mentions} if for_kbp else None
                files["conll"] += _conll_lines(article, chains)
                files["tbf"] += _tbf_lines(article, chains, labels)
            for ending, lines in files.items():
                path = folder / f"{setting}.{side}.{ending}"
                if lines:
                    path.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")
                else:
                    path.unlink(missing_ok=True)  # Left by an earlier run, it would pass for this one's.


def _conll_lines(article: ArticleChains, chains: SpanChains) -> Iterator[str]:
    tokens, places = _tokenise(article)
    marks: dict[int, list[str]] = defaultdict(list)
    for number, spans in enumerate(_group(chains)):
        for first, last in (places[span] for span in spans):
            if first == last:
                marks[first].append(f"({number})")
            else:
                marks[first].append(f"({number}")
                marks[last].append(f"{number})")
    yield f"{conll.MARKERS.begin} ({article.name}); part 000"
    for position, token in enumerate(tokens):
        word = _words(article.text, token, "_").translate(_SPELLINGS)
        yield f"{article.name}\t0\t{position}\t{word}\t{'|'.join(marks.get(position, '-'))}"
    yield ""
    yield conll.MARKERS.end


def _tokenise(article: ArticleChains) -> tuple[list[Span], dict[Span, tuple[int, int]]]:
    """The tokens that both sides share, and each mention's first and last token.

    A mention that brackets cannot express gets a token of its own after the text. Scorers compare only positions.
    """
    apart = {*_unbracketable(article.key), *_unbracketable(article.response)}
    spans = {*article.key, *article.response} - apart
    starts, ends = {start for start, _ in spans}, {end for _, end in spans}
    cuts = sorted(starts.union(ends, *(word.span() for word in _WORD.finditer(article.text))))
    # Space is a token only where a mention begins or ends with it.
    tokens = [(a, b) for a, b in pairwise(cuts) if a in starts or b in ends or not article.text[a:b].isspace()]
    firsts, lasts = ({token[edge]: position for position, token in enumerate(tokens)} for edge in (0, 1))
    places = {(start, end): (firsts[start], lasts[end]) for start, end in spans}
    places |= {span: (position, position) for position, span in enumerate(sorted(apart), len(tokens))}
    return tokens + sorted(apart), places


def _unbracketable(chains: SpanChains) -> Iterator[Span]:
    """The mentions that are empty, or that start inside another of their chain and end after it."""
    for spans in _group(chains):
        around: list[Span] = []
        for start, end in spans:
            around = [other for other in around if start < other[1]]
            if start == end or any(other[0] < start and other[1] < end for other in around):
                yield start, end
            around.append((start, end))


def _tbf_lines(article: ArticleChains, chains: SpanChains, labels: _Labels | None) -> Iterator[str]:
    ids = {span: f"E{number}" for number, span in enumerate(sorted(chains), 1)}
    name = article.name if labels is None else article.name.removeprefix(_KBP_PREFIX)
    yield f"{tbf.MARKERS.begin} {name}"
    for span, mention in ids.items():
        kind, realis = (labels[span].type, labels[span].realis) if labels else (None, None)
        tags = re.sub(r"\W", "_", kind or _TYPE), (realis or _REALIS).title()
        yield "\t".join(("ecr", name, mention, f"{span[0]},{span[1]}", _words(article.text, span, " "), *tags))
    for number, spans in enumerate((spans for spans in _group(chains) if len(spans) > 1), 1):
        yield f"@Coreference\tR{number}\t{','.join(ids[span] for span in spans)}"
    yield tbf.MARKERS.end


def _group(chains: SpanChains) -> list[list[Span]]:
    """The mentions of each chain, in text order."""
    groups: dict[Hashable, list[Span]] = defaultdict(list)
    for span in sorted(chains):
        groups[chains[span]].append(span)
    return list(groups.values())


def _words(text: str, span: Span, space: str) -> str:
    """Fit to be a field: never empty, and with no tab or line end."""
    return space.join(text[slice(*span)].split()) or "_"
