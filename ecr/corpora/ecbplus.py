"""ECB+ (Cybulska and Vossen 2014): triggers and chains, in the validated sentences of each article."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from ecr.corpora.files import blaming_element, parse_elements, read_csv, read_xml
from ecr.corpora.spacing import cover, join_sentences
from ecr.document import Document, MentionLabel

_DEV_TOPICS = {2, 5, 12, 18, 21, 23, 34, 35}
_FIRST_TEST_TOPIC = 36


def read_ecbplus(root: Path, split: str, *, whole: bool = True, natural: bool = True) -> Iterator[Document]:
    """Articles with their labels. Without `whole`, the text holds only the validated sentences."""
    folder = root / "ecbplus"
    validated: dict[str, set[int]] = defaultdict(set)
    for name, sentence in read_csv(folder / "ECBplus_coreference_sentences.csv", _read_validated):
        validated[name].add(sentence)
    for topic in sorted(int(path.name) for path in (folder / "ECB+").iterdir() if path.name.isdecimal()):
        if split == ("test" if topic >= _FIRST_TEST_TOPIC else "dev" if topic in _DEV_TOPICS else "train"):
            for path in sorted((folder / "ECB+" / str(topic)).glob("*.xml")):
                article = _read_article(path, validated[path.stem], whole, natural)
                if article.judged:
                    yield article


def _read_validated(row: dict[str, str]) -> tuple[str, int]:
    return f"{row['Topic']}_{row['File']}", int(row["Sentence Number"])


def _read_article(path: Path, validated: set[int], whole: bool, natural: bool) -> Document:
    tree = read_xml(path)
    url = 0 if path.stem.endswith("plus") else None
    sentences: dict[int, list[tuple[str, str]]] = defaultdict(list)
    for number, token, word in parse_elements(path, tree.iterfind("token"), _read_token):
        if number in validated or (whole and number != url):
            sentences[number].append((token, word))
    text, offsets = join_sentences(([word for _, word in tokens] for tokens in sentences.values()), natural=natural)
    judged = {number: spans for number, spans in zip(sentences, offsets, strict=True) if number in validated}
    token_spans = {
        token: span
        for number, spans in judged.items()
        for (token, _), span in zip(sentences[number], spans, strict=True)
    }
    chains = {}
    for relation in tree.iterfind("Relations/*"):
        for source in parse_elements(path, relation.iterfind("source"), lambda source: source.attrib["m_id"]):
            with blaming_element(path, relation):
                chains[source] = relation.get("note") or f"{path.stem}/r{relation.attrib['r_id']}"
    mentions = []
    for markable in (element for element in tree.iterfind("Markables/*") if "ACTION" in element.tag):
        anchors = parse_elements(path, markable, lambda anchor: anchor.attrib["t_id"])
        if spans := sorted(token_spans[token] for token in anchors if token in token_spans):
            with blaming_element(path, markable):
                name = markable.attrib["m_id"]
            mentions.append(MentionLabel(*cover(spans, 0, len(spans)), chain=chains.get(name, f"{path.stem}/m{name}")))
    return Document(
        id=f"ecbplus/{path.stem}",
        text=text,
        mentions=tuple(sorted(mentions, key=lambda mention: (mention.start, mention.end))),
        judged=tuple(cover(spans, 0, len(spans)) for spans in judged.values()),
    )


def _read_token(token: Element) -> tuple[int, str, str]:
    return int(token.attrib["sentence"]), token.attrib["t_id"], token.text or ""
