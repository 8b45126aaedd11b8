"""The one interface of all baselines."""

from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from gcb.experiments.baselines.inputs import Inputs
from gcb.graph.graph import Rows

HIDDEN = 64  # appendix C.2

Batch = TypeVar("Batch")


@dataclass(frozen=True, eq=False)
class Targets:
    """The (nodes,) labels of a batch, and the weight of each in the loss."""

    labels: Tensor  # (nodes,)
    weights: Tensor  # (nodes,), summing to 1; they carry the balancing of classes

    def cross_entropy(self, logits: Tensor) -> Tensor:
        """Of (nodes, classes) logits, weighted."""
        return nn.functional.cross_entropy(logits, self.labels, reduction="none") @ self.weights


class Network(nn.Module, Generic[Batch]):
    """Define `batch` and `forward`. Splits, balancing, optimiser and stopping are shared."""

    learning_rate: ClassVar[float] = 0.01
    weight_decay: ClassVar[float] = 1e-3
    dropout: ClassVar[float] = 0.5

    def __init__(self, width: int, classes: int) -> None:
        super().__init__()

    def batch(self, inputs: Inputs, rows: Rows) -> Batch:
        """All that `forward` needs to classify these rows."""
        raise NotImplementedError

    def forward(self, batch: Batch) -> Tensor:
        """(rows, classes) logits."""
        raise NotImplementedError

    def loss(self, batch: Batch, targets: Targets) -> Tensor:
        """The scalar that training minimises. Override it to add terms."""
        return targets.cross_entropy(self(batch))

    def start(self, inputs: Inputs, train: Rows) -> None:
        """Called once before training, with the training rows."""

    def classify(self, inputs: Inputs) -> Tensor:
        """The class of every row."""
        rows = np.arange(len(inputs.graph))
        blocks = np.split(rows, rows[512::512])
        return torch.cat([self(self.batch(inputs, block)).argmax(dim=1) for block in blocks])

    def drop(self, values: Tensor) -> Tensor:
        """Dropout, while training."""
        if not self.training or not self.dropout:
            return values
        # On a CPU this is about twice as fast as torch's own dropout.
        return values * torch.rand_like(values).ge_(self.dropout).div_(1 - self.dropout)
