"""An article as plain bytes, cut into sentences, with a publisher's own lines told from the story's."""

import re
import unicodedata
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache

_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_QUOTES = "“”„‟‘’‚‛«»‹›´ʼ′″"  # noqa: RUF001
_SPACING = bytes.maketrans(b"\r\t\v\f\0", b"\n    ")

# No abbreviation or ellipsis. Past the lead, the ends of sentences need not be right, only alike in two copies.
_END = (
    rb"(?<!\.\.)(?<!\b[A-Za-z]\.)(?<!\b(?i:mr|ms|dr|st|jr|no|vs)\.)(?<!\b(?i:sept|prof|corp)\.)"
    rb"(?<!\b(?i:mrs|gov|sen|rep|gen|inc|jan|feb|mar|apr|jun|jul|aug|sep|oct|nov|dec)\.)"
    rb"(?:[)\]]|\[\d+\])*(?:\s+|\Z|(?=[A-Z][a-z]))"
)
_STOP = re.compile(rb"[.!?]" + _END)
_FULL_STOP = re.compile(rb"\.(?!\s+(?:-|\([A-Z][\w ]{1,30}\) *-))" + _END)  # Not "Salem, Ore. (AP) -".

_TEASER = (
    rb"(?i:read (?:more|also|next)\b|(?:also read|see also|see more|related(?: \w+)?|more|recommended) ?:"
    rb"|sign up\b|subscribe\b|click here|follow us|share this)"
)
_ADVERTS = (  # Each begins with one fixed letter, which makes the search several times as fast.
    re.compile(rb"A(?:(?:dvertisement|DVERTISEMENT)\b(?! [a-z])|rticle continues (?:below|after \w+)(?: ad\w*)?)\.?"),
    re.compile(rb"S(?:tory continues (?:below|after \w+)(?: this)?(?: ad\w*)?|croll to continue(?: reading)?)\.?"),
)
_PUBLISHERS_LINE = re.compile(
    rb"\n[ (\[*>-]*(?:(?=[A-Z])(?:%b|(?i:copyright \d|all rights reserved|(?:photo|image)(?: credit)?:))|\(c\) ?\d{4})"
    rb"(?:[^\n.]|\.(?! )){0,160}\.? *(?=\n)"
    rb"|\n(?:B[Yy](?: [A-Z][\w.-]*){2,4}|\W{0,3}(?i:advertisement|advert|ad|sponsored(?: content)?)\W{0,3}) *(?=\n)"
    % _TEASER
)
_STARTS_AS_TEASER = re.compile(rb"\W*" + _TEASER)
_FOOTER = re.compile(
    rb" \(?(?:copyright (?:\d|\(c|by)|c\) ?\d{4}|all rights reserved|(?:reporting|editing|edited) by|source:"
    rb"|(?:this|the original) (?:story|article|report|material|content|post) (?:was|has been|first|may not|appeared)"
    rb"|(?:originally|first) (?:published|appeared) [abio]|re(?:published|printed|produced) (?:with|from|by|under)"
    rb"|(?:press|staff) writer|contributed (?:to this|reporting)|subscribe\b|sign up (?:for|to) our|newsletter"
    rb"|(?:follow|contact|email|like|support) us\b|follow @|click here|share this|read more|more (?:news|stories)"
    rb"|our (?:app|readers|journalism|newsroom|website)|your inbox|news ?desk|news tip|thanks? (?:you )?for reading)"
)
_DIGIT = re.compile(rb"\d")
_WRAP = re.compile(rb"\n(?<!\n\n)[a-z]")
_FOOTER_REACH = 60  # Bytes.
_FOOTER_SENTENCES = 8


class Kind(IntEnum):
    STORY = 0
    UNFINISHED = 1  # The text ends within it.
    TEASER = 2  # It begins "Read more", or the like, and may run into a sentence of the story.
    FOOTER = 3


def plain(text: str) -> bytes:
    """UTF-8 with no quotation marks, and one kind each of space, line end and dash."""
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda found: _plain_character(found[0]), text)
    data = text.encode(errors="surrogatepass").replace(b"\r\n", b"\n").replace(b"--", b" - ")
    return data.translate(_SPACING, b"\"'`")


@lru_cache(maxsize=4096)
def _plain_character(character: str) -> str:
    category = unicodedata.category(character)
    if character in _QUOTES or category == "Cf":
        return ""
    if category == "Pd" or character == "\N{MINUS SIGN}":
        return " - " if character == "\N{EM DASH}" else "-"
    if character.isspace():
        return " " if category == "Zs" else "\n"
    return "(c)" if character == "©" else unicodedata.normalize("NFKD", character)


def is_wrapped(text: bytes) -> bool:
    """Whether lines end in the middle of sentences."""
    return bool(_WRAP.search(text))


def split(text: bytes) -> tuple[bytes, list[bytes], list[Kind]]:
    """The top (any headings, and the story up to its first full stop), the later sentences, and their kinds."""
    text = _PUBLISHERS_LINE.sub(b"", b"\n%b\n" % text)
    for advert in _ADVERTS:
        text = advert.sub(b"", text)
    top, *rest = _FULL_STOP.split(text.strip(), maxsplit=1)
    *sentences, unfinished = _STOP.split(b"".join(rest))
    marked = [(sentence, Kind.TEASER if _STARTS_AS_TEASER.match(sentence) else Kind.STORY) for sentence in sentences]
    if unfinished:
        marked.append((unfinished, Kind.UNFINISHED))
    marked[-_FOOTER_SENTENCES:] = _mark_footers(marked[-_FOOTER_SENTENCES:])
    return top, [sentence for sentence, _ in marked], [kind for _, kind in marked]


def _mark_footers(marked: list[tuple[bytes, Kind]]) -> Iterator[tuple[bytes, Kind]]:
    for sentence, kind in marked:
        story, _, line = sentence.rpartition(b"\n\n")
        if kind == Kind.TEASER:
            yield sentence, kind
        elif story and _is_footer(line) and not _is_footer(story):
            yield from ((story, Kind.UNFINISHED), (line, Kind.FOOTER))
        else:
            yield sentence, Kind.FOOTER if _is_footer(sentence) else kind


def _is_footer(sentence: bytes) -> bool:
    """A sign that comes late, or after a number, may belong to a footer that has run into the story."""
    found = _FOOTER.search(b" " + sentence[:_FOOTER_REACH].lower())
    return found is not None and not _DIGIT.search(sentence, 0, found.start())
