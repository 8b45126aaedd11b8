"""The paper's graph encoders: two layers, 64 wide, with 4 heads where there is attention."""

from collections.abc import Iterator
from itertools import pairwise
from typing import cast

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch_geometric.nn import GATConv, GCNConv, TransformerConv

from gcb.graph.graph import Rows
from gcb.paper.encoders.graph_encoder import gcn_normalised, sparse_tensor
from gcb.paper.encoders.narrow import HIDDEN, NarrowEncoder

_HEADS = 4
_EDGES_PER_BLOCK = 131_072


class GCN(NarrowEncoder):
    """Two layers of Kipf and Welling's graph convolution."""

    kind = "gcn"
    title = "GCN"

    def new_layer(self) -> nn.Module:
        # PyG would normalise by the degrees inside an ego-net, which are not the graph's.
        layer = GCNConv(HIDDEN, HIDDEN, normalize=False, bias=False)
        nn.init.eye_(layer.lin.weight)
        return cast(nn.Module, layer)

    def mix(self, hidden: Tensor, adjacency: csr_array, degrees: Rows) -> Tensor:
        step = sparse_tensor(gcn_normalised(adjacency, degrees)).to(hidden.device)
        mixed: Tensor = self.second(self.bend(self.first(hidden, step)), step)
        return mixed


class _Attention(NarrowEncoder):
    """Attention keeps a vector for every edge, so it runs on a block of edges at a time."""

    def mix(self, hidden: Tensor, adjacency: csr_array, degrees: Rows) -> Tensor:
        looped = gcn_normalised(adjacency, degrees)  # only its pattern is read

        def attend(layer: nn.Module, values: Tensor) -> Tensor:
            return torch.cat([layer(*block) for block in _blocks(values, looped)])

        return attend(self.second, self.bend(attend(self.first, hidden)))


class GAT(_Attention):
    """Two graph attention layers."""

    kind = "gat"
    title = "GAT"

    def new_layer(self) -> nn.Module:
        layer = GATConv(HIDDEN, HIDDEN // _HEADS, _HEADS, add_self_loops=False, bias=False)
        nn.init.eye_(layer.lin.weight)
        return cast(nn.Module, layer)


class GraphTransformer(_Attention):
    """Two transformer layers, over each node's neighbours and itself."""

    kind = "gt"
    title = "graph transformer"

    def new_layer(self) -> nn.Module:
        layer = TransformerConv(HIDDEN, HIDDEN // _HEADS, _HEADS, bias=False)
        nn.init.eye_(layer.lin_value.weight)
        nn.init.zeros_(layer.lin_skip.weight)
        return cast(nn.Module, layer)


def _blocks(values: Tensor, looped: csr_array) -> Iterator[tuple[tuple[Tensor, Tensor], Tensor]]:
    """Runs of target nodes with all their edges, as PyG's ((sources, targets), edge index)."""
    starts = np.searchsorted(looped.indptr, np.arange(0, looped.nnz, _EDGES_PER_BLOCK))
    for start, end in pairwise(np.unique(np.append(starts, len(values))).tolist()):
        block = looped[start:end].tocoo()
        sources, local = np.unique(block.col, return_inverse=True)
        edges = torch.from_numpy(np.stack([local, block.row])).to(values.device, torch.int64)
        picked = torch.from_numpy(sources).to(values.device)
        yield (values.index_select(0, picked), values[start:end]), edges
