"""What a linear model is fitted to."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gcb.arrays import Answers, Floats, as_sets, log_softmax, sigmoid, softmax, softplus


@dataclass(frozen=True, eq=False)
class Targets:
    """Soft labels, each row scaled by its node's weight."""

    hits: Floats  # (nodes, classes) the weight with which each class is right
    # Where classes do not exclude each other: the weight with which each is wrong.
    misses: Floats | None = None

    def __len__(self) -> int:
        return len(self.hits)

    @property
    def classes(self) -> int:
        """How many there are."""
        return int(self.hits.shape[1])

    @cached_property
    def weights(self) -> Floats:
        """(nodes, classes) or (nodes, 1): how much each error counts."""
        return self.hits.sum(axis=1)[:, None] if self.misses is None else self.hits + self.misses

    @cached_property
    def node_weights(self) -> Floats:
        """(nodes,)."""
        means: Floats = self.weights.mean(axis=1)
        return means

    @property
    def usual_logits(self) -> Floats:
        """(classes,) the best ones for a model without inputs."""
        against = 1 if self.misses is None else self.misses.sum(axis=0)
        logits: Floats = np.log(self.hits.sum(axis=0) / against)
        return logits

    def probabilities(self, logits: Floats) -> Floats:
        """Of (nodes, classes) logits."""
        return softmax(logits) if self.misses is None else sigmoid(logits)

    def errors(self, logits: Floats) -> Floats:
        """(nodes, classes): the slope of the loss in each logit."""
        return self.probabilities(logits) * self.weights - self.hits


def surprises(logits: Floats, labels: Answers) -> Floats:
    """(nodes,) minus the log-probability of each node's labels, with rare classes counting more."""
    sets = as_sets(labels, logits.shape[1])
    weights = (sets.sum(axis=0).clip(min=1) ** -0.5).astype(np.float32)
    if labels.ndim == 1:
        losses = -log_softmax(logits)[np.arange(len(labels)), labels] * weights[labels]
    else:
        losses = softplus(np.where(sets, -logits, logits)) @ weights
    found: Floats = losses * np.float32(len(labels) / max(float((sets @ weights).sum()), 1e-9))
    return found
