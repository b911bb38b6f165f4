"""Rich ERE, as in TAC KBP: typed triggers, arguments, and hoppers as chains."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

from ecr.corpora.ace_scheme import ace_role, ace_type
from ecr.corpora.files import blaming_element, child, listed_files, read_text, read_xml
from ecr.corpora.labelling import from_text, quoted_span, realis_named, with_arguments
from ecr.document import Document, MentionLabel, Span

_LABELS = ".rich_ere.xml"
_SOURCES = (".txt", ".xml", ".mp.txt", ".cmp.txt")
_TAG = re.compile(r"<[/?!]?[A-Za-z][^<>]*>")
_POST_TAG = re.compile(r"<post\b", re.IGNORECASE)
_QUOTE_TAG = re.compile(r"<(/?)quote\b[^<>]*(?<!/)>", re.IGNORECASE)


def read_rich_ere(root: Path, split: str, *, own_types: bool = False) -> Iterator[Document]:
    """Tags become spaces, so that the corpus's offsets hold. Quoted posts are not judged.

    A source with posts is of the forum genre. Its own types are spelled like `conflict_attack`.
    """
    for source, labels in listed_files(root / "rich-ere", split, "**", _SOURCES, (_LABELS,)):
        markup = read_text(source)
        text = _TAG.sub(lambda tag: " " * len(tag[0]), markup)
        name = f"rich-ere/{labels.name.removesuffix(_LABELS)}"
        document = from_text(name, text, list(_read_mentions(labels, text, own_types)), _outside_quotes(markup))
        yield replace(document, genre="forum" if _POST_TAG.search(markup) else "news")


def _read_mentions(path: Path, text: str, own_types: bool) -> Iterator[MentionLabel]:
    tree = read_xml(path)
    fillers = {element.get("id"): element for tag in ("entity_mention", "filler") for element in tree.iter(tag)}
    for number, hopper in enumerate(tree.iterfind("hoppers/hopper")):
        for mention in hopper.iterfind("event_mention"):
            with blaming_element(path, mention):
                trigger = child(mention, "trigger")
                own_type = f"{mention.attrib['type']}_{mention.attrib['subtype']}".lower()
                event_type = ace_type(own_type)
                label = MentionLabel(
                    *_span(text, trigger, trigger.text),
                    type=own_type if own_types else event_type,
                    chain=f"h{number}",
                    realis=realis_named(mention.get("realis")),
                )
            arguments = []
            for argument in mention.iterfind("em_arg"):
                with blaming_element(path, argument):
                    filler = fillers[argument.get("filler_id") or argument.attrib["entity_mention_id"]]
                    head = next(filler.iter("nom_head"), filler)
                    arguments.append((ace_role(argument.attrib["role"], event_type), _span(text, head)))
            yield with_arguments(label, arguments)


def _span(text: str, element: Element, quote: str | None = None) -> Span:
    start = int(element.attrib["offset"])
    return quoted_span(text, start, start + int(element.attrib["length"]), quote)


def _outside_quotes(markup: str) -> Iterator[Span]:
    start = depth = 0
    for tag in _QUOTE_TAG.finditer(markup):
        if not depth:
            yield start, tag.start()
        start, depth = tag.end(), max(depth + (-1 if tag[1] else 1), 0)
    if not depth:
        yield start, len(markup)
