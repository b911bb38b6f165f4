"""Times a system that is too slow to take every article."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ecr import Article

_WARM_UP_CHARACTERS = 400


class Speed(NamedTuple):
    words_per_second: float
    articles: int
    """How many were timed."""


def count_words(texts: Iterable[str]) -> int:
    """As `ecr run` counts them."""
    return sum(len(text.split()) for text in texts)


def time_prefix(
    run: Callable[[Sequence[Article]], object], articles: Sequence[Article], seconds: float, step: int = 1
) -> Speed:
    """Warms up, then gives `run` `step` articles a call until `seconds` have passed. It must wait for its device."""
    opening = tuple(mention for mention in articles[0].mentions if mention.end <= _WARM_UP_CHARACTERS)
    run([Article(articles[0].text[:_WARM_UP_CHARACTERS], opening)])
    started, done, spent = time.perf_counter(), 0, 0.0
    while done < len(articles) and spent < seconds:
        run(articles[done : done + step])
        done, spent = min(done + step, len(articles)), time.perf_counter() - started
    return Speed(count_words(article.text for article in articles[:done]) / spent, done)
