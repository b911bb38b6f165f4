"""The training loss. A corpus teaches only what it labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from ecr.docrep.attention import Summary
from ecr.docrep.config import DocrepTraining
from ecr.docrep.crf import BEGIN, INSIDE, LABELS, OUTSIDE
from ecr.docrep.network import DocrepNetwork, genres_of
from ecr.docrep.spans import antecedent_pairs, best_spans
from ecr.docrep.words import Words, section_bounds
from ecr.document import REALIS
from ecr.models.antecedents import antecedent_loss_of_pairs
from ecr.models.classifier import class_numbers, label_loss
from ecr.models.labels import given_mentions, locate_spans, number_names
from ecr.models.tensors import beside, take, to_host
from ecr.ragged import Bools, Ints, bounds_of, covered, ranges, row_of
from ecr.training.batches import Example


class DocrepObjective(nn.Module):
    def __init__(self, network: DocrepNetwork, config: DocrepTraining) -> None:
        super().__init__()
        self.network, self.config = network, config.model

    def parameter_groups(self) -> list[dict[str, Any]]:
        return [{"params": list(self.parameters())}]

    def forward(self, batch: Sequence[Example]) -> dict[str, Tensor]:
        """Each task's loss, summed and not averaged, so that the shares of several workers add up to the whole."""
        network, documents = self.network, [example.document for example in batch]
        pieces = network.tokenizer([document.text for document in documents])
        words = Words.of(pieces, section_bounds(pieces))
        labels, triggers = given_mentions(pieces, documents)
        gold = words.clipped(triggers.words)
        is_judged = covered(len(words), locate_spans(pieces, (document.judged for document in documents)).words)
        chains = number_names(
            f"{a}/{m.chain}" if m.chain else None for a, m in zip(triggers.article, labels, strict=True)
        )
        reading = network.read(words)

        # Gold mentions join the candidates and survive pruning, so that the pair score learns from the first step.
        candidates = reading.candidates[is_judged[reading.candidates[:, 0]]]
        spans, places = np.unique(np.concatenate([gold, candidates]), axis=0, return_inverse=True)
        places = places[: len(gold)]
        scores, is_gold = network.span_scores(reading, spans), np.isin(np.arange(len(spans)), places)
        kept = np.union1d(best_spans(words, spans, to_host(scores), self.config.spans_per_word), places)
        vectors, places = network.span_vectors(reading, spans[kept]), np.searchsorted(kept, places)
        types, realis = network.classify(vectors)
        is_taught = is_judged[spans[:, 0]]
        losses = {
            "triggers": functional.binary_cross_entropy_with_logits(
                scores, beside(scores, is_gold).float(), beside(scores, is_taught).float(), reduction="sum"
            ),
            "types": label_loss(take(types, places), class_numbers([m.type for m in labels], network.type_labels)),
            "realis": label_loss(take(realis, places), class_numbers([m.realis for m in labels], REALIS)),
        }

        article = row_of(pieces.article_bounds, pieces.word_bounds[spans[kept, 0]])
        chain = np.zeros(len(kept), np.int64)
        chain[places] = chains
        is_known = np.where(is_gold[kept], chain > 0, np.isin(article, triggers.article[chains > 0]))
        known, traits = np.flatnonzero(is_known), network.traits(genres_of(documents)[article], types, realis)
        losses["pairs"] = self._pair_loss(
            take(vectors, known), take(scores, kept[known]), traits[known], article[known], chain[known]
        )
        if reading.summary:
            losses |= attention_losses(reading.summary, words, covered(len(words), gold), is_judged)
        if network.crf:
            is_allowed = allowed_labels(gold, chains, is_judged)
            losses["crf"] = network.crf.loss(network.emissions(reading.states), words.sentence_bounds, is_allowed)
        return losses

    def _pair_loss(self, vectors: Tensor, scores: Tensor, traits: Ints, article: Ints, chain: Ints) -> Tensor:
        """Chain 0 is that of the spans that are no mention."""
        later, earlier = antecedent_pairs(article, np.arange(len(article)), self.config.antecedents)
        pairs = take(scores, later) + take(scores, earlier) + self.network.pair_scores(vectors, traits, later, earlier)
        is_gold, shape = (chain[later] == chain[earlier]) & (chain[later] > 0), (len(article), self.config.antecedents)
        return antecedent_loss_of_pairs(pairs, is_gold, (later, later - earlier - 1), shape)


def attention_losses(summary: Summary, words: Words, is_trigger: Bools, is_judged: Bools) -> dict[str, Tensor]:
    """The squared distance of each weight from 1 for a trigger, or a sentence that has one, and from 0 for the rest."""

    def distance(weights: Tensor, target: Bools, counts: Bools) -> Tensor:
        return ((weights - beside(weights, target).float()).square() * beside(weights, counts)).sum()

    has_trigger, has_judged = (np.diff(bounds_of(x)[words.sentence_bounds]) > 0 for x in (is_trigger, is_judged))
    return {
        "word_attention": distance(summary.word_attention, is_trigger, is_judged),
        "sentence_attention": distance(summary.sentence_attention, has_trigger, has_judged),
    }


def allowed_labels(gold: Ints, chains: Ints, is_judged: Bools) -> Bools:
    """An unjudged word may have any label, and a mention whose chain is unknown (0) may be of either kind."""
    is_allowed = ~is_judged[:, None] | (np.arange(LABELS) == OUTSIDE)
    is_alone, (first, stop) = np.bincount(chains)[chains] == 1, gold.T
    kinds = np.stack([is_alone, ~is_alone], axis=1) | (chains == 0)[:, None]
    inside = ranges(first, stop - first)
    is_allowed[inside] = False
    is_allowed[inside[:, None], INSIDE] = np.repeat(kinds, stop - first, axis=0)
    is_allowed[first] = False
    is_allowed[first[:, None], BEGIN] = kinds
    return is_allowed
