"""An article with its chains in colour. It needs no script, and can still be read where style sheets are stripped."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from html import escape
from itertools import pairwise
from typing import NamedTuple

from ecr.inference.results import Article, Mention
from ecr.report.markup import asset, clipped

MOST_MARKED = 2000
# A browser lays out a whole block again for each card, so a long text is cut: after a line, else a sentence or a word.
_BLOCK = re.compile(r"(?s)(?=.{15000}).{5000}(?:.{,5000}?\n|.{,5000}?\. |.{,5000}? |.{5000})")
# Translucent, so that they suit light and dark themes.
_COLOURS = (
    "255,193,7", "66,165,245", "76,190,110", "240,98,146", "160,120,245",
    "255,130,40", "0,195,205", "175,205,40", "235,70,60", "170,130,100",
)  # fmt: skip


class _Chain(NamedTuple):
    mentions: list[Mention]
    paint: str
    """The attributes of its marks."""
    badge: str
    """Its number, which tells it from others of its colour. A chain of one has none."""


def article_html(article: Article) -> str:
    """For a notebook. Its styles reach nothing outside it."""
    return f"<style>{asset('article.css')}</style>{article_body(article)}"


def article_body(article: Article, favoured: Collection[int] = ()) -> str:
    """Without `article.css`. If there are too many mentions to mark, those of the `favoured` chains come first."""
    groups = sorted(article.chains, key=lambda chain: (chain[0].chain not in favoured, len(chain) == 1))
    marked = sorted([mention for chain in groups for mention in chain][:MOST_MARKED], key=lambda m: (m.start, -m.end))
    chains = _painted(Article(article.text, tuple(marked)).chains)
    note = ""
    if len(marked) < len(article.mentions):
        note = f'<p class="ecr-note">Only {len(marked):,} of {len(article.mentions):,} mentions are marked.</p>'
    text = "".join(_stretches(article.text, marked, chains)) if article.text else ""
    return (
        f'<div class="ecr-article tex2jax_ignore mathjax_ignore">{_highlighting(chains)}{note}'
        f'<div class="ecr-text" dir="auto"><div>{text}</div></div>{_chain_list(chains)}</div>'
    )


def _painted(groups: list[list[Mention]]) -> dict[int, _Chain]:
    """Chains of several mentions come first, each with a colour. The rest are grey."""
    chains = {}
    for number, mentions in enumerate(sorted(groups, key=lambda mentions: len(mentions) == 1)):
        colour = f"{_COLOURS[number % len(_COLOURS)]},.36" if len(mentions) > 1 else "135,140,150,.16"
        paint = f'data-chain="{mentions[0].chain}" style="background-color:rgba({colour})"'
        badge = f"<sup {paint}>{number + 1}</sup>" if len(mentions) > 1 else ""
        chains[mentions[0].chain] = _Chain(mentions, paint, badge)
    return chains


def _highlighting(chains: dict[int, _Chain]) -> str:
    """Pointing at a mention outlines its chain."""
    tests = [f'[data-chain="{key}"]' for key, chain in chains.items() if chain.badge][:50]  # Each slows the browser.
    rules = ",".join(f".ecr-text:has(.ecr-mention:is(:hover,:focus)>{test}) mark{test}" for test in tests)
    return rules and f"<style>{rules}{{outline:2px solid}}</style>"


def _stretches(text: str, mentions: Sequence[Mention], chains: dict[int, _Chain]) -> Iterator[str]:
    """Cuts the text wherever a mention starts or ends, since mentions may overlap and elements may not.

    A stretch has the colour of the mention that began last, and the cards of those that end with it.
    """
    starting, ending = defaultdict(list), defaultdict(list)
    for mention in mentions:
        starting[mention.start].append(mention)
        ending[mention.end].append(mention)
    within: list[Mention] = []
    breaks = {block.end() for block in _BLOCK.finditer(text)}
    for start, end in pairwise(sorted({0, len(text), *starting, *ending, *breaks})):
        if start in breaks:
            yield "</div><div>"
        within = [mention for mention in within if mention.end > start] + starting[start]
        stretch = escape(text[start:end]).replace("\n", "<br>")
        if within:
            overlap = ' class="ecr-overlap"' if len(within) > 1 else ""
            stretch = f"<mark {chains[within[-1].chain].paint}{overlap}>{stretch}</mark>"
        if ended := ending[end][::-1]:
            badges = "".join(chains[mention.chain].badge for mention in ended)
            cards = "".join(_details(mention, chains[mention.chain]) for mention in ended)
            cards = f'<span class="ecr-card" hidden>{cards}</span>'
            stretch = f'<span class="ecr-mention" tabindex="0">{stretch}{badges}{cards}</span>'
        yield stretch


def _details(mention: Mention, chain: _Chain) -> str:
    facts = [("core", mention.core_sentence)] if mention.core_sentence else []
    facts += [(argument.role, argument.text) for argument in mention.arguments]
    rows = "".join(f" <span><i>{escape(name)}</i> {_isolated(value)}</span>" for name, value in facts)
    kind = f" <small>{_isolated(mention.type)}</small>" if mention.type else ""
    return (
        f'<span class="ecr-details"><span><b {chain.paint}>{_isolated(mention.trigger)}</b>{kind}</span>{rows}</span>'
    )


def _chain_list(chains: dict[int, _Chain]) -> str:
    """All that the cards say, for whoever cannot point."""
    items = []
    for chain in chains.values():
        if chain.badge:
            triggers = clipped(", ".join(dict.fromkeys(mention.trigger for mention in chain.mentions)), 80)
            title = f"{chain.badge} {_isolated(triggers)} <small>{len(chain.mentions):,} mentions</small>"
            items.append(_folded(title, [_details(mention, chain) for mention in chain.mentions]))
    if singles := [_details(chain.mentions[0], chain) for chain in chains.values() if not chain.badge]:
        items.append(_folded(f"Mentioned once <small>{len(singles):,}</small>", singles))
    return f'<div class="ecr-chains">{"".join(items) or "No events were found."}</div>'


def _folded(title: str, rows: list[str]) -> str:
    return f"<details><summary>{title}</summary><div>{'</div><div>'.join(rows)}</div></details>"


def _isolated(text: str) -> str:
    """Right-to-left text does not reorder what is around it."""
    return f"<bdi>{escape(clipped(text))}</bdi>"
