"""The fewest concepts to switch off for another class to win."""

import numpy as np
from numpy.typing import NDArray

from gcb.arrays import Floats
from gcb.bottleneck.predictor import Predictor

_MARGIN = 1e-4  # the class must win outright, whatever the rounding


def smallest_flip(predictor: Predictor, gated: Floats, target: int) -> list[int] | None:
    """Positions of concepts, or None. Exact for a linear predictor; a greedy search for an MLP.

    Where classes have thresholds, they take the target across its own, whichever way.
    """
    logits = predictor.logits(gated)
    if predictor.thresholds is not None:
        margin = predictor.margins(logits)[target]
        own = predictor.contributions(gated)[:, target]
        gains = (own if margin > 0 else -own).astype(np.float64)
        chosen = _fewest_covering(gains[:, None], np.array([abs(margin) + _MARGIN]))
        return None if chosen is None else chosen.tolist()
    if int(logits.argmax()) == target:
        return []
    active = np.flatnonzero(gated)
    if not len(active):
        return None
    if not predictor.is_linear:
        return _search(predictor, gated, target)
    pushes = predictor.contributions(gated).astype(np.float64)[active]
    gains = np.delete(pushes - pushes[:, [target]], target, axis=1)
    leads = np.delete((logits - logits[target]), target) + _MARGIN
    chosen = _fewest_covering(gains, leads)
    return None if chosen is None else active[chosen].tolist()


def _fewest_covering(
    gains: NDArray[np.float64], leads: NDArray[np.float64]
) -> NDArray[np.int64] | None:
    """The fewest rows of (concepts, rivals) `gains` whose sum reaches every rival's lead."""
    order = np.argsort(-gains, axis=0, kind="stable")
    enough = np.take_along_axis(gains, order, axis=0).cumsum(axis=0) >= leads
    ahead = leads > 0
    if not enough[:, ahead].any(axis=0).all():
        return None
    # Passing the hardest rival alone is a lower bound; when that set passes all, it is smallest.
    needed = np.where(ahead, enough.argmax(axis=0) + 1, 0)
    chosen = order[: needed.max(), needed.argmax()]
    if (gains[chosen].sum(axis=0) >= leads).all():
        return chosen

    from scipy.optimize import Bounds, LinearConstraint, milp

    ones = np.ones(len(gains))
    constraint = LinearConstraint(gains.T, lb=leads)
    solved = milp(ones, constraints=constraint, integrality=ones, bounds=Bounds(0, 1))
    return np.flatnonzero(solved.x > 0.5) if solved.success else None


def _search(predictor: Predictor, gated: Floats, target: int) -> list[int] | None:
    def margins(options: Floats) -> Floats:
        logits = predictor.logits(options)
        own = logits[:, target].copy()
        logits[:, target] = -np.inf
        leads: Floats = own - logits.max(axis=1)
        return leads

    current, chosen = gated.copy(), []
    each_off = 1 - np.eye(len(gated), dtype=np.float32)
    while current.any():
        options = np.where(current == 0, -np.inf, margins(current * each_off))
        margin, best = options.max(), options.argmax()
        current[best] = 0
        chosen.append(int(best))
        if margin > _MARGIN:
            return chosen
    return None
