"""Fitting a linear model to soft, weighted targets."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from threadpoolctl import ThreadpoolController

from gcb.arrays import Floats, sigmoid, softplus
from gcb.bottleneck.predictor import Predictor
from gcb.training.targets import Targets

_MEMORY = 6
_TOLERANCE = 2e-6
# SciPy and NumPy each bring a pool of threads, and the two fight over the cores.
_POOLS = ThreadpoolController()


def fit_linear(
    inputs: Floats,
    targets: Targets,
    penalty: float,
    *,
    start: Predictor | None = None,
    steps: int = 100,
) -> Predictor:
    """Minimise cross-entropy plus penalty · ‖W‖² / 2. inputs: (nodes, features)."""
    # Classes run along the first axis: a softmax over a short last axis is several times slower.
    hits, weights = (np.ascontiguousarray(a.T, np.float32) for a in (targets.hits, targets.weights))
    node_weights = targets.node_weights.astype(np.float32)
    expect = _expect_one if targets.misses is None else _expect_each
    centre = node_weights @ inputs / node_weights.sum()
    # Centring, and scaling each feature by its curvature, saves most of the steps.
    design = np.column_stack([inputs - centre, np.ones(len(inputs), np.float32)])
    decay = np.append(np.full(len(centre), penalty, np.float32), np.float32(0))
    scale = (node_weights @ np.square(design) * (0.3 / len(hits)) + decay) ** -0.5
    design *= scale
    decay *= np.square(scale)
    pull = hits @ design

    def loss_and_gradient(flat: NDArray[np.float64]) -> tuple[float, Floats]:
        parameters = flat.reshape(pull.shape).astype(np.float32)
        expected = parameters @ design.T
        loss = expect(expected, weights)
        shrinkage = decay * parameters
        loss += np.sum((shrinkage / 2 - pull) * parameters, dtype=float)
        return float(loss), (expected @ design - pull + shrinkage).ravel()

    initial = np.zeros_like(pull)
    if start is not None:
        slopes, bias = start.layers[0]
        initial[:] = np.vstack([slopes, bias + centre @ slopes]).T / scale
    elif targets.misses is not None:
        initial[:, -1] = targets.usual_logits / scale[-1]
    options = {"maxiter": steps, "maxcor": _MEMORY, "ftol": _TOLERANCE, "gtol": 0}
    with _POOLS.limit(limits=1):
        best = minimize(
            loss_and_gradient, initial.ravel(), method="L-BFGS-B", jac=True, options=options
        )
    found = (best.x.reshape(pull.shape) * scale).T.astype(np.float32)
    slopes = np.ascontiguousarray(found[:-1])
    return Predictor(((slopes, found[-1] - centre @ slopes),))


def _expect_one(logits: Floats, weights: Floats) -> float:
    """Turns (classes, nodes) logits into weighted probabilities. Returns the log-partition sum."""
    highest = logits.max(axis=0)
    logits -= highest
    np.exp(np.maximum(logits, -30, out=logits), out=logits)  # subnormals stall the CPU
    totals = logits.sum(axis=0)
    logits *= weights / totals
    return float(np.sum(weights * (highest + np.log(totals)), dtype=float))


def _expect_each(logits: Floats, weights: Floats) -> float:
    """As `_expect_one`, for classes that do not exclude each other."""
    loss = float(np.sum(weights * softplus(logits), dtype=float))
    np.multiply(sigmoid(logits), weights, out=logits)
    return loss
