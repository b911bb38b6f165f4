"""An article as plain bytes, cut into sentences, with a publisher's own lines told from the story's."""

import re
import unicodedata
from enum import IntEnum
from functools import lru_cache

_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_QUOTES = "“”„‟‘’‚‛«»‹›´ʼ′″"  # noqa: RUF001
_SPACING = bytes.maketrans(b"\r\t\v\f\0", b"\n    ")

# The ends of sentences need not be right, only alike in two copies. The first is the exception: see `split`.
_END = (
    rb"(?<!\b[A-Za-z]\.)(?<!\b(?i:mr|ms|dr|st|jr|no|vs)\.)(?<!\b(?i:sept|prof|corp)\.)"
    rb"(?<!\b(?i:mrs|gov|sen|rep|gen|inc|jan|feb|mar|apr|aug|sep|oct|nov|dec)\.)"
    rb"[)\]]*(?:\s+|\Z|(?=[A-Z][a-z]))"
)
_STOP = re.compile(rb"[.!?]" + _END)
_FULL_STOP = re.compile(rb"\.(?<!\.\.)(?!\s+(?:-|\([A-Z][\w ]{1,30}\) ?-))" + _END)  # Not "Salem, Ore. (AP) -".

_TEASER = (
    rb"(?i:read (?:more|also|next)\b|(?:also read|see also|see more|related(?: \w+)?|more|recommended|watch) ?:"
    rb"|sign up\b|subscribe\b|click here|follow us|share this)"
)
_ADVERT = re.compile(
    rb"A(?:dvertisement|DVERTISEMENT)\b(?! [a-z])\.?|Scroll to continue(?: reading| with content)?\.?"
    rb"|(?:Story|Article) continues(?: below| after)?(?: this)?(?: (?i:advertisement|ad)\b)?\.?"
)
_PUBLISHERS_LINE = re.compile(
    rb"\n[ (\[*>-]*(?:(?=[A-Z])(?:%b|(?i:copyright \d|all rights reserved|(?:photo|image)(?: credit)?:))|\(c\) ?\d{4})"
    rb"(?:[^\n.]|\.(?! )){0,160}\.? *(?=\n)"
    rb"|\n(?:B[Yy](?: [A-Z][\w.-]*){2,4}|\W{0,3}(?i:advertisement|advert|ad|sponsored(?: content)?)\W{0,3}) *(?=\n)"
    % _TEASER
)
_STARTS_AS_TEASER = re.compile(rb"\W*" + _TEASER)
_FOOTER = re.compile(
    rb" \(?(?:copyright (?:\d|\(c|by)|c\) ?\d{4}|all rights reserved|(?:reporting|editing|edited|written|writing) by"
    rb"|(?:this|the original) (?:story|article|report|material|content|post)\b|originally (?:published|appeared)"
    rb"|first (?:published|appeared)|re(?:published|printed|produced) (?:with|from|by|under)|(?:press|staff) writer"
    rb"|contributed (?:to this|reporting)|subscribe\b|sign up|newsletter|click here|share this|read more|source:"
    rb"|(?:follow|contact|email|like|support|send|tell) us\b|follow @|for more (?:news|stories)|more (?:news|stories)"
    rb"|our (?:app|readers|journalism|newsroom|website)|your inbox|news ?desk|news tip|thanks? (?:you )?for reading)"
)
_FOOTER_REACH = 60  # Bytes into a sentence. A later sign may belong to a footer that has run into the story.
_FOOTER_SENTENCES = 10


class Kind(IntEnum):
    STORY = 0
    UNFINISHED = 1  # The text ends within it.
    TEASER = 2  # It begins "Read more", or the like, and may run into a sentence of the story.
    FOOTER = 3


def plain(text: str) -> bytes:
    """UTF-8 with no quotation marks, and one kind each of space, line end and dash."""
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda found: _plain_character(found[0]), text)
    return text.encode(errors="surrogatepass").replace(b"\r\n", b"\n").translate(_SPACING, b"\"'`")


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


def split(text: bytes) -> tuple[bytes, list[bytes], list[Kind]]:
    """The top (any headings, and the story up to its first full stop), the later sentences, and their kinds."""
    text = _ADVERT.sub(b"", _PUBLISHERS_LINE.sub(b"", b"\n%b\n" % text)).replace(b"--", b"-").strip()
    top, *rest = _FULL_STOP.split(text, maxsplit=1)
    *sentences, unfinished = _STOP.split(b"".join(rest))
    kinds = [Kind.TEASER if _STARTS_AS_TEASER.match(sentence) else Kind.STORY for sentence in sentences]
    if unfinished:
        sentences.append(unfinished)
        kinds.append(Kind.UNFINISHED)
    for place in range(len(sentences))[-_FOOTER_SENTENCES:]:
        if kinds[place] != Kind.TEASER and _FOOTER.search(b" " + sentences[place][:_FOOTER_REACH].lower()):
            kinds[place] = Kind.FOOTER
    return top, sentences, kinds
