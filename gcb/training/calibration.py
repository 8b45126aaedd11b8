"""Making confidence mean what it says."""

from dataclasses import replace

import numpy as np

from gcb.arrays import Floats, log_softmax
from gcb.bottleneck.predictor import Predictor
from gcb.training.examples import Examples
from gcb.training.thresholds import ABOVE_BIAS

_FACTORS = np.logspace(-3, 3, 97, base=2, dtype=np.float32)
_COARSE = 8


def calibrated(predictor: Predictor, activations: Floats, examples: Examples) -> Predictor:
    """Temperature scaling on validation nodes, folded into the last layer's weights and bias.

    activations: (examples, concepts).
    """
    return predictor.scaled(best_scale(predictor, activations, examples)[1])


def as_sure_as(validated: Predictor, refitted: Predictor, activations: Floats) -> Predictor:
    """For a fit without validation nodes: with logits as widely spread as an earlier one's.

    With thresholds, each class's logits get the mean, spread and threshold that it had.
    """
    before, now = validated.logits(activations), refitted.logits(activations)
    if validated.thresholds is None:
        return refitted.scaled(_spread(before) / _spread(now))
    if before.shape != now.shape:
        return refitted
    ((weights, bias),) = refitted.layers
    scales = before.std(axis=0) / now.std(axis=0).clip(min=1e-9)
    bias = (bias - now.mean(axis=0)) * scales + before.mean(axis=0)
    cuts = np.maximum(validated.thresholds.logits, bias + ABOVE_BIAS)
    return Predictor(((weights * scales, bias),), replace(validated.thresholds, logits=cuts))


def _spread(logits: Floats) -> float:
    return max(float(logits.std(axis=1).mean()), 1e-9)


def best_scale(
    predictor: Predictor, activations: Floats, examples: Examples
) -> tuple[float, float]:
    """The lowest validation loss that scaling the logits reaches, and that scale.

    Targets are smoothed by the rule of succession, so a few easy nodes cannot buy certainty.
    """
    rows, labels = examples.judges
    logits, smoothing = predictor.logits(activations[rows]), 1 / (len(labels) + 2)

    def loss(at: int) -> float:
        logs = log_softmax(logits * _FACTORS[at])
        hits = logs[np.arange(len(labels)), labels].mean()
        return -float((1 - smoothing) * hits + smoothing * logs.mean())

    # The loss is convex in the scale, so the best one is near the best of a coarse grid.
    near = min(range(0, len(_FACTORS), _COARSE), key=loss)
    best = min(range(max(0, near - _COARSE + 1), min(len(_FACTORS), near + _COARSE)), key=loss)
    return loss(best), float(_FACTORS[best])
