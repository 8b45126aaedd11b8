"""Fitting a linear softmax model to soft, weighted targets."""

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.optimize import Bounds, minimize
from torch import Tensor

from gcb.bottleneck.predictor import Predictor


def fit_linear(
    inputs: Tensor,
    targets: Tensor,
    penalty: float,
    *,
    nonnegative: bool,
    start: Predictor | None = None,
    steps: int = 100,
) -> Predictor:
    """Minimise cross-entropy plus penalty · ‖W‖² / 2.

    inputs: (nodes, features). targets: (nodes, classes), each row scaled by the node's weight.
    """
    features, classes = inputs.shape[1], targets.shape[1]
    node_weights = targets.sum(dim=1, keepdim=True)
    centre = inputs.mean(dim=0)
    scale = (inputs - centre).square().mean().sqrt().clamp(min=1e-6)
    standard = (inputs - centre) / scale
    decay = penalty / float(scale) ** 2

    def loss_and_gradient(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        parameters = torch.from_numpy(flat).float().view(features + 1, classes)
        weights = parameters[:-1]
        log_probabilities = torch.addmm(parameters[-1], standard, weights).log_softmax(dim=1)
        loss = decay / 2 * weights.square().sum() - (targets * log_probabilities).sum()
        errors = log_probabilities.exp() * node_weights - targets
        gradient = torch.cat([standard.T @ errors + decay * weights, errors.sum(0, keepdim=True)])
        return float(loss), gradient.double().numpy().ravel()

    initial = torch.zeros(features + 1, classes)
    if start is not None:
        weights, bias = start.layers[0]
        initial = torch.cat([weights * scale, (bias + centre @ weights)[None]])
    lowest = np.full((features + 1, classes), -np.inf)
    if nonnegative:
        lowest[:-1] = 0
    found = minimize(
        loss_and_gradient,
        initial.double().numpy().ravel(),
        jac=True,
        method="L-BFGS-B",
        bounds=Bounds(lowest.ravel(), np.inf),
        options={"maxiter": steps, "ftol": 1e-6},
    )
    parameters = torch.from_numpy(found.x).float().view(features + 1, classes)
    weights = parameters[:-1] / scale
    return Predictor(((weights, parameters[-1] - centre @ weights),))
