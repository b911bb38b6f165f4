"""Times the report on an invented folder, and makes its screenshot. Both need Chromium on PATH.

python benchmarks/report.py build DIR --stories 1000000 --parts 2500
python benchmarks/report.py time DIR
python benchmarks/report.py screenshot DIR docs/report.png
"""

import json
import resource
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import typer
from playwright.sync_api import Browser, sync_playwright

from ecr.archive import tables
from ecr.archive.layout import MANIFEST, part_name
from ecr.archive.output import Manifest
from ecr.event_types import ACE_SUBTYPES
from ecr.linking import tables as link_tables
from ecr.ragged import Ints
from ecr.report.page import write_report

SCHEMAS = tables.SCHEMAS | link_tables.SCHEMAS
MENTIONS, CHAINS = 60, 45  # Of each story. A sentence has ten words and one mention.
WORD = 7  # Characters, with the space.
SHARED_CHAINS = 5  # Of each story, which join events that other stories report too. The rest are events of their own.
COPY_EVERY = 10
DAYS, FIRST_DAY = 3650, 16_436
FLAGS = [f"--disable-{name}" for name in ("gpu", "quic", "background-networking", "component-update", "lcd-text")]

app = typer.Typer(help=__doc__)


class Inventor:
    """Rows have the real tables' shapes. Words are random, so the files compress no better than real ones."""

    def __init__(self, stories: int) -> None:
        self.stories, self.rng = stories, np.random.default_rng(0)
        self.vocabulary = self.rng.integers(97, 123, (5000, WORD), np.uint8)
        self.vocabulary[:, -1] = ord(" ")
        digits = self.rng.bytes(10 * stories).hex().encode()
        self.ids = strings(np.frombuffer(digits, np.uint8).reshape(stories, 20))
        # By Zipf's law. Among a million stories, the largest event has about 12,000.
        ranks = (40 * (stories / 40 + 1) ** self.rng.random((stories, SHARED_CHAINS))).astype(int) - 40
        self.shared = self.rng.permutation(stories)[ranks]
        self.sizes = np.bincount(self.shared.ravel(), minlength=stories)

    def words(self, *shape: int) -> Any:
        return self.vocabulary[self.rng.integers(0, len(self.vocabulary), shape)]

    def types(self, count: int) -> pa.Array:
        return pa.array([*ACE_SUBTYPES, None]).take(self.rng.integers(0, 250, count).clip(max=len(ACE_SUBTYPES)))

    def dates(self, stories: Ints) -> pa.Array:
        days = (FIRST_DAY + stories * DAYS // self.stories).astype(np.int32)
        return pa.array(days, mask=stories % 50 == 49).cast(pa.date32())

    def names(self, stories: Ints, kind: str, numbers: Ints) -> pa.Array:
        endings = pa.array([f"-{kind}{number}" for number in range(MENTIONS)])
        return pc.binary_join_element_wise(self.ids.take(stories), endings.take(numbers), "")

    def run_tables(self, stories: Ints) -> dict[str, dict[str, Any]]:
        """The stories, and after them copies of stories from anywhere in the run."""
        originals = self.ids.take(self.rng.integers(0, self.stories, np.sum(stories % COPY_EVERY == 0)))
        count = len(stories) + len(originals)
        text = self.words(count, MENTIONS, 10)
        ids = pa.concat_arrays([self.ids.take(stories), strings(self.words(len(originals), 3))])
        articles = {
            "article_id": ids,
            "date": self.dates(np.resize(stories, count)),
            "title": strings(self.words(count, 8)),
            "url": pc.binary_join_element_wise("https://news.example", ids, "/"),
            "outlet": strings(self.words(count, 1)),
            "status": ["processed"] * len(stories) + ["duplicate"] * len(originals),
            "duplicate_of": pa.concat_arrays([pa.nulls(len(stories), pa.string()), originals]),
            "text": strings(text),
        }
        owners, numbers = np.repeat(stories, MENTIONS), np.tile(np.arange(MENTIONS), len(stories))
        sentences, starts = text[: len(stories)].reshape(-1, 10, WORD), (numbers * 10 * WORD).astype(np.int32)
        spans = (starts[:, None] + np.array([0, 4 * WORD], np.int32)).ravel()
        fields = [pa.array(["arg0", "arg1"]).take(np.arange(len(spans)) % 2), spans, spans + 3 * WORD - 1]
        fields.append(strings(sentences[:, [0, 1, 2, 4, 5, 6]].reshape(-1, 3, WORD)))
        arguments = pa.StructArray.from_arrays(fields, ["role", "start", "end", "text"])
        mentions = {
            "mention_id": self.names(owners, "m", numbers),
            "article_id": self.ids.take(owners),
            "chain_id": self.names(owners, "c", np.where(numbers < CHAINS, numbers, numbers % SHARED_CHAINS)),
            "start": starts + 3 * WORD,
            "end": starts + 4 * WORD - 1,
            "trigger": strings(sentences[:, 3]),
            "type": self.types(len(owners)),
            "score": self.rng.integers(500, 1000, len(owners)) / 1000,
            "core_sentence": strings(sentences[:, :7]),
            "arguments": pa.ListArray.from_arrays(np.arange(0, len(spans) + 1, 2), arguments),
            "sentence_start": starts,
            "sentence_end": starts + 10 * WORD - 1,
        }
        return {"articles": articles, "mentions": mentions}

    def link_tables(self, stories: Ints) -> dict[str, dict[str, Any]]:
        owners, numbers = np.repeat(stories, CHAINS), np.tile(np.arange(CHAINS), len(stories))
        is_shared = numbers < SHARED_CHAINS
        homes = owners.copy()  # A shared event is stored with the story that has its number.
        homes[is_shared] = self.shared[stories].ravel()
        chains = {
            "chain_id": self.names(owners, "c", numbers),
            "event_id": self.names(homes, "e", numbers * ~is_shared),
            "article_id": self.ids.take(owners),
            "score": self.rng.random(len(owners)).round(3),
        }
        sizes = np.where(is_shared, self.sizes[owners] * (numbers == 0), 1)
        owners, numbers, sizes = owners[sizes > 0], numbers[sizes > 0], sizes[sizes > 0]
        events = dict.fromkeys(["articles", "stories", "outlets"], sizes) | {
            "event_id": self.names(owners, "e", numbers),
            "type": self.types(len(owners)),
            "core_sentence": strings(self.words(len(owners), 7)),
            "mention_id": self.names(owners, "m", numbers),
            "first_date": self.dates(owners),
            "last_date": self.dates(owners),
            "mentions": np.where(numbers == 0, 4 * sizes, 1),
        }
        return {"events": events, "event_chains": chains}


def strings(letters: Any) -> pa.Array:
    """One for each row of an array of bytes."""
    width = int(np.prod(letters.shape[1:]))
    offsets = np.arange(len(letters) + 1, dtype=np.int32) * width
    return pa.StringArray.from_buffers(len(letters), pa.py_buffer(offsets), pa.py_buffer(letters.tobytes()))


def write_part(folder: Path, inventor: Inventor, number: int, stories: Ints) -> None:
    for table, columns in (inventor.run_tables(stories) | inventor.link_tables(stories)).items():
        count = len(pa.table(columns))
        whole = [columns.get(field.name, pa.nulls(count, field.type)) for field in SCHEMAS[table]]
        (folder / table).mkdir(exist_ok=True)
        (folder / part_name(table, number)).write_bytes(tables.parquet_bytes(pa.table(whole, schema=SCHEMAS[table])))


def write_manifest(folder: Path, stories: int, parts: int) -> None:
    def files(*names: str) -> list[str]:
        return [part_name(name, number) for number in range(parts) for name in names]

    copies = -(-stories // COPY_EVERY)
    manifest = Manifest(model="invented", settings={}, parts=parts, files=files("articles", "mentions"))
    manifest.counts |= {"read": stories + copies, "processed": stories, "duplicate": copies}
    manifest.totals |= {"mentions": stories * MENTIONS, "chains": stories * CHAINS}
    links = {"parts": parts, "files": files("events", "event_chains")}
    (folder / MANIFEST).write_text(json.dumps(manifest.model_dump() | {"links": links}))


@app.command()
def build(folder: Path, stories: int = 1_000_000, parts: int = 2500) -> None:
    """Writes a linked folder of that many stories, and a tenth as many copies. A million take 7.3 GB."""
    folder.mkdir(parents=True)
    inventor = Inventor(stories)
    for number, own in enumerate(np.array_split(np.arange(stories), parts)):
        write_part(folder, inventor, number, own)
    write_manifest(folder, stories, parts)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


@app.command("time")
def time_report(folder: Path) -> None:
    """Writes the folder's report, and opens it."""
    started = time.monotonic()
    path = Path(str(write_report(folder))).resolve()
    seconds, peak = time.monotonic() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    print(f"written in {seconds:.1f} s, with a peak of {peak} MB; {path.stat().st_size / 1e6:.1f} MB", flush=True)
    with chromium() as browser:
        page = browser.new_page()
        steps = {
            "opened": lambda: (page.goto(path.as_uri()), page.wait_for_selector("#events a")),
            "first text": lambda: (page.evaluate("$('.report').open = true"), page.wait_for_selector(".ecr-text")),
            "first search": lambda: page.fill("[name=words]", "abc"),
        }
        for name, step in steps.items():
            started = time.monotonic()
            step()
            print(f"{name} in {time.monotonic() - started:.2f} s")
        print(page.inner_text("#notes"))


@app.command()
def screenshot(folder: Path, picture: Path) -> None:
    """The largest event, with its first report open and a mention's card showing."""
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        write_report(folder, path := Path(scratch, "report.html"))
        page = browser.new_page(viewport={"width": 1100, "height": 820})
        page.goto(path.as_uri())
        page.evaluate("$('.report').open = true")
        page.locator(".ecr-mention:has(> .chosen)").last.evaluate("mention => mention.focus({preventScroll: true})")
        page.screenshot(path=picture)


if __name__ == "__main__":
    app()
