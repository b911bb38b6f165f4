"""Times each interface on real articles, side by side: `python benchmarks/speed.py ROOT`. Needs an idle machine."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import orjson
import typer

import ecr
from ecr.choices import Precision
from ecr.corpora.catalogue import read_corpus
from ecr.corpora.wikinews import read_wikinews
from ecr.models.folder import earlier_weights, read_model
from ecr.models.weights import load_network

PRECISIONS: tuple[Precision | None, ...] = ("fp32", "bf16", None)


def report(name: str, texts: Sequence[str], work: Callable[[], object]) -> None:
    started = time.perf_counter()
    note = work()
    seconds, words = time.perf_counter() - started, sum(len(text.split()) for text in texts)
    print(f"{name:44}{words:>9,} words{seconds:8.2f} s{words / seconds:>9,.0f} words/s", flush=True)
    if isinstance(note, str):
        print(f"    {note}")


def run_job(source: Path, *options: str) -> str:
    """Returns the job's own line on its speed."""
    with tempfile.TemporaryDirectory() as output:
        command = [sys.executable, "-m", "ecr", "run", str(source), "--output", output, *options]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()[-2]


def run_dataset(source: Path) -> None:
    with ecr.ray_session():
        import ray

        ecr.resolve_dataset(ray.data.read_json(str(source))).materialize()


def time_jobs(root: Path, wikinews: list[str], archive: list[str]) -> None:
    saved = root / "wikinews" / "wikinews_2020.csv"
    report("ecr run, Wikinews", wikinews, partial(run_job, saved))
    report(
        "ecr run, Wikinews, 0.1.0's weights",
        wikinews,
        partial(run_job, saved, "--model", str(earlier_weights("fast")[0])),
    )
    report(
        "ecr run, 40 of them, accurate", wikinews[:40], partial(run_job, saved, "--model", "accurate", "--limit", "40")
    )
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "archive.jsonl")
        source.write_bytes(b"\n".join(orjson.dumps({"text": text}) for text in archive))
        report("ecr run, 10 articles", archive[:10], partial(run_job, source, "--limit", "10"))
        report(f"ecr run, {len(archive):,} articles", archive, partial(run_job, source))
        report(f"resolve_dataset, {len(archive):,} articles", archive, partial(run_dataset, source))


def time_api(archive: list[str]) -> None:
    sample = archive[::5]
    plain = ecr.load(device="cpu", precision="fp32")
    plain.engine.network = load_network(read_model("fast"))
    report("resolve, plain fp32, one article a call", sample, lambda: [plain.resolve([text]) for text in sample])
    for precision in PRECISIONS:
        model = ecr.load(precision=precision)
        model.resolve(archive[:3])
        report(f"resolve, {model.engine}, {len(sample)} articles", sample, partial(model.resolve, sample))
    report("resolve, one article a call", sample, lambda: [model.resolve([text]) for text in sample])
    report("resolve, the same joined into one", sample, partial(model.resolve, ["\n\n".join(sample)]))
    headlines = [" ".join(text.split()[:10]) for text in archive]
    report("resolve, ten words an article", headlines, partial(model.resolve, headlines))


def main(root: Path) -> None:
    articles = [article for split in ("train", "dev") for article in read_wikinews(root, split)]
    wikinews = [article.text for article in sorted(articles, key=lambda article: int(article.id.split("/")[1]))]
    archive = [article.text for article in read_corpus("casie", root, "train")]
    time_jobs(root, wikinews, archive)
    time_api(archive)


if __name__ == "__main__":
    typer.run(main)
