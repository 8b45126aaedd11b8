"""From activations and soft targets to a linear predictor."""

from collections.abc import Sequence

import numpy as np

from gcb.arrays import Floats
from gcb.bottleneck.predictor import Predictor
from gcb.training.calibration import best_scale, calibrated
from gcb.training.examples import Examples
from gcb.training.linear import fit_linear

_PENALTY = 2e-4  # divided by the classes, which share the targets' weight
_EMPTY_WEIGHT = 0.05
_SERVES = 0.02  # a smaller model serves if its validation loss is this near the lowest
_QUICK_STEPS = 30


def fit_predictor(activations: Floats, targets: Floats, examples: Examples) -> Predictor:
    """Calibrated, with signed weights. activations: (examples, concepts), with open gates."""
    return calibrated(fit_uncalibrated(activations, targets), activations, examples)


def fewest_that_serve(
    activations: Floats, targets: Floats, examples: Examples, counts: Sequence[int]
) -> int:
    """The smallest of `counts` whose first columns do about as well on validation nodes as any."""
    losses = {}
    for count in counts:
        columns = np.ascontiguousarray(activations[:, :count])
        losses[count] = best_scale(
            fit_uncalibrated(columns, targets, _QUICK_STEPS), columns, examples
        )[0]
    lowest = min(losses.values())
    return min(count for count, loss in losses.items() if loss <= (1 + _SERVES) * lowest)


def fit_uncalibrated(activations: Floats, targets: Floats, steps: int = 100) -> Predictor:
    """As sure as the targets are."""
    # One more example has no concept and every class, or one class would win by its bias alone.
    inputs = np.vstack([activations, np.zeros_like(activations[:1])])
    empty = np.full_like(targets[:1], _EMPTY_WEIGHT / targets.shape[1])
    return fit_linear(inputs, np.vstack([targets, empty]), penalty_for(targets), steps=steps)


def penalty_for(targets: Floats) -> float:
    """The ridge for (examples, classes) targets. Few examples need more."""
    return float(max(_PENALTY / targets.shape[1], len(targets) ** -2))
