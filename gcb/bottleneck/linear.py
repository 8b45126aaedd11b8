"""Fitting a linear softmax model to soft, weighted targets."""

from collections import deque
from collections.abc import Callable

import torch
from torch import Tensor

from gcb.bottleneck.predictor import Predictor
from gcb.text.device import best_device

_MEMORY = 6
_HALVINGS = 20
_TOLERANCE = 2e-6


def soft_cross_entropy(logits: Tensor, targets: Tensor) -> float:
    return -float((targets * logits.log_softmax(dim=1)).sum())


def fit_linear(
    inputs: Tensor,
    targets: Tensor,
    penalty: float,
    *,
    nonnegative: bool,
    lasso: float = 0.0,
    start: Predictor | None = None,
    steps: int = 100,
) -> Predictor:
    """Minimise cross-entropy plus penalty · ‖W‖² / 2 plus, for weights ≥ 0, lasso · ΣW.

    inputs: (nodes, features). targets: (nodes, classes), each row scaled by the node's weight.
    """
    device = best_device()
    inputs, targets = inputs.to(device), targets.to(device).T.contiguous()
    node_weights = targets.sum(dim=0)
    centre = node_weights @ inputs / node_weights.sum()
    # Centring, and scaling each feature by its curvature, saves most of the steps.
    design = torch.cat([inputs - centre, inputs.new_ones(len(inputs), 1)], dim=1)
    decay = torch.full_like(design[0], penalty)
    decay[-1] = 0
    curvature = node_weights @ design.square() * 0.3 / len(targets) + decay
    toll = torch.full_like(decay, lasso)
    toll[-1] = 0
    pull = targets @ design - toll

    # Classes run along the first axis: a softmax over a short last axis is several times slower.
    def loss_and_gradient(parameters: Tensor) -> tuple[float, Tensor]:
        log_probabilities = (parameters @ design.T).log_softmax(dim=0)
        shrinkage = decay * parameters
        loss = ((shrinkage / 2 + toll) * parameters).sum() - (targets * log_probabilities).sum()
        # The clamp keeps subnormal numbers, which stall the processor, out of the product.
        expected = log_probabilities.clamp_(min=-30).exp_().mul_(node_weights)
        return float(loss), expected @ design - pull + shrinkage

    initial = torch.zeros_like(pull)
    if start is not None:
        weights, bias = (part.to(device) for part in start.layers[0])
        initial = torch.cat([weights, (bias + centre @ weights)[None]]).T.contiguous()
    lowest = torch.full_like(decay, 0 if nonnegative else -torch.inf)
    lowest[-1] = -torch.inf
    found = _minimise(loss_and_gradient, initial, lowest, curvature, steps).T
    weights = found[:-1].contiguous()
    return Predictor(((weights.cpu(), (found[-1] - centre @ weights).cpu()),))


def _minimise(
    objective: Callable[[Tensor], tuple[float, Tensor]],
    point: Tensor,
    lowest: Tensor,
    curvature: Tensor,
    steps: int,
) -> Tensor:
    """Projected L-BFGS. SciPy's runs on a second thread pool, which fights torch's."""
    loss, gradient = objective(point)
    history: deque[tuple[Tensor, Tensor]] = deque(maxlen=_MEMORY)
    for _ in range(steps):
        free = ((point > lowest) | (gradient < 0)).float()
        direction = _newton_step(gradient * free, free, curvature, history)
        for _ in range(_HALVINGS):
            trial = torch.maximum(point - direction, lowest)
            trial_loss, trial_gradient = objective(trial)
            if trial_loss < loss:
                break
            direction /= 2
        else:
            break
        history.append((trial - point, trial_gradient - gradient))
        gain = loss - trial_loss
        point, loss, gradient = trial, trial_loss, trial_gradient
        if gain < _TOLERANCE * loss:
            break
    return point


def _newton_step(
    gradient: Tensor, free: Tensor, curvature: Tensor, history: deque[tuple[Tensor, Tensor]]
) -> Tensor:
    """The two-loop recursion, among the parameters that no bound holds."""
    direction, scale = gradient.flatten(), (free / curvature).flatten()
    pairs = []
    for move, change in reversed(history):
        move, change = (move * free).flatten(), (change * free).flatten()
        bend = float(move @ change)
        if bend > 1e-12:
            share = float(move @ direction) / bend
            direction.sub_(change, alpha=share)
            pairs.append((move, change, bend, share))
    if pairs:
        _, change, bend, _ = pairs[0]
        scale *= bend / float(change.square() @ scale)
    else:
        scale /= max(1.0, float(direction.square() @ scale))
    direction *= scale
    for move, change, bend, share in reversed(pairs):
        direction.add_(move, alpha=share - float(change @ direction) / bend)
    return direction.view_as(gradient)
