"""The training loss. Each corpus labels only some things, and teaches only those."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ecr.document import ROLES, MentionLabel
from ecr.models.antecedents import antecedent_loss, antecedent_loss_of_pairs
from ecr.models.arguments import Arguments, argument_loss, choose_spans, decode_arguments
from ecr.models.classifier import class_numbers, label_loss
from ecr.models.clues import Clues
from ecr.models.core import LONGEST_SLOT, core_sentences
from ecr.models.labels import given_arguments, given_mentions, locate_spans, number_names
from ecr.models.network import Network
from ecr.models.shortlist import Tile, best_candidates
from ecr.models.tensors import beside, mean_of_spans, take
from ecr.models.triggers import gold_tags
from ecr.ragged import Bools, Ints, ranks_within, row_of
from ecr.text.pieces import Pieces, Spans
from ecr.training.batches import Example
from ecr.training.config import TrainingConfig


class Dialects(nn.Module):
    """A vector for each corpus that has its own conventions for a task. It is dropped after training."""

    def __init__(self, config: TrainingConfig, task: str, width: int) -> None:
        super().__init__()
        self.vectors = nn.Parameter(torch.randn(len(config.train), width) * 0.3)
        self.is_foreign = nn.Buffer(torch.tensor([[task in s.dialect] for s in config.train]), persistent=False)

    def forward(self, sources: Ints) -> Tensor:
        return take(self.vectors * self.is_foreign, sources)


class Objective(nn.Module):
    def __init__(self, network: Network, config: TrainingConfig) -> None:
        super().__init__()
        self.network, self.config = network, config
        self.trigger_dialects = Dialects(config, "triggers", config.model.width)
        self.argument_dialects = Dialects(config, "arguments", 2 * config.model.width)

    def parameter_groups(self) -> list[dict[str, Any]]:
        encoder = list(self.network.encoder.parameters())
        heads = [p for name, p in self.named_parameters() if not name.startswith("network.encoder.")]
        return [{"params": encoder, "lr": self.config.encoder_learning_rate}, {"params": heads}]

    def forward(self, batch: Sequence[Example]) -> dict[str, Tensor]:
        """Each task's loss, summed and not averaged, so that the shares of several workers add up to the whole."""
        network, documents = self.network, [example.document for example in batch]
        sources = np.array([example.source for example in batch])
        pieces = network.tokenizer([document.text for document in documents])
        vectors = network.encoder(self._with_noise(pieces.ids), pieces.window_bounds)
        words = take(vectors, pieces.word_bounds[:-1])
        labels, triggers = given_mentions(pieces, documents)
        context = mean_of_spans(vectors, triggers.pieces, LONGEST_SLOT)

        dialects = self.trigger_dialects(sources[row_of(pieces.article_bounds, pieces.word_bounds[:-1])])
        tags = gold_tags(pieces, triggers, locate_spans(pieces, (document.judged for document in documents)))
        types = class_numbers([label.type for label in labels], network.type_labels)
        keys = network.arguments.keys(words)
        pointers = network.arguments(keys, context, triggers, pieces, self.argument_dialects(sources[triggers.article]))
        gold_arguments = given_arguments(pieces, labels, triggers)

        # The resolver learns from the arguments that the model finds, as those are what it will get.
        chains = number_names(label.chain or None for label in labels)
        known = np.flatnonzero(chains)
        chosen = choose_spans(take(pointers, known), triggers[known], pieces, network.config.thresholds.argument)
        found = decode_arguments(chosen, triggers[known], pieces)
        barring = network.barring_types([None] * len(labels), [label.type for label in labels])[known]
        return {
            "triggers": label_loss(network.tagger(words, dialects), tags),
            "types": label_loss(network.typer(context), types),
            "arguments": argument_loss(pointers, triggers, pieces, gold_arguments, _known_roles(labels)),
            **self._chain_losses(take(context, known), pieces, triggers[known], found, chains[known], barring),
        }

    def _chain_losses(
        self, context: Tensor, pieces: Pieces, triggers: Spans, arguments: Arguments, chains: Ints, types: Ints
    ) -> dict[str, Tensor]:
        network = self.network
        clues = Clues.gather(network.encoder.pieces, pieces, triggers, arguments)
        grid = list(network.cheap_scorer(context, clues, triggers.article, types))
        cheap = [antecedent_loss(t.scores, beside(context, chains[t.later, None] == chains[t.earlier])) for t in grid]
        if not (pairs := [self._hardest_pairs(tile) for tile in grid if tile.scores.isfinite().any()]):
            return {}
        later, earlier = np.concatenate(pairs, axis=1)
        members = np.union1d(later, earlier)
        i, j = np.searchsorted(members, [later, earlier])
        core = network.encode_cores(core_sentences(pieces, triggers, arguments, members))
        scores = network.pair_scorer(core, take(context, members), i, j, clues.features(later, earlier))
        shape = len(members), network.config.most_candidates
        full = antecedent_loss_of_pairs(scores, chains[later] == chains[earlier], (i, ranks_within(i)), shape)
        return {"cheap_pairs": torch.stack(cheap).sum(), "pairs": full}

    def _hardest_pairs(self, tile: Tile) -> Ints:
        """Chosen by rank and not by score, so that wrong pairs remain once the cheap score knows the data."""
        later, earlier, scores = best_candidates([tile], self.network.config.most_candidates, -np.inf)
        count = int(np.ceil(self.config.pairs_per_mention * len(tile.later)))
        kept = scores >= min(np.sort(scores)[-count:][0], self.network.config.thresholds.shortlist)
        return np.stack([later[kept], earlier[kept]])

    def _with_noise(self, ids: Ints) -> Ints:
        is_replaced = torch.rand(len(ids)).numpy() < self.config.piece_dropout
        return np.where(is_replaced, ids[torch.randperm(len(ids)).numpy()], ids)


def _known_roles(labels: Sequence[MentionLabel]) -> Bools:
    known = [label.arguments is not None and role not in label.unknown_roles for label in labels for role in ROLES]
    return np.array(known, dtype=bool).reshape(-1, len(ROLES))
