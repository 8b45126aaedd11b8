"""What a phrase means in one graph: its own embedding, drawn towards the nodes it describes best.

No label is read, and every phrase, typed or mined or a control, goes through the same function.
"""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor
from torch.nn.functional import normalize

# The share of the mined phrases that describe a text. It is larger in a small graph, so that an
# average phrase still describes `_DESCRIBED` texts.
_LEAST_SHARE, _MOST_SHARE, _DESCRIBED = 0.01, 0.3, 20
_PULL = 2.0
_HALF_SUPPORT = 0.3  # of an average mined phrase's
_DAMPING = 10  # mean variances; directions with more than this are damped
# Every phrase gets this much of the common direction in place of its own part, so that a bland
# phrase is not active everywhere, and a weakly supported one starts below the floor.
_HEAD_START = 0.4
_LEAST_LENGTH = 0.3  # lets a rare phrase reach the floor on a node that matches it closely
_BLOCK = 256


@dataclass(frozen=True, eq=False)
class Grounding:
    """direction = (0.3 + 0.7 s) · unit(c + 2 s · m, without its part along u) + 0.4 s · u.

    c is the phrase's embedding and u is `common`. Each text x supports it by max(0, x · c − bar),
    m is the mean of the `pulls` with those weights, and s = support / (support + half_support).
    """

    texts: Tensor  # (nodes, width): the text vectors of a sample of the nodes that training saw
    bars: Tensor  # (nodes,): the cosine from which a phrase is among a text's best descriptions
    pulls: Tensor  # (nodes, width): how each node's position departs from the mean position
    common: Tensor  # (width,): the direction of the mean position
    half_support: Tensor  # a scalar

    @classmethod
    def learn(cls, texts: Tensor, positions: Tensor, mined: Tensor) -> Self:
        share = min(_MOST_SHARE, max(_LEAST_SHARE, _DESCRIBED / len(texts)))
        cosines = texts.float() @ mined.T
        bars = cosines.quantile(1 - share, dim=1).relu()
        support = (cosines - bars[:, None]).relu().sum(dim=0).mean()
        half_support = (_HALF_SUPPORT * support).clamp(min=1e-6)
        centre = positions.mean(dim=0)
        pulls = _damped(positions - centre)
        return cls(texts.float(), bars, pulls, normalize(centre, dim=0), half_support)

    def __call__(self, phrases: Tensor) -> Tensor:
        """The directions of (phrases, width) embeddings."""
        directions = torch.empty_like(phrases)
        for block, found in zip(phrases.split(_BLOCK), directions.split(_BLOCK), strict=True):
            weights = (block @ self.texts.T).sub_(self.bars).relu_()
            support = weights.sum(dim=1, keepdim=True)
            total = support + self.half_support
            drawn = block + _PULL * (weights @ self.pulls) / total
            drawn -= torch.outer(drawn @ self.common, self.common)
            trust = support / total
            length = _LEAST_LENGTH + (1 - _LEAST_LENGTH) * trust
            found.copy_(length * normalize(drawn) + trust * _HEAD_START * self.common)
        return directions


def _damped(departures: Tensor) -> Tensor:
    """A partial whitening, which keeps the broadest differences from drowning a phrase's own."""
    covariance = departures.T @ departures
    ridge = _DAMPING * covariance.diagonal().mean() + 1e-6
    damped: Tensor = departures @ torch.linalg.inv(covariance / ridge + torch.eye(len(covariance)))
    return damped.mul_(departures.norm() / damped.norm().clamp(min=1e-12))
