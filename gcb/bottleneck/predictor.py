"""From gated activations to logits. Nothing else reaches the classes."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gcb.arrays import Answers, Floats, Precision, sigmoid, softmax, softplus


@dataclass(frozen=True, eq=False)
class Thresholds:
    """Where a node may have several labels, it gets each class whose logit passes its own."""

    logits: Floats  # (classes,) each above its bias, so that no class is given without a concept
    # How common it is that no class applies, from 0 to 1 times what independent classes give.
    emptiness: float = 1.0

    @property
    def probabilities(self) -> Floats:
        """(classes,) the same thresholds, from 0 to 1."""
        return sigmoid(self.logits)


@dataclass(frozen=True, eq=False)
class Predictor:
    """(weights, bias) layers with ReLU between them: one for a linear predictor, two for an MLP."""

    layers: tuple[tuple[Floats, Floats], ...]  # weights: (inputs, outputs)
    thresholds: Thresholds | None = None  # without them, the classes exclude each other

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

    def probabilities(self, logits: NDArray[Precision]) -> NDArray[Precision]:
        """Of each class, from (..., classes) logits."""
        return softmax(logits) if self.thresholds is None else sigmoid(logits)

    def margins(self, logits: Floats) -> Floats:
        """What the classes are ranked by: the logits, less their thresholds if they have any."""
        return logits if self.thresholds is None else logits - self.thresholds.logits

    def answers(self, logits: Floats) -> Answers:
        """What is predicted from (nodes, classes) logits."""
        answers: Answers = (
            logits.argmax(axis=1) if self.thresholds is None else self.margins(logits) > 0
        )
        return answers

    def confidence(self, logits: Floats) -> Floats:
        """(nodes,) the probability that the whole of each node's `answers` is right."""
        if self.thresholds is None:
            likeliest: Floats = softmax(logits).max(axis=1)
            return likeliest
        is_given, emptiness = self.margins(logits) > 0, self.thresholds.emptiness
        together = np.exp(-softplus(np.where(is_given, -logits, logits)).sum(axis=1, dtype=float))
        none = np.exp(-softplus(logits).sum(axis=1, dtype=float))
        together *= np.where(is_given.any(axis=1), 1, emptiness) / (1 - none * (1 - emptiness))
        return np.asarray(together, np.float32)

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
        kept = self.thresholds and replace(self.thresholds, logits=self.thresholds.logits * scale)
        return type(self)((*self.layers[:-1], (weights * scale, bias * scale)), kept)
