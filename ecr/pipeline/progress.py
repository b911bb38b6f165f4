"""Progress as plain log lines, and the closing summary."""

import logging
import time
from collections import Counter
from datetime import timedelta
from pathlib import Path

import pyarrow.compute as pc

from ecr.archive.output import Manifest, Results

log = logging.getLogger(__name__)

_LOG_SECONDS = 5


class Progress:
    """Start-up lasts until the model begins on the first articles. Rates leave it out."""

    def __init__(self, limit: int | None = None) -> None:
        self._limit = limit
        self._started = self._logged = self._advanced = time.time()
        self._ready: float | None = None
        self._tally: Counter[str] = Counter()
        self._read_before, self._share_before = 0, 0.0
        self._examples: dict[str, str] = {}

    def resume(self, read: int, share_read: float) -> None:
        self._read_before, self._share_before = read, self._share(read, share_read)

    def advance(self, results: Results) -> None:
        now = self._advanced = time.time()
        self._ready = min(self._ready or now, results.began)
        self._tally += results.tally
        self._keep_examples(results)
        read = self._read_before + self._tally["read"]
        share = self._share(read, results.share_read)
        if now - self._logged >= _LOG_SECONDS and self._share_before < share < 1:
            self._logged = now
            left = timedelta(seconds=round((now - self._ready) * (1 - share) / (share - self._share_before)))
            log.info(f"{read:,} records, {share:.0%}, {self.words_per_second:,.0f} words/s, about {left} left")

    @property
    def start_up(self) -> float:
        return (self._ready or self._started) - self._started

    @property
    def words_per_second(self) -> float:
        return self._tally["words"] / (self._advanced - self._ready) if self._ready else 0.0

    def summary(self, manifest: Manifest, output: Path) -> str:
        counts, totals, seconds = manifest.counts, manifest.totals, time.time() - self._started
        outcomes = ", ".join(f"{counts[name]:,} {name}" for name in ("processed", "filtered", "rejected"))
        lines = [
            f"Read {counts['read']:,} records: {outcomes}.",
            f"Found {totals['mentions']:,} mentions in {totals['chains']:,} chains.",
        ]
        if counts["rejected"]:
            lines.append(f"See {output / 'rejects'}{self._examples.get('reject', '')}")
        if totals["unread_dates"]:
            lines.append(
                f"{totals['unread_dates']:,} dates are ambiguous or unreadable, and are kept only in date_text"
                f"{self._examples.get('date', '')}. For dates such as 03/04/2018, give --date-order."
            )
        if manifest.passed_over:
            lines.append(f"Passed over {len(manifest.passed_over):,} other files, such as {manifest.passed_over[0]!r}.")
        if self._ready:
            rate = f"{self.words_per_second:,.0f} words/s ({', '.join(manifest.engines)})"
            lines.append(f"Took {seconds:.1f} s: {self.start_up:.1f} s of start-up, then {rate}.")
        return "\n".join([*lines, f"The tables are in {output}."])

    def _share(self, read: int, share_read: float) -> float:
        return max(share_read, read / self._limit if self._limit else 0)

    def _keep_examples(self, results: Results) -> None:
        if results.tally["rejected"] and "reject" not in self._examples:
            row = results.tables["rejects"].slice(0, 1).to_pylist()[0]
            self._examples["reject"] = f"; for example {row['source_file']}:{row['source_position']}: {row['reason']}"
        if results.tally["unread_dates"] and "date" not in self._examples:
            unread = pc.field("date").is_null() & pc.field("date_text").is_valid()
            row = results.tables["articles"].filter(unread).slice(0, 1).to_pylist()[0]
            where = f"{row['source_file']}:{row['source_position']}"
            self._examples["date"] = f"; for example {row['date_text'][:40]!r} at {where}"
