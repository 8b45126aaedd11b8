"""Calibrating classes that do not exclude each other, and setting the threshold of each."""

import numpy as np

from gcb.arrays import Floats, Mask, sigmoid, softplus
from gcb.bottleneck.predictor import Predictor, Thresholds

_SLOPE_PULL, _SHIFT_PULL = 10.0, 1.0  # of each class towards what all share
_NEWTON_STEPS = 12
ABOVE_BIAS = 0.05
_LOWEST, _HIGHEST = 0.05, 0.5  # probabilities


def rescaling(logits: Floats, labels: Mask) -> tuple[Floats, Floats]:
    """(classes,) slopes and shifts that make (nodes, classes) logits fit these labels best."""
    smoothing = 1 / (labels.size + 2)
    hits = np.where(labels, 1 - 1 / (labels.sum() + 2), smoothing)
    start = np.array([[1.0], [0.0]])
    shared = _newton(logits.reshape(-1, 1), hits.reshape(-1, 1), start, (1.0, 0.5))
    slopes, shifts = _newton(logits, hits, shared, (_SLOPE_PULL, _SHIFT_PULL)).astype(np.float32)
    return slopes, shifts


def _newton(
    logits: Floats, hits: np.ndarray, start: np.ndarray, pulls: tuple[float, float]
) -> np.ndarray:
    """(2, columns): a logistic regression for each column, drawn towards `start`."""
    found, pull = np.repeat(start, logits.shape[1], axis=1), np.array(pulls)[:, None]
    design = np.stack([logits, np.ones_like(logits)])
    for _ in range(_NEWTON_STEPS):
        chances = sigmoid(logits * found[0] + found[1])
        slope = (design * (chances - hits)).sum(axis=1) + pull * (found - start)
        bend = np.einsum("inc,jnc->cij", design * (chances * (1 - chances)), design)
        step = np.linalg.solve(bend + np.diag(pulls), slope.T[..., None])[..., 0].T
        found -= step / np.maximum(1, np.abs(step * [[3], [1]]).max(axis=0))
        found[0] = found[0].clip(min=0.05)
    return found


def rescaled(predictor: Predictor, inputs: Floats, labels: Mask) -> Predictor:
    """With the `rescaling` for these nodes folded into its weights."""
    ((weights, bias),) = predictor.layers
    slopes, shifts = rescaling(predictor.logits(inputs), labels)
    return Predictor(((weights * slopes, bias * slopes + shifts),))


def best_cuts(logits: Floats) -> Floats:
    """(classes,) thresholds for macro-F1, from the calibrated logits of all examples.

    For true probabilities, the best threshold is half of the best F1. That F1 is estimated from
    the probabilities of all examples, since a rare class has too few validation nodes to search on.
    """
    chances = -np.sort(-sigmoid(logits), axis=0)
    expected = (
        2 * chances.cumsum(axis=0) / (chances.sum(axis=0) + np.arange(1, len(chances) + 1)[:, None])
    )
    best = (expected.max(axis=0) / 2).clip(_LOWEST, _HIGHEST)
    cuts: Floats = np.log(best / (1 - best))
    return cuts


def with_thresholds(
    predictor: Predictor, activations: Floats, judged: slice, labels: Mask
) -> Predictor:
    """Calibrated on the `judged` rows of (examples, concepts), with thresholds for macro-F1."""
    predictor = rescaled(predictor, activations[judged], labels)
    logits = predictor.logits(activations)
    cuts = np.maximum(best_cuts(logits), predictor.layers[0][1] + ABOVE_BIAS)
    foreseen = np.exp(-softplus(logits[judged]).sum(axis=1)).sum()
    emptiness = (np.count_nonzero(~labels.any(axis=1)) + 1) / (float(foreseen) + 1)
    return Predictor(predictor.layers, Thresholds(cuts.astype(np.float32), min(1.0, emptiness)))
