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
_PULL = 2.5
_HALF_SUPPORT = 0.4  # of an average mined phrase's
_BLOCK = 256


@dataclass(frozen=True, eq=False)
class Grounding:
    """direction = s · unit(c + 2.5 s · m, without its part along `common`).

    c is the phrase's embedding. Each text x supports it by max(0, x · c − bar), m is the mean of
    the `pulls` with those weights, and s = support / (support + half_support).
    What all nodes share is removed, or a bland phrase would be active on every one of them.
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
        return cls(texts.float(), bars, positions - centre, normalize(centre, dim=0), half_support)

    def __call__(self, phrases: Tensor) -> Tensor:
        """(phrases, width). A phrase that describes no text gives zeros, and is never active."""
        directions = torch.empty_like(phrases)
        for block, found in zip(phrases.split(_BLOCK), directions.split(_BLOCK), strict=True):
            weights = (block @ self.texts.T).sub_(self.bars).relu_()
            support = weights.sum(dim=1, keepdim=True)
            total = support + self.half_support
            drawn = block + _PULL * (weights @ self.pulls) / total
            drawn -= torch.outer(drawn @ self.common, self.common)
            found.copy_(normalize(drawn) * support / total)
        return directions
