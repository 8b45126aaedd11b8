"""The default selection: add concepts one by one, each for what the others leave unexplained."""

import torch
from torch import Tensor

from gcb.bottleneck.linear import fit_linear
from gcb.bottleneck.predictor import Predictor
from gcb.bottleneck.space import BLOCK

SAME_THING = 0.7  # a candidate closer than this to a chosen concept waits until no other is left
_RIDGE = 3.0  # in mean variances: a faint phrase cannot win by correcting a strong one
_GROWTH = 0.15  # by which the chosen concepts grow between two fits
_PENALTY = 5e-6
_STEPS = 8


def rank_greedily(activations: Tensor, phrases: Tensor, targets: Tensor, count: int) -> list[int]:
    """The first `count` columns in the order of choice. A smaller count gives a prefix.

    A candidate's gain is the fall in loss that one Newton step on its weights promises:
    Σ over classes of max(0, −gradient)² / curvature, where the curvature counts only the variance
    that the chosen concepts do not explain.

    activations: (nodes, candidates). phrases: (candidates, width). targets: (nodes, classes).
    """
    count, node_weights = min(count, len(phrases)), targets.sum(dim=1)
    means = node_weights @ activations
    covariance = _ridged_covariance(activations, means, node_weights)
    unexplained = covariance.diagonal().clone()
    factor = torch.zeros(count, len(phrases))  # the chosen rows of the covariance's Cholesky factor
    nearest = torch.zeros(len(phrases))
    chosen: list[int] = []
    weights, bias = torch.zeros(0, targets.shape[1]), targets.sum(dim=0).log()
    while len(chosen) < count:
        columns = activations[:, chosen]
        weights = torch.cat([weights, torch.zeros(len(chosen) - len(weights), len(bias))])
        start = Predictor(((weights, bias),))
        fitted = fit_linear(columns, targets, _PENALTY, nonnegative=True, start=start, steps=_STEPS)
        weights, bias = fitted.layers[0]
        guesses = fitted.logits(columns).softmax(dim=1).clamp_(min=1e-9)
        errors = targets - guesses * node_weights[:, None]
        pulls = activations.T @ errors - torch.outer(means, errors.sum(dim=0))
        curvatures = (node_weights @ (guesses * (1 - guesses))).clamp(min=1e-9)
        for _ in range(min(count - len(chosen), max(1, int(_GROWTH * len(chosen))))):
            gains = (pulls.relu().square() / curvatures).sum(dim=1) / unexplained.clamp(min=1e-12)
            gains = torch.where(nearest > SAME_THING, -nearest, gains)
            gains[chosen] = -torch.inf
            best, done = int(gains.argmax()), len(chosen)
            spread = unexplained[best].sqrt()
            factor[done] = (covariance[best] - factor[:done, best] @ factor[:done]) / spread
            pulls -= torch.outer(factor[done] / spread, pulls[best].relu())
            unexplained -= factor[done].square()
            nearest = nearest.maximum(phrases @ phrases[best])
            chosen.append(best)
    return chosen


def _ridged_covariance(activations: Tensor, means: Tensor, node_weights: Tensor) -> Tensor:
    covariance = torch.zeros(len(means), len(means))
    for block, weights in zip(activations.split(BLOCK), node_weights.split(BLOCK), strict=True):
        centred = (block - means).mul_(weights[:, None].sqrt())
        covariance.addmm_(centred.T, centred)
    covariance.diagonal().add_(_RIDGE * float(covariance.diagonal().mean()) + 1e-9)
    return covariance
