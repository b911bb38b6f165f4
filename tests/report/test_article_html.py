import re
import subprocess
import sys
from html.parser import HTMLParser

from folders import article, mention
from hypothesis import given
from hypothesis import strategies as st

from ecr import Article
from ecr.report import article as display
from ecr.report.article import article_body, article_html


class Reading(HTMLParser):
    """The text as it shows, which of its characters are marked, and where each card hangs."""

    def __init__(self, html):
        super().__init__()
        self.text, self.marked, self.cards, self.tags, self.open = "", set(), [], set(), []
        self.feed(html)
        assert not self.open

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "br":
            return self.handle_data("\n")
        self.open.append((tag, name := dict(attributes).get("class")))
        if name == "ecr-details" and ("span", "ecr-card") in self.open:
            self.cards.append(len(self.text))

    def handle_endtag(self, tag):
        assert self.open.pop()[0] == tag

    def handle_data(self, data):
        names = {name for entry in self.open for name in entry}
        if "ecr-text" in names and not names & {"ecr-card", "sup"}:
            if "mark" in names:
                self.marked.update(range(len(self.text), len(self.text) + len(data)))
            self.text += data


@st.composite
def articles(draw):
    pieces = st.sampled_from(["fire", " ", "\n", "𠮷", "🔥", "حريق", "<img>", "&amp;", '"', "</div>"])
    text = "A" + "".join(draw(st.lists(pieces, min_size=1, max_size=12)))
    spans = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    labels = draw(st.lists(st.tuples(spans, st.integers(0, 3), st.sampled_from([None, "<img>"])), max_size=8))
    return Article(text, tuple(mention(text, *span, chain, kind) for span, chain, kind in labels))


@given(articles())
def test_text_stays_text_and_each_mention_is_marked_however_they_overlap(resolved):
    reading = Reading(article_html(resolved))
    assert reading.text == resolved.text
    assert reading.marked == {place for m in resolved.mentions for place in range(m.start, m.end)}
    assert reading.cards == sorted(m.end for m in resolved.mentions)
    assert not reading.tags & {"img", "script"}


def test_a_chain_has_one_colour_of_its_own_without_any_style_sheet():
    html = article_body(article("A fire, a blaze. One died, a death. He said.", "fire|blaze", "died|death", "said"))
    colours = {word: colour for colour, word in re.findall(r'<mark [^>]*style="([^"]+)">(\w+)', html)}
    assert colours["fire"] == colours["blaze"] and colours["died"] == colours["death"]
    assert len(set(colours.values())) == 3


def test_of_too_many_mentions_the_favoured_and_the_chained_are_marked(monkeypatch):
    monkeypatch.setattr(display, "MOST_MARKED", 3)
    resolved = article("a b c c d", "a", "b", "c", "d")
    html = article_body(resolved, favoured={3})
    assert (Reading(html).text, Reading(html).marked) == (resolved.text, {4, 6, 8})
    assert "3 of 5 mentions" in html


def test_a_long_text_is_cut_into_blocks_and_loses_nothing():
    resolved = article("A fire spread. " * 1000 + "Crews came.\n" * 1000 + "x" * 30_000, "spread. A")
    html = article_body(resolved)
    assert Reading(html).text == resolved.text and len(Reading(html).cards) == 999
    assert "<br></div><div>" in html and "x" * 15_001 not in html


def test_a_notebook_imports_nothing_heavy():
    code = "import sys, ecr.report.article; sys.exit(bool({'numpy', 'pyarrow', 'pydantic'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)
