"""The labelled corpora, by the names that configs and `ecr eval` use."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from ecr.corpora.ecbplus import read_ecbplus
from ecr.corpora.geneva import read_geneva
from ecr.corpora.gvc import read_gvc
from ecr.corpora.model_labelled import read_invented, read_model_labelled
from ecr.corpora.propbank import read_propbank
from ecr.corpora.qasrl import read_qanom, read_qasrl
from ecr.corpora.wikievents import read_wikievents
from ecr.document import Document
from ecr.errors import UserError

CORPORA: dict[str, Callable[[Path, str], Iterator[Document]]] = {
    "ecbplus": partial(read_ecbplus, whole=False),
    "ecbplus-tokenised": partial(read_ecbplus, whole=False, natural=False),
    "ecbplus-whole": read_ecbplus,
    "geneva": read_geneva,
    "gvc": read_gvc,
    "invented": read_invented,
    "model-labelled": read_model_labelled,
    "propbank": read_propbank,
    "qanom": read_qanom,
    "qasrl": read_qasrl,
    "wikievents": read_wikievents,
}


def read_corpus(name: str, root: Path, split: str) -> list[Document]:
    if name not in CORPORA:
        raise UserError(f"no corpus {name}; choose from {', '.join(CORPORA)}")
    try:
        documents = list(CORPORA[name](root, split))
    except (FileNotFoundError, NotADirectoryError) as error:
        raise UserError(f"the corpus {name} needs {error.filename}, which is missing") from None
    if not documents:
        raise UserError(f"the corpus {name} has no {split} documents under {root}")
    return documents
