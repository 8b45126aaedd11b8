"""The default models of formats 1 and 2: a concept is a direction that a text may resemble."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from gcb.arrays import Floats, Halves, blocks
from gcb.paper.space import ConceptSpace

_TEXTS_AT_ONCE = 2048
_PULL = 2.5  # those formats fix it


@dataclass(frozen=True, eq=False)
class Associations:
    """x becomes unit(x + Σ softmax(x · key − bar) · value), where one more option adds nothing."""

    keys: Tensor  # (groups, width)
    values: Tensor  # (groups, width)
    bar: Tensor  # a scalar

    def __call__(self, features: Tensor) -> Tensor:
        """(nodes, width) in half precision, like the text vectors. A blank text stays zero."""
        nothing = torch.zeros(1, features.shape[1])
        keys, values = torch.cat([self.keys, nothing]), torch.cat([self.values, nothing])
        enriched = torch.empty(features.shape, dtype=torch.half)
        for block in blocks(len(features), _TEXTS_AT_ONCE):
            texts = features[block].float()
            scores = texts @ keys.T
            scores[:, -1] = self.bar
            vectors = texts.addmm(scores.softmax(dim=1), values)
            lengths = vectors.norm(dim=1).clamp_(min=1e-12)
            enriched[block] = vectors.mul_(texts.norm(dim=1).sign_().div_(lengths)[:, None])
        return enriched


@dataclass(frozen=True, eq=False)
class Grounding:
    """direction = s · unit(c + 2.5 s · m, without its part along `common`).

    c is the phrase's embedding. Each text x supports it by max(0, x · c − bar), m is the mean of
    the `pulls` with those weights, and s = support / (support + half_support).
    """

    texts: Tensor  # (nodes, width)
    bars: Tensor  # (nodes,)
    pulls: Tensor  # (nodes, width)
    common: Tensor  # (width,)
    half_support: Tensor  # a scalar

    def __call__(self, phrases: Tensor) -> Tensor:
        """(phrases, width). A phrase that describes no text gives zeros, and is never active."""
        weights = (phrases @ self.texts.T).sub_(self.bars).relu_()
        support = weights.sum(dim=1, keepdim=True)
        total = support + self.half_support
        drawn = phrases + _PULL * (weights @ self.pulls) / total
        drawn -= torch.outer(drawn @ self.common, self.common)
        return normalize(drawn) * support / total


@dataclass(frozen=True, eq=False, kw_only=True)
class ResemblanceSpace(ConceptSpace):
    """An activation is how far a match exceeds a quantile of the matches with `reference`."""

    reference: Tensor  # (phrases, width)
    floor_quantile: float | None
    associations: Associations | None  # format 1 has neither of these
    grounding: Grounding | None

    def inputs(self, features: Halves) -> Tensor:
        plain = super().inputs(features)
        return plain if self.associations is None else self.associations(plain)

    def directions(self, phrases: Floats) -> Floats:
        if self.grounding is None:
            return phrases
        return self.grounding(torch.from_numpy(phrases)).numpy()

    def floors(self, vectors: Floats) -> Floats | None:
        if self.floor_quantile is None:
            return None
        rank = round(self.floor_quantile * (len(self.reference) - 1))
        floors = np.empty(len(vectors), np.float32)
        for block in blocks(len(vectors)):
            matches = (torch.from_numpy(vectors[block]) @ self.reference.T).numpy()
            matches.partition(rank, axis=1)
            floors[block] = matches[:, rank]
        return floors.clip(min=0)

    def arrays(self) -> dict[str, Tensor]:
        arrays = super().arrays() | {"reference": self.reference}
        if self.floor_quantile is not None:
            arrays["floor_quantile"] = torch.tensor(self.floor_quantile, dtype=torch.float64)
        for role, part in (("associations", self.associations), ("grounding", self.grounding)):
            arrays |= {f"{role}/{name}": t for name, t in (vars(part) if part else {}).items()}
        return arrays
