"""Finds the articles that the listed chains are in, and their copies."""

import datetime
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import pyarrow as pa

from ecr.archive.finished import Run
from ecr.archive.tables import read_table
from ecr.report.gathering import read_ahead
from ecr.report.markup import clipped

MOST_NAMED_COPIES = 100_000
_COLUMNS = ["article_id", "duplicate_of", "source_id", "date", "title", "url", "outlet"]


@dataclass
class Report:
    part: int = 0
    source_id: str | None = None
    date: datetime.date | None = None
    title: str | None = None
    url: str | None = None
    outlet: str | None = None
    copies: int = 0
    outlets: dict[str, str | None] = field(default_factory=dict)
    """Those of its copies, or the first few, each with a copy's URL."""


def find_reports(run: Run, article_ids: Collection[str]) -> dict[str, Report]:
    """A copy may come before its original, or in any other part."""
    reports = {article_id: Report() for article_id in article_ids}
    most_named, named = MOST_NAMED_COPIES, 0  # For each report, and so far in all.

    def read(number: int) -> list[dict[str, Any]]:
        rows = read_table(run.parts[number].articles, _COLUMNS)
        ids = zip(rows["article_id"].to_pylist(), rows["duplicate_of"].to_pylist(), strict=True)
        return rows.filter(pa.array([(original or own) in reports for own, original in ids], pa.bool_())).to_pylist()

    for part, rows in enumerate(read_ahead(read, range(len(run.parts)))):
        for row in rows:
            report = reports[row["duplicate_of"] or row["article_id"]]
            url = _web_address(row["url"])
            outlet = clipped(row["outlet"] or _host(url), 80)
            if row["duplicate_of"]:
                report.copies += 1
                if outlet and outlet not in report.outlets and len(report.outlets) < most_named:
                    report.outlets[outlet] = url
                    named += 1
            else:
                report.part, report.date, report.url, report.outlet = part, row["date"], url, outlet
                report.title, report.source_id = (row[name] and clipped(row[name]) for name in ("title", "source_id"))
        while named > MOST_NAMED_COPIES:
            most_named = max(len(report.outlets) for report in reports.values()) * 3 // 4
            for report in reports.values():
                report.outlets = dict(islice(report.outlets.items(), most_named))
            named = sum(len(report.outlets) for report in reports.values())
    return reports


def _web_address(url: str | None) -> str | None:
    """Nothing else may become a link."""
    return url if url and re.fullmatch(r"(?i)https?://[^/\s]\S{,2000}", url) else None


def _host(url: str | None) -> str:
    return re.split("[/?#]", url)[2].rpartition("@")[2] if url else ""
