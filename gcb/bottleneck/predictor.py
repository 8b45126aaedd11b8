"""From gated activations to logits. Nothing else reaches the classes."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor


@dataclass(frozen=True, eq=False)
class Predictor:
    """(weights, bias) layers with ReLU between them: one for a linear predictor, two for an MLP."""

    layers: tuple[tuple[Tensor, Tensor], ...]  # weights: (inputs, outputs)

    @property
    def is_linear(self) -> bool:
        return len(self.layers) == 1

    def logits(self, activations: Tensor) -> Tensor:
        """activations: (..., concepts). Returns (..., classes)."""
        values = activations
        for depth, (weights, bias) in enumerate(self.layers):
            values = (values.relu() if depth else values) @ weights + bias
        return values

    def contributions(self, activations: Tensor) -> Tensor:
        """(concepts, classes): how far each logit of one node falls without each concept.

        For a linear predictor these and the bias add up to the logits; for an MLP they do not.
        """
        if self.is_linear:
            return activations[:, None] * self.layers[0][0]
        each_off = activations * (1 - torch.eye(len(activations)))
        return self.logits(activations) - self.logits(each_off)

    def scaled(self, factor: float) -> Self:
        weights, bias = self.layers[-1]
        return type(self)((*self.layers[:-1], (weights * factor, bias * factor)))
