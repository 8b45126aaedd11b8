"""Fitting a linear softmax model to soft, weighted targets."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from threadpoolctl import ThreadpoolController

from gcb.arrays import Floats
from gcb.bottleneck.predictor import Predictor

_MEMORY = 6
_TOLERANCE = 2e-6
# SciPy and NumPy each bring a pool of threads, and the two fight over the cores.
_POOLS = ThreadpoolController()


def fit_linear(
    inputs: Floats,
    targets: Floats,
    penalty: float,
    *,
    start: Predictor | None = None,
    steps: int = 100,
) -> Predictor:
    """Minimise cross-entropy plus penalty · ‖W‖² / 2.

    inputs: (nodes, features). targets: (nodes, classes), each row scaled by the node's weight.
    """
    # Classes run along the first axis: a softmax over a short last axis is several times slower.
    targets = np.ascontiguousarray(targets.T, np.float32)
    node_weights = targets.sum(axis=0)
    centre = node_weights @ inputs / node_weights.sum()
    # Centring, and scaling each feature by its curvature, saves most of the steps.
    design = np.column_stack([inputs - centre, np.ones(len(inputs), np.float32)])
    decay = np.append(np.full(len(centre), penalty, np.float32), np.float32(0))
    scale = (node_weights @ np.square(design) * (0.3 / len(targets)) + decay) ** -0.5
    design *= scale
    decay *= np.square(scale)
    pull = targets @ design

    def loss_and_gradient(flat: NDArray[np.float64]) -> tuple[float, Floats]:
        parameters = flat.reshape(pull.shape).astype(np.float32)
        expected = parameters @ design.T
        highest = expected.max(axis=0)
        expected -= highest
        np.exp(np.maximum(expected, -30, out=expected), out=expected)  # subnormals stall the CPU
        totals = expected.sum(axis=0)
        expected *= node_weights / totals
        shrinkage = decay * parameters
        loss = np.sum(node_weights * (highest + np.log(totals)), dtype=float)
        loss += np.sum((shrinkage / 2 - pull) * parameters, dtype=float)
        return float(loss), (expected @ design - pull + shrinkage).ravel()

    initial = np.zeros_like(pull)
    if start is not None:
        weights, bias = start.layers[0]
        initial = np.vstack([weights, bias + centre @ weights]).T / scale
    options = {"maxiter": steps, "maxcor": _MEMORY, "ftol": _TOLERANCE, "gtol": 0}
    with _POOLS.limit(limits=1):
        best = minimize(
            loss_and_gradient, initial.ravel(), method="L-BFGS-B", jac=True, options=options
        )
    found = (best.x.reshape(pull.shape) * scale).T.astype(np.float32)
    weights = np.ascontiguousarray(found[:-1])
    return Predictor(((weights, found[-1] - centre @ weights),))
