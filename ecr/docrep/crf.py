"""A linear-chain CRF that tags each sentence's words as no event, a singleton or a coreferent mention (BIO)."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ecr.docrep.recurrent import Sweep
from ecr.models.tensors import beside, take
from ecr.ragged import Ints, bounds_of, ranges, row_of

OUTSIDE, LABELS = 0, 5
BEGIN, INSIDE = np.array([1, 2]), np.array([3, 4])
"""Of a singleton, and of a coreferent mention."""

_FORBIDDEN, _UNLIKELY = -1e4, -6.0


class Crf(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        transitions, edges = torch.zeros(LABELS, LABELS), torch.zeros(2, LABELS)
        transitions[:, INSIDE] = edges[0, INSIDE] = _UNLIKELY
        transitions[BEGIN, INSIDE] = transitions[INSIDE, INSIDE] = 0
        self.transitions = nn.Parameter(transitions)
        self.edges = nn.Parameter(edges)
        """The scores of opening and of closing a sentence."""

    def loss(self, emissions: Tensor, bounds: Ints, is_allowed: NDArray[np.bool_]) -> Tensor:
        """The negative log-probability that every word has one of its allowed labels, summed over sentences."""
        emissions = emissions.double()
        both = torch.cat([emissions, emissions.masked_fill(beside(emissions, ~is_allowed), _FORBIDDEN)])
        bounds = np.concatenate([bounds[:-1], bounds + len(emissions)])
        free, allowed = take(self._messages(both, bounds).sum(1) + both, bounds[:-1]).logsumexp(1).chunk(2)
        return (free - allowed).sum().float()

    def span_chances(self, emissions: Tensor, bounds: Ints, spans: Ints) -> NDArray[np.float64]:
        """For each span within a sentence, the probabilities that it is a singleton, and a coreferent mention."""
        emissions = emissions.double()
        messages = self._messages(emissions, bounds)
        totals = (messages.sum(1) + emissions).logsumexp(1)
        before, after, own, moves, total = (
            x.detach().cpu().numpy() for x in (*messages.unbind(1), emissions, self.transitions, totals)
        )

        def opening(first: Ints, stop: Ints) -> NDArray[np.float64]:
            """That a mention starts with these words."""
            rows, starts = ranges(first, stop - first), bounds_of(stop - first)
            place = (rows - np.repeat(first, stop - first))[:, None]
            labels = np.where(place == 0, BEGIN, INSIDE)
            entries = np.where(place == 0, before[rows][:, BEGIN], moves[np.where(place == 1, BEGIN, INSIDE), INSIDE])
            inner = np.add.reduceat(entries + own[rows[:, None], labels], starts[:-1])
            return np.exp(inner + after[stop[:, None] - 1, labels[starts[1:] - 1]] - total[first, None])

        first, stop = spans.T
        chances, goes_on = opening(first, stop), stop < bounds[row_of(bounds, first) + 1]
        chances[goes_on] -= opening(first[goes_on], stop[goes_on] + 1)
        return chances.clip(1e-30)

    def _messages(self, emissions: Tensor, bounds: Ints) -> Tensor:
        """For each word and label, the log-sums of the paths before it and after it. All sentences step together."""
        sweep = Sweep.over(bounds)
        moves = torch.stack([self.transitions, self.transitions.T])[:, None].to(emissions.dtype)
        message, messages = self.edges[:, None].to(emissions.dtype).expand(-1, sweep.sizes[0], -1), []
        for step in sweep.steps(emissions[:, None].expand(-1, 2, -1)):
            messages.append(message[:, : step.shape[1]])
            message = ((messages[-1] + step)[..., None] + moves).logsumexp(2)
        return sweep.joined(messages)
