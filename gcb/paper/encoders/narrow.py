"""The frame of the paper's encoders, and the one among them that reads no edges."""

import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from gcb.graph.graph import Rows
from gcb.paper.encoders.graph_encoder import Encoding, GraphEncoder

HIDDEN = 64
_BLOCK = 32_768


class NarrowEncoder(GraphEncoder):
    """Linear down to 64 numbers, two layers with a PReLU between, linear up to the phrases' space.

    The outer maps add no depth; they keep whatever is held per edge 64 wide. There are no biases,
    so an empty text with no neighbours stays the zero vector and activates nothing.

    It starts as a random projection that keeps cosines roughly as they are: from PyG's own start,
    pretraining keeps only the directions that its source graphs need, and transfers worse.
    """

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.down = nn.Linear(width, HIDDEN, bias=False)
        self.first, self.second = self.new_layer(), self.new_layer()
        self.bend = nn.PReLU(init=1.0)
        self.up = nn.Linear(HIDDEN, width, bias=False)
        with torch.no_grad():
            self.up.weight.copy_(nn.init.orthogonal_(self.down.weight).T)

    def new_layer(self) -> nn.Module:
        """A layer that starts by passing its inputs on, mixed but not transformed."""
        raise NotImplementedError

    def mix(self, hidden: Tensor, adjacency: csr_array, degrees: Rows) -> Tensor:
        """Both layers, from (nodes, 64) to (nodes, 64)."""
        raise NotImplementedError

    def forward(self, features: Tensor, adjacency: csr_array, degrees: Rows) -> Encoding:
        hidden = torch.cat([self.down(block.float()) for block in features.split(_BLOCK)])
        hidden = self.mix(hidden, adjacency, degrees)
        # ‖up(h)‖ comes from a 64 × 64 matrix, so the wide result is made only once.
        squares = (hidden @ (self.up.weight.T @ self.up.weight) * hidden).sum(dim=1, keepdim=True)
        return Encoding(self.up(hidden * squares.clamp(min=1e-20).rsqrt()))


class MLP(NarrowEncoder):
    """Two layers on a node's own text. It ignores the edges."""

    kind = "mlp"
    title = "MLP"

    def new_layer(self) -> nn.Module:
        layer = nn.Linear(HIDDEN, HIDDEN, bias=False)
        nn.init.eye_(layer.weight)
        return layer

    def mix(self, hidden: Tensor, adjacency: csr_array, degrees: Rows) -> Tensor:
        mixed: Tensor = self.second(self.bend(self.first(hidden)))
        return mixed
