"""Makes the parts that training leaves alone: the tagger, and GloVe's vectors. They are stored with the weights."""

import logging
from itertools import islice
from pathlib import Path

import numpy as np
import safetensors.numpy

from ecr.corpora.propbank import read_tagged
from ecr.docrep.config import TAGS, DocrepConfig, Glove
from ecr.docrep.tagger import tag, train_tagger
from ecr.docrep.words import Words, section_bounds
from ecr.errors import UserError
from ecr.models.folder import EncoderFiles
from ecr.ragged import Ints, row_of
from ecr.text.pieces import Tokenizer

log = logging.getLogger(__name__)


def prepare(config: DocrepConfig, encoder: EncoderFiles, data: Path) -> bytes:
    glove = read_glove(config.glove) if config.glove else {}
    tokenizer = Tokenizer(encoder.tokenizer.decode(), config.window)
    tagger = train_tagger(*_tagged_words(tokenizer, data, "train"))
    words, tags = _tagged_words(tokenizer, data, "dev")
    log.info("The tagger gets %.1f%% of propbank's dev words right", 100 * np.mean(tag(tagger, words) == tags))
    return safetensors.numpy.save({"tagger": tagger, **glove})


def read_glove(glove: Glove) -> dict[str, np.ndarray]:
    """The words as lines, and each vector in whole numbers. Its length is lost, as the network ignores that."""
    words, vectors = [], list[np.ndarray]()
    try:
        with Path(glove.path).open(encoding="utf-8-sig", errors="replace", newline="\n") as file:
            lines = ((number, line.rstrip()) for number, line in enumerate(file, 1) if line.strip())
            rows = ((number, line) for number, line in lines if number > 1 or not _is_header(line))
            for number, line in islice(rows, glove.words):
                size = len(vectors[0]) if vectors else line.count(" ")
                word, *numbers = line.rsplit(" ", size)  # A few of GloVe's words hold spaces.
                if (vector := _levels(numbers)) is None or len(vector) != size:
                    raise UserError(f"{glove.path}, line {number}: expected a word and {size or 'its'} numbers")
                words.append(word)
                vectors.append(vector)
    except OSError as error:
        raise UserError(f"cannot read the GloVe file {glove.path}: {error.strerror}") from None
    if not words:
        raise UserError(f"{glove.path} holds no vectors")
    return {"glove_words": np.frombuffer("\n".join(words).encode(), np.uint8), "glove": np.stack(vectors)}


def _is_header(line: str) -> bool:
    """The two counts with which word2vec and fastText open such a file."""
    return [field.isdecimal() for field in line.split()] == [True, True]


def _levels(numbers: list[str]) -> np.ndarray | None:
    try:
        vector = np.array(numbers, np.float64)
    except ValueError:
        return None
    if not (numbers and np.isfinite(vector).all()):
        return None
    return (vector * (127 / max(np.abs(vector).max(), 1e-12))).round().astype(np.int8)


def _tagged_words(tokenizer: Tokenizer, data: Path, split: str) -> tuple[Words, Ints]:
    """Our words, each with the tag of the treebank's token in which it starts."""
    try:
        texts = list(read_tagged(data, split))
    except OSError as error:
        raise UserError(f"the tagger learns from propbank, and cannot read {error.filename}") from None
    if not texts:
        raise UserError(f"the tagger learns from propbank, which has no {split} documents under {data}")
    pieces, numbers = tokenizer([text for text, _ in texts]), {name: number for number, name in enumerate(TAGS)}
    starts, tags = np.array(
        [
            (origin + start, numbers.get(name, 0))
            for origin, (_, tokens) in zip(pieces.text_starts[:-1].tolist(), texts, strict=True)
            for start, name in tokens
        ]
    ).T
    return Words.of(pieces, section_bounds(pieces)), tags[row_of(starts, pieces.offsets[pieces.word_bounds[:-1], 0])]
