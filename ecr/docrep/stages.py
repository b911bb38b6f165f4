"""Inference. The first stage finds the mentions, and the last links them. There is no core sentence to encode."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from scipy.special import expit

from ecr.docrep.network import DocrepNetwork, genres_of
from ecr.docrep.spans import antecedent_pairs, best_spans, without_overlaps
from ecr.docrep.words import Words, section_bounds
from ecr.document import REALIS, Document
from ecr.inference.assemble import Mentions, assemble, sentences_around
from ecr.inference.resolved import Resolved
from ecr.models.antecedents import decode_chains
from ecr.models.arguments import Arguments
from ecr.models.folder import ModelFiles
from ecr.models.labels import given_mentions, number_names
from ecr.models.tensors import beside, to_host
from ecr.ragged import Floats, Ints, row_of, tiles, under_budget
from ecr.text.pieces import Pieces

_CPU_WORDS, _GPU_WORDS = 8192, 65536  # In one pass.
_CHARACTERS_PER_WORD = 5
_NOT_GIVEN = -1


class _Found(NamedTuple):
    """A row for each mention of a pass."""

    words: Ints
    given: Ints
    """Its place among the batch's given mentions."""
    chances: Floats
    priors: Floats
    """What it adds to the score of each of its pairs."""
    traits: Ints
    vectors: Floats


@dataclass(frozen=True)
class Extraction:
    texts: list[str]
    mentions: Mentions
    found: _Found


class DocrepStages:
    def __init__(self, network: DocrepNetwork, files: ModelFiles) -> None:
        self.network = network

    @property
    def batch_characters(self) -> int:
        return self._pass_words * _CHARACTERS_PER_WORD

    @property
    def _pass_words(self) -> int:
        return _CPU_WORDS if self.network.widths.weight.is_cpu else _GPU_WORDS

    @torch.inference_mode()
    def extract(self, documents: Sequence[Document]) -> Extraction:
        texts = [document.text for document in documents]
        pieces = self.network.tokenizer(texts)
        labels, given = given_mentions(pieces, documents)
        bounds = section_bounds(pieces)
        runs = under_budget(range(len(bounds) - 1), np.diff(bounds).item, 3 * self._pass_words // 2)
        passes = [self._find(pieces, bounds[run[0] : run[-1] + 2], documents, given.words) for run in runs]
        found = _Found(*map(np.concatenate, zip(*passes, strict=True)))
        characters, is_given = pieces.characters_of(found.words), found.given != _NOT_GIVEN
        characters[is_given] = given.characters[found.given[is_given]]
        triggers = pieces.locate(characters)
        given_types = [None if place == _NOT_GIVEN else labels[place].type or None for place in found.given.tolist()]
        learned = [self.network.type_labels[number] for number in found.traits[:, 1].tolist()]
        mentions = Mentions(
            text_starts=pieces.text_starts,
            triggers=triggers,
            sentences=sentences_around(pieces, triggers),
            scores=found.chances,
            types=[theirs or ours or None for theirs, ours in zip(given_types, learned, strict=True)],
            barring_types=number_names(given_types),
            core_sentences=[""] * len(triggers),
            arguments=Arguments.from_rows([]),
            realis=[REALIS[number] for number in found.traits[:, 2].tolist()],
        )
        return Extraction(texts, mentions, found)

    def encode(self, extraction: Extraction) -> Extraction:
        return extraction

    @torch.inference_mode()
    def score(self, extraction: Extraction) -> Resolved:
        config, found, article = self.network.config, extraction.found, extraction.mentions.triggers.article
        links = []
        for tile in tiles(len(article), max(self._pass_words // config.antecedents, 1)):
            later, earlier = antecedent_pairs(article, np.arange(*tile.indices(len(article))), config.antecedents)
            rows, local = np.unique([later, earlier], return_inverse=True)
            vectors = beside(self.network.widths.weight, found.vectors[rows])
            scores = to_host(self.network.pair_scores(vectors, found.traits[rows], *local.reshape(2, -1)))
            scores += found.priors[later] + found.priors[earlier] - config.thresholds.link
            links.append([column[scores > 0] for column in (later, earlier, scores)])
        later, earlier, scores = map(np.concatenate, zip(*links, strict=True))
        chains = decode_chains(later, earlier, scores, extraction.mentions.barring_types)
        return assemble(extraction.texts, extraction.mentions, chains)

    def _find(self, pieces: Pieces, sections: Ints, documents: Sequence[Document], given_words: Ints) -> _Found:
        """The mentions of some sections: the given ones, and predicted ones for the documents that give none."""
        network, thresholds, origin = self.network, self.network.config.thresholds, sections[0]
        words = Words.of(pieces, sections)
        reading = network.read(words)
        article = row_of(pieces.article_bounds, words.pieces[:, 0])
        is_open = np.array([document.mentions is None for document in documents])[article]
        candidates = reading.candidates[is_open[reading.candidates[:, 0]]]
        places = np.arange(*np.searchsorted(given_words[:, 0], sections[[0, -1]]))
        spans = np.concatenate([candidates, words.clipped(given_words[places] - origin)])
        given = np.concatenate([np.full(len(candidates), _NOT_GIVEN), places])
        scores = to_host(network.span_scores(reading, spans))
        best = best_spans(words, candidates, scores[: len(candidates)], network.config.spans_per_word)
        kept = np.concatenate([best, np.arange(len(candidates), len(spans))])
        spans, given, scores = spans[kept], given[kept], scores[kept]

        is_given = given != _NOT_GIVEN
        chances, priors = expit(scores), np.where(is_given, scores.clip(0), scores)  # A given one is not in doubt.
        if network.crf:
            kinds = network.crf.span_chances(network.emissions(reading.states), words.sentence_bounds, spans)
            chances += thresholds.crf_share * (kinds.sum(1).astype(np.float32) - chances)
            priors += thresholds.singleton_weight * np.log(kinds[:, 1] / kinds.sum(1)).astype(np.float32)
        chances[is_given] = 1
        likely = np.flatnonzero(~is_given & (chances > thresholds.trigger))
        kept = np.concatenate([likely[without_overlaps(spans[likely], chances[likely])], np.flatnonzero(is_given)])
        kept = kept[np.argsort(spans[kept, 0], kind="stable")]
        vectors = network.span_vectors(reading, spans[kept])
        traits = network.traits(genres_of(documents)[article[spans[kept, 0]]], *network.classify(vectors))
        return _Found(spans[kept] + origin, given[kept], chances[kept], priors[kept], traits, to_host(vectors))
