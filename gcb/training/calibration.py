"""Making confidence mean what it says."""

import numpy as np

from gcb.arrays import Floats, log_softmax
from gcb.bottleneck.predictor import Predictor
from gcb.training.examples import Examples

_FACTORS = np.logspace(-3, 3, 97, base=2, dtype=np.float32)
_COARSE = 8


def calibrated(predictor: Predictor, activations: Floats, examples: Examples) -> Predictor:
    """Temperature scaling on validation nodes, folded into the last layer's weights and bias.

    activations: (examples, concepts).
    """
    return predictor.scaled(best_scale(predictor, activations, examples)[1])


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
