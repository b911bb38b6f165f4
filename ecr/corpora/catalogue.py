"""The corpora, by the names that configs and `ecr eval` use."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from ecr.corpora.ace2005 import read_ace2005
from ecr.corpora.casie import read_casie
from ecr.corpora.ecbplus import read_ecbplus
from ecr.corpora.geneva import read_geneva
from ecr.corpora.gvc import read_gvc
from ecr.corpora.jsonl import read_jsonl
from ecr.corpora.maven_ere import read_maven_ere
from ecr.corpora.model_labelled import read_invented, read_model_labelled
from ecr.corpora.oneie import read_oneie
from ecr.corpora.propbank import read_propbank
from ecr.corpora.qasrl import read_qanom, read_qasrl
from ecr.corpora.rich_ere import read_rich_ere
from ecr.corpora.wikievents import read_wikievents
from ecr.corpora.wikinews import read_wikinews
from ecr.document import Document
from ecr.errors import UserError

CORPORA: dict[str, Callable[[Path, str], Iterator[Document]]] = {
    "ace2005": read_ace2005,
    "casie": read_casie,
    "casie-subtypes": partial(read_casie, own_types=True),
    "ecbplus": partial(read_ecbplus, whole=False),
    "ecbplus-tokenised": partial(read_ecbplus, whole=False, natural=False),
    "ecbplus-whole": read_ecbplus,
    "geneva": read_geneva,
    "gvc": read_gvc,
    "invented": read_invented,
    "jsonl": read_jsonl,
    "maven-ere": read_maven_ere,
    "model-labelled": read_model_labelled,
    "oneie": read_oneie,
    "propbank": read_propbank,
    "qanom": read_qanom,
    "qasrl": read_qasrl,
    "rich-ere": read_rich_ere,
    "rich-ere-subtypes": partial(read_rich_ere, own_types=True),
    "wikievents": read_wikievents,
    "wikinews": read_wikinews,
}
_LABELLED_ACROSS = ("ecbplus", "ecbplus-tokenised", "ecbplus-whole", "gvc", "jsonl")


def read_events(name: str, root: Path, split: str) -> list[Document]:
    """A corpus in which a chain's name is that of its event in all articles."""
    if name not in _LABELLED_ACROSS:
        raise UserError(f"{name} has no events across articles; choose from {', '.join(_LABELLED_ACROSS)}")
    documents = read_corpus(name, root, split)
    events = Counter(event for d in documents for event in {m.chain for m in d.mentions or ()} - {None})
    if max(events.values(), default=0) < 2:
        raise UserError(f"no two {split} articles of {name} share an event; give its mentions the same chain in both")
    return documents


def read_corpus(name: str, root: Path, split: str) -> list[Document]:
    if name not in CORPORA:
        raise UserError(f"no corpus {name}; choose from {', '.join(CORPORA)}")
    try:
        documents = list(CORPORA[name](root, split))
    except (FileNotFoundError, NotADirectoryError) as error:
        raise UserError(f"the corpus {name} needs {error.filename}, which is missing") from None
    except OSError as error:
        raise UserError(f"the corpus {name} cannot be read: {error}") from None
    if not documents:
        raise UserError(f"the corpus {name} has no {split} documents under {root}")
    return documents
