"""ACE 2005: typed triggers, arguments and chains, from the source and APF files."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from ecr.corpora.ace_scheme import ace_role, ace_type
from ecr.corpora.files import blaming, blaming_element, child, listed_files, read_text, read_xml
from ecr.corpora.labelling import from_text, quoted_span, with_arguments
from ecr.document import Document, MentionLabel, Span

_TAG = re.compile(r"<[^>]*>")
_BODY = re.compile(r"<TEXT>.*</TEXT>", re.DOTALL)


def read_ace2005(root: Path, split: str) -> Iterator[Document]:
    """The text is the source less its tags. Its header and headline are not judged."""
    for source, labels in listed_files(root / "ace2005", split, "**/timex2norm", (".sgm",), (".apf.xml",)):
        markup = read_text(source)
        with blaming(source):
            if not (body := _BODY.search(markup)):
                raise ValueError("no <TEXT> element")
        start, end = (len(_TAG.sub("", markup[:position])) for position in body.span())
        text = _TAG.sub("", markup)
        yield from_text(f"ace2005/{source.stem}", text, list(_read_mentions(labels, text)), [(start, end)])


def _read_mentions(path: Path, text: str) -> Iterator[MentionLabel]:
    with blaming_element(path, tree := read_xml(path)):
        document = child(tree, "document")
    fillers = {element.get("ID"): element for element in document.iterfind("*/*[extent]")}
    for event in document.iterfind("event"):
        with blaming_element(path, event):
            chain, event_type = event.attrib["ID"], ace_type(event.attrib["TYPE"] + event.attrib["SUBTYPE"])
        for mention in event.iterfind("event_mention"):
            with blaming_element(path, mention):
                anchor = child(mention, "anchor/charseq")
                label = MentionLabel(*_span(text, anchor, anchor.text), type=event_type, chain=chain)
            arguments = []
            for argument in mention.iterfind("event_mention_argument"):
                with blaming_element(path, argument):
                    head = _head(fillers[argument.attrib["REFID"]])
                    arguments.append((ace_role(argument.attrib["ROLE"], event_type), _span(text, head)))
            yield with_arguments(label, arguments)


def _head(filler: Element) -> Element:
    """An entity's extent may run over a whole clause, trigger included. Times and values have no head."""
    return child(filler, "head/charseq" if filler.tag == "entity_mention" else "extent/charseq")


def _span(text: str, charseq: Element, quote: str | None = None) -> Span:
    return quoted_span(text, int(charseq.attrib["START"]), int(charseq.attrib["END"]) + 1, quote)
