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
    """Rates count from the first results, and so leave out the start-up."""

    def __init__(self, limit: int | None = None) -> None:
        self._limit = limit
        self._started = self._logged = time.monotonic()
        self._tally: Counter[str] = Counter()
        self._read_before = 0
        self._first: tuple[float, float] | None = None
        self._examples: dict[str, str] = {}

    def resume(self, read: int) -> None:
        self._read_before = read

    def advance(self, results: Results) -> None:
        now = time.monotonic()
        self._tally += results.tally
        read = self._read_before + self._tally["read"]
        share = max(results.share_read, read / self._limit if self._limit else 0)
        self._first = self._first or (now, share)
        self._keep_examples(results)
        if now - self._logged >= _LOG_SECONDS:
            self._logged, (first_time, first_share) = now, self._first
            line = f"{read:,} records, {share:.0%}"
            if share > first_share:
                line += (
                    f", about {timedelta(seconds=round((now - first_time) * (1 - share) / (share - first_share)))} left"
                )
            log.info(line)

    def summary(self, manifest: Manifest, output: Path) -> str:
        counts, totals, seconds = manifest.counts, manifest.totals, time.monotonic() - self._started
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
            lines.append(f"Passed over {len(manifest.passed_over):,} other files, such as {manifest.passed_over[0]}.")
        if self._first:
            lines.append(
                f"Took {seconds:.1f} s, {self._first[0] - self._started:.1f} s of it before the first results: "
                f"{self._tally['words'] / seconds:,.0f} words/s in all ({', '.join(manifest.engines)})."
            )
        return "\n".join([*lines, f"The tables are in {output}."])

    def _keep_examples(self, results: Results) -> None:
        if results.tally["rejected"] and "reject" not in self._examples:
            row = results.tables["rejects"].slice(0, 1).to_pylist()[0]
            self._examples["reject"] = f"; for example {row['source_file']}:{row['source_position']}: {row['reason']}"
        if results.tally["unread_dates"] and "date" not in self._examples:
            unread = pc.field("date").is_null() & pc.field("date_text").is_valid()
            row = results.tables["articles"].filter(unread).slice(0, 1).to_pylist()[0]
            where = f"{row['source_file']}:{row['source_position']}"
            self._examples["date"] = f"; for example {row['date_text'][:40]!r} at {where}"
