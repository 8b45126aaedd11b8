"""The array types and the few operations on them that every part uses."""

from collections.abc import Iterator
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Halves = NDArray[np.float16]
Mask = NDArray[np.bool_]
Indices = NDArray[np.int64]
Answers = Indices | Mask  # (nodes,) classes, or (nodes, classes) where a node may have several
Precision = TypeVar("Precision", bound=np.floating)

BLOCK = 16_384  # nodes at a time, wherever a step would otherwise be nodes × concepts


def blocks(count: int, size: int = BLOCK) -> Iterator[slice]:
    """Slices that cover `count` rows."""
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def unit(vectors: NDArray[np.floating]) -> Floats:
    """Rows of length 1, in single precision. A row of zeros stays as it is."""
    single = vectors.astype(np.float32, copy=False)
    lengths = np.sqrt(np.einsum("...i,...i", single, single))
    units: Floats = single / np.maximum(lengths, np.float32(1e-12))[..., None]
    return units


def largest_first(values: NDArray[np.floating] | Indices) -> Indices:
    """The order that sorts the last axis downwards. Equal values keep their order."""
    return np.argsort(-values, kind="stable")


def as_sets(labels: Answers, classes: int) -> Mask:
    """(nodes, classes) from (nodes,) classes, or from sets of more or fewer classes."""
    if labels.ndim == 1:
        return np.equal.outer(labels, np.arange(classes))
    sets = np.zeros((len(labels), classes), bool)
    sets[:, : labels.shape[1]] = labels[:, :classes]
    return sets


def class_means(values: Floats, labels: Answers, classes: int) -> Floats:
    """(classes, columns): the mean of (nodes, columns) values in each class; 0 for an empty one."""
    members = as_sets(labels, classes).T.astype(np.float32)
    means: Floats = members @ values / members.sum(axis=1, keepdims=True).clip(min=1)
    return means


def ragged_take(first: Indices, rows: Indices) -> tuple[Indices, Indices]:
    """For rows that lie end to end from `first`: where `rows` would start, and their items."""
    counts = first[rows + 1] - first[rows]
    taken = np.append(0, np.cumsum(counts))
    return taken, np.repeat(first[rows] - taken[:-1], counts) + np.arange(taken[-1])


def log_softmax(logits: NDArray[Precision]) -> NDArray[Precision]:
    """Along the last axis. Importing SciPy's takes longer than an explanation does."""
    shifted: NDArray[Precision] = logits - logits.max(axis=-1, keepdims=True)
    # The floor keeps subnormal numbers, which stall the processor, out of the sum.
    shifted -= np.log(np.exp(np.maximum(shifted, -60)).sum(axis=-1, keepdims=True))
    return shifted


def softmax(logits: NDArray[Precision]) -> NDArray[Precision]:
    """Probabilities along the last axis."""
    probabilities: NDArray[Precision] = np.exp(np.maximum(log_softmax(logits), -60))
    return probabilities


def softplus(logits: NDArray[Precision]) -> NDArray[Precision]:
    """log(1 + exp(x)): minus the log-probability that a class with this logit is absent."""
    tail = np.log1p(np.exp(-np.abs(logits).clip(max=30)))
    values: NDArray[Precision] = np.maximum(logits, 0) + tail
    return values


def sigmoid(logits: NDArray[Precision]) -> NDArray[Precision]:
    """The probability of each class, where the classes do not exclude each other."""
    probabilities: NDArray[Precision] = 1 / (1 + np.exp(-logits.clip(-30, 30)))
    return probabilities
