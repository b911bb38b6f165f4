"""The command line. Each command imports what it needs, so that `ecr --help` is quick."""

import json
import logging
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from ecr import __version__
from ecr.choices import DateOrder, Given, Pools, Precision
from ecr.errors import UserError

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


def _local(path: Path | None) -> Path | None:
    """A `Path` would take s3://BUCKET for a folder named "s3:"."""
    if path and path.as_posix().lower().startswith("s3:/"):
        raise typer.BadParameter("it must be a local path, and cannot be on S3")
    return path


ModelName = Annotated[str, Option(help="fast, accurate, or a folder made by `ecr train`.")]
Address = Annotated[
    str | None, Option(help="A cluster's HOST:PORT, or auto. Default: RAY_ADDRESS, or an embedded Ray.")
]
DataRoot = Annotated[Path, Option(callback=_local, help="The folder that holds the corpora.")]
FieldName = Annotated[str | None, Option(help="The name of that field in your records.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON, with scores from 0 to 1.")]
RunFolder = Annotated[str, Argument(help="The output folder of a finished `ecr run`.")]
Patience = Annotated[float, Option(min=0, help="Stop after this many minutes without progress.")]
PrecisionName = Annotated[Precision | None, Option(help="Default: the fastest that the device has.")]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, Option("--version", help="Print the version.", callback=_print_version)] = False,
) -> None:
    """Finds the events in news articles, and says which mentions are the same event."""


@app.command()
def run(
    inputs: Annotated[list[str], Argument(help="Files, folders or patterns, local or on S3.")],
    output: Annotated[str, Option("--output", "-o", help="The folder for the tables, local or on S3.")],
    model: ModelName = "fast",
    types: Annotated[Path | None, Option(callback=_local, help="A YAML file of your own event types.")] = None,
    workers: Annotated[int | None, Option(min=1, help="The most GPUs, or else CPUs, to use. Default: all.")] = None,
    limit: Annotated[int | None, Option(min=1, help="Stop after this many records.")] = None,
    link: Annotated[bool, Option("--link", help="Then link the chains across articles, as `ecr link` does.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the fields, counts and plan, and write nothing.")] = False,
    keep_duplicates: Annotated[bool, Option("--keep-duplicates", help="Process copies too.")] = False,
    omit_text: Annotated[bool, Option("--omit-text", help="Leave all article text out of the output.")] = False,
    address: Address = None,
    text_field: FieldName = None,
    id_field: FieldName = None,
    date_field: FieldName = None,
    title_field: FieldName = None,
    url_field: FieldName = None,
    outlet_field: FieldName = None,
    language_field: FieldName = None,
    date_order: Annotated[DateOrder | None, Option(help="How to read a date such as 03/04/2018.")] = None,
    ignore_mentions: Annotated[bool, Option("--ignore-mentions", help="Do not read a mentions field.")] = False,
    encoding: Annotated[str, Option(help="The encoding of text files.")] = "utf-8",
    precision: PrecisionName = None,
    pools: Annotated[Pools, Option(help="One actor pool for all stages, or one for each.")] = "auto",
    patience: Patience = 20,
) -> None:
    """Find event mentions and their chains in an archive. The same command again resumes."""
    from ecr.archive.options import ReadOptions, check_encoding
    from ecr.pipeline.dry_run import describe_job
    from ecr.pipeline.job import Job, run_job
    from ecr.pipeline.progress import Progress
    from ecr.storage.paths import locate

    reading = ReadOptions(
        text_field=text_field,
        id_field=id_field,
        date_field=date_field,
        title_field=title_field,
        url_field=url_field,
        outlet_field=outlet_field,
        language_field=language_field,
        date_order=date_order,
        ignore_mentions=ignore_mentions,
        encoding=check_encoding(encoding),
    )
    job = Job(
        inputs=inputs,
        output=locate(output),
        model=model,
        types=types,
        reading=reading,
        precision=precision,
        keep_duplicates=keep_duplicates,
        omit_text=omit_text,
        link=link,
        limit=limit,
        workers=workers,
        pools=pools,
        address=address,
        patience=60 * patience,
    )
    progress = Progress()
    print(describe_job(job) if dry_run else progress.summary(run_job(job, progress), job.output))


@app.command()
def link(
    folder: RunFolder,
    workers: Annotated[int | None, Option(min=1, help="The most CPUs to use. Default: all.")] = None,
    address: Address = None,
    patience: Patience = 20,
) -> None:
    """Join a run's chains into events across articles. The same command again resumes, or links what is new."""
    from ecr.pipeline.link_job import link_job
    from ecr.pipeline.progress import links_line
    from ecr.storage.paths import locate

    path = locate(folder)
    print(f"{links_line(link_job(path, address, workers, 60 * patience))}\nThe events are in {path / 'events'}.")


@app.command()
def view(
    folder: RunFolder,
    output: Annotated[
        Path | None, Option("--output", "-o", callback=_local, help="Default: report.html in the folder.")
    ] = None,
) -> None:
    """Write one self-contained HTML page of a run's events."""
    from ecr.report.page import write_report
    from ecr.storage.paths import locate

    print(f"The report is in {write_report(locate(folder), output)}.")


@app.command()
def train(
    config: Annotated[Path, Argument(help="A YAML file, such as jobs/configs/fast.yaml.")],
    data: DataRoot,
    output: Annotated[Path, Option("--output", "-o", callback=_local, help="The model folder to make.")],
    workers: Annotated[int, Option(min=1, help="Data-parallel workers.")] = 1,
    max_steps: Annotated[int | None, Option(min=1, help="Fit the whole schedule into this many steps.")] = None,
    override: Annotated[list[Path] | None, Option(help="A YAML file whose keys replace the config's.")] = None,
    address: Address = None,
) -> None:
    """Train a model under Ray Train. The same command again resumes."""
    from ecr.metrics.evaluation import format_scores
    from ecr.training.config import read_training_config
    from ecr.training.launch import train_model

    card = train_model(read_training_config(config, override or ()), data, output, workers, max_steps, address)
    for corpus, scores in card.dev_scores.items():
        print(f"{corpus}, dev\n{format_scores(scores)}\n")
    print(f"The model is in {output}.")


@app.command("train-linker")
def train_linker(
    model: Annotated[Path, Argument(help="A model folder, which gets the linker.")],
    data: DataRoot,
    corpus: Annotated[list[str] | None, Option(help="Default: ecbplus, ecbplus-whole and gvc.")] = None,
    precision: PrecisionName = None,
) -> None:
    """Train a linker that reads this model's vectors. Without one, a model is linked by its words alone."""
    from ecr.training.linker import train_linker_of

    print(f"The linker is in {train_linker_of(model, data, corpus, precision)}.")


@app.command("eval")
def evaluate(
    corpus: Annotated[str, Argument(help="Such as ecbplus or gvc.")],
    data: DataRoot,
    split: Literal["train", "dev", "test"] = "dev",
    model: ModelName = "fast",
    precision: PrecisionName = None,
    given: Annotated[Given, Option(help="How much of each gold mention the model gets.")] = "triggers",
    across: Annotated[bool, Option("--across", help="Link the split as one pool, and score its events.")] = False,
    write: Annotated[Path | None, Option(callback=_local, help="A folder for the official scorers' files.")] = None,
    kbp: Annotated[bool, Option("--kbp", help="Write TBF with types, realis and KBP's document ids.")] = False,
    as_json: AsJson = False,
) -> None:
    """Score a model on a corpus. It runs on gold and on predicted mentions."""
    from ecr.corpora.catalogue import read_corpus, read_events
    from ecr.inference.api import load
    from ecr.linking.linker import linker_for
    from ecr.metrics.across import evaluate_across
    from ecr.metrics.answers import collect_answers
    from ecr.metrics.evaluation import format_scores, score_answers
    from ecr.metrics.export import write_answers
    from ecr.models.folder import read_card

    if kbp and not write:
        raise UserError("--kbp changes the files of --write, so give that too")
    if across and write:
        raise UserError("--write makes files of chains within articles, so it does not go with --across")
    documents = (read_events if across else read_corpus)(corpus, data, split)
    engine = load(model, precision=precision).engine
    if across:
        linker = linker_for(model)
        basis = linker.basis_for(read_card(model).weights_sha256)
        scores = evaluate_across(engine.batches, linker, basis, documents, given)
    else:
        scores = score_answers(answers := collect_answers(engine.resolve, documents, given))
    print(json.dumps(scores, indent=2) if as_json else format_scores(scores))
    if write:
        write_answers(answers, write, kbp)


@app.command()
def score(key: Path, response: Path, as_json: AsJson = False) -> None:
    """Score a response against a key, as CoNLL or TBF files."""
    from ecr.metrics.files import score_files
    from ecr.metrics.scores import format_table

    scores = score_files(key, response)
    print(json.dumps(scores.as_dict(), indent=2) if as_json else format_table(scores))


@app.command()
def download(
    models: Annotated[
        list[str] | None, Argument(help="Model folders or training configs. Default: shipped models.")
    ] = None,
) -> None:
    """Cache the encoders that models need. After this, nothing needs a network."""
    from ecr.models.folder import download_encoder, read_card, shipped_models
    from ecr.training.config import read_training_config

    for name in models or shipped_models():
        config = read_training_config(Path(name)).model if Path(name).is_file() else read_card(name).config
        download_encoder(config.encoder)
        print(f"{name} is ready ({config.encoder.name}).")


def main(arguments: Sequence[str] | None = None) -> int:
    """A user's mistake ends in one line on standard error."""
    log = logging.getLogger("ecr")
    log.handlers, log.propagate = [logging.StreamHandler()], False
    log.setLevel(logging.INFO)
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        return app(list(arguments) or ["--help"], prog_name="ecr", standalone_mode=False) or 0
    except UserError as error:
        problem = str(error)
    except typer.TyperException as error:
        problem = error.format_message()
    except OSError as error:
        problem = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    print(f"ecr: {' '.join(problem.splitlines())}", file=sys.stderr)
    return 2
