"""Checks the CUDA path against plain fp32, and times it beside the published recipe: `python benchmarks/gpu.py`.

It needs no Ray, no network and no corpus. As many processes share the card as in `ecr run`, and each takes texts to
Parquet bytes. Where `ecr download` has not been run, the encoder has random weights and the triggers are given.
"""

import os
import random
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice, repeat
from multiprocessing import get_context
from pathlib import Path
from threading import Barrier

import safetensors.torch
import torch
import typer
from baselines.recipe import Recipe
from baselines.stock import plain_engine, table_of
from baselines.timing import count_words, time_prefix
from transformers import BertConfig, BertModel, BertTokenizer

from ecr import Article, UserError
from ecr.archive.tables import parquet_bytes
from ecr.corpora.model_labelled import read_invented
from ecr.document import Document, MentionLabel
from ecr.inference.engine import Engine
from ecr.models.folder import SHIPPED, EncoderFiles, ModelFiles, read_card, read_model
from ecr.pipeline.plan import actors_per_gpu
from ecr.ragged import bounds_of, under_budget

_WORDS = 600
_SHAPE = {"hidden_size": 384, "num_hidden_layers": 6, "num_attention_heads": 12, "intermediate_size": 1536}
_VOCABULARY = 4000  # Cuts the invented articles into about as many pieces as the real vocabulary cuts news.
_LEAST_COSINE, _LEAST_AGREEMENT = 0.995, 0.93


def invented_articles(count: int, with_triggers: bool) -> list[Document]:
    """Each joins several of the package's invented articles, up to 600 words."""
    stories, rng, articles = list(read_invented(Path(), "train")), random.Random(0), []
    endless = (story for _ in repeat(None) for story in rng.sample(stories, len(stories)))
    groups = under_budget(endless, lambda story: count_words([story.text]), _WORDS * 9 // 8)
    for number, group in enumerate(islice(groups, count)):
        origins = bounds_of([len(story.text) + 2 for story in group]).tolist()
        placed = zip(group, origins, strict=False)
        triggers = tuple(MentionLabel(at + m.start, at + m.end) for story, at in placed for m in story.mentions or ())
        articles.append(Document(str(number), "\n\n".join(s.text for s in group), triggers if with_triggers else None))
    return articles


def with_random_encoder() -> ModelFiles:
    torch.manual_seed(0)
    stories, shape = [story.text for story in read_invented(Path(), "train")], BertConfig.from_dict(_SHAPE)
    tokenizer = BertTokenizer().train_new_from_iterator(stories, _VOCABULARY, show_progress=False).backend_tokenizer
    weights = safetensors.torch.save(BertModel(shape).state_dict())
    encoder = EncoderFiles(shape.to_json_string(use_diff=False).encode(), tokenizer.to_str().encode(), weights)
    return ModelFiles(read_card("fast"), (SHIPPED / "fast" / "weights.safetensors").read_bytes(), encoder)


@torch.inference_mode()
def check_parity(files: ModelFiles, device: str, documents: list[Document]) -> tuple[float, float, list[Article]]:
    """The mean cosine of the encoders' vectors, the share of links and arguments in common, and the tuned results."""
    engines = plain_engine(files), Engine(files, device)
    pieces = engines[0].network.tokenizer([document.text for document in documents])
    plain, tuned = (engine.network.encoder(pieces.ids, pieces.window_bounds).float().cpu() for engine in engines)
    results = [list(engine.resolve(documents)) for engine in engines]
    expected, found = (
        {
            (n, m.start, fact)
            for n, a in enumerate(side)
            for c in a.chains
            for m in c
            for fact in (c[0].start, *m.arguments)
        }
        for side in results
    )
    return (
        torch.cosine_similarity(plain, tuned).mean().item(),
        len(expected & found) / len(expected | found),
        results[1],
    )


def work(files: ModelFiles, device: str, shard: list[Document], seconds: float, ready: Barrier, threads: int) -> float:
    """One process's articles a second, while the others run too."""
    os.environ["RAYON_NUM_THREADS"] = str(threads)
    torch.set_num_threads(threads)
    engine = Engine(files, device)

    def process() -> None:
        parquet_bytes(table_of(shard, engine.score(engine.encode(engine.extract(shard)))))

    process()
    ready.wait(timeout=300)
    started, done = time.perf_counter(), 0
    while (spent := time.perf_counter() - started) < seconds:
        process()
        done += len(shard)
    return done / spent


def main(device: str = "cuda", seconds: float = 30, shard: int = 550, processes: int | None = None) -> None:
    if device != "cpu" and not torch.cuda.is_available():
        raise SystemExit("Torch finds no GPU here; `--device cpu` runs the same steps without one")
    try:
        files, is_real = read_model("fast"), True
    except UserError:
        files, is_real = with_random_encoder(), False
    documents, cores = invented_articles(shard, with_triggers=not is_real), len(os.sched_getaffinity(0))
    name = torch.cuda.get_device_name(device) if device != "cpu" else "CPU"
    kinds = {f"accelerator_type:{word}": 1.0 for word in name.replace("-", " ").split()}
    processes = processes or actors_per_gpu({"GPU": 1, "CPU": cores, **kinds})
    words = count_words(document.text for document in documents) / len(documents)
    print(f"{name}, {cores} cores, torch {torch.__version__}, {'real' if is_real else 'random'} encoder weights")

    cosine, agreement, articles = check_parity(files, device, documents[:40])
    mentions = sum(len(article.mentions) for article in articles) / len(articles)
    print(f"An article has {words:.0f} words and {mentions:.0f} mentions")
    print(f"Against plain fp32 on the CPU: cosine {cosine:.4f}, {agreement:.1%} of decisions in common", flush=True)

    context = get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(processes, context) as pool:
        run = partial(work, files, device, documents, seconds, manager.Barrier(processes))
        ours = sum(pool.map(run, [max(1, cores // processes)] * processes))
    print(f"ecr, {processes} processes: {ours:,.1f} articles/s, {ours * words:,.0f} words/s", flush=True)
    recipe = time_prefix(Recipe.as_published(files, device), articles, seconds).words_per_second
    print(f"The published recipe: {recipe:,.0f} words/s; ecr is {ours * words / recipe:.1f} times as fast")
    if cosine < _LEAST_COSINE or (is_real and agreement < _LEAST_AGREEMENT):
        raise SystemExit("The tuned path strays too far from plain fp32")


if __name__ == "__main__":
    typer.run(main)
