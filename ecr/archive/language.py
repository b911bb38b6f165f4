"""Tells other languages from English. To drop English is the worse fault, so a text in doubt is kept."""

import re
from functools import cache
from typing import Any

ENGLISH = "en"

_ENGLISH_NAME = re.compile(r"(?<![a-z])(en(us|gb)?|eng|english|englisch|anglais|ingl[eé]s)(?![a-z])", re.IGNORECASE)
_NO_NAME = re.compile(r"(?<![a-z])(un[dk]?|undetermined|mul|xx|auto|other|not)(?![a-z])|^[\W\d]*$", re.IGNORECASE)

# Common in English and rare elsewhere, unlike "in", "to" or "was".
_MARKER = re.compile(r"[Tt]he|and|of|that|with|from|this|which|were|been|they|their|would|said|says|after|its|his|who")
_QUOTATION = re.compile(
    r"""["“„«][^"“”„«»]{1,1000}["”“»]"""
    r"|‘[^‘]{1,1000}?’(?!\w)|'(?<!\w')(?:[^']|'(?=\w)){1,1000}'(?!\w)"  # An apostrophe closes nothing.
    r"|: [^:.!?\n]{1,200}[.!?]"
)
_WORD = re.compile(r"[^\s!-@\[-`{-¿\u2000-\u2bff\U0001f000-\U0001faff]+")
_ADDRESS = re.compile(r"(?<!\S)\S*?(?:[/@#_=]|\.[a-z])\S*")
_LAST_LATIN, _FIRST_SYLLABIC = "\u036f", "\u2e80"
_NO_EVIDENCE = {"zxx", "pcm", "sco"}  # No language at all, and two that terse English is taken for.

_MOST_SAMPLED = 20_000
_SLICES, _SLICE = 3, 300
_MOST_CLASSIFIED = 200
_LEAST_MARKERS = 0.05
_LEAST_LETTERS = 20
_LEAST_PROSE = 0.35
_LEAST_CONFIDENCE, _MOST_ENGLISH = 0.25, 0.01


def names_language(name: str | None) -> bool:
    """False for a language field that is missing, or holds such as "und"."""
    return bool(name and (_ENGLISH_NAME.search(name) or not _NO_NAME.search(name)))


def names_english(name: str) -> bool:
    return bool(_ENGLISH_NAME.search(name))


def detect_language(text: str) -> str | None:
    """An ISO 639 code, or None if the text does not show. Quotations, names and numbers are no evidence."""
    sample = _sample(text)
    words = _WORD.findall(sample)
    if sum(1 for word in words if _MARKER.fullmatch(word)) > _LEAST_MARKERS * len(words):
        return ENGLISH
    prose = [word for word in _WORD.findall(_ADDRESS.sub(" ", sample)) if word.islower() or word[0] > _LAST_LATIN]
    is_list = sum(map(_letters, prose)) < _LEAST_PROSE * sum(map(len, words))
    if is_list or sum(map(_letters, set(prose))) < _LEAST_LETTERS:
        return None
    evidence = " ".join(prose)
    ranking = _identifier().rank(evidence[max(0, (len(evidence) - _MOST_CLASSIFIED) // 2) :][:_MOST_CLASSIFIED])
    language, confidence = ranking[0]
    is_sure = confidence >= _LEAST_CONFIDENCE and (language == ENGLISH or dict(ranking)[ENGLISH] < _MOST_ENGLISH)
    return language if is_sure and language not in _NO_EVIDENCE else None


def _sample(text: str) -> str:
    """The start, middle and end of what the writer says in their own words."""
    text = _QUOTATION.sub(" ", text[:_MOST_SAMPLED])
    spare = len(text) - _SLICE
    if len(text) <= _SLICES * _SLICE:
        return text
    return " ".join(text[start : start + _SLICE] for start in range(0, spare + 1, spare // (_SLICES - 1)))


def _letters(word: str) -> int:
    """A Chinese, Japanese or Korean character says as much as two letters."""
    return len(word) * (2 if word[0] >= _FIRST_SYLLABIC else 1)


@cache
def _identifier() -> Any:
    """Takes over half a second to load, which an archive of English prose never pays."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
