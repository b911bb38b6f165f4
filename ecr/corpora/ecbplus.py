"""ECB+ (Cybulska and Vossen 2014): triggers and chains, in the validated sentences of each article."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from ecr.corpora.spacing import cover, join_sentences
from ecr.document import Document, MentionLabel

_DEV_TOPICS = {2, 5, 12, 18, 21, 23, 34, 35}
_FIRST_TEST_TOPIC = 36


def read_ecbplus(root: Path, split: str, *, whole: bool = True, natural: bool = True) -> Iterator[Document]:
    """Articles with their labels. Without `whole`, the text holds only the validated sentences."""
    folder = root / "ecbplus"
    validated: dict[str, set[int]] = defaultdict(set)
    with (folder / "ECBplus_coreference_sentences.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            validated[f"{row['Topic']}_{row['File']}"].add(int(row["Sentence Number"]))
    for topic in sorted(int(path.name) for path in (folder / "ECB+").iterdir() if path.name.isdigit()):
        if split == ("test" if topic >= _FIRST_TEST_TOPIC else "dev" if topic in _DEV_TOPICS else "train"):
            for path in sorted((folder / "ECB+" / str(topic)).glob("*.xml")):
                article = _read_article(path, validated[path.stem], whole, natural)
                if article.judged:
                    yield article


def _read_article(path: Path, validated: set[int], whole: bool, natural: bool) -> Document:
    tree = ElementTree.parse(path)
    sentences: dict[int, list[ElementTree.Element]] = defaultdict(list)
    for token in tree.iterfind("token"):
        number = int(token.attrib["sentence"])
        is_url = number == 0 and path.stem.endswith("plus")
        if number in validated or (whole and not is_url):
            sentences[number].append(token)
    text, offsets = join_sentences(([t.text or "" for t in tokens] for tokens in sentences.values()), natural=natural)
    judged = {number: spans for number, spans in zip(sentences, offsets, strict=True) if number in validated}
    token_spans = {
        token.attrib["t_id"]: span
        for number, spans in judged.items()
        for token, span in zip(sentences[number], spans, strict=True)
    }
    chains = {
        source.attrib["m_id"]: relation.get("note") or f"{path.stem}/r{relation.attrib['r_id']}"
        for relation in tree.iterfind("Relations/*")
        for source in relation.iterfind("source")
    }
    mentions = []
    for markable in tree.iterfind("Markables/*"):
        spans = sorted(token_spans[t.attrib["t_id"]] for t in markable if t.attrib["t_id"] in token_spans)
        if spans and "ACTION" in markable.tag:
            name = markable.attrib["m_id"]
            mentions.append(MentionLabel(*cover(spans, 0, len(spans)), chain=chains.get(name, f"{path.stem}/m{name}")))
    return Document(
        id=f"ecbplus/{path.stem}",
        text=text,
        mentions=tuple(sorted(mentions, key=lambda mention: (mention.start, mention.end))),
        judged=tuple(cover(spans, 0, len(spans)) for spans in judged.values()),
    )
