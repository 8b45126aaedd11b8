"""What every graph encoder is: text vectors and edges in, vectors in the phrases' space out."""

import warnings
from typing import ClassVar, NamedTuple

import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from gcb.bottleneck.spreading import Links
from gcb.graph.graph import Rows


class Encoding(NamedTuple):
    """What a graph encoder gives for each node."""

    vectors: Tensor  # (nodes, width), of unit length or zero
    # (nodes, 2) where vectors[i] = mix[i, 0] · h[i] + mix[i, 1] · (P²h)[i]; else None
    mix: Tensor | None = None


class GraphEncoder(nn.Module):
    """Reads at most two hops, so that a node's ego-net gives the same vector as the whole graph."""

    kind: ClassVar[str]  # its name in recipes and model files
    title: ClassVar[str]  # its name on a page

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width

    def forward(self, features: Tensor, adjacency: csr_array, degrees: Rows) -> Encoding:
        """features: (nodes, width) text vectors, in half or single precision.

        `degrees` are those of the whole graph, of which `adjacency` may be an ego-net.
        """
        raise NotImplementedError


def gcn_normalised(adjacency: csr_array, degrees: Rows) -> csr_array:
    """P = D^-½ (A + I) D^-½, where D counts the self-loop."""
    return Links(adjacency, degrees).step


def sparse_tensor(matrix: csr_array) -> Tensor:
    """The same matrix, for torch."""
    parts = map(torch.from_numpy, (matrix.indptr, matrix.indices, matrix.data))
    starts, columns, values = parts
    with warnings.catch_warnings(action="ignore"):  # torch calls its CSR layout beta
        return torch.sparse_csr_tensor(
            starts, columns, values, matrix.shape, check_invariants=False
        )
