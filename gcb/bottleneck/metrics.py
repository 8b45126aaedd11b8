"""Scores of predictions against labels, in percent. Both are classes, or sets of classes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from gcb.arrays import Mask, as_sets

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
    """(true class, predicted class) counts, of (nodes,) classes or (nodes, classes) sets.

    Off the diagonal, a set counts where its node lost the one class and wrongly got the other.
    """
    true, predicted, size = _alike(labels, predictions, classes)
    if true.ndim == 1:
        return np.bincount(true * size + predicted, minlength=size * size).reshape(size, size)
    missed, extra = (true & ~predicted).astype(float), (predicted & ~true).astype(float)
    return np.asarray(missed.T @ extra + np.diag((true & predicted).sum(axis=0)), np.int64)


def is_right(labels: ArrayLike, predictions: ArrayLike) -> Mask:
    """(nodes,) whether each prediction is exactly the node's label, or its set of labels."""
    true, predicted, _ = _alike(labels, predictions)
    same: Mask = true == predicted if true.ndim == 1 else np.all(true == predicted, axis=1)
    return same


def tallies(labels: ArrayLike, predictions: ArrayLike, classes: int = 0) -> NDArray[np.int64]:
    """(3, classes): the nodes that rightly got each class, that have it, and that got it."""
    cases, counts = _cases(*_alike(labels, predictions, classes))
    return np.asarray(counts @ cases, np.int64)[:-1].reshape(3, -1)


def _alike(labels: ArrayLike, predictions: ArrayLike, classes: int = 0) -> tuple[Any, Any, int]:
    """Both as classes or both as sets, and the number of classes."""
    given = [np.asarray(each) for each in (labels, predictions)]
    sizes = (each.shape[1] if each.ndim == 2 else each.max(initial=0) + 1 for each in given)
    size = int(max(classes, *sizes))
    if given[0].ndim == given[1].ndim == 1:
        return given[0].astype(np.int64), given[1].astype(np.int64), size
    return as_sets(given[0], size), as_sets(given[1], size), size


def _cases(true: Any, predicted: Any, size: int) -> tuple[csr_array, NDArray[np.int64]]:
    """For each different outcome, its `tallies` and then 1 if it is right; and its nodes."""
    if true.ndim == 1:
        keys = true * size + predicted
    else:
        packed = np.ascontiguousarray(np.packbits(np.hstack([true, predicted]), axis=1))
        keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
    true, predicted = as_sets(true[firsts], size), as_sets(predicted[firsts], size)
    columns = true & predicted, true, predicted, is_right(true, predicted)
    return csr_array(np.column_stack(columns), dtype=np.int64), counts


def _measures(cases: csr_array, counts: NDArray[np.int64]) -> NDArray[np.float64]:
    """Macro-F1 over the classes that occur or are predicted, mean recall, and accuracy.

    counts: (samples, cases). Returns (samples, 3).
    """
    sums = counts @ cases
    right, true, predicted = np.split(sums[:, :-1], 3, axis=1)

    def mean(parts: NDArray[np.int64], wholes: NDArray[np.int64]) -> NDArray[np.float64]:
        total, counted = (parts / wholes.clip(min=1)).sum(axis=1), np.count_nonzero(wholes, axis=1)
        means: NDArray[np.float64] = total / np.maximum(counted, 1)
        return means

    accuracy = sums[:, -1] / counts.sum(axis=1)
    return 100 * np.column_stack([mean(2 * right, true + predicted), mean(right, true), accuracy])


def _measured(labels: ArrayLike, predictions: ArrayLike) -> list[float]:
    cases, counts = _cases(*_alike(labels, predictions))
    measured: list[float] = _measures(cases, counts[None])[0].tolist()
    return measured


def macro_f1(labels: ArrayLike, predictions: ArrayLike) -> float:
    """In percent, over the classes that occur or are predicted."""
    return _measured(labels, predictions)[0]


def balanced_accuracy(labels: ArrayLike, predictions: ArrayLike) -> float:
    """The mean recall of the classes, in percent."""
    return _measured(labels, predictions)[1]


def score(labels: ArrayLike, predictions: ArrayLike) -> Score:
    """Of at least one node. With several labels, accuracy counts only wholly right sets."""
    cases, counts = _cases(*_alike(labels, predictions))
    nodes, random = int(counts.sum()), np.random.default_rng(0)
    draws = (random.multinomial(nodes, counts / nodes, _RESAMPLES // 10) for _ in range(10))
    measured = np.vstack([_measures(cases, draw) for draw in draws])
    low, high = np.percentile(measured, [2.5, 97.5], axis=0).tolist()
    f1, recall, accuracy = _measures(cases, counts[None])[0].tolist()
    # Resampling nodes that are all right, or all wrong, finds no doubt; the rule of three does.
    if accuracy == 100:
        low = [max(0.0, 100 - 300 / nodes)] * 3
    elif accuracy == 0:
        high = [max(value, min(100.0, 300 / nodes)) for value in high]
    return Score(
        nodes, f1, (low[0], high[0]), recall, (low[1], high[1]), accuracy, (low[2], high[2])
    )
