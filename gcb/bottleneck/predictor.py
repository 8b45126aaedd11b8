"""From gated activations to logits. Nothing else reaches the classes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gcb.arrays import Floats


@dataclass(frozen=True, eq=False)
class Predictor:
    """(weights, bias) layers with ReLU between them: one for a linear predictor, two for an MLP."""

    layers: tuple[tuple[Floats, Floats], ...]  # weights: (inputs, outputs)

    @property
    def is_linear(self) -> bool:
        """Whether it has a single layer, so that contributions add up."""
        return len(self.layers) == 1

    def logits(self, activations: Floats) -> Floats:
        """activations: (..., concepts). Returns (..., classes)."""
        values = activations
        for depth, (weights, bias) in enumerate(self.layers):
            values = (np.maximum(values, 0) if depth else values) @ weights + bias
        return values

    def contributions(self, activations: Floats) -> Floats:
        """(concepts, classes): how far each logit of one node falls without each concept.

        For a linear predictor these and the bias add up to the logits; for an MLP they do not.
        """
        if self.is_linear:
            return activations[:, None] * self.layers[0][0]
        each_off = activations * (1 - np.eye(len(activations), dtype=np.float32))
        return self.logits(activations) - self.logits(each_off)

    def mean_slopes(self, activations: Floats) -> Floats:
        """(concepts, classes): an MLP's mean slope at (nodes, concepts) activations."""
        (first, bias), (second, _) = self.layers
        firing = (activations @ first + bias > 0).mean(axis=0, dtype=np.float32)
        slopes: Floats = (first * firing) @ second
        return slopes

    def scaled(self, factor: float) -> Self:
        """With every logit multiplied by `factor`."""
        weights, bias = self.layers[-1]
        scale = np.float32(factor)
        return type(self)((*self.layers[:-1], (weights * scale, bias * scale)))
