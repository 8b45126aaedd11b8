"""From activations and soft targets to a linear predictor."""

from collections.abc import Sequence

import numpy as np

from gcb.arrays import Floats
from gcb.bottleneck.predictor import Predictor
from gcb.training.calibration import best_scale, calibrated
from gcb.training.examples import Examples
from gcb.training.linear import fit_linear
from gcb.training.targets import Targets, surprises
from gcb.training.thresholds import rescaled, with_thresholds

_PENALTY = 2e-4  # divided by the classes, which share the targets' weight
_SEVERAL = 3  # times the penalty, where each class is fitted against all other nodes
_EMPTY_WEIGHT = 0.05
_SERVES = 0.02  # a smaller model serves if its validation loss is this near the lowest
_QUICK_STEPS = 30


def fit_predictor(activations: Floats, targets: Targets, examples: Examples) -> Predictor:
    """Calibrated, with signed weights. activations: (examples, concepts), with open gates."""
    fitted = fit_uncalibrated(activations, targets)
    if targets.misses is None:
        return calibrated(fitted, activations, examples)
    rows, labels = examples.judges
    return with_thresholds(fitted, activations, rows, labels.astype(bool))


def fewest_that_serve(
    activations: Floats, targets: Targets, examples: Examples, counts: Sequence[int]
) -> int:
    """The smallest of `counts` whose first columns do about as well on validation nodes as any."""
    losses = {}
    for count in counts:
        columns = np.ascontiguousarray(activations[:, :count])
        fitted = fit_uncalibrated(columns, targets, _QUICK_STEPS)
        if targets.misses is None:
            losses[count] = best_scale(fitted, columns, examples)[0]
        else:
            rows, labels = examples.judges
            fitted = rescaled(fitted, columns[rows], labels.astype(bool))
            losses[count] = float(surprises(fitted.logits(columns[rows]), labels).mean())
    lowest = min(losses.values())
    return min(count for count, loss in losses.items() if loss <= (1 + _SERVES) * lowest)


def fit_uncalibrated(activations: Floats, targets: Targets, steps: int = 100) -> Predictor:
    """As sure as the targets are."""
    if targets.misses is not None:
        return fit_linear(activations, targets, _SEVERAL * penalty_for(targets), steps=steps)
    # One more example has no concept and every class, or one class would win by its bias alone.
    inputs = np.vstack([activations, np.zeros_like(activations[:1])])
    empty = np.full_like(targets.hits[:1], _EMPTY_WEIGHT / targets.classes)
    with_empty = Targets(np.vstack([targets.hits, empty]))
    return fit_linear(inputs, with_empty, penalty_for(targets), steps=steps)


def penalty_for(targets: Targets) -> float:
    """The ridge. Few examples need more."""
    return float(max(_PENALTY / targets.classes, len(targets) ** -2))
