"""Progress as plain log lines, and the closing summary."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import timedelta

from ecr.archive.output import Links, Manifest, Results
from ecr.storage.paths import AnyPath

log = logging.getLogger(__name__)

_LOG_SECONDS, _WAITING_SECONDS = 5, 30


class Progress:
    """Start-up lasts until the model begins on the first articles. Rates leave it out."""

    def __init__(self) -> None:
        self._started = self._logged = self._advanced = time.time()
        self._ready: float | None = None
        self._tally: Counter[str] = Counter()
        self._examples: dict[str, str] = {}

    def begin(self, done: int, left: Counter[str], actors: Callable[[], str]) -> None:
        self._done, self._left, self._actors, self._logged = done, left, actors, time.time()

    def following(self, results: Iterable[Results | None]) -> Iterator[Results | None]:
        for result in results:
            self._advance(result)
            yield result

    def _advance(self, results: Results | None) -> None:
        now = time.time()
        if results:
            self._advanced, self._ready = now, min(self._ready or now, results.began)
            self._tally += results.tally
            self._examples = results.examples | self._examples
        if now - self._logged >= (_LOG_SECONDS if results else _WAITING_SECONDS):
            self._logged = now
            line = f"{self._done + self._tally['read']:,} of {self._done + self._left['read']:,} records"
            if self._ready:
                pace = _effort(self._left) / _effort(self._tally) - 1
                left = timedelta(seconds=round((now - self._ready) * pace))
                line += f", {self.words_per_second:,.0f} words/s, about {left} left"
            log.info("%s, %s", line, self._actors())

    @property
    def start_up(self) -> float:
        return (self._ready or self._started) - self._started

    @property
    def words_per_second(self) -> float:
        return self._tally["words"] / max(self._advanced - self._ready, 1e-3) if self._ready else 0.0

    def summary(self, manifest: Manifest, output: AnyPath) -> str:
        counts, totals, seconds = manifest.counts, manifest.totals, time.time() - self._started
        lines = [
            f"Read {counted(counts['read'], 'record')}: {outcomes(counts)}.",
            f"Found {counted(totals['mentions'], 'mention')} in {counted(totals['chains'], 'chain')}.",
        ]
        if links := manifest.links:
            is_current = links.parts == manifest.parts
            lines.append(links_line(links) if is_current else "The events lack the new articles; `ecr link` adds them.")
        if counts["rejected"]:
            lines.append(f"See {output / 'rejects'}{self._examples.get('reject', '')}")
        if totals["unread_dates"]:
            unread = counted(totals["unread_dates"], "ambiguous or unreadable date")
            advice = "For dates such as 03/04/2018, give --date-order and a new folder."
            lines.append(f"Left {unread} null{self._examples.get('date', '')}. {advice}")
        lines += passed_over_line(manifest.passed_over)
        if self._ready:
            rate = f"{self.words_per_second:,.0f} words/s ({', '.join(manifest.engines)})"
            lines.append(f"Took {seconds:.1f} s: {self.start_up:.1f} s of start-up, then {rate}.")
        return "\n".join([*lines, f"The tables are in {output}."])


def outcomes(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{counts[name]:,} {name}" for name in ("processed", "duplicate", "filtered", "rejected"))


def links_line(links: Links) -> str:
    counts = links.counts
    chains, events = counted(counts["event_chains"], "chain"), counted(counts["events"], "event")
    merged = f" Merged {counted(counts['merged_events'], 'earlier event')} into others." * bool(counts["merged_events"])
    return f"Linked {chains} into {events}, {counts['events_in_several_stories']:,} of them in several stories.{merged}"


def ambiguous_dates_line(files: Sequence[str]) -> list[str]:
    advice = "A new run with --date-order reads them."
    return [f"Dates are ambiguous in {counted(len(files), 'file')}, such as {files[0]!r}. {advice}"] if files else []


def passed_over_line(files: Sequence[str]) -> list[str]:
    return [f"Passed over {counted(len(files), 'other file')}, such as {files[0]!r}."] if files else []


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _effort(tally: Counter[str]) -> int:
    """Never zero, though no record reach the model."""
    return tally["size"] + tally["read"]
