"""How faithful, short, distinct and stable a bottleneck's explanations are.

Below, `a` is a node's gated activations, f(a) its predicted class, and top(a) its strongest
concepts: those without which the predicted class's logit would fall furthest. With several
labels, f(a) is whether the class that ranks first is given, and nodes without a class do not count.
"""

from dataclasses import dataclass

import numpy as np

from gcb.arrays import Floats, Indices, Mask, as_sets, largest_first, unit
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.predictor import Predictor

STRONGEST = 5


@dataclass(frozen=True)
class Measures:
    """Each is defined by the function of its name."""

    sufficiency: float  # shares of the nodes, from 0 to 1
    necessity: float
    supported: float
    sparsity: float  # active concepts per node
    overlap: float  # the highest correlation between two concepts


def measure(classified: ClassifiedGraph) -> Measures:
    """Over the nodes outside the test set. A concept whose gate is shut takes no part."""
    predictor, gated = classified.predictor, classified.sample_activations * classified.gates
    return Measures(
        sufficiency=sufficiency(predictor, gated),
        necessity=necessity(predictor, gated),
        supported=support(predictor, gated),
        sparsity=sparsity(gated),
        overlap=overlap(gated),
    )


def sufficiency(predictor: Predictor, activations: Floats, strongest: int = STRONGEST) -> float:
    """The share of nodes with f(a on top(a) alone) = f(a). activations: (nodes, concepts)."""
    predicted, top = _strongest(predictor, activations, strongest)
    return _share(predictor, activations, _stands(predictor, activations * top, predicted))


def necessity(predictor: Predictor, activations: Floats, strongest: int = STRONGEST) -> float:
    """The share of nodes with f(a without top(a)) ≠ f(a). activations: (nodes, concepts)."""
    predicted, top = _strongest(predictor, activations, strongest)
    return _share(predictor, activations, ~_stands(predictor, activations * ~top, predicted))


def support(predictor: Predictor, activations: Floats) -> float:
    """The share of nodes where some active concept speaks for f(a) against the runner-up.

    Such a concept has a_j > 0, and the margin between the two classes falls without it.
    """
    first, second = largest_first(predictor.margins(predictor.logits(activations)))[:, :2].T
    pushes = _falls(predictor, activations, first)
    if predictor.thresholds is None:
        pushes = pushes - _falls(predictor, activations, second)
    return _share(predictor, activations, ((pushes > 1e-6) & (activations > 0)).any(axis=1))


def sparsity(activations: Floats) -> float:
    """The mean over the nodes of |{j : a_j > 0}|."""
    return float((activations > 0).sum()) / len(activations)


def overlap(activations: Floats) -> float:
    """max over j ≠ k of the correlation of a_j and a_k across the nodes, or 0 if that is less."""
    centred = unit((activations - activations.mean(axis=0)).T)
    return float(np.triu(centred @ centred.T, 1).max())


def keyword_alignment(scores: Floats, tagged: Mask) -> float:
    """The mean over the keywords of average precision: Σ (rise in recall) · precision.

    scores, tagged: (nodes, keywords), each keyword tagged at least once. Nodes with equal scores
    are retrieved together, so the nodes without the concept earn nothing from their order.
    """
    precisions = []
    for column, truth in zip(scores.T, tagged.T, strict=True):
        _, level, sizes = np.unique(-column, return_inverse=True, return_counts=True)
        found = np.bincount(level, truth)
        precisions.append(float((found * found.cumsum() / sizes.cumsum()).sum() / found.sum()))
    return sum(precisions) / len(precisions)


def _strongest(predictor: Predictor, activations: Floats, count: int) -> tuple[Indices, Mask]:
    """f(a), and top(a) as a mask."""
    predicted = predictor.margins(predictor.logits(activations)).argmax(axis=1)
    falls = np.where(activations == 0, -np.inf, _falls(predictor, activations, predicted))
    top = np.zeros(falls.shape, bool)
    np.put_along_axis(top, largest_first(falls)[:, :count], True, axis=1)
    return predicted, top


def _falls(predictor: Predictor, activations: Floats, classes: Indices) -> Floats:
    """(nodes, concepts): `Predictor.contributions` to one class of each node."""
    if predictor.is_linear:
        return activations * predictor.layers[0][0].T[classes]
    picked, each_on = (np.arange(len(classes)), classes), ~np.eye(activations.shape[1], dtype=bool)
    without = np.column_stack([predictor.logits(activations * on)[picked] for on in each_on])
    falls: Floats = predictor.logits(activations)[picked][:, None] - without
    return falls


def _stands(predictor: Predictor, activations: Floats, classes: Indices) -> Mask:
    """Whether each node is given its one of `classes`."""
    logits = predictor.logits(activations)
    return as_sets(predictor.answers(logits), logits.shape[1])[np.arange(len(classes)), classes]


def _share(predictor: Predictor, activations: Floats, holds: Mask | np.bool_) -> float:
    logits = predictor.logits(activations)
    has_class = as_sets(predictor.answers(logits), logits.shape[1]).any(axis=1)
    return float((holds & has_class).sum() / max(has_class.sum(), 1))
