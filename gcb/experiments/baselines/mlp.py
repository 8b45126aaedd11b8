"""The baseline that reads no edges."""

from torch import Tensor, nn

from gcb.experiments.baselines.inputs import Inputs
from gcb.experiments.baselines.network import HIDDEN, Network
from gcb.graph.graph import Rows


class MLP(Network[Tensor]):
    """Two layers on a node's own text."""

    weight_decay = 5e-3

    def __init__(self, width: int, classes: int) -> None:
        super().__init__(width, classes)
        self.first, self.second = nn.Linear(width, HIDDEN), nn.Linear(HIDDEN, classes)

    def batch(self, inputs: Inputs, rows: Rows) -> Tensor:
        return inputs.vectors(rows)

    def forward(self, batch: Tensor) -> Tensor:
        logits: Tensor = self.second(self.drop(self.first(self.drop(batch)).relu()))
        return logits
