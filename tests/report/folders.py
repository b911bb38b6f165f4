"""Invents articles and output folders, with no model."""

import json
import re
from collections import Counter
from dataclasses import asdict
from datetime import date

import pyarrow as pa

from ecr import Argument, Article, Mention
from ecr.archive.layout import MANIFEST, part_name
from ecr.archive.output import Manifest, OutputFolder, Results
from ecr.archive.records import Record
from ecr.archive.tables import Entry, input_tables, mentions_table, parquet_bytes, without_text
from ecr.document import Document
from ecr.inference.resolved import MENTIONS, Resolved
from ecr.linking.sketch import SKETCHES
from ecr.linking.tables import SCHEMAS
from ecr.storage.writers import writer_for


def mention(text, start, end, chain=0, type=None):
    """Its one argument is the text's first word."""
    word = text.split()[0]
    agent = Argument("arg0", text.index(word), text.index(word) + len(word), word)
    return Mention(start, end, text[start:end], type, 1.0, f"{word} {text[start:end]}", (agent,), chain, 0, len(text))


def article(text, *chains, type=None):
    """Each chain is a pattern for its triggers."""
    spans = sorted((*match.span(), n) for n, pattern in enumerate(chains) for match in re.finditer(pattern, text))
    return Article(text, tuple(mention(text, *span, type) for span in spans))


def story(name, resolved, day=None, title=None, url=None, outlet=None, copy_of=None):
    record = Record(Document(name, resolved.text), name, day and date.fromisoformat(day), day, title, url, outlet, None)
    return Entry("a.jsonl", 1, record, "duplicate" if copy_of else "processed", copy_of), resolved


def copy(name, original, **fields):
    return story(name, Article("A copy.", ()), copy_of=original, **fields)


def write_run(folder, *parts, omit_text=False):
    output = OutputFolder(folder, Manifest(model="fast", settings={"omit_text": omit_text}))
    output.begin()
    for part in parts:
        entries, articles = zip(*part, strict=True)
        rows = [asdict(m) | {"article": number} for number, own in enumerate(articles) for m in own.mentions]
        batch = Resolved([own.text for own in articles], pa.RecordBatch.from_pylist(rows, MENTIONS))
        tables = input_tables(entries) | {"mentions": mentions_table([entry.record for entry in entries], [batch])}
        tables["sketches"] = SKETCHES.empty_table()
        tally = Counter(entry.status for entry in entries)
        tally.update(read=len(part), mentions=len(tables["mentions"]), chains=sum(len(a.chains) for a in articles))
        output.publish([Results(output.manifest.counts["read"], without_text(tables) if omit_text else tables, tally)])
    output.finish()
    return folder


def event(name, chains, day=None, **columns):
    """Its row, and those of its chains."""
    links = [{"chain_id": c, "event_id": name, "article_id": c.rpartition("-")[0], "score": 1.0} for c in chains]
    row = dict.fromkeys(["mentions", "articles", "stories", "outlets"], len({link["article_id"] for link in links}))
    row |= dict.fromkeys(["first_date", "last_date"], day and date.fromisoformat(day))
    return row | {"event_id": name, "core_sentence": name} | columns, links


def link(folder, events):
    files = []
    for table, rows in ("events", [e[0] for e in events]), ("event_chains", [c for e in events for c in e[1]]):
        files.append(part_name(table, 0))
        writer_for(folder).write(files[-1], parquet_bytes(pa.Table.from_pylist(rows, SCHEMAS[table])), ".")
    manifest = json.loads((folder / MANIFEST).read_bytes())
    manifest["links"] = {"parts": manifest["parts"], "files": files}
    writer_for(folder).write(MANIFEST, json.dumps(manifest).encode(), ".")
    return folder


def town(folder, omit_text=False):
    """A fire with two stories and two copies, a strike, an undated flood, and a wedding dated long before."""
    fire = article("Sparks set a fire at the mill.\nThe blaze killed two.", "fire|blaze", "killed", type="Life.Die")
    first = [
        copy("early", "b", outlet="Velmar Post", url="https://post.example/1"),
        story("a", fire, "2024-03-05", "Mill burns", "https://courier.example/a", "Tarnwick Courier"),
        story("s", article("Dockers struck.", "struck"), "2024-03-20", "Café and port shut"),
    ]
    second = [
        story("b", article("Crews fought the inferno all night.", "inferno"), "2024-03-06", outlet="Example Wire"),
        story("f", article("Rain flooded Brennick.", "flooded")),
        story("w", article("Ines wed Tomas.", "wed"), "1970-01-01"),
    ]
    return write_run(folder, first, second, [copy("late", "b", url="https://echo.example/2")], omit_text=omit_text)


def linked_town(folder):
    events = [
        event("mill fire", ["a-c0", "b-c0"], "2024-03-05", mentions=3, articles=4, outlets=4),
        event("two killed", ["a-c1"], "2024-03-05", type="Life.Die"),
        event("dockers struck", ["s-c0"], "2024-03-20", type="Conflict.Demonstrate"),
        event("flood", ["f-c0"]),
        event("wedding", ["w-c0"], "1970-01-01", type="Life.Marry"),
    ]
    return link(town(folder), events)


def index_of(report):
    return json.loads(re.search('id="index">(.*?)</script>', report.read_bytes().decode())[1])
