"""The four black-box graph networks: two layers, 64 wide, 4 attention heads (appendix C.2).

Training reads a fresh sample of at most 10 neighbours a node and hop, so a step costs the same on
any graph. Prediction reads every neighbour, a layer and a block of nodes at a time.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import GATConv, GCNConv, SAGEConv, TransformerConv

from gcb.experiments.baselines.inputs import Inputs
from gcb.experiments.baselines.network import HIDDEN, Network
from gcb.graph.graph import Rows

_HEADS = 4
_SAMPLED = 10
_BLOCK_EDGES = 65_536


@dataclass(frozen=True, eq=False)
class Hop:
    """The edges into some target nodes. Ends are positions in `sources`; the targets come first."""

    sources: Rows
    targets: int
    looped_edges: Tensor  # (2, edges + targets): from, to; each target's self-loop comes last
    gcn_weights: Tensor  # of `looped_edges`, from the whole graph's degrees

    @property
    def edges(self) -> Tensor:
        """(2, edges), without the self-loops."""
        return self.looped_edges[:, : -self.targets]


def hop_into(inputs: Inputs, rows: Rows, most: int | None) -> Hop:
    """The edges that lead to `rows`, from at most `most` neighbours of each."""
    owners, found = inputs.neighbours(rows, most)
    sources = np.concatenate([rows, np.setdiff1d(found, rows)])
    order, loops = np.argsort(sources), np.arange(len(rows))
    starts = order[np.searchsorted(sources, found, sorter=order)]
    edges = np.stack([np.append(starts, loops), np.append(owners, loops)])

    degrees = inputs.graph.degrees[sources]
    stands_for = degrees[owners] / np.bincount(owners, minlength=1)[owners]
    weights = np.append(stands_for, np.ones(len(rows))) / np.sqrt((degrees + 1)[edges].prod(axis=0))
    return Hop(sources, len(rows), inputs.tensor(edges), inputs.tensor(weights.astype(np.float32)))


class TwoLayers(Network[tuple[Tensor, Hop, Hop]]):
    """A network of two message-passing layers."""

    def __init__(self, width: int, classes: int) -> None:
        super().__init__(width, classes)
        self.first = self.layer(width, HIDDEN, last=False)
        self.second = self.layer(HIDDEN, classes, last=True)

    def layer(self, width: int, outputs: int, *, last: bool) -> nn.Module:
        """One layer, from `width` values a node to `outputs`."""
        raise NotImplementedError

    def convolve(self, layer: nn.Module, values: Tensor, hop: Hop) -> Tensor:
        """values: (sources, width). Returns (targets, outputs)."""
        convolved: Tensor = layer((values, values[: hop.targets]), hop.edges)
        return convolved

    def batch(self, inputs: Inputs, rows: Rows) -> tuple[Tensor, Hop, Hop]:
        inner = hop_into(inputs, rows, _SAMPLED)
        outer = hop_into(inputs, inner.sources, _SAMPLED)
        return inputs.vectors(outer.sources), outer, inner

    def forward(self, batch: tuple[Tensor, Hop, Hop]) -> Tensor:
        vectors, outer, inner = batch
        hidden = self.convolve(self.first, self.drop(vectors), outer).relu()
        return self.convolve(self.second, self.drop(hidden), inner)

    def all_logits(self, inputs: Inputs) -> Tensor:
        block_of = np.cumsum(inputs.graph.degrees + 1) // _BLOCK_EDGES
        blocks = np.split(np.arange(len(block_of)), np.flatnonzero(np.diff(block_of)) + 1)
        hidden = torch.empty(len(block_of), HIDDEN, device=inputs.device)
        for rows in blocks:
            hop = hop_into(inputs, rows, None)
            vectors = inputs.vectors(hop.sources)
            hidden[inputs.tensor(rows)] = self.convolve(self.first, vectors, hop).relu()
        hops = (hop_into(inputs, rows, None) for rows in blocks)
        logits = (self.convolve(self.second, hidden[inputs.tensor(h.sources)], h) for h in hops)
        return torch.cat(list(logits))


class GCN(TwoLayers):
    """Kipf and Welling, 2017."""

    def layer(self, width: int, outputs: int, *, last: bool) -> nn.Module:
        layer: nn.Module = GCNConv(width, outputs, normalize=False)
        return layer

    def convolve(self, layer: nn.Module, values: Tensor, hop: Hop) -> Tensor:
        convolved: Tensor = layer(values, hop.looped_edges, hop.gcn_weights)
        return convolved[: hop.targets]


class GAT(TwoLayers):
    """Veličković et al., 2018. Heads are joined in the first layer and averaged in the last."""

    def layer(self, width: int, outputs: int, *, last: bool) -> nn.Module:
        per_head = outputs if last else outputs // _HEADS
        layer: nn.Module = GATConv(width, per_head, _HEADS, concat=not last, add_self_loops=False)
        return layer

    def convolve(self, layer: nn.Module, values: Tensor, hop: Hop) -> Tensor:
        convolved: Tensor = layer((values, values[: hop.targets]), hop.looped_edges)
        return convolved


class GraphSAGE(TwoLayers):
    """Hamilton et al., 2017, with the mean aggregator."""

    weight_decay = 5e-3

    def layer(self, width: int, outputs: int, *, last: bool) -> nn.Module:
        layer: nn.Module = SAGEConv(width, outputs)
        return layer


class GraphTransformer(TwoLayers):
    """Dot-product attention over the neighbours, with a skip connection (Shi et al., 2021)."""

    weight_decay = 5e-3

    def layer(self, width: int, outputs: int, *, last: bool) -> nn.Module:
        per_head = outputs if last else outputs // _HEADS
        layer: nn.Module = TransformerConv(width, per_head, _HEADS, concat=not last)
        return layer
