"""Times `ecr run` and four baselines on the same real articles: `python benchmarks/compare.py ROOT`.

It also prints dev quality, where our time goes, and the hardware's limit. It needs an idle Linux machine, uses only
the CPU, and takes about six minutes on two cores.
"""

import os
import platform
import re
from collections.abc import Callable, Collection, Sequence
from enum import StrEnum
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from statistics import fmean
from typing import Annotated

import psutil
import torch
import typer
from baselines.fcoref import FCoref
from baselines.recipe import Recipe
from baselines.stock import plain_engine
from baselines.timing import Speed, count_words
from comparison.limit import count_arithmetic, matrix_rate
from comparison.processes import in_own_process
from comparison.sample import draw_sample
from comparison.shares import measure_shares
from comparison.systems import CORES, Measured, time_ecr, time_model, time_stock_ray

import ecr
from ecr.cluster import MALLOC_ENVIRONMENT
from ecr.corpora.catalogue import read_corpus
from ecr.document import Document
from ecr.inference.engine import Engine
from ecr.metrics.evaluation import evaluate
from ecr.models.folder import read_model

_ENVIRONMENT = {
    "CUDA_VISIBLE_DEVICES": "",
    "RAY_ADDRESS": "local",
    "KINETO_LOG_LEVEL": "6",  # The profiler would announce each start and stop.
    **MALLOC_ENVIRONMENT,  # Every system may reuse its tensors' memory, as our workers do.
}
_GIVEN_ARTICLES, _COUNTED_ARTICLES = 80, 24
_SCORES = {"trigger_f1": "Trigger F1", "conll_gold": "CoNLL, gold", "conll_predicted": "CoNLL, predicted"}


class Part(StrEnum):
    JOB = "job"
    RECIPE = "recipe"
    SMALL_RECIPE = "small-recipe"
    RAY = "ray"
    F_COREF = "f-coref"
    QUALITY = "quality"
    SHARES = "shares"
    LIMIT = "limit"


def report_machine() -> None:
    name = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    capabilities = torch.cpu.get_capabilities()
    features = [feature for feature in ("avx2", "avx512_vnni", "avx512_bf16", "amx_bf16") if capabilities.get(feature)]
    memory = psutil.virtual_memory().total / 2**30
    print(f"{name[1] if name else platform.machine()} ({', '.join(features)}), {CORES} cores, {memory:.0f} GiB")
    libraries = ", ".join(f"{library} {version(library)}" for library in ("torch", "transformers", "tokenizers", "ray"))
    print(f"ecr {ecr.__version__}, Python {platform.python_version()}, {libraries}")


def report_speed(texts: Sequence[str], parts: Collection[Part], seconds: float) -> float | None:
    """Returns the words a second of `ecr run`, which is timed before and after the baselines, since machines drift."""
    found = cache(lambda: ecr.load(device="cpu").resolve(texts[:_GIVEN_ARTICLES]))
    bare = [ecr.Article(text, ()) for text in texts]
    baselines: dict[Part, tuple[str, Callable[[], Measured]]] = {
        Part.RECIPE: ("Published recipe", lambda: time_model(Recipe.as_published, found(), seconds)),
        Part.SMALL_RECIPE: ("The recipe on our shape", lambda: time_model(Recipe.on_our_shape, found(), seconds)),
        Part.RAY: ("Stock Ray Data, our weights", lambda: time_stock_ray(texts, seconds)),
        Part.F_COREF: ("F-coref, random weights", lambda: time_model(FCoref.as_published, bare, seconds)),
    }
    chosen = dict(baseline for part, baseline in baselines.items() if part in parts)
    if not chosen and Part.JOB not in parts:
        return None

    print()
    jobs = [_announced("ecr run", time_ecr(texts))]
    rows = {name: _announced(name, measure()) for name, measure in chosen.items()}
    jobs += [_announced("ecr run, again", time_ecr(texts))] if chosen else []
    ours = fmean(job.speed.words_per_second for job in jobs)
    rows = {"ecr run": Measured(Speed(ours, len(texts)), max(job.peak_bytes for job in jobs))} | rows

    print(f"\n{'After start-up':28}{'Words/s':>10}{'Articles/s':>12}{'Our lead':>10}{'Peak MiB':>10}{'Articles':>10}")
    for name, ((rate, articles), peak, _) in rows.items():
        article_rate = rate * len(texts) / count_words(texts)
        print(f"{name:28}{rate:10,.0f}{article_rate:12.2f}{ours / rate:9.2f}×{peak >> 20:10,}{articles:10,}")
    return ours


def report_quality(root: Path) -> None:
    documents, files = read_corpus("ecbplus", root, "dev"), read_model("fast")
    default = Engine(files, "cpu")
    ours, plain = (evaluate(engine.resolve, documents) for engine in (default, plain_engine(files)))
    lost = {key: plain[key] - ours[key] for key in _SCORES}
    print(f"\n{'ECB+ dev':28}" + "".join(f"{title:>18}" for title in _SCORES.values()))
    for name, scores in {f"Default, {default.precision}": ours, "Plain fp32": plain, "Lost": lost}.items():
        print(f"{name:28}" + "".join(f"{100 * scores[key]:18.2f}" for key in _SCORES))


def report_shares(texts: Sequence[str]) -> None:
    shares = in_own_process(partial(measure_shares, texts))
    print(f"\nOne thread, without Ray or reading: {shares.words_per_second:,.0f} words/s")
    print("Stages: " + ", ".join(f"{stage} {share:.1%}" for stage, share in shares.stages.items()))
    print(
        f"Outside tensor operations: {shares.outside:.1%} under the profiler"
        f" ({shares.outside_unprofiled:.1%} against unprofiled time, which errs low and is noisy)"
    )


def report_limit(texts: Sequence[str], ours: float | None) -> None:
    files, texts = read_model("fast"), texts[:_COUNTED_ARTICLES]
    engine, precision, words = plain_engine(files), Engine(files, "cpu").precision, count_words(texts)
    work = count_arithmetic(lambda: list(engine.resolve(Document("", text) for text in texts)))
    terms = [
        ("Matrices", work.matrices / words, matrix_rate(precision), precision),
        ("Attention", work.attention / words, matrix_rate("fp32"), "fp32"),
    ]
    print()
    for name, operations, rate, kind in terms:
        print(f"{name}: {operations / 1e6:.1f} million operations a word, at {rate / 1e9:,.0f} billion/s in {kind}")
    limit = 1 / sum(operations / rate for _, operations, rate, _ in terms)
    print(f"Limit: {limit:,.0f} words/s" + (f", of which ecr run reaches {ours / limit:.0%}" if ours else ""))


def _announced(name: str, measured: Measured) -> Measured:
    print(f"{name}: {measured.speed.words_per_second:,.0f} words/s. {measured.note}".rstrip(), flush=True)
    return measured


def main(
    root: Annotated[Path, typer.Argument(help="The folder of the corpora.")],
    only: Annotated[list[Part] | None, typer.Option(help="A part to run; may be repeated. Default: all.")] = None,
    articles: Annotated[int, typer.Option(min=1, help="The size of the sample.")] = 500,
    seconds: Annotated[float, typer.Option(min=0.1, help="How long each baseline is timed.")] = 30,
) -> None:
    os.environ.update(_ENVIRONMENT)
    torch.set_num_threads(CORES)
    parts, texts = only or list(Part), draw_sample(root, articles)
    report_machine()
    print(f"{len(texts):,} articles of Wikinews, CASIE and ECB+, with {count_words(texts):,} words")
    ours = report_speed(texts, parts, seconds)
    if Part.LIMIT in parts:
        report_limit(texts, ours)
    if Part.SHARES in parts:
        report_shares(texts)
    if Part.QUALITY in parts:
        report_quality(root)


if __name__ == "__main__":
    typer.run(main)
