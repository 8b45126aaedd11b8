"""Making confidence mean what it says."""

import torch
from torch import Tensor

from gcb.bottleneck.predictor import Predictor

_FACTORS = torch.logspace(-3, 3, 97, base=2)


def calibrated(predictor: Predictor, activations: Tensor, labels: Tensor) -> Predictor:
    """Temperature scaling on validation nodes, folded into the last layer's weights and bias.

    Targets are smoothed by the rule of succession, so a few easy nodes cannot buy certainty.
    """
    logits = predictor.logits(activations)
    smoothing = 1 / (len(labels) + 2)
    losses = [
        torch.nn.functional.cross_entropy(logits * factor, labels, label_smoothing=smoothing)
        for factor in _FACTORS
    ]
    return predictor.scaled(float(_FACTORS[torch.stack(losses).argmin()]))
