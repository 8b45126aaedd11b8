"""The paper's score of how well a candidate tells classes apart (equations 7 to 9)."""

import torch
from torch import Tensor


def class_means(activations: Tensor, labels: Tensor, classes: int) -> Tensor:
    """Each concept's mean activation in each class (equation 7).

    activations: (nodes, concepts). Returns (classes, concepts).
    """
    sums = activations.new_zeros(classes, activations.shape[1]).index_add_(0, labels, activations)
    return sums / torch.bincount(labels, minlength=classes).clamp(min=1)[:, None]


def discriminative_scores(means: Tensor) -> Tensor:
    """A class's mean less the average of the other classes' means (equation 8)."""
    return means - (means.sum(dim=0) - means) / (len(means) - 1)


def best_first(scores: Tensor) -> list[int]:
    """Every class's best concept, then every class's second best, and so on (equation 9)."""
    by_rank = scores.argsort(dim=1, descending=True, stable=True).T
    return list(dict.fromkeys(by_rank.flatten().tolist()))
