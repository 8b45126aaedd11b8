"""As `teacher`, where a node may have any number of classes."""

import numpy as np

from gcb.arrays import Floats, Mask, sigmoid
from gcb.training.labelling.teacher import GUESS_WEIGHT, NAME_WEIGHT, Names, standard

_USUAL_LABELS, _USUAL_NODES = 1.3, 5  # classes to a node, believed as firmly as so many nodes
_SHARE_PULL = 2  # labels of its own, beside which a class's guessed share counts half
_SHARPNESS = 2.5
_MOST_AVERAGED, _HALVINGS, _WIDEST_SHIFT = 2000, 14, 40


def guessed_chances(points: Floats, names: Names, labels: Mask, is_asked: Mask) -> Floats:
    """(examples, classes) probabilities, from (examples, width) unit vectors.

    labels, is_asked: (training nodes, classes). Those nodes come first among the examples.
    A ridge regression learns from the labels and the names, and then from its own guesses too.
    """
    train, classes = slice(len(labels)), names.classes
    usual = float(labels.sum() + _USUAL_LABELS * _USUAL_NODES) / (len(labels) + _USUAL_NODES)
    share, pull = min(usual / classes, 0.5), _SHARE_PULL * classes / usual
    lessons = [
        (columns, *_normal_equations(points[train], names, labels, is_asked, columns))
        for columns in _asked_alike(is_asked)
    ]

    def chances(more_gram: Floats | float, more_sums: Floats) -> Floats:
        logits = np.empty((len(points), classes), np.float32)
        for columns, gram, sums in lessons:
            scores = points @ np.linalg.solve(gram + more_gram, sums + more_sums[:, columns])
            logits[:, columns] = _SHARPNESS * standard(scores - scores.mean(axis=0))
        claimed = sigmoid(logits + shifts_for(logits, share)).mean(axis=0)
        shares = (labels.sum(axis=0) + pull * (claimed + share) / 2) / (is_asked.sum(axis=0) + pull)
        found = sigmoid(logits + shifts_for(logits, shares))
        found[train][is_asked] = labels[is_asked]
        return found

    first = chances(0.0, np.zeros((points.shape[1], classes), np.float32))
    weighed = points.T * np.float32(GUESS_WEIGHT * classes / usual / len(points))
    return chances(weighed @ points, weighed @ (first - first.mean(axis=0)))


def shifts_for(logits: Floats, shares: Floats | float) -> Floats:
    """What to add to (nodes, classes) logits for this mean probability: of each class, or all."""
    sample = logits[:: -(-len(logits) // _MOST_AVERAGED)]
    high = np.full(np.size(shares), _WIDEST_SHIFT, np.float32)
    low = -high
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        is_short = sigmoid(sample + middle).mean(axis=0 if np.ndim(shares) else None) < shares
        low, high = np.where(is_short, middle, low), np.where(is_short, high, middle)
    return low


def _asked_alike(is_asked: Mask) -> list[list[int]]:
    """The classes, grouped by which nodes were asked about them."""
    groups: dict[bytes, list[int]] = {}
    for at, column in enumerate(is_asked.T):
        groups.setdefault(column.tobytes(), []).append(at)
    return list(groups.values())


def _normal_equations(
    points: Floats, names: Names, labels: Mask, is_asked: Mask, columns: list[int]
) -> tuple[Floats, Floats]:
    """Of a ridge regression for classes that were `_asked_alike`."""
    asked = is_asked[:, columns[0]]
    known = np.vstack([points[asked], names.vectors])
    answers = np.vstack([labels[asked], names.targets])[:, columns]
    weights = np.repeat(np.array([1, NAME_WEIGHT], np.float32), [asked.sum(), len(names.vectors)])
    weighed = known.T * weights
    gram = weighed @ known + np.eye(known.shape[1], dtype=np.float32)
    return gram, weighed @ (answers - weights @ answers / weights.sum())
