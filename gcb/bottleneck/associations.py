"""What texts like this one, and their neighbours, usually speak of. No label is read."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor
from torch.nn.functional import normalize

_GROUPS, _SMALLEST_MEAN_GROUP, _ROUNDS = 512, 3, 4
_STRENGTH = 0.7
_SOFTNESS = 0.25  # in deviations of the cosines between texts and groups
_STRANGER = 1 / 3  # of the way from an average match to the usual second-best one
_BLOCK = 2048


@dataclass(frozen=True, eq=False)
class Associations:
    """x becomes unit(x + Σ softmax(x · key − bar) · value), where one more option adds nothing.

    That option wins for a text unlike every group, so an off-topic text stays off topic.
    """

    keys: Tensor  # (groups, width): the groups' centres, scaled by the softmax's sharpness
    values: Tensor  # (groups, width)
    bar: Tensor  # a scalar

    @classmethod
    def learn(cls, texts: Tensor, surroundings: Tensor) -> Self:
        """Both are (nodes, width): vectors of texts that are not blank, and their two-hop sums."""
        centres = _centres(texts, max(1, min(_GROUPS, len(texts) // _SMALLEST_MEAN_GROUP)))
        cosines = texts @ centres.T
        taken, group, sizes = cosines.argmax(dim=1).unique(return_inverse=True, return_counts=True)
        values = _sums(normalize(surroundings), group, len(taken)) / sizes[:, None]
        # A text helped to make its best group, so its second best shows what a new text can expect.
        usual = cosines.topk(min(2, len(centres))).values[:, -1].median()
        sharpness = 1 / (_SOFTNESS * cosines.std(correction=0)).clamp(min=1e-3)
        bar = cosines.mean().lerp(usual, _STRANGER)
        return cls(centres[taken] * sharpness, _STRENGTH * values, bar * sharpness)

    def __call__(self, features: Tensor) -> Tensor:
        """(nodes, width) in half precision, like the text vectors. A blank text stays zero."""
        nothing = torch.zeros(1, features.shape[1])
        keys, values = torch.cat([self.keys, nothing]), torch.cat([self.values, nothing])
        enriched = torch.empty(features.shape, dtype=torch.half)
        for block, found in zip(features.split(_BLOCK), enriched.split(_BLOCK), strict=True):
            texts = block.float()
            scores = texts @ keys.T
            scores[:, -1] = self.bar
            vectors = texts.addmm(scores.softmax(dim=1), values)
            lengths = vectors.norm(dim=1).clamp_(min=1e-12)
            found.copy_(vectors.mul_(texts.norm(dim=1).sign_().div_(lengths)[:, None]))
        return enriched


def _centres(texts: Tensor, count: int) -> Tensor:
    """Spherical k-means from evenly spaced texts. scikit-learn takes longer to import than this."""
    centres = texts[torch.linspace(0, len(texts) - 1, count).long()]
    for _ in range(_ROUNDS):
        centres = normalize(_sums(texts, (texts @ centres.T).argmax(dim=1), count))
    return centres


def _sums(vectors: Tensor, group: Tensor, count: int) -> Tensor:
    return vectors.new_zeros(count, vectors.shape[1]).index_add_(0, group, vectors)
