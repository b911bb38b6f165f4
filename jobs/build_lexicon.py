"""Builds the lexicon that all linkers share. Needs the dev extra: python jobs/build_lexicon.py DATA_ROOT"""

import re
import sys
from collections import Counter
from dataclasses import asdict
from pathlib import Path

import numpy as np
import simplemma
import Stemmer
import torch
from transformers import AutoModel, AutoTokenizer

from ecr.corpora.catalogue import read_corpus
from ecr.linking.lexicon import Lexicon, unit
from ecr.linking.linker import LEXICON, write_arrays
from ecr.linking.words import find_words
from ecr.models.folder import read_card
from ecr.ragged import Floats, tiles

# None that trains or scores the linker, whose names would then seem less rare than those of a new archive.
CORPORA = ("qanom", "propbank", "wikinews", "invented")
NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
SIZE, COMMONEST_SHARE, RAREST_COUNT = 96, 0.003, 0.5


def main(root: Path) -> None:
    source = read_card("fast").config.encoder
    tokenizer = AutoTokenizer.from_pretrained(source.name, revision=source.revision)
    encoder = AutoModel.from_pretrained(source.name, revision=source.revision)
    texts = {document.text for name in CORPORA for document in read_corpus(name, root, "train")}
    counts = Counter(word for text in texts for word in re.findall(r"\b[a-z0-9]+\b", text.lower()))
    inner = Counter(word for text in texts for word in re.findall(r"(?<=[a-z,] )\w+", text))  # Not opening a sentence.
    words = sorted({*filter(re.compile("[a-z0-9]+").fullmatch, tokenizer.vocab), *(w for w in counts if counts[w] > 2)})

    stemmer, digits = Stemmer.Stemmer("english"), {word: str(number) for number, word in enumerate(NUMBERS)}
    spellings = [digits.get(word) or stemmer.stemWord(simplemma.lemmatize(word, "en").lower()) for word in words]
    stems = np.unique(spellings, return_inverse=True)[1]
    frequencies = np.array([counts[word] + RAREST_COUNT for word in words])
    commonest = COMMONEST_SHARE * counts.total()
    rarities = np.log(commonest / np.bincount(stems, frequencies)) / np.log(commonest / RAREST_COUNT)

    @torch.inference_mode()
    def embed(batch: list[str]) -> Floats:
        inputs = tokenizer(batch, padding=True, return_tensors="pt")
        return (encoder(**inputs).last_hidden_state * inputs["attention_mask"][..., None]).sum(1).numpy()

    embeddings = unit(np.vstack([embed(words[tile]) for tile in tiles(len(words), 256)]))
    meanings = np.zeros((len(rarities), embeddings.shape[1]), np.float32)
    np.add.at(meanings, stems, np.sqrt(frequencies)[:, None] * embeddings)
    meanings, weights = unit(meanings), np.sqrt(np.bincount(stems, frequencies))
    meanings -= np.average(meanings, 0, weights)
    vectors = meanings @ np.linalg.eigh(np.cov(meanings.T, aweights=weights))[1][:, ::-1][:, :SIZE]

    def is_common(word: str) -> bool:
        in_dictionary = simplemma.is_known(word, "en") and simplemma.lemmatize(word, "en").islower()
        return inner[word] + in_dictionary / 2 > inner[word.title()] + inner[word.upper()]

    hashes, first = np.unique(find_words(words).hashes, return_index=True)
    lexicon = Lexicon(
        hashes.astype(np.int32),
        np.array(list(map(is_common, words)))[first],
        stems[first].astype(np.int32),
        rarities.clip(0.05, 1).astype(np.float32),
        np.rint(127 * vectors / np.abs(vectors).max(1, keepdims=True)).astype(np.int8),
    )
    write_arrays(LEXICON, asdict(lexicon))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
