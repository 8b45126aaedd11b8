"""How each class fares, and what tells two of them apart."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gcb.arrays import largest_first
from gcb.bottleneck.classified import ClassifiedGraph


@dataclass(frozen=True)
class ClassScore:
    """Shares run from 0 to 1, and are None where there is nothing to divide by."""

    name: str
    nodes: int  # with this label
    precision: float | None
    recall: float | None
    f1: float  # the harmonic mean of the two


def class_scores(names: Sequence[str], counts: NDArray[np.int64]) -> list[ClassScore]:
    """Of the classes that occur in (3, classes) `tallies`, the weakest first."""
    scores = [
        ClassScore(
            name,
            true,
            right / said if said else None,
            right / true if true else None,
            2 * right / (true + said),
        )
        for name, right, true, said in zip(names, *counts.tolist(), strict=True)
        if true or said
    ]
    return sorted(scores, key=lambda score: score.f1)


def classes_given(classified: ClassifiedGraph, row: int) -> list[int]:
    """A stored node's predicted classes, the surest first; of several labels, perhaps none."""
    predictions = classified.predictions
    first = int(predictions.classes[row])
    if predictions.sets is None:
        return [first]
    return sorted(np.flatnonzero(predictions.sets[row]).tolist(), key=lambda at: at != first)


def most_confused_pair(
    classified: ClassifiedGraph, counts: NDArray[np.int64]
) -> tuple[str, str, int, int] | None:
    """Two classes, how often the first is taken for the second, and the rarer reverse.

    Only classes that the model can predict count. None if it confuses none of them.
    """
    classes = classified.classes
    known = counts[: len(classes), : len(classes)]
    both = np.triu(known + known.T, 1)
    if not both.any():
        return None
    pair = divmod(int(both.argmax()), len(classes))
    first, second = pair if known[pair] >= known[pair[::-1]] else pair[::-1]
    return classes[first], classes[second], int(known[first, second]), int(known[second, first])


def telling_apart(
    classified: ClassifiedGraph, first: str, second: str, limit: int = 6
) -> list[list[tuple[int, float]]]:
    """For each of two classes, the concepts that give its training nodes their lead over the other.

    Each position comes with its share, from 0 to 1, of all that speaks for that lead.
    """
    usual, weights = classified.class_means(classified.sample_activations), classified.class_weights
    pair, sides = [classified.class_index(name) for name in (first, second)], []
    for own, other in (pair, pair[::-1]):
        leads = (usual[own] * classified.gates * (weights[:, own] - weights[:, other])).clip(min=0)
        best = largest_first(leads)[:limit].tolist()
        sides.append([(at, float(leads[at] / leads.sum())) for at in best if leads[at]])
    return sides
