"""The paper's score of how well a candidate tells classes apart (equations 7 to 9)."""

import torch
from torch import Tensor


def class_means(activations: Tensor, labels: Tensor, classes: int) -> Tensor:
    """Each concept's mean activation in each class (equation 7).

    activations: (nodes, concepts). Returns (classes, concepts).
    """
    return soft_class_means(activations, torch.eye(classes)[labels])


def soft_class_means(activations: Tensor, membership: Tensor) -> Tensor:
    """Equation 7 where a node belongs to each class in part. membership: (nodes, classes)."""
    return (membership / membership.sum(dim=0).clamp(min=1e-12)).T @ activations


def discriminative_scores(means: Tensor) -> Tensor:
    """A class's mean less the average of the other classes' means (equation 8)."""
    return means - (means.sum(dim=0) - means) / (len(means) - 1)


def best_first(scores: Tensor) -> list[int]:
    """Every class's best concept, then every class's second best, and so on (equation 9)."""
    by_rank = scores.argsort(dim=1, descending=True, stable=True).T
    return list(dict.fromkeys(by_rank.flatten().tolist()))
