"""Whether one article is a near copy of another. In doubt it is not, since a false copy loses its events."""

from difflib import SequenceMatcher

from ecr.copies.openings import Sign
from ecr.copies.prose import Kind
from ecr.copies.sketch import Sentence, Sketch

_LEAST_SHARED_WORDS = 40
_MOST_TYPOS = 2
_MOST_ADDED_WORDS = 30
_MOST_TRIMMED_WORDS = 200
_USUAL_TEASER_WORDS = 14
_MOST_TEASER_WORDS = 25


def is_near_copy(copy: Sketch, original: Sketch) -> bool:
    """The two tell one story, sentence for sentence, from its lead until one of them ends or turns to a footer."""
    if not (places := _shared_lead(copy, original)):
        return False
    i, j = places
    shared, typos, added, trimmed = _follow(
        [copy.leads[i]._replace(kind=Kind.STORY), *copy.sentences],
        [original.leads[j]._replace(kind=Kind.STORY), *original.sentences],
    )
    heading_words = max(len(copy.headings[i]), len(original.headings[j]))
    return (
        shared >= max(_LEAST_SHARED_WORDS, 2 * heading_words)
        and typos <= _MOST_TYPOS
        and _ends_agree(added, trimmed, shared)
    )


def _shared_lead(copy: Sketch, original: Sketch) -> tuple[int, int] | None:
    """The place, in each, of a lead that both have, and that is a whole sentence and not just the end of one."""
    matches = [
        (i, j)
        for i, ours in enumerate(copy.leads)
        for j, theirs in enumerate(original.leads)
        if ours.words == theirs.words and (ours.is_same(theirs) or ours.is_typo_of(theirs))
    ]
    for i, j in matches:
        if Sign.CLEAR in (copy.leads[i].kind, original.leads[j].kind):
            return i, j
    for i, j in matches[:1]:  # Headlines run into both. Only the longest match begins where they part.
        is_likely = copy.leads[i].kind + original.leads[j].kind >= Sign.LIKELY
        if is_likely and not _may_be_one_template(copy.headings[i], original.headings[j]):
            return i, j
    return None


def _may_be_one_template(ours: bytes, theirs: bytes) -> bool:
    """Whether two headings are so alike that they may be the starts of a lead, filled in with different facts."""
    if any(a == b for a, b in zip(ours[:-4:-1], theirs[:-4:-1], strict=False)):
        return True
    return SequenceMatcher(None, ours, theirs).ratio() >= 0.5


def _follow(ours: list[Sentence], theirs: list[Sentence]) -> tuple[int, int, list[Sentence], list[Sentence]]:
    """Read both while they agree. Gives the words shared, the typos met, and what is left of each."""
    shared = typos = i = j = 0
    while i < len(ours) and j < len(theirs):
        a, b = ours[i], theirs[j]
        if (same := a.is_same(b)) or a.is_typo_of(b):
            shared, typos, i, j = shared + a.words, typos + (not same), i + 1, j + 1
        elif a.kind == Kind.TEASER != b.kind and a.words <= b.words + _MOST_TEASER_WORDS:
            i, j = i + 1, j + _runs_into(a, b, ours[i + 1 : i + 2])
        elif b.kind == Kind.TEASER != a.kind and b.words <= a.words + _MOST_TEASER_WORDS:
            i, j = i + _runs_into(b, a, theirs[j + 1 : j + 2]), j + 1
        else:
            break
    return shared, typos, ours[i:], theirs[j:]


def _runs_into(teaser: Sentence, sentence: Sentence, following: list[Sentence]) -> bool:
    """A teaser with no stop of its own has swallowed the sentence that should have followed it."""
    return teaser.words > sentence.words and not any(map(sentence.is_same, following))


def _ends_agree(added: list[Sentence], trimmed: list[Sentence], shared: int) -> bool:
    """At most one story goes on, and not for long. A copy may lack more than it may add, as that loses nothing."""
    if added and trimmed:
        if _is_cut_from(added[0], trimmed[0]):
            added, trimmed = [], [trimmed[0]._replace(words=trimmed[0].words - added[0].words), *trimmed[1:]]
        elif not (_is_cut_from(trimmed[0], added[0]) or _is_footer(added[0]) or _is_footer(trimmed[0])):
            return False
    may_add = min(shared / 3, _MOST_ADDED_WORDS)
    may_trim = max(may_add, min(shared / 5, _MOST_TRIMMED_WORDS))
    return _story_words(added) <= may_add and _story_words(trimmed) <= may_trim


def _is_cut_from(part: Sentence, whole: Sentence) -> bool:
    """This is taken on trust, so the part must be short."""
    return part.kind == Kind.UNFINISHED != whole.kind and part.words <= min(whole.words, _MOST_ADDED_WORDS)


def _is_footer(sentence: Sentence) -> bool:
    """A long teaser has probably run into a sentence of the story."""
    return sentence.kind == Kind.FOOTER or (sentence.kind == Kind.TEASER and sentence.words <= _USUAL_TEASER_WORDS)


def _story_words(sentences: list[Sentence]) -> int:
    return sum(sentence.words for sentence in sentences if not _is_footer(sentence))
