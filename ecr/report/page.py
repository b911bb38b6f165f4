"""The report: one HTML page that holds its own styles, script and data."""

import base64
import hashlib
import shlex
from html import escape
from pathlib import Path
from string import Template
from typing import Any

import orjson
import pyarrow.compute as pc

from ecr import __version__
from ecr.archive.finished import Run
from ecr.report.destination import check_destination, save_report
from ecr.report.events import Selection, select_events
from ecr.report.markup import asset, clipped
from ecr.report.reports import Report, find_reports
from ecr.report.texts import Text, render_texts
from ecr.storage.paths import AnyPath


def write_report(folder: AnyPath, output: Path | None = None) -> AnyPath:
    """Returns where it wrote: `output`, or else `report.html` in the folder."""
    run, destination = Run(folder), output or folder / "report.html"
    check_destination(destination)  # Before the work, too.
    save_report(destination, _page(run).encode(errors="replace"))  # The folder's name may not be Unicode.
    return destination


def _page(run: Run) -> str:
    selection = select_events(run)
    reports = find_reports(run, dict.fromkeys(selection.links["article_id"].to_pylist()))
    texts = render_texts(run, selection.links, reports)
    events = _events(selection, reports, texts)
    total = pc.sum(selection.days["events"], min_count=0).as_py()
    index = {
        "isLinked": bool(run.linked),
        "days": sorted(zip(*selection.days.to_pydict().values(), strict=True), key=str),
        "events": events,
        "reports": [_report(article_id, report, texts.get(article_id)) for article_id, report in reports.items()],
    }
    script = "\n".join(map(asset, ("elements.js", "timeline.js", "event.js", "page.js")))
    return Template(asset("page.html")).substitute(
        name=escape(run.folder.resolve().name or str(run.folder)),
        records=_records(run),
        counts=_counts(run, total),
        notes="".join(f"<p>{note}</p>" for note in _notes(run, total, events, len(reports), len(texts))),
        credit=escape(f"Model: {Path(run.manifest.model).name}. Written by ecr {__version__}."),
        style=asset("page.css") + asset("article.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        index=_json(index),
        texts=_json({article_id: text.packed for article_id, text in texts.items()}),
    )


def _events(selection: Selection, reports: dict[str, Report], texts: dict[str, Text]) -> list[dict[str, Any]]:
    """Each has a link for each of its reports, however many of the report's chains it holds."""
    numbers = {article_id: number for number, article_id in enumerate(reports)}
    links: list[dict[str, Any]] = [{} for _ in range(len(selection.events))]
    for row in selection.links.to_pylist():
        article_id, chain_id = row["article_id"], row["chain_id"]
        link = links[row["event"]].setdefault(article_id, {"report": numbers[article_id]})
        if (text := texts.get(article_id)) and chain_id in text.chains:
            link.setdefault("chains", []).append(text.chains[chain_id])
            link.setdefault("quote", text.quotes.get(chain_id))
    return [
        event | {"core_sentence": clipped(event["core_sentence"] or ""), "links": list(own.values())}
        for event, own in zip(selection.events.to_pylist(), links, strict=True)
    ]


def _report(article_id: str, report: Report, text: Text | None) -> dict[str, Any]:
    facts = vars(report) | {"id": article_id, "outlets": list(report.outlets.items())}
    facts["title"] = report.title or (text and text.opening)
    return {name: value for name, value in facts.items() if value and name != "part"}


def _records(run: Run) -> str:
    counts = run.manifest.counts
    return (
        f"Records read: {counts['read']:,}. Processed: {counts['processed']:,}; copies: {counts['duplicate']:,}; "
        f"other languages: {counts['filtered']:,}; rejected: {counts['rejected']:,}."
    )


def _counts(run: Run, events: int) -> str:
    counts = {"events": events} if run.linked else {}
    counts |= {name: run.manifest.totals[name] for name in ("chains", "mentions")}
    counts |= {"stories": run.manifest.counts["processed"], "copies": run.manifest.counts["duplicate"]}
    return "".join(f"<div><dt>{name}</dt><dd>{count:,}</dd></div>" for name, count in counts.items())


def _notes(run: Run, total: int, events: list[dict[str, Any]], reports: int, texts: int) -> list[str]:
    """What the reader would otherwise miss."""
    notes, left_out = [], []
    if not run.linked and total:
        command = escape(f"ecr link {shlex.quote(str(run.folder))}")
        notes.append(
            "This run is not linked, so each chain is shown as an event of its own. "
            f"To join the reports of one event, run <code>{command}</code> and write this page again."
        )
    if run.manifest.settings.get("omit_text"):
        notes.append("This run was made with <code>--omit-text</code>, so offsets stand in for words.")
    if len(events) < total:
        left_out.append(
            f"The list and its search cover {len(events):,} of {total:,} events: "
            "the largest of all, of each type and of each month."
        )
    if cut := sum(len(event["links"]) < event["stories"] for event in events):
        left_out.append(f"Of the listed events, {cut:,} show only some of their reports.")
    if texts < reports:
        left_out.append(f"Text is included for {texts:,} of the {reports:,} listed reports.")
    if left_out:
        notes.append(f"<b>Left out.</b> {' '.join(left_out)} The run’s tables hold everything.")
    return notes


def _json(value: object) -> str:
    """With no `<`, nothing in it can end the element that holds it."""
    return orjson.dumps(value).decode().replace("<", r"\u003c")
