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
    """The labels of a batch, and the weight of each in the loss."""

    labels: Tensor  # (nodes,) classes, or (nodes, classes) where a node may have several
    weights: Tensor  # (nodes,), summing to 1; they carry the balancing of single labels
    boosts: Tensor | None = None  # (classes,) the balancing of several: each one's weight if true
    asked: Tensor | None = None  # (nodes, classes), where some labels are older than some classes

    def cross_entropy(self, logits: Tensor) -> Tensor:
        """Of (nodes, classes) logits, weighted: by softmax, or by a sigmoid for each class."""
        if self.labels.ndim == 1:
            return nn.functional.cross_entropy(logits, self.labels, reduction="none") @ self.weights
        losses = nn.functional.binary_cross_entropy_with_logits(
            logits, self.labels.float(), self.asked, reduction="none", pos_weight=self.boosts
        )
        return losses.sum(dim=1) @ self.weights


class Network(nn.Module, Generic[Batch]):
    """Define `batch` and `forward`. Splits, balancing, optimiser and stopping are shared."""

    learning_rate: ClassVar[float] = 0.01
    weight_decay: ClassVar[float] = 1e-3
    dropout: ClassVar[float] = 0.5
    learns_several: ClassVar[bool] = True  # false if it needs one label to a node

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

    def all_logits(self, inputs: Inputs) -> Tensor:
        """(nodes, classes), of every row."""
        rows = np.arange(len(inputs.graph))
        blocks = np.split(rows, rows[512::512])
        return torch.cat([self(self.batch(inputs, block)) for block in blocks])

    def drop(self, values: Tensor) -> Tensor:
        """Dropout, while training."""
        if not self.training or not self.dropout:
            return values
        # On a CPU this is about twice as fast as torch's own dropout.
        return values * torch.rand_like(values).ge_(self.dropout).div_(1 - self.dropout)
