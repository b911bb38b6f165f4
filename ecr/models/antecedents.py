"""The antecedent loss, and the decoding of antecedents into chains."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ecr.models.tensors import beside
from ecr.ragged import Bools, Floats, Ints


def antecedent_loss(scores: Tensor, is_gold: Tensor) -> Tensor:
    """The negative marginal log-likelihood of the gold antecedents, summed over mentions.

    A row holds one mention's candidates, with minus infinity for none. A dummy antecedent scores 0, and is the gold
    one if no candidate is.
    """
    is_gold = is_gold & scores.isfinite()
    is_gold = torch.cat([~is_gold.any(1, keepdim=True), is_gold], dim=1)
    scores = functional.pad(scores, (1, 0))
    return (scores.logsumexp(1) - scores.masked_fill(~is_gold, -torch.inf).logsumexp(1)).sum()


def antecedent_loss_of_pairs(
    scores: Tensor, is_gold: Bools, cells: tuple[Ints, Ints], shape: tuple[int, int]
) -> Tensor:
    """The same of a list of pairs. `cells` holds the row and the column of each, in a table of that shape."""
    is_gold_cell = np.zeros(shape, bool)
    is_gold_cell[cells] = is_gold
    table = scores.new_full(shape, -torch.inf).index_put(tuple(beside(scores, places) for places in cells), scores)
    return antecedent_loss(table, beside(scores, is_gold_cell))


def decode_chains(later: Ints, earlier: Ints, scores: Floats, given_type: Ints) -> Ints:
    """For each mention, the first mention of its chain.

    A mention joins its best antecedent that scores above 0 and whose chain has no other given type. Type 0 is none.
    """
    chains, types = list(range(len(given_type))), given_type.tolist()
    order = np.lexsort((-earlier, -scores, later))
    order = order[scores[order] > 0]
    for mention, antecedent in zip(later[order].tolist(), earlier[order].tolist(), strict=True):
        chain = chains[antecedent]
        if chains[mention] == mention and (types[mention] in (0, types[chain]) or not types[chain]):
            chains[mention] = chain
            types[chain] = types[chain] or types[mention]
    return np.array(chains, dtype=np.int64)
