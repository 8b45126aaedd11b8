"""Scores of predictions against labels, in percent."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

ENOUGH_NODES = 30  # to draw a conclusion from
_RESAMPLES = 1000


@dataclass(frozen=True)
class Score:
    """Intervals are 95% bootstrap intervals over the nodes."""

    nodes: int
    f1: float
    f1_interval: tuple[float, float]
    balanced_accuracy: float
    balanced_accuracy_interval: tuple[float, float]
    accuracy: float
    accuracy_interval: tuple[float, float]

    def __str__(self) -> str:
        def ranged(value: float, interval: tuple[float, float]) -> str:
            return f"{value:.1f} ({interval[0]:.1f} to {interval[1]:.1f})"

        return (
            f"macro-F1 {ranged(self.f1, self.f1_interval)}, "
            f"accuracy {ranged(self.accuracy, self.accuracy_interval)} "
            f"on {self.nodes:,} nodes, with 95% intervals"
            f"{'; too few to tell' * self.is_too_few}"
        )

    @property
    def is_too_few(self) -> bool:
        """Whether so few nodes were scored that the figures say little."""
        return self.nodes < ENOUGH_NODES


def confusion(labels: ArrayLike, predictions: ArrayLike, classes: int = 0) -> NDArray[np.int64]:
    """(true class, predicted class) counts."""
    true, predicted = np.asarray(labels, np.int64), np.asarray(predictions, np.int64)
    size = int(max(classes, true.max(initial=0) + 1, predicted.max(initial=0) + 1))
    return np.bincount(true * size + predicted, minlength=size * size).reshape(size, size)


def _measures(counts: NDArray[np.int64]) -> NDArray[np.float64]:
    """Macro-F1 over the classes that occur or are predicted, mean recall, and accuracy."""
    right, true, predicted = np.diag(counts), counts.sum(axis=1), counts.sum(axis=0)
    seen, present = true + predicted > 0, true > 0
    f1 = (2 * right[seen] / (true + predicted)[seen]).mean()
    shares = f1, (right[present] / true[present]).mean(), right.sum() / true.sum()
    return np.array([100 * share for share in shares])


def macro_f1(labels: ArrayLike, predictions: ArrayLike) -> float:
    """Of (nodes,) classes, in percent, over the classes that occur or are predicted."""
    return float(_measures(confusion(labels, predictions))[0])


def balanced_accuracy(labels: ArrayLike, predictions: ArrayLike) -> float:
    """Of (nodes,) classes: the mean recall, in percent."""
    return float(_measures(confusion(labels, predictions))[1])


def score(labels: ArrayLike, predictions: ArrayLike) -> Score:
    """Of (nodes,) true and predicted classes; there must be at least one."""
    counts = confusion(labels, predictions)
    nodes, filled = int(counts.sum()), np.nonzero(counts)
    draws = np.random.default_rng(0).multinomial(nodes, counts[filled] / nodes, _RESAMPLES)
    resampled, measured = np.zeros_like(counts), []
    for draw in draws:
        resampled[filled] = draw
        measured.append(_measures(resampled))
    low, high = np.percentile(measured, [2.5, 97.5], axis=0).tolist()
    f1, recall, accuracy = _measures(counts).tolist()
    # Resampling nodes that are all right, or all wrong, finds no doubt; the rule of three does.
    if accuracy == 100:
        low = [max(0.0, 100 - 300 / nodes)] * 3
    elif accuracy == 0:
        high = [min(100.0, 300 / nodes)] * 3
    return Score(
        nodes, f1, (low[0], high[0]), recall, (low[1], high[1]), accuracy, (low[2], high[2])
    )
