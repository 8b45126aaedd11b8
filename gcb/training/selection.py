"""Adding concepts one by one, each for what the others leave unexplained."""

import numpy as np

from gcb.arrays import Floats, Mask, blocks
from gcb.bottleneck.predictor import Predictor
from gcb.training.linear import fit_linear
from gcb.training.targets import Targets

_RIDGE = 0.3  # in mean variances: it keeps a faint concept from winning by correcting a strong one
_GROWTH = 0.15  # by which the chosen concepts grow between two fits
_REPEAT = 1e-3  # of its gain, a repeat of a chosen concept keeps this
_MOVE_TOGETHER = 0.85  # a correlation from which two concepts are repeats, whatever their words
_OWED = 100
_PENALTY, _STEPS = 2e-5, 8


def rank_greedily(
    activations: Floats,
    targets: Targets,
    count: int,
    *,
    preference: Floats,
    repeats: Mask,
    kept: int = 0,
) -> list[int]:
    """The first `count` columns of a forward selection that starts with the first `kept`.

    activations: (nodes, candidates). preference: (candidates,) factors on their gains.
    repeats: (candidates, candidates), true where two say the same.

    A candidate's gain is the fall in loss that one Newton step promises for the classes that it
    speaks for. The step's curvature counts only the variance that the chosen ones do not explain.
    """
    node_weights, hits = targets.node_weights / targets.node_weights.sum(), targets.hits
    means = node_weights @ activations
    covariance = np.zeros((len(means), len(means)), np.float32)
    for block in blocks(len(activations)):
        centred = (activations[block] - means) * np.sqrt(node_weights[block, None])
        covariance += centred.T @ centred
    deviations = np.sqrt(covariance.diagonal()).clip(min=1e-12)
    repeats = repeats | (covariance / deviations / deviations[:, None] > _MOVE_TOGETHER)
    covariance[np.diag_indices(len(means))] += _RIDGE * covariance.diagonal().mean() + 1e-9

    count, preference = min(count, len(means)), preference.astype(float)
    unexplained, is_repeat = covariance.diagonal().copy(), np.zeros(len(means), bool)
    factor = np.zeros((count, len(means)), np.float32)  # the chosen rows of its Cholesky factor
    owners = (hits.T @ activations / hits.sum(axis=0)[:, None]).argmax(axis=0)
    chosen: list[int] = []
    fitted = Predictor(((hits[:0], targets.usual_logits),))
    while len(chosen) < count:
        columns = activations[:, chosen]
        fitted = fit_linear(
            columns, targets, _PENALTY, start=_widened(fitted, len(chosen)), steps=_STEPS
        )
        guesses = targets.probabilities(fitted.logits(columns)).clip(min=1e-9)
        errors = hits - guesses * targets.weights
        pulls = activations.T @ errors - np.outer(means, errors.sum(axis=0))
        pulls /= np.sqrt((targets.weights * guesses * (1 - guesses)).sum(axis=0).clip(min=1e-9))
        batch = max(1, kept - len(chosen), int(_GROWTH * len(chosen)))
        for done in range(len(chosen), min(count, len(chosen) + batch)):
            gains = np.square(pulls.clip(min=0)).sum(axis=1) / unexplained.clip(min=1e-12) + 1e-30
            gains = gains * preference * np.where(is_repeat, _REPEAT, 1)
            # Every class is owed a concept, or it could win only by default.
            is_owed = ~np.isin(owners, owners[chosen]) & ~is_repeat
            gains *= np.where(is_owed, _OWED, 1)
            gains[chosen] = -1
            best = done if done < kept else int(gains.argmax())
            spread = np.sqrt(max(unexplained[best], 1e-12))
            factor[done] = (covariance[best] - factor[:done, best] @ factor[:done]) / spread
            pulls -= np.outer(factor[done] / spread, pulls[best])
            unexplained -= np.square(factor[done])
            is_repeat |= repeats[best]
            chosen.append(best)
    return chosen


def _widened(fitted: Predictor, concepts: int) -> Predictor:
    weights, bias = fitted.layers[0]
    return Predictor(((np.pad(weights, ((0, concepts - len(weights)), (0, 0))), bias),))
