"""Times each interface on real articles, side by side: `python benchmarks/speed.py ROOT [PART]...`.

It needs an idle machine. The parts are job, api, readers and tools. `--other` adds a model folder to the first.
"""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from baselines.timing import count_words
from formats import WRITERS

import ecr
from ecr.archive.options import ReadOptions
from ecr.archive.stream import Archive, Place
from ecr.choices import Precision
from ecr.corpora.catalogue import read_corpus

_PRECISIONS: tuple[Precision, ...] = ("fp32", "bf16")
_LONG = 60_000  # Words.


def report(name: str, work: Callable[[], object], texts: Sequence[str] = ()) -> None:
    started = time.perf_counter()
    printed = work()
    seconds, words = time.perf_counter() - started, count_words(texts)
    rate = f"{words:>11,} words{words / seconds:>12,.0f} words/s" if words else ""
    own_line = re.search("^Took .*", printed, re.MULTILINE) if isinstance(printed, str) else None
    print(f"{name:44}{seconds:8.2f} s{rate}  {own_line[0] if own_line else ''}".rstrip(), flush=True)


def command(*arguments: object) -> str:
    line = [sys.executable, "-m", "ecr", *map(str, arguments)]
    return subprocess.run(line, check=True, capture_output=True, text=True).stdout


def run_job(texts: Sequence[str], *options: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        WRITERS["jsonl"](source := Path(folder, "archive.jsonl"), texts)
        return command("run", source, "--output", Path(folder, "out"), "--keep-duplicates", *options)


def run_dataset(texts: Sequence[str]) -> None:
    with ecr.ray_session():
        import ray

        ecr.resolve_dataset(ray.data.from_items([{"text": text} for text in texts])).materialize()


def time_jobs(articles: list[str], other: Path | None) -> None:
    half, headlines = articles[: len(articles) // 2], headlines_of(articles, 10)
    report("ecr --help", partial(command, "--help"))
    report("ecr run, 10 articles", partial(run_job, articles[:10]), articles[:10])
    report(f"ecr run, {len(articles):,} articles", partial(run_job, articles), articles)
    report(f"ecr run, {len(headlines):,} headlines", partial(run_job, headlines), headlines)
    report("ecr run, accurate, 100 articles", partial(run_job, articles[:100], "--model", "accurate"), articles[:100])
    if other:
        report(f"ecr run, {other.name}, half of them", partial(run_job, half, "--model", str(other)), half)
    report(f"resolve_dataset, {len(articles):,} articles", partial(run_dataset, articles), articles)


def time_api(articles: list[str]) -> None:
    some = articles[:60]
    parts = next(articles[:count] for count in range(len(articles)) if count_words(articles[:count]) >= _LONG)
    report("ecr.load, with its imports", lambda: ecr.load())
    model = ecr.load()
    model.resolve(articles[-20:])
    dense = [", ".join(mention.trigger for mention in article.mentions) for article in model.resolve(some)]
    for name, texts in {
        f"{len(parts)} articles": parts,
        "the same, joined into one": ["\n\n".join(parts)],
        "headlines": headlines_of(articles, 2),
        "texts that are nothing but triggers": dense,
    }.items():
        report(f"resolve, {name}", partial(model.resolve, texts), texts)
    report("resolve, one article a call", lambda: [model.resolve([text]) for text in some], some)
    for other in [*(ecr.load(precision=precision) for precision in _PRECISIONS), model]:
        report(f"resolve, 60 articles, {other.engine}", partial(other.resolve, some), some)
    report("resolve, 20 articles, accurate", partial(ecr.load("accurate").resolve, some[:20]), some[:20])


def time_readers(articles: list[str]) -> None:
    """One core, up to checked records with their language."""
    for ending, write in WRITERS.items():
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder, f"archive.{ending}"), articles)
            archive = Archive(sorted(Path(folder).iterdir()), ReadOptions())
            next(archive.rows(Place())).parse(archive.fields)  # Imports what the format needs.
            report(f"read {ending}", partial(_read, archive), articles)


def time_tools(root: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        report("ecr eval, CASIE dev", partial(command, "eval", "casie", "--data", root, "--write", folder))
        for ending in "conll", "tbf":
            files = (Path(folder, f"gold.{side}.{ending}") for side in ("key", "response"))
            report(f"ecr score, its {ending} files", partial(command, "score", *files))
        config = Path(folder, "config.yaml")
        config.write_text("{start_from: fast, licence: none, train: [{corpus: casie}], epochs: 1}")
        for steps in 1, 41:
            options = "--data", root, "--output", Path(folder, f"model-{steps}"), "--max-steps", steps
            report(f"ecr train, {steps} steps of 5,000 characters", partial(command, "train", config, *options))


def headlines_of(articles: Sequence[str], each: int) -> list[str]:
    starts = range(0, 10 * each, 10)
    return [" ".join(words[at : at + 10]) for words in map(str.split, articles) for at in starts if words[at:]]


def _read(archive: Archive) -> None:
    for row in archive.rows(Place()):
        if isinstance(record := row.parse(archive.fields), Exception):
            raise record


def main(root: Path, parts: Annotated[list[str] | None, typer.Argument()] = None, other: Path | None = None) -> None:
    articles = [article.text for article in read_corpus("casie", root, "train")]
    timers: dict[str, Callable[[list[str]], None]] = {
        "job": partial(time_jobs, other=other),
        "api": time_api,
        "readers": time_readers,
        "tools": lambda _: time_tools(root),
    }
    for part in parts or timers:
        timers[part](articles)


if __name__ == "__main__":
    typer.run(main)
