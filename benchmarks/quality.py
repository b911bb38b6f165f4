"""Scores a model through `ecr run`, beside same-lemma matching: `python benchmarks/quality.py ROOT CORPUS SPLIT`."""

import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import orjson
import pyarrow.parquet as pq
import typer
from baselines.lemmas import lemmas

from ecr import Argument, Article, Mention
from ecr.corpora.catalogue import read_corpus
from ecr.document import Document
from ecr.metrics.coreference import score_chains
from ecr.metrics.evaluation import evaluate, format_scores


def through_the_job(model: str, documents: Sequence[Document]) -> list[Article]:
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "articles.jsonl"), Path(folder, "out")
        records = ({"id": n, "text": d.text, "mentions": d.mentions and _spans(d)} for n, d in enumerate(documents))
        source.write_bytes(b"\n".join(map(orjson.dumps, records)))
        command = [sys.executable, "-m", "ecr", "run", str(source), "--output", str(output), "--model", model]
        subprocess.run([*command, "--keep-duplicates"], check=True, capture_output=True)
        rows = pq.read_table(output / "mentions").to_pylist()
    mentions = defaultdict(list)
    for row in rows:
        number, chain = int(row.pop("source_id")), int(row.pop("chain_id").rpartition("-c")[2])
        arguments = tuple(Argument(**argument) for argument in row.pop("arguments"))
        del row["mention_id"], row["article_id"]
        mentions[number].append(Mention(**row, arguments=arguments, chain=chain))
    return [Article(document.text, tuple(mentions[number])) for number, document in enumerate(documents)]


def same_lemma(documents: Sequence[Document]) -> float:
    """CoNLL F1 on gold mentions, of chaining those whose first words have one lemma."""
    sides = []
    for document in documents:
        known = [mention for mention in document.mentions or () if mention.chain is not None]
        chains = {(m.start, m.end): lemmas(document.text[m.start : m.end], "first word") for m in known}
        sides.append(({(mention.start, mention.end): mention.chain for mention in known}, chains))
    return score_chains(sides).conll


def _spans(document: Document) -> list[dict[str, int]]:
    return [{"start": mention.start, "end": mention.end} for mention in document.mentions or ()]


def main(root: Path, corpus: str, split: str, model: str = "fast") -> None:
    documents = read_corpus(corpus, root, split)
    scores = evaluate(partial(through_the_job, model), documents)
    if "conll_gold" in scores:
        scores["conll_gold_same_lemma"] = same_lemma(documents)
    print(format_scores(scores))


if __name__ == "__main__":
    typer.run(main)
